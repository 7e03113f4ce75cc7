{{/* Short enough for the suffixes of a StatefulSet's revision label and of the Job. */}}
{{- define "melisma.fullname" -}}
{{- $name := ternary .Release.Name (printf "%s-melisma" .Release.Name) (contains "melisma" .Release.Name) -}}
{{- $name = .Values.fullnameOverride | default $name | replace "." "-" -}}
{{- if gt (len $name) 48 -}}
{{- $name = printf "%s-%s" ($name | trunc 39 | trimSuffix "-") ($name | sha256sum | trunc 8) -}}
{{- end -}}
{{- $name -}}
{{- end }}

{{- define "melisma.releaseLabels" -}}
app.kubernetes.io/name: melisma
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "melisma.selector" -}}
{{ include "melisma.releaseLabels" . }}
app.kubernetes.io/component: pipelines
{{- end }}

{{- define "melisma.labels" -}}
{{ include "melisma.releaseLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{- define "melisma.metadata" -}}
name: {{ include "melisma.fullname" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "melisma.labels" . | nindent 2 }}
{{- end }}

{{- define "melisma.serviceAccount" -}}
{{- .Values.serviceAccount.name | default (ternary (include "melisma.fullname" .) "default" .Values.serviceAccount.create) -}}
{{- end }}

{{/* The `job` label of the release's metrics. */}}
{{- define "melisma.job" -}}
{{ .Release.Namespace }}/{{ include "melisma.fullname" . }}
{{- end }}

{{- define "melisma.image" -}}
{{- $image := pick .Values.image "repository" "digest" -}}
{{- $tag := .Values.image.tag | default .Chart.AppVersion -}}
{{- if .Values.gpu.enabled -}}
{{- $image = dict "repository" (.Values.gpu.image.repository | default $image.repository) "digest" .Values.gpu.image.digest -}}
{{- $tag = .Values.gpu.image.tag | default (printf "%s-gpu" $tag) -}}
{{- end -}}
{{ $image.repository }}{{ if $image.digest }}@{{ $image.digest }}{{ else }}:{{ $tag }}{{ end }}
{{- end }}
