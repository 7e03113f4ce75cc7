# The first six keys are those of melisma.yaml (docs/settings.md), and are spelled as there.
# Paths must be absolute: vocabularies are under /vocabularies, and mounted secrets under /secrets.
application_id: melisma
seed: 42
# bootstrap.servers, and any Kafka client or Streams property. The chart adds group.instance.id, and a
# session.timeout.ms of 60000, within which a pod can restart without a rebalance.
kafka: {}
# url, and the registry client's other settings.
schema_registry: {}
http:
  port: 8080
  # The inspection page, which shows users' data. It answers only from inside the pod: use `kubectl port-forward`.
  # What a mesh's sidecar passes on counts as inside. With ACLs, the page needs more rights (docs/security.md).
  page: false
pipelines: {}

# For a first try: one pod with a broker and a registry inside it. Without `pipelines`, it runs the examples.
embedded:
  enabled: false

replicaCount: 1

image:
  # Built from docker/Dockerfile.
  repository: melisma
  # Default: the chart's appVersion.
  tag: ""
  # sha256:..., in place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# What is mounted at /vocabularies. Choose at most one.
vocabularies:
  # File names and their text, up to 1 MB in all: --set-file 'vocabularies.files.nb8\.json=nb8.json'
  files: {}
  # The name of a ConfigMap of yours.
  configMap: ""
  # A volume source, such as {persistentVolumeClaim: {claimName: vocabularies}}. Only `fit` writes to it.
  volume: {}
  # A container (image, command, env, ...) that fills /vocabularies at each start of a pod, always with the same files.
  initContainer: {}

# More jars for every pod, such as a serde or a SASL login, at /plugins. They take the place of the image's own
# /opt/melisma/plugins. Choose at most one.
plugins:
  # A volume source, such as {persistentVolumeClaim: {claimName: plugins}}.
  volume: {}
  # A container (image, command, env, ...) that fills /plugins at each start of a pod.
  initContainer: {}

# A Job that writes the missing vocabularies to vocabularies.volume, once for all replicas. It replaces none.
fit:
  enabled: false
  # For each pipeline, the arguments of `melisma vocab fit`; [] reads what its input topic holds at that moment.
  #   songs: [/vocabularies/corpus/songs.csv, --column, Text]
  pipelines: {}

secrets:
  # Environment variables, which the settings above can read as ${NAME}.
  #   KAFKA_JAAS: {secret: kafka-user, key: sasl.jaas.config}
  env: {}
  # Names of Secrets. Each is mounted at /secrets/NAME.
  files: []

# In MiB. A pod requests, and is limited to, the sum of the parts that its pipelines use.
memory:
  # docs/operations.md says how it grows with pipelines, threads and partitions.
  heap: 1024
  # The JVM's classes, compiled code, stacks and buffers.
  jvm: 384
  # With `docify` or `corpus`. A shared cache of 8 MiB, and about 5 MiB for each store; docs/operations.md counts them.
  rocksdb: 192
  # For each pipeline with `subwords`.
  tokenizer: 384
  # With `device: djl-cpu`.
  libtorch: 512
  # With gpu.enabled: libtorch and CUDA, in the host's memory.
  cuda: 4096

resources:
  requests:
    cpu: "1"
  # A memory limit here replaces the sum above, and may not be smaller.
  limits: {}

# Corpora, open documents and download caches. Kafka can restore the state, so the volume only makes restarts faster.
# One pod may come to hold every corpus whole.
persistence:
  enabled: true
  size: 10Gi
  storageClass: ""

gpu:
  enabled: false
  resource: nvidia.com/gpu
  count: 1
  runtimeClassName: ""
  nodeSelector: {}
  tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
  # Default: the repository above, and its tag with -gpu.
  image:
    repository: ""
    tag: ""
    digest: ""

logs:
  # text or json
  format: text
  # DEBUG, INFO, WARN or ERROR, for Kafka's loggers too. Default: INFO for Melisma, and WARN for Kafka.
  level: ""

# More options for the JVM. The heap is memory.heap.
javaOptions: ""

probes:
  startup: {periodSeconds: 5, timeoutSeconds: 5, failureThreshold: 60}
  liveness: {periodSeconds: 15, timeoutSeconds: 10, failureThreshold: 4}
  readiness: {periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 3}

# A pipeline may take 25 s to commit and stop.
terminationGracePeriodSeconds: 45

disruptionBudget:
  enabled: true
  maxUnavailable: 1

# Replicas are spread over these, where the cluster allows.
spread:
  topologyKeys: [kubernetes.io/hostname, topology.kubernetes.io/zone]
  whenUnsatisfiable: ScheduleAnyway

# Scales on the pipelines' lag, in place of replicaCount. It needs KEDA.
keda:
  enabled: false
  minReplicas: 1
  maxReplicas: 4
  # Input records of lag for each replica.
  lagThreshold: 10000
  # Each change of size costs a rebalance, so scaling down waits this long.
  scaleDownSeconds: 600
  # Default: kafka's bootstrap.servers. KEDA connects from its own namespace.
  bootstrapServers: ""
  # For a secured cluster: {name: ...} of your TriggerAuthentication.
  authenticationRef: {}

# These two need the Prometheus Operator.
podMonitor:
  enabled: false
  interval: 30s
  labels: {}
alerts:
  enabled: false
  labels: {}

# A ConfigMap for Grafana's dashboard sidecar.
dashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"

# Allows DNS, traffic within the release, and what is listed here.
networkPolicy:
  enabled: false
  # Peers that may read metrics and health.
  ingressFrom: []
  # Egress rules for Kafka, the registry, and any download that a setting names.
  egress: []

# For `helm test`, the pods run one more pipeline, helm-test, so that no test record gets into training data.
test:
  enabled: true
  topics:
    partitions: 1
    retention: 1d

serviceAccount:
  create: true
  name: ""
  annotations: {}

# These meet the restricted Pod Security profile.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

fullnameOverride: ""
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
extraEnv: []
extraEnvFrom: []
extraVolumes: []
extraVolumeMounts: []
