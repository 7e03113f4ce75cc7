"""A real broker, registry and pipelines on loopback, started as a user would start them."""

import contextlib
import json
import os
import re
import shutil
import socket
import subprocess
import time
from pathlib import Path

import numpy as np
import yaml
from confluent_kafka import KafkaException
from confluent_kafka.admin import AdminClient

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"
JAR = ROOT / "streams-app/target/melisma.jar"
JDK = Path(os.environ["JAVA_HOME"], "bin") if os.environ.get("JAVA_HOME") else Path()
PATIENCE = 240
MARKUP = ["<script>alert(1)</script>", "<img/src=x/onerror=alert(2)>", "\u202egnos"]
NEWS = ["news.en.txt", "--target", "news.nb.txt"]

# These commands are over before the optimising compiler would pay for itself.
ENVIRONMENT = os.environ | {"MELISMA_JAVA_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}
_NO_FIRST_ANSWER = re.compile(r"Kafka at \S+ did not answer within \d+ s\. Check kafka\.bootstrap\.servers")


def free_ports(count):
    with contextlib.ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.1)


@contextlib.contextmanager
def started(command, **options):
    with subprocess.Popen(command, env=ENVIRONMENT, encoding="utf-8", **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def secured_servers(folder, pipelines):
    """They have just these settings' ACLs. Gives the addresses of the broker, the registry and mutual TLS."""
    (folder / "melisma.yaml").write_text(pipelines)
    resources = folder / "resources.yaml"
    with resources.open("w") as output:
        command = [ROOT / "bin/melisma", "check", "--resources"]
        subprocess.run(command, cwd=folder, env=ENVIRONMENT, stdout=output, check=True)
    source = ROOT / "streams-app/service/src/test/java/io/melisma/testing/SecuredCluster.java"
    command = [JDK / "java", "-XX:TieredStopAtLevel=1", "-cp", JAR, source, folder, resources]
    with started(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as servers:
        yield servers.stdout.readline().split()


def assert_expands_to(compact, sent):
    expanded = compact.expanded()
    assert expanded.keys() == sent.keys() == sent.expanded().keys()
    for name in sent:
        np.testing.assert_array_equal(expanded[name], sent[name], name, strict=True)


class Cluster:
    def __init__(self, folder):
        kafka, registry = free_ports(2)
        self.folder = folder
        self.settings = folder / "melisma.yaml"
        self.kafka = {"bootstrap.servers": f"127.0.0.1:{kafka}"}
        self.registry = {"url": f"http://127.0.0.1:{registry}"}
        for name in "songs.csv news.en.txt news.nb.txt news.tokenizer.json tunes.jsonl tunes.vocab.json".split():  # noqa: SIM905
            shutil.copy(EXAMPLES / name, folder)
        text = Path(__file__).with_name("melisma.yaml").read_text()
        self.settings.write_text(text.replace("KAFKA_PORT", str(kafka)).replace("REGISTRY_PORT", str(registry)))
        index = json.dumps({"row": 1, "your": 2, "boat": 3, "gently": 4})
        tokenizer = {"class_name": "Tokenizer", "config": {"word_index": index}}
        (folder / "verse.tokenizer.json").write_text(json.dumps(tokenizer))
        tokenizer["config"] = {"filters": "", "word_index": json.dumps({word: i for i, word in enumerate(MARKUP, 1)})}
        (folder / "markup.tokenizer.json").write_text(json.dumps(tokenizer))
        (folder / "pairs.words.txt").write_text("good\nmorning\ngod\nmorgen\n.\n")
        (folder / "vectors").mkdir()

    def melisma(self, *arguments, stdin=""):
        """Runs a command to its end, and returns what it printed."""
        deadline = time.monotonic() + PATIENCE
        while True:
            done = subprocess.run(
                [ROOT / "bin/melisma", *arguments, "-c", self.settings],
                cwd=self.folder,
                env=ENVIRONMENT,
                input=stdin,
                capture_output=True,
                encoding="utf-8",
                timeout=3 * PATIENCE,
            )
            # On a crowded machine a command can give up on its first call to the broker. It has done nothing by then.
            if not (done.returncode and _NO_FIRST_ANSWER.search(done.stderr)) or time.monotonic() > deadline:
                break
        assert done.returncode == 0, done.stderr
        return done.stdout

    def prepare(self):
        self.melisma("vocab", "fit", "songs", "songs.csv")
        self.melisma("vocab", "fit", "news", *NEWS)

    @contextlib.contextmanager
    def running(self):
        self.prepare()
        log = self.folder / "dev.log"
        with log.open("w") as output:
            command = [ROOT / "bin/melisma", "dev", "-c", self.settings, "--data-dir", self.folder / "data"]
            process = subprocess.Popen(command, env=ENVIRONMENT, stdout=output, stderr=output)
        try:
            # A command gives up on a broker that is slow to answer, as this one is until its pipelines have started.
            wait_until(lambda: process.poll() is not None or self._has_started(log.read_text()))
            assert process.poll() is None, log.read_text()
            yield self
        finally:
            # Its data is thrown away, so there is nothing to gain from a clean stop.
            process.kill()
            process.wait()
            shutil.rmtree(self.folder / "data", ignore_errors=True)

    def _has_started(self, log):
        pipelines = yaml.safe_load(self.settings.read_text())["pipelines"]
        if not all(f" {name}: running" in log or f" {name}: waiting for" in log for name in pipelines):
            return False
        try:
            return bool(AdminClient(self.kafka).list_topics(timeout=5).topics)
        except KafkaException:
            return False


class OwnCluster(Cluster):
    """One with other pipelines than those of melisma.yaml."""

    def __init__(self, folder, application_id, pipelines):
        kafka, registry = free_ports(2)
        self.folder = folder
        self.settings = folder / "melisma.yaml"
        self.kafka = {"bootstrap.servers": f"127.0.0.1:{kafka}"}
        self.registry = {"url": f"http://127.0.0.1:{registry}"}
        servers = {"kafka": self.kafka, "schema_registry": self.registry, "http": {"port": 0}}
        self.settings.write_text(yaml.safe_dump({"application_id": application_id, **servers, "pipelines": pipelines}))

    def prepare(self):
        pass
