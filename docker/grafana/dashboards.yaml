apiVersion: 1
providers:
  - name: Melisma
    type: file
    options:
      path: /etc/grafana/dashboards
