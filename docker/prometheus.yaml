global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: melisma
    static_configs:
      - targets: ["melisma:8080"]
