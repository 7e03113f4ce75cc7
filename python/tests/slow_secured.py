"""Both clients on a broker with TLS, a login and just the printed ACLs, and a registry with a login over TLS.

pytest collects this file only by name, as bin/check-slow does.
"""

import logging
import re
import traceback

import pytest

from cluster import PATIENCE, ROOT, secured_servers, started
from melisma import Producer, StreamError, TensorStream

PIPELINES = "pipelines: {songs: {kind: lyrics, tokenizer: {hashed: 99}, window: 2, topics: {partitions: 1}}}\n"


class Secured:
    def __init__(self, folder, servers, registry, mutual):
        self.folder, self.servers, self.registry, self.mutual = folder, servers, registry, mutual

    def settings(self, role, mechanism="PLAIN", change=("", "")):
        module = "plain.Plain" if mechanism == "PLAIN" else "scram.Scram"
        text = f"""
http: {{port: 0}}
kafka:
  bootstrap.servers: {self.servers}
  security.protocol: SASL_SSL
  sasl.mechanism: {mechanism}
  sasl.jaas.config: org.apache.kafka.common.security.{module}LoginModule required username={role} password="hunter2-k";
  ssl.truststore.type: PEM
  ssl.truststore.location: ca.pem
schema_registry:
  url: {self.registry}
  basic.auth.user.info: melisma:hunter2-r
  schema.registry.ssl.truststore.location: ca.pem
  retries.wait.ms: 1
"""
        file = self.folder / f"{role}.yaml"
        file.write_text(text.replace(*change) + PIPELINES)
        return file


def with_oauth(secured, role, secret="hunter2-k"):
    file = secured.settings(role)
    package = "org.apache.kafka.common.security.oauthbearer"
    kafka = f"""\
  sasl.mechanism: OAUTHBEARER
  sasl.login.callback.handler.class: {package}.OAuthBearerLoginCallbackHandler
  sasl.oauthbearer.token.endpoint.url: {secured.registry}/token
  sasl.oauthbearer.client.credentials.client.id: {role}
  sasl.oauthbearer.client.credentials.client.secret: {secret}
  sasl.oauthbearer.scope: kafka
  sasl.jaas.config: {package}.OAuthBearerLoginModule required
    ssl.truststore.type=PEM ssl.truststore.location="{secured.folder}/ca.pem";
"""
    registry = f"""\
  bearer.auth.issuer.endpoint.url: {secured.registry}/token
  bearer.auth.client.id: {role}
  bearer.auth.client.secret: hunter2-k
"""
    file.write_text(re.sub(r"  basic.*\n", registry, re.sub(r"  sasl.*\n.*\n", kafka, file.read_text())))
    return file


def with_certificate(secured, role, shown=True):
    file = secured.settings(role, change=(secured.servers, secured.mutual))
    keys = "  ssl.keystore.type: PKCS12\n  ssl.keystore.location: server.p12\n  ssl.keystore.password: hunter2-s\n"
    file.write_text(re.sub(r"SASL_SSL\n.*\n.*\n", "SSL\n" + (keys if shown else ""), file.read_text()))
    return file


@pytest.fixture(scope="module")
def secured(tmp_path_factory):
    folder = tmp_path_factory.mktemp("secured")
    with secured_servers(folder, PIPELINES) as addresses:
        cluster = Secured(folder, *addresses)
        with (
            started([ROOT / "bin/melisma", "run", "-c", cluster.settings("application")]),
            Producer.from_config(cluster.settings("loader"), "songs", timeout=PATIENCE) as producer,
        ):
            producer.send_lyrics("row your boat", split="train")
            producer.flush(epoch=0, timeout=PATIENCE)
        yield cluster


def read(settings, **options):
    return [batch["x"].shape for batch in TensorStream.from_config(settings, "songs", epoch=0, **options)]


def write(settings, **options):
    with Producer.from_config(settings, "songs", **options) as producer:
        producer.send_lyrics("gently down the stream", epoch=1)


@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"])
def test_each_role_works_with_its_acls_and_no_log_shows_a_secret(secured, mechanism, caplog):
    caplog.set_level(logging.DEBUG)
    in_url = (
        f"{secured.registry}\n  basic.auth.user.info: melisma:hunter2-r",
        secured.registry.replace("//", "//melisma:hunter2-r@"),
    )
    change = in_url if mechanism == "PLAIN" else ("", "")
    debug = {"debug": "security,broker,conf"}

    write(secured.settings("loader", mechanism, change), kafka=debug)
    assert read(secured.settings("trainer", mechanism, change), kafka=debug) == [(1, 2, 1)]

    assert "HTTP Request" in caplog.text
    assert "SASL" in caplog.text
    assert [line for line in caplog.messages if "hunter2" in line or "authorization failed" in line.lower()] == []


@pytest.mark.parametrize(("use", "role"), [(read, "trainer"), (write, "loader")])
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (("hunter2-k", "hunter2-x"), "Kafka refused the login.*Invalid username or password"),
        (("  ssl.truststore.location: ca.pem", ""), "TLS with Kafka failed.*certificate verify failed"),
        (("username=ROLE", "username=nobody"), r"Kafka denied access to melisma\.songs\..*check --resources"),
        (("hunter2-r", "hunter2-x"), r"401.*basic\.auth\.user\.info"),
        (("  schema.registry.ssl.truststore.location: ca.pem", ""), "CERTIFICATE_VERIFY_FAILED.*truststore"),
    ],
)
def test_a_refusal_is_named_without_waiting_for_the_timeout(secured, use, role, change, cause, caplog):
    change = (change[0].replace("ROLE", role), change[1])
    # At the timeout, the message would be another.
    with pytest.raises(StreamError, match=cause) as raised:
        use(secured.settings(role, change=change), timeout=PATIENCE)
    assert "hunter2" not in "".join(traceback.format_exception(raised.value)) + caplog.text


@pytest.mark.parametrize("login", [with_oauth, with_certificate])
def test_oauth_and_a_client_certificate_work_from_javas_settings(secured, login, caplog):
    caplog.set_level(logging.DEBUG)
    write(login(secured, "loader"))
    assert read(login(secured, "trainer")) == [(1, 2, 1)]
    assert "hunter2" not in caplog.text


@pytest.mark.parametrize(("use", "role"), [(read, "trainer"), (write, "loader")])
def test_a_refused_secret_and_a_missing_certificate_are_named(secured, use, role):
    with pytest.raises(StreamError, match=r"No token for Kafka.*invalid_client") as raised:
        use(with_oauth(secured, role, "hunter2-x"), timeout=PATIENCE)
    assert "hunter2" not in str(raised.value)
    with pytest.raises(StreamError, match=r"TLS with Kafka failed.*ssl\.keystore"):
        use(with_certificate(secured, role, shown=False), timeout=PATIENCE)


def test_a_role_cannot_do_anothers_work(secured):
    with pytest.raises(StreamError, match=r"(?i)write.* to melisma\.songs\.input.*authorization failed"):
        write(secured.settings("trainer"))
    with pytest.raises(StreamError, match=r"(?i)melisma\.songs\.train.*authorization failed"):
        read(secured.settings("loader"))
