"""A corpus and its feeds: how well they shuffle, how fast they are, and what they take of memory and disk."""

import contextlib
import hashlib
import itertools
import os
import signal
import time
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np

from bench import races
from bench.pipeline import KINDS, Pipeline
from bench.result import Benchmark, Result, rounds
from bench.workspace import Process, Workspace, watch
from melisma import Batch, TensorStream

_SPEED_SECONDS = 24
_SHUFFLE_EPOCHS = 20
# The pooled bytes of the songs, of the tunes and of POP909 are about ten times these.
_TENTH = {"lyrics": "240kB", "music": "60kB", "midi": "1.2MB"}
_SPEED_RECORDS = {"lyrics": 100_000, "music": 20_000, "sentences": 1_000_000}
_SCALE_RECORDS = 130_000


@contextlib.contextmanager
def _corpus(workspace: Workspace, kind: str, records: int, **settings: Any) -> Iterator[tuple[Pipeline, Process]]:
    """With no `records`, it holds the kind's files once."""
    with Pipeline(workspace, kind, **{"corpus": True, **settings}) as pipeline:
        if records:
            pipeline.feed(workspace.scaled(records)).wait()
        else:
            pipeline.command("produce", pipeline.name, *pipeline.kind.files).wait()
        process = pipeline.run()
        pipeline.command("flush", pipeline.name, "--timeout", "10m").wait()
        yield pipeline, process
        process.stop()


def _stream(workspace: Workspace, pipeline: Pipeline, **options: Any) -> TensorStream:
    return TensorStream.from_config(workspace.folder / pipeline.settings, pipeline.name, **options)


def _megabytes(workspace: Workspace, topic: str) -> float:
    size = 0
    for file in workspace.folder.glob(f"broker/**/{topic}-*/*.log"):
        with contextlib.suppress(FileNotFoundError):
            size += file.stat().st_size
    return size / 1e6


def _mixing(origins: Any, ends: list[int]) -> tuple[float, float]:
    """The mean number of origins in a batch, and the mean share of the epoch from an origin's first row to its last."""
    distinct = np.mean([len(set(batch)) for batch in np.split(origins, ends[:-1])])
    _, first = np.unique(origins, return_index=True)
    _, from_end = np.unique(origins[::-1], return_index=True)
    return float(distinct), float(np.mean(len(origins) - from_end - first)) / len(origins)


def _link_midi(workspace: Workspace) -> None:
    with contextlib.suppress(FileExistsError):
        (workspace.folder / "own-midi").symlink_to(races.files("music", workspace))


def _shuffle(name: str, kind: str, batch: dict[str, str], workspace: Workspace) -> Iterator[Result]:
    figures = []
    if kind == "midi":
        _link_midi(workspace)
    with _corpus(workspace, kind, 0, batch=batch, topics={"partitions": 1}) as (pipeline, _):
        stream = _stream(workspace, pipeline)
        for epoch in range(_SHUFFLE_EPOCHS):
            # In one partition, an origin's offset is its place in the file.
            batches = [[each.origins[row].offset for row in each["origin"]] for each in _epoch(stream, epoch)]
            origins, ends = np.concatenate(batches), list(itertools.accumulate(map(len, batches)))
            uniform = np.random.default_rng(epoch).permutation(origins)
            order = np.corrcoef(origins, np.arange(len(origins)))[0, 1]
            figures.append([*_mixing(origins, ends), *_mixing(uniform, ends), abs(order)])
    distinct, spread, uniform_distinct, uniform_spread, order = np.mean(figures, 0)
    yield Result(f"{name}-origins", "in a batch, beside uniform", distinct, uniform_distinct)
    yield Result(f"{name}-spread", "of the epoch, beside uniform", spread, uniform_spread)
    yield Result(f"{name}-order", "correlation with the file, mean size", order)
    yield Result(f"{name}-order-worst", "correlation with the file, largest", np.max(figures, 0)[-1])


def _a_second(amounts: Iterable[int], seconds: float) -> float:
    """The second half of the time counts."""
    began, total, seen = time.monotonic(), 0, []
    for amount in amounts:
        total += amount
        seen.append((time.monotonic() - began, total))
        if len(seen) > 2 and seen[-1][0] > seconds:
            break
    start, before = next((each for each in seen[:-1] if each[0] > seen[-1][0] / 2), seen[0])
    return (total - before) / (seen[-1][0] - start)


def _feed_speed(kind: str, seconds: float, workspace: Workspace) -> tuple[float, float]:
    """Rows a second, and the most megabytes that were resident."""
    with _corpus(workspace, kind, _SPEED_RECORDS[kind]) as (pipeline, process):
        stream = _stream(workspace, pipeline)
        speed = _a_second((batch.rows for epoch in itertools.count() for batch in _epoch(stream, epoch)), seconds)
    return speed, process.peak_megabytes


def _backlog_speeds(ours: Pipeline, seconds: float, workspace: Workspace) -> tuple[float, float]:
    """Rows a second of one pass, and of the topology that does nothing. A bare poll loop reads that one's."""
    process = ours.run()
    speed = _a_second((batch.rows for batch in _stream(workspace, ours, follow=True, idle_timeout=30)), seconds)
    read, rows, written = (ours.metric(f"melisma_{name}_total") for name in ("records_in", "rows_out", "bytes_out"))
    process.stop()
    with ours.beside() as peer:
        copier = peer.imitate(ours, written / read)
        copied = _a_second(map(len, peer.records(f"{peer.group}.train", follow=True)), seconds)
        copier.stop()
    return speed, copied * rows / written


