"""What a pipeline's status topic says: its manifest, and which flushes are complete."""

import collections
import contextlib
import json
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

from confluent_kafka import OFFSET_BEGINNING

from melisma._errors import Expired, Idle, PipelineChanged, StreamError
from melisma._log import Cluster, Log, logger

T = TypeVar("T")
Json = dict[str, Any]

_VERSION = 1
_NOTICE_SECONDS = 30.0


class Flush(NamedTuple):
    """A complete flush. `numbers` has the number of each input partition's answer to it."""

    id: str
    epoch: int | None
    numbers: list[int]


def require_same(expected: Mapping[str, Any], found: Mapping[str, Any], where: str) -> None:
    """Raises unless both have the same fingerprint and generation."""
    causes = {
        "fingerprint": "The vocabulary or the shapes have changed, so the ids no longer mean what the model has learnt",
        "generation": "The pipeline was reset, so earlier positions mean nothing. Start a new stream without a state",
    }
    for key, cause in causes.items():
        if found.get(key, expected[key]) != expected[key]:
            raise PipelineChanged(f"{where} has the {key} {found[key]}, but this read has {expected[key]}. {cause}.")


class Status:
    """The latest value of each key, in the order in which they were written."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._records: dict[str, Json] = {}

    @classmethod
    @contextlib.contextmanager
    def read(cls, cluster: Cluster, topic: str) -> Iterator["Status"]:
        with contextlib.closing(Log(cluster, topic, 0)) as log:
            log.watermarks()
            log.seek(OFFSET_BEGINNING)
            yield cls(log)

    def wait_for(self, find: Callable[[], T | None], what: str, patience: float | None) -> T:
        """Reads to the end, and then on, until `find` gives something."""
        started = heard = noticed = time.monotonic()
        changed = True
        while True:
            if (message := self._log.poll()) is not None:
                self._keep(message.key(), message.value())
                changed, heard = True, time.monotonic()
                continue
            now = time.monotonic()
            if self._log.end is not None:
                if changed and (found := find()) is not None:
                    return found
                changed = False
                if patience is not None and now - started > patience:
                    raise Idle(f"Waited {patience:g} s for {what}.")
            if now - heard > self._log.timeout:
                self._log.watermarks()  # Silence from a broker that is gone is not idleness.
                heard = now
            if now - noticed > _NOTICE_SECONDS:
                logger.warning("Still waiting for %s.", what)
                noticed = now

    def manifest(self) -> Json | None:
        """None before the pipeline's first start, and between a reset and the next."""
        manifest = self._records.get("manifest")
        current = manifest and manifest["generation"] == self._records.get("generation", manifest)["generation"]
        return manifest if current else None

    def beginnings(self, manifest: Json, split: str) -> list[int | None]:
        """The offset at which this generation began in each output partition. None if its reset did not say."""
        partitions = range(manifest["partitions"][split])
        reset = self._records.get("generation", {"starts": {}})
        if reset.get("starts") is None:
            return [None for _ in partitions]
        offsets = reset["starts"].get(split, [])
        return [offsets[partition] if partition < len(offsets) else 0 for partition in partitions]

    def require_same(self, manifest: Json) -> None:
        for key in ("manifest", "generation"):
            require_same(manifest, self._records.get(key, {}), f"Pipeline {manifest['pipeline']}")

    def flushes(self, manifest: Json) -> list[Flush]:
        """In the order of their completion. An id that was used twice makes two flushes."""
        self.require_same(manifest)
        inputs = range(manifest["partitions"]["input"])
        waiting: dict[str, list[list[int]]] = collections.defaultdict(lambda: [[] for _ in inputs])
        complete = []
        for answer in self._answers(manifest):
            if answer["id"]:
                numbers = waiting[answer["id"]]
                numbers[answer["partition"]].append(answer["number"])
                if all(numbers):
                    complete.append(Flush(answer["id"], answer.get("epoch"), [each.pop(0) for each in numbers]))
        return complete

    def end_of_epoch(self, manifest: Json, epoch: int) -> Flush | None:
        """The first flush that is tagged with this epoch or a later one, or is untagged and follows its batches."""
        flushes = self.flushes(manifest)
        begun = [answer for answer in self._answers(manifest) if any(sent["epoch"] == epoch for sent in answer["sent"])]
        for flush in flushes:
            if flush.epoch is None:
                if any(answer["number"] <= flush.numbers[answer["partition"]] for answer in begun):
                    return flush
            elif flush.epoch >= epoch:
                return flush
        return None

    def batches_after(self, manifest: Json, flush: Flush, split: str, epoch: int) -> int:
        """How many batches of the epoch the answers after this flush count."""
        later = (answer for answer in self._answers(manifest) if answer["number"] > flush.numbers[answer["partition"]])
        sent = (each for answer in later for each in answer["sent"])
        return sum(sum(each["batches"]) for each in sent if (each["split"], each["epoch"]) == (split, epoch))

    def answers(self, numbers: list[int]) -> list[list[Json]]:
        """Each input partition's answers, from its first to the one of that number."""
        try:
            return [[self._records[f"flush/{i}/{n}"] for n in range(last + 1)] for i, last in enumerate(numbers)]
        except KeyError as key:
            raise Expired(
                f"The answer {key} is gone from {self._log.name}, so batches cannot be counted. That topic must be"
                " compacted and never expire; `melisma reset` makes it again."
            ) from None

    def _answers(self, manifest: Json) -> list[Json]:
        answers = (record for key, record in self._records.items() if key.startswith("flush/"))
        return [answer for answer in answers if answer["generation"] == manifest["generation"]]

    def _keep(self, key: bytes | None, value: bytes | None) -> None:
        name = (key or b"").decode(errors="replace")
        if name not in ("manifest", "generation") and not name.startswith("flush/"):
            return
        self._records.pop(name, None)
        if value is not None:
            try:
                record = json.loads(value)
                version = record["version"]
            except (ValueError, KeyError, TypeError):
                raise StreamError(f"The record '{name}' in {self._log.name} is not one of Melisma's.") from None
            if version != _VERSION:
                raise StreamError(f"The record '{name}' in {self._log.name} has version {version}. Upgrade melisma.")
            self._records[name] = record
