"""One version of Melisma at work in a user's folder."""

import contextlib
import json
import os
import re
import subprocess
import sys
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from confluent_kafka import Consumer, TopicPartition

from cluster import ENVIRONMENT, PATIENCE, wait_until


@dataclass
class Install:
    tree: Path
    folder: Path

    def melisma(self, *arguments: str) -> None:
        command = [self.tree / "bin/melisma", *arguments]
        subprocess.run(command, cwd=self.folder, env=ENVIRONMENT, timeout=PATIENCE, check=True)

    def client(self, function: str, *arguments: Any) -> Any:
        """Calls a function of program.py, in a process that has this version's client."""
        done = subprocess.run(
            [sys.executable, Path(__file__).with_name("program.py"), function, json.dumps(arguments)],
            cwd=self.folder,
            env=os.environ | {"PYTHONPATH": str(self.tree / "python/src")},
            capture_output=True,
            text=True,
            timeout=3 * PATIENCE,
        )
        assert done.returncode == 0, f"The client of {self.tree} could not {function}:\n{done.stderr}"
        answer = json.loads(done.stdout)
        assert Path(answer["client"]).is_relative_to(self.tree / "python")
        return answer["result"]

    @contextlib.contextmanager
    def dev(self) -> Iterator[None]:
        """Runs `dev`, and stops it as a user would. Its log is the test's output."""
        process = subprocess.Popen([self.tree / "bin/melisma", "dev"], cwd=self.folder, env=ENVIRONMENT)
        try:
            wait_until(lambda: process.poll() is not None or self._ready())
            assert process.poll() is None, f"`dev` of {self.tree} did not start in {self.folder}"
            yield
            assert process.poll() is None, f"`dev` of {self.tree} stopped by itself"
            process.terminate()
            process.wait(PATIENCE)
        finally:
            process.kill()
            process.wait()

    def gauge(self, name: str) -> dict[str, float]:
        """By pipeline."""
        found = re.findall(rf'(?m)^{name}{{pipeline="(\w+)"}} (\S+)$', self._get("/metrics"))
        return {pipeline: float(value) for pipeline, value in found}

    def wait_for_commit(self, pipeline: str) -> None:
        """After this, what the pipeline has not sent yet is in its state alone: no start reads that input again."""
        settings = self._settings()
        group = f"{settings['application_id']}.{pipeline}"
        count = settings["pipelines"][pipeline]["topics"]["partitions"]
        partitions = [TopicPartition(f"{group}.input", number) for number in range(count)]
        with contextlib.closing(Consumer(settings["kafka"] | {"group.id": group})) as consumer:
            ends = [consumer.get_watermark_offsets(each, PATIENCE)[1] for each in partitions]
            wait_until(lambda: [each.offset for each in consumer.committed(partitions, PATIENCE)] == ends)

    def _ready(self) -> bool:
        with contextlib.suppress(OSError):
            return bool(self._get("/health/ready"))
        return False

    def _get(self, route: str) -> str:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://127.0.0.1:{self._settings()['http']['port']}{route}", timeout=PATIENCE) as answer:
            return str(answer.read().decode())

    def _settings(self) -> Any:
        return yaml.safe_load((self.folder / "melisma.yaml").read_text())
