{{/* The user's pipelines, or the examples. */}}
{{- define "melisma.pipelines" -}}
{{- .Values.pipelines | default (.Files.Get "files/examples.yaml" | fromYaml) | toYaml -}}
{{- end }}

{{- define "melisma.testPipeline" -}}
helm-test:
  kind: lyrics
  tokenizer: {hashed: 1024}
  window: 2
  batch: {shuffle: 0}
  topics: {{ toJson .Values.test.topics }}
{{- end }}

{{/* All of melisma.yaml but its pipelines. */}}
{{- define "melisma.connection" -}}
{{- $kafka := dict "group.instance.id" (printf "%s.${POD_NAME}" .Release.Namespace) "session.timeout.ms" 60000 -}}
{{- $registry := dict -}}
{{- if .Values.embedded.enabled -}}
{{- $_ := set $kafka "bootstrap.servers" "localhost:9092" -}}
{{- $_ := set $registry "url" "http://localhost:8081" -}}
{{- end -}}
application_id: {{ .Values.application_id | quote }}
seed: {{ toJson .Values.seed }}
kafka:
  {{- mergeOverwrite $kafka .Values.kafka | toYaml | nindent 2 }}
schema_registry:
  {{- mergeOverwrite $registry .Values.schema_registry | toYaml | nindent 2 }}
http:
  host: 0.0.0.0
  port: {{ int .Values.http.port }}
  {{- /* Left out where `run` has it off anyway: an older image refuses the key, and it would restart the pods. */}}
  {{- if or .Values.http.page .Values.embedded.enabled }}
  page: {{ .Values.http.page | default false }}
  {{- end }}
{{- end }}

{{- define "melisma.settings" -}}
{{ include "melisma.connection" . }}
pipelines:
  {{- include "melisma.pipelines" . | nindent 2 }}
  {{- if .Values.test.enabled }}
  {{- include "melisma.testPipeline" . | nindent 2 }}
  {{- end }}
{{- end }}

{{/* Takes a pipeline. Its device, or nothing if it does not transpose. */}}
{{- define "melisma.device" -}}
{{- if kindIs "map" .transpose -}}
{{- .transpose.device | default "auto" -}}
{{- else if and (eq .kind "music") (ne (toString .transpose) "false") -}}
auto
{{- end -}}
{{- end }}

{{/* The parts of the memory budget that the pipelines use, in MiB. */}}
{{- define "melisma.memoryParts" -}}
{{- $memory := .Values.memory -}}
{{- $parts := pick $memory "heap" "jvm" -}}
{{- range $pipeline := include "melisma.pipelines" . | fromYaml -}}
  {{- if or $pipeline.docify (kindIs "map" $pipeline.docify) $pipeline.corpus (kindIs "map" $pipeline.corpus) -}}
    {{- $_ := set $parts "rocksdb" $memory.rocksdb -}}
  {{- end -}}
  {{- if $pipeline.subwords -}}
    {{- $_ := set $parts "tokenizer" (add (get $parts "tokenizer" | default 0) $memory.tokenizer) -}}
  {{- end -}}
  {{- if $.Values.gpu.enabled -}}
    {{- $_ := set $parts "cuda" $memory.cuda -}}
  {{- else if eq (include "melisma.device" $pipeline) "djl-cpu" -}}
    {{- $_ := set $parts "libtorch" $memory.libtorch -}}
  {{- end -}}
{{- end -}}
{{- toYaml $parts -}}
{{- end }}

{{- define "melisma.memory" -}}
{{- $sum := 0 -}}
{{- range include "melisma.memoryParts" . | fromYaml }}{{ $sum = add $sum . }}{{ end -}}
{{- $sum -}}
{{- end }}
