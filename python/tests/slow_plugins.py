"""A serde, a config provider and a SASL callback handler from a user's jar, on a broker that needs all three.

pytest collects this file only by name, as bin/check-slow does.
"""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from cluster import ENVIRONMENT, JAR, JDK, PATIENCE, ROOT, secured_servers, wait_until

PIPELINES = """
pipelines: {songs: {kind: lyrics, tokenizer: {hashed: 99}, window: 2, input_format: avro, topics: {partitions: 1}}}
"""
SETTINGS = """
http: {port: 0}
kafka:
  bootstrap.servers: BROKER
  security.protocol: SASL_SSL
  ssl.truststore.type: PEM
  ssl.truststore.location: ca.pem
  sasl.mechanism: PLAIN
  sasl.client.callback.handler.class: org.example.Plugin$Login
  sasl.jaas.config: org.apache.kafka.common.security.plain.PlainLoginModule required role="${backwards:ROLE}";
  config.providers: backwards
  config.providers.backwards.class: org.example.Plugin$Backwards
schema_registry: {url: "REGISTRY", serde: org.example.Plugin$FileSerde}
"""


def melisma(folder: Path, *arguments: str, plugins: str = "plugins") -> subprocess.CompletedProcess[str]:
    environment = ENVIRONMENT | {"MELISMA_PLUGINS": plugins}
    command = [ROOT / "bin/melisma", *arguments]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=PATIENCE)


def output(folder: Path, *arguments: str) -> str:
    done = melisma(folder, *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Has the jar, and ROLE.yaml for each role on a running broker."""
    folder = tmp_path_factory.mktemp("plugins")
    (folder / "plugins").mkdir()
    source = Path(__file__).with_name("Plugin.java")
    subprocess.run([JDK / "javac", "-proc:none", "-cp", JAR, "-d", folder / "classes", source], check=True)
    Path(shutil.make_archive(folder / "mine", "zip", folder / "classes")).rename(folder / "plugins/mine.jar")
    with secured_servers(folder, PIPELINES) as (broker, registry, _):
        for role in ("application", "loader", "trainer"):
            settings = SETTINGS.replace("BROKER", broker).replace("REGISTRY", registry).replace("ROLE", role[::-1])
            (folder / f"{role}.yaml").write_text(settings + PIPELINES)
        yield folder


def test_a_song_goes_through_with_all_three(folder):
    assert "songs: ok" in output(folder, "check", "-c", "application.yaml")
    (folder / "song.txt").write_text("row your boat")
    command = [ROOT / "bin/melisma", "run", "-c", "application.yaml"]
    environment = ENVIRONMENT | {"MELISMA_PLUGINS": "plugins"}
    log = folder / "run.log"
    with log.open("w") as errors, subprocess.Popen(command, cwd=folder, env=environment, stderr=errors) as pipelines:
        try:
            wait_until(lambda: pipelines.poll() is not None or "songs: running" in log.read_text())
            assert pipelines.poll() is None, log.read_text()
            output(folder, "produce", "songs", "song.txt", "--split", "train", "--wait", "-c", "loader.yaml")
            batch = output(folder, "consume", "songs", "--limit", "1", "--format", "jsonl", "-c", "trainer.yaml")
        finally:
            pipelines.kill()
    assert json.loads(batch)["rows"] == 1


def test_without_the_jar_the_missing_class_is_named(folder):
    (folder / "empty").mkdir()
    done = melisma(folder, "check", "-c", "application.yaml", plugins="empty")
    assert done.returncode == 2
    assert "org.example.Plugin$" in done.stderr
    assert "\tat " not in done.stderr
