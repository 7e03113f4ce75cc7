apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "melisma.metadata" . | nindent 2 }}
data:
  melisma.yaml: |
    {{- include "melisma.settings" . | nindent 4 }}
  {{- if .Values.test.enabled }}
  test.yaml: |
    {{- include "melisma.connection" . | nindent 4 }}
    pipelines:
      {{- include "melisma.testPipeline" . | nindent 6 }}
  test.sh: |
    {{- .Files.Get "files/test.sh" | nindent 4 }}
  {{- end }}
{{- with .Values.vocabularies.files }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "melisma.fullname" $ }}-vocabularies
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "melisma.labels" $ | nindent 4 }}
# As bytes, since YAML would change the line breaks and control characters that a vocabulary may hold.
binaryData:
  {{- range $name, $text := . }}
  {{ quote $name }}: {{ b64enc $text | quote }}
  {{- end }}
{{- end }}
