"""A temporary folder of input and settings, and the processes that work in it."""

import contextlib
import functools
import math
import os
import re
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from bench import inputs

ROOT = Path(__file__).resolve().parents[2]
_CLASSPATH = os.pathsep.join(
    str(ROOT / part)
    for part in ("benchmarks/target/benchmarks.jar", "benchmarks/target/lib/*", "streams-app/target/melisma.jar")
)


class Process:
    """A process whose output goes to a file, and is shown if it fails."""

    def __init__(self, command: list[str], folder: Path, log: Path, java_options: list[str]) -> None:
        options = " ".join([os.environ.get("MELISMA_JAVA_OPTS", ""), *java_options])
        self._log = log
        with log.open("wb") as out:
            self._process = subprocess.Popen(
                command, cwd=folder, env=os.environ | {"MELISMA_JAVA_OPTS": options}, stdout=out, stderr=out
            )
        self.pid = self._process.pid
        self.peak_megabytes = math.nan
        """The most that was ever resident. Known on Linux, once it has been stopped."""

    def output(self) -> str:
        return self._log.read_text(errors="replace")

    def require_alive(self) -> None:
        if self._process.poll() is not None:
            raise self._failure()

    def wait_for(self, text: str) -> None:
        for _ in watch(self):
            if text in self.output():
                return

    def wait(self) -> "Process":
        if self._process.wait() not in (0, 143):
            raise self._failure()
        return self

    def stop(self) -> None:
        if self._process.poll() is None:
            self._note_peak()
            self._process.terminate()
            while self._process.poll() is None:
                self._note_peak()
                time.sleep(0.01)
            self.wait()

    def _note_peak(self) -> None:
        """Not `ru_maxrss`: a child inherits that from this process, which holds a reader's batches."""
        with contextlib.suppress(OSError):
            if peak := re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{self.pid}/status").read_text()):
                self.peak_megabytes = int(peak[1]) * 1024 / 1e6

    def _failure(self) -> SystemExit:
        return SystemExit(f"{self._process.args!r} ended with {self._process.returncode}:\n{self.output()[-4000:]}")


class Workspace:
    def __init__(
        self, folder: Path, shared: Path | None, quick: bool, profiles: Path | None, cleanup: contextlib.ExitStack
    ) -> None:
        self.folder = folder
        self.shared = shared
        self.quick = quick
        self.rounds = 1 if quick else 3
        self._profiles = profiles
        self._cleanup = cleanup
        self._started = 0
        if shared:
            inputs.link_real(shared, folder)
        else:
            inputs.generate(ROOT / "examples", folder)

    def scaled(self, records: int) -> int:
        return records // 150 if self.quick else records

    def settings(self, name: str, content: Mapping[str, Any]) -> str:
        (self.folder / f"{name}.yaml").write_text(yaml.safe_dump(dict(content)))
        return f"{name}.yaml"

    def melisma(self, settings: str, *args: object, java_options: list[str] | None = None) -> Process:
        return self._start([str(ROOT / "bin/melisma"), "-c", settings, *map(str, args)], java_options or [])

    def java(self, main: str, *args: object) -> Process:
        options = [*self._launcher_flags, f"-Dmelisma.workspace={self.folder}"]
        return self._start(["java", *options, "-cp", _CLASSPATH, main, *map(str, args)], [])

    def fit(self, settings: str, pipeline: str, vocabulary: str, *files: str) -> None:
        if not (self.folder / vocabulary).exists():
            self.melisma(settings, "vocab", "fit", pipeline, *files).wait()

    def profiling(self, name: str) -> list[str]:
        if self._profiles is None:
            return []
        self._profiles.mkdir(parents=True, exist_ok=True)
        file = self._profiles.resolve() / f"{name}.jfr"
        exact = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints"]
        return [*exact, f"-XX:StartFlightRecording=settings=profile,filename={file}"]

    @functools.cached_property
    def connection(self) -> dict[str, Any]:
        """The settings that reach a broker and a registry in a process of their own, which starts at the first call."""
        connection = {
            "kafka": {"bootstrap.servers": f"127.0.0.1:{free_port()}"},
            "schema_registry": {"url": f"http://127.0.0.1:{free_port()}"},
        }
        unused = {"none": {"kind": "lyrics", "tokenizer": {"hashed": 2}, "window": 1}}
        settings = self.settings("broker", {**connection, "pipelines": unused})
        self.melisma(settings, "dev", "--no-pipelines", "--data-dir", "broker").wait_for("Kafka is at")
        return connection

    @functools.cached_property
    def _launcher_flags(self) -> list[str]:
        """So that every JVM here has the heap and the collector of Melisma's."""
        output = self.melisma("none", "--version", java_options=["-XX:+PrintCommandLineFlags"]).wait().output()
        return re.findall(
            r"-XX:(?:\w*(?:New|MaxHeap|Promoted)\w+=\d+|[+-]Use(?:\w+GC|Adaptive\w+|Transparent\w+))", output
        )

    def _start(self, command: list[str], java_options: list[str]) -> Process:
        self._started += 1
        process = Process(command, self.folder, self.folder / f"{self._started}.log", java_options)
        self._cleanup.callback(process.stop)
        return process


def watch(process: Process) -> Iterator[float]:
    """The time, twenty times a second, for as long as the process lives."""
    while True:
        process.require_alive()
        yield time.monotonic()
        time.sleep(0.05)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])
