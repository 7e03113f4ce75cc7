{{- if .Values.disruptionBudget.enabled }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "melisma.metadata" . | nindent 2 }}
spec:
  maxUnavailable: {{ toJson .Values.disruptionBudget.maxUnavailable }}
  # Or pods that wait for a vocabulary would block the draining of their nodes.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "melisma.selector" . | nindent 6 }}
{{- end }}
