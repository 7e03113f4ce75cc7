"""The settings file, as Python's clients need it."""

import pytest
from confluent_kafka.schema_registry import SchemaRegistryClient

from melisma import SettingsError
from melisma._settings import Settings


@pytest.fixture
def read(tmp_path):
    def settings(text, pipelines="pipelines: {songs: {kind: lyrics}}"):
        (tmp_path / "melisma.yaml").write_text(f"{text}\n{pipelines}\n")
        return Settings(tmp_path / "melisma.yaml", "songs")

    return settings


def test_variables_are_replaced_and_values_stay_text(read, monkeypatch):
    monkeypatch.setenv("APP", "lab")
    monkeypatch.setenv("EMPTY", "")
    settings = read(
        "application_id: ${APP}\nkafka:\n  bootstrap.servers: [a:1, '${EMPTY:-b:2}']\n"
        "  client.rack: $${APP}\n  ssl.key.password: 012",
        "pipelines: {songs: {topics: {train: mine}}}",
    )
    assert (settings.topic("train"), settings.topic("status")) == ("mine", "lab.songs.status")
    assert settings.kafka("consumer", None) == {
        "bootstrap.servers": "a:1,b:2",
        "client.rack": "${APP}",
        "ssl.key.password": "012",
    }


def test_a_clients_prefix_wins_and_what_has_no_counterpart_is_named(read, caplog):
    settings = read(
        "kafka: {consumer.fetch.max.wait.ms: 5, fetch.max.wait.ms: 9, producer.linger.ms: 7, admin.client.rack: a,"
        " group.id: pipeline, num.stream.threads: 4, max.poll.records: 1}"
    )
    assert settings.kafka("consumer", None) == {"fetch.wait.max.ms": "5"}
    assert settings.kafka("producer", {"client.rack": "b"}) == {"linger.ms": "7", "client.rack": "b"}
    assert "no effect in Python: max.poll.records." in caplog.text


def test_sasl_and_pem_settings_are_translated(read, tmp_path):
    settings = read(r"""
kafka:
  security.protocol: SASL_SSL
  sasl.mechanism: SCRAM-SHA-512
  sasl.jaas.config: org.apache.kafka.common.security.scram.ScramLoginModule required username=ann password="a \"b\";";
  ssl.truststore.type: PEM
  ssl.truststore.location: keys/../ca.pem
  ssl.keystore.type: PEM
  ssl.keystore.key: "-----BEGIN PRIVATE KEY----- AA BB -----END PRIVATE KEY-----"
  ssl.endpoint.identification.algorithm: ""
schema_registry: {schema.registry.url: "http://127.0.0.1:1", basic.auth.user.info: "a:b", max.retries: 2}""")
    assert settings.kafka("consumer", None) == {
        "security.protocol": "SASL_SSL",
        "sasl.mechanism": "SCRAM-SHA-512",
        "sasl.username": "ann",
        "sasl.password": 'a "b";',
        "ssl.ca.location": str(tmp_path / "ca.pem"),
        "ssl.key.pem": "-----BEGIN PRIVATE KEY-----\nAABB\n-----END PRIVATE KEY-----\n",
        "ssl.endpoint.identification.algorithm": "none",
    }
    assert settings.registry(None) == {"url": "http://127.0.0.1:1", "basic.auth.user.info": "a:b", "max.retries": 2}
    SchemaRegistryClient(settings.registry(None))


def test_security_that_cannot_be_translated_is_named_without_its_values(read):
    settings = read("kafka: {ssl.truststore.location: t.jks, sasl.jaas.config: 'x.Own required key=\"secret\";'}")
    with pytest.raises(SettingsError, match=r"sasl\.jaas\.config, ssl\.truststore\.location") as raised:
        settings.kafka("consumer", None)
    assert "secret" not in str(raised.value)
    own = {"ssl.truststore.location": None, "sasl.jaas.config": None, "ssl.ca.location": "ca.pem"}
    assert settings.kafka("consumer", own) == {"ssl.ca.location": "ca.pem"}


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("kafka:\n  client.rack: ${MELISMA_UNSET}", "melisma.yaml:2: the environment variable MELISMA_UNSET"),
        ("kafka:\n  a: secret: b", "melisma.yaml:2: this is not valid YAML: mapping values are not allowed here.$"),
        ("kafka: {a: 1, a: 2}", "'a' is already set"),
    ],
)
def test_a_mistake_is_named_with_its_line(read, text, problem):
    with pytest.raises(SettingsError, match=problem):
        read(text).kafka("consumer", None)


def test_an_unknown_pipeline_lists_the_known_ones(read):
    with pytest.raises(SettingsError, match=r"no pipeline 'songs'\. It has: tunes"):
        read("", "pipelines: {tunes: {kind: music}}")
