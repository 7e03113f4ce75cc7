"""Renders the chart, and runs the tools that the tests need."""

import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]
CHART = ROOT / "helm/melisma"
PATIENCE = 300

SONGS = {"kind": "lyrics", "tokenizer": {"hashed": 100}, "window": 4}
TUNES = {"kind": "music", "vocabulary": "/opt/melisma/examples/tunes.vocab.json", "input_length": 64}
SMALLEST = {
    "kafka": {"bootstrap.servers": "kafka:19092"},
    "schema_registry": {"url": "http://schema-registry:8081"},
    "pipelines": {"songs": SONGS},
}
EMBEDDED = {"embedded": {"enabled": True}}
EVERYTHING = yaml.safe_load(Path(__file__).with_name("everything.yaml").read_text())


def run(tool, *arguments, stdin=None, check=True, **options):
    if not shutil.which(tool):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{tool} is not installed")
    command = [str(part) for part in (tool, *arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", timeout=PATIENCE, **options)
    assert done.returncode == 0 or not check, f"{command}\n{done.stdout}{done.stderr}"
    return done


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.2)


def template(values, name="melisma", check=True):
    arguments = ["template", name, CHART, "--namespace", "ml", "--values", "-"]
    return run("helm", *arguments, stdin=yaml.safe_dump(values), check=check)


class Release:
    def __init__(self, values, name="melisma"):
        self.text = template(values, name).stdout
        self.objects = [each for each in yaml.safe_load_all(self.text) if each]

    def one(self, kind, name=None):
        (found,) = [each for each in self.objects if each["kind"] == kind and name in (None, each["metadata"]["name"])]
        return found

    def pod(self, kind="StatefulSet"):
        found = self.one(kind)
        return found if kind == "Pod" else found["spec"]["template"]

    def container(self, kind="StatefulSet"):
        return self.pod(kind)["spec"]["containers"][0]

    def settings(self, file="melisma.yaml"):
        return self.one("ConfigMap", "melisma")["data"][file]
