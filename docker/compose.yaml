# A stack for one machine, with no authentication; every port is bound to loopback. See docs/operations.md.
name: melisma

x-melisma: &melisma
  image: melisma:0.1.0
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes:
    - melisma:/var/lib/melisma
    - ./melisma.yaml:/etc/melisma/melisma.yaml:ro

services:
  kafka:
    image: apache/kafka:4.1.0
    ports: ["127.0.0.1:9092:9092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INSIDE://:19092,HOST://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,HOST://localhost:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "kafka:19092"]
      interval: 10s
      timeout: 20s
      retries: 20

  schema-registry:
    image: confluentinc/cp-schema-registry:8.0.0
    ports: ["127.0.0.1:8081:8081"]
    depends_on:
      kafka: {condition: service_healthy}
    environment:
      SCHEMA_REGISTRY_HOST_NAME: schema-registry
      SCHEMA_REGISTRY_LISTENERS: http://0.0.0.0:8081
      SCHEMA_REGISTRY_KAFKASTORE_BOOTSTRAP_SERVERS: PLAINTEXT://kafka:19092
      SCHEMA_REGISTRY_KAFKASTORE_TOPIC_REPLICATION_FACTOR: 1
    healthcheck:
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/localhost/8081"]
      interval: 5s
      retries: 40

  vocabularies:
    <<: *melisma
    build: {context: .., dockerfile: docker/Dockerfile, target: cpu}
    working_dir: /opt/melisma/examples
    entrypoint: [bash, -ec]
    command:
      - |
        melisma vocab fit songs songs.csv --if-missing -c /etc/melisma/melisma.yaml
        melisma vocab fit news news.en.txt --target news.nb.txt --if-missing -c /etc/melisma/melisma.yaml

  melisma:
    <<: *melisma
    pull_policy: never
    # So that `docker compose exec melisma melisma ...` finds the settings.
    working_dir: /etc/melisma
    command: [run, --state-dir, /var/lib/melisma/state]
    environment:
      MELISMA_JAVA_OPTS: -Xmx1g
    ports: ["127.0.0.1:8080:8080"]
    restart: on-failure
    stop_grace_period: 40s
    depends_on:
      schema-registry: {condition: service_healthy}
      vocabularies: {condition: service_completed_successfully}

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ../helm/melisma/files/alerts.yaml:/etc/prometheus/alerts.yaml:ro

  grafana:
    image: grafana/grafana:12.1.0
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/melisma.json
    volumes:
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/prometheus.yaml:ro
      - ./grafana/dashboards.yaml:/etc/grafana/provisioning/dashboards/melisma.yaml:ro
      - ../helm/melisma/files/dashboard.json:/etc/grafana/dashboards/melisma.json:ro

volumes:
  kafka:
  melisma:
