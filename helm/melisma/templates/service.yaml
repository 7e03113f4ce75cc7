apiVersion: v1
kind: Service
metadata:
  {{- include "melisma.metadata" . | nindent 2 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- include "melisma.selector" . | nindent 4 }}
  ports:
    - {name: http, port: {{ int .Values.http.port }}, targetPort: http}
