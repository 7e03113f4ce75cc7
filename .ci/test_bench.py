"""What the benchmarks report of a process."""

import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells a process's own peak")
def test_a_peak_is_the_childs_own_and_not_the_benchmarks(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benchmarks")
    from bench.workspace import Process

    child = """
import signal, sys, time
signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
print("held", len(b"x" * 60_000_000), flush=True)
time.sleep(60)"""
    ballast = b"x" * 300_000_000
    process = Process([sys.executable, "-c", child], tmp_path, tmp_path / "log", [])
    del ballast
    process.wait_for("held")
    process.stop()

    assert 60 < process.peak_megabytes < 120