def _speed(kind: str, workspace: Workspace) -> Iterator[Result]:
    """Epoch after epoch, beside two ways through a backlog. They take turns, since the first finds the broker cold."""
    seconds, feeds, backlogs = 1 if workspace.quick else _SPEED_SECONDS, [], []
    with Pipeline(workspace, kind) as source:
        source.feed(workspace.scaled(KINDS[kind].records)).wait()
        for _ in range(workspace.rounds):
            feeds.append(_feed_speed(kind, seconds, workspace))
            with source.beside() as ours:
                backlogs.append(_backlog_speeds(ours, seconds, workspace))
    (speeds, memory), (one_pass, idle) = zip(*feeds, strict=True), zip(*backlogs, strict=True)
    yield rounds(f"feed-{kind}", "rows/s, beside one pass", list(zip(speeds, one_pass, strict=True)))
    yield rounds(f"feed-{kind}-kafka", "rows/s, beside Kafka alone", list(zip(speeds, idle, strict=True)))
    yield Result(f"feed-{kind}-memory", "MB resident at most", max(memory))


def _epoch(stream: TensorStream, epoch: int) -> TensorStream:
    stream.set_epoch(epoch)
    return stream


def _boundaries(workspace: Workspace) -> Iterator[Result]:
    """A hundred epochs of the songs, with a small `ahead`."""
    with _corpus(workspace, "lyrics", 0, corpus={"ahead": "16MB"}) as (pipeline, _):
        stream, waits, disk = _stream(workspace, pipeline), [], 0.0
        for epoch in range(3 if workspace.quick else 100):
            began = time.monotonic()
            times = [time.monotonic() for _ in _epoch(stream, epoch)]
            waits.append(times[0] - began)
            disk = max(disk, _megabytes(workspace, f"{pipeline.group}.train"))
    yield Result("feed-epochs-wait", "s for an epoch's first batch", float(np.median(waits)))
    yield Result("feed-epochs-disk", "MB at most, beside ahead", disk, 16)


def _scale(name: str, records: int, workspace: Workspace) -> Iterator[Result]:
    with _corpus(workspace, "music", records) as (pipeline, process):
        ids = pipeline.metric("melisma_corpus_tokens") * 8
        began, first, disk = time.monotonic(), 0.0, 0.0
        for number, _ in enumerate(_stream(workspace, pipeline)):
            first = first or time.monotonic() - began
            if number % 100 == 0:
                disk = max(disk, _megabytes(workspace, f"{pipeline.group}.train"))
        epoch, began = time.monotonic() - began, time.monotonic()
        len(_stream(workspace, pipeline, epoch=7))
        counting = time.monotonic() - began
        state = sum(file.stat().st_size for file in workspace.folder.glob(f"state/*/{pipeline.group}/**/*.sst"))
        process.stop()
        began, without_state = time.monotonic(), pipeline.copy().run()
        next(iter(_stream(workspace, pipeline)))
        restoring = time.monotonic() - began
        without_state.stop()
    yield Result(f"{name}-ids", "MB", ids / 1e6)
    yield Result(f"{name}-first", "s for the first batch", first)
    yield Result(f"{name}-epoch", "s for an epoch", epoch)
    yield Result(f"{name}-len", "s for len()", counting)
    yield Result(f"{name}-restore", "s from a start without state to the first batch", restoring)
    yield Result(f"{name}-disk", "MB of the feed at most", disk)
    yield Result(f"{name}-state", "MB of the corpus on disk", state / 1e6)
    yield Result(f"{name}-memory", "MB resident at most", process.peak_megabytes)


def _digest(batch: Batch) -> bytes:
    return hashlib.sha256(b"".join(batch[name].tobytes() for name in sorted(batch))).digest()


def _copies(workspace: Workspace) -> Iterator[Result]:
    """Two copies make an epoch. Then one is killed in the middle of the same epoch, which must come out the same."""
    # With a small `ahead`, most of the epoch has yet to be made at the kill.
    with _corpus(workspace, "music", _SPEED_RECORDS["music"], corpus={"ahead": "16MB"}) as (pipeline, first):
        other, examples = pipeline.copy(), pipeline.metric("melisma_corpus_examples")
        second = other.run()
        for _ in watch(second):
            if pipeline.metric("melisma_corpus_examples") <= examples * 0.6:
                break
        whole = [_digest(batch) for batch in _stream(workspace, pipeline)]
        made = [copy.metric("melisma_stage_items_total", 'stage="serialize"') for copy in (pipeline, other)]
        again, times = [], []
        for batch in _stream(workspace, pipeline):
            again.append(_digest(batch))
            times.append(time.monotonic())
            if len(again) == len(whole) // 2:
                os.kill(first.pid, signal.SIGKILL)
        second.stop()
    if again != whole:
        raise SystemExit("The epoch changed when a copy was killed.")
    yield Result("feed-copies-share", "of the batches, by the copy that made fewer", min(made) / sum(made))
    yield Result("feed-copies-wait", "s without a batch after the kill", float(np.diff(times).max()))


ON_REQUEST: dict[str, Benchmark] = {
    **{
        f"shuffle-{kind}{suffix}": partial(_shuffle, f"shuffle-{kind}{suffix}", kind, batch)
        for kind, tenth in _TENTH.items()
        for suffix, batch in {"": {}, "-tenth": {"shuffle_bytes": tenth}}.items()
    },
    **{f"feed-{kind}": partial(_speed, kind) for kind in KINDS if kind in _SPEED_RECORDS},
    "feed-epochs": _boundaries,
    "feed-copies": _copies,
    "feed-scale-tenth": partial(_scale, "feed-scale-tenth", _SCALE_RECORDS // 10),
    "feed-scale": partial(_scale, "feed-scale", _SCALE_RECORDS),
    "feed-scale-double": partial(_scale, "feed-scale-double", _SCALE_RECORDS * 2),
}
