"""Whole pipelines through a real broker, with the default settings."""

import time
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from bench.pipeline import KINDS, Pipeline
from bench.rate import steady_rate
from bench.result import Benchmark, Result
from bench.workspace import Workspace

_LATENCY_SECONDS = 45
_ONE_THREAD = {"num.stream.threads": 1}
_BYTES_TOLERANCE = 0.03


def _beside_kafka(name: str, kind: str, kafka: Mapping[str, Any], workspace: Workspace) -> Iterator[Result]:
    unit, records = KINDS[kind].unit, workspace.scaled(KINDS[kind].records)
    with Pipeline(workspace, kind, None, kafka) as ours, Pipeline(workspace, kind, ours, kafka) as peer:
        ours.feed(records).wait()
        process = ours.run()
        rate = steady_rate(ours, process)
        read, written = ours.metric("melisma_records_in_total"), ours.metric("melisma_bytes_out_total")
        if ours.metric("melisma_records_rejected_total"):
            raise SystemExit(f"{name}: records were rejected")
        rows = ours.metric("melisma_rows_out_total")
        process.stop()

        copier = workspace.java("io.melisma.streams.ReadyMade", peer.settings, ours.settings, written / read)
        peer_rate = steady_rate(peer, copier)
        copier.stop()
        copied = sum(map(len, peer.records(f"{peer.group}.train"))) / sum(peer.committed())
        if not workspace.quick and abs(copied * read / written - 1) > _BYTES_TOLERANCE:
            raise SystemExit(f"{name}: a record gave us {written / read:.0f} bytes, but the peer {copied:.0f}")

        yield Result(name, unit, rate, peer_rate)
        yield Result(f"{name}-rows", "rows/s", rate * rows / read)
        yield Result(f"{name}-bytes", "MB/s of batches", rate * written / read / 1e6)
        yield Result(f"{name}-changelog", "bytes for each output byte", ours.changelog_bytes() / written)
        yield Result(f"{name}-memory", "MB resident at most", process.peak_megabytes)


def _rate(kind: str, workspace: Workspace, source: Pipeline, **settings: Any) -> float:
    with Pipeline(workspace, kind, source, **settings) as pipeline:
        process = pipeline.run()
        rate = steady_rate(pipeline, process)
        process.stop()
        return rate


def _variants(kind: str, workspace: Workspace) -> Iterator[Result]:
    unit, records = KINDS[kind].unit, workspace.scaled(KINDS[kind].records)
    with Pipeline(workspace, kind) as source:
        source.feed(records).wait()
        rate = partial(_rate, kind, workspace, source)
        usual = rate()
        yield Result(f"expanded-{kind}", f"{unit}, beside compact", rate(tensors="expanded"), usual)
        yield Result(f"threads-{kind}", f"{unit}, two beside one", usual, rate(kafka=_ONE_THREAD))
    yield Result(f"latency-{kind}", "s from input to commit, at half load", _latency(kind, workspace, usual / 2))


def _latency(kind: str, workspace: Workspace, rate: float) -> float:
    """The mean wait of each transaction's oldest record, once the backlog of the start is gone."""
    seconds = 1 if workspace.quick else _LATENCY_SECONDS
    with Pipeline(workspace, kind) as pipeline:
        process = pipeline.run()
        feeder = pipeline.feed(int(rate * seconds) + 1, rate)
        time.sleep(seconds / 2)
        before = [pipeline.metric(f"melisma_commit_latency_seconds_{part}") for part in ("sum", "count")]
        feeder.wait()
        after = [pipeline.metric(f"melisma_commit_latency_seconds_{part}") for part in ("sum", "count")]
        process.stop()
    if after[1] == before[1] and not workspace.quick:
        raise SystemExit(f"{pipeline.name} timed no commit")
    return (after[0] - before[0]) / max(1, after[1] - before[1])


BENCHMARKS: dict[str, Benchmark] = {
    **{f"stream-{kind}": partial(_beside_kafka, f"stream-{kind}", kind, {}) for kind in KINDS},
    "variants-music": partial(_variants, "music"),
}
ON_REQUEST: dict[str, Benchmark] = {
    **{f"one-thread-{kind}": partial(_beside_kafka, f"one-thread-{kind}", kind, _ONE_THREAD) for kind in KINDS},
    **{f"variants-{kind}": partial(_variants, kind) for kind in KINDS if kind != "music"},
}
