{{- if .Values.keda.enabled }}
{{- $keda := .Values.keda }}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "melisma.metadata" . | nindent 2 }}
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: StatefulSet
    name: {{ include "melisma.fullname" . }}
  minReplicaCount: {{ int $keda.minReplicas }}
  maxReplicaCount: {{ int $keda.maxReplicas }}
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown:
          stabilizationWindowSeconds: {{ int $keda.scaleDownSeconds }}
  triggers:
    {{- range $name, $pipeline := .Values.pipelines }}
    {{- $group := printf "%s.%s" $.Values.application_id $name }}
    - type: kafka
      metadata:
        bootstrapServers: {{ $keda.bootstrapServers | default (get $.Values.kafka "bootstrap.servers") | quote }}
        consumerGroup: {{ quote $group }}
        topic: {{ ($pipeline.topics).input | default (printf "%s.input" $group) | quote }}
        lagThreshold: {{ int $keda.lagThreshold | quote }}
        offsetResetPolicy: earliest
      {{- with $keda.authenticationRef }}
      authenticationRef:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- end }}
{{- end }}
