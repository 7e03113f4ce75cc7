"""Fetches batches by their place in the order, and tells an idle topic from a broken one."""

import contextlib
import math
import time
from collections.abc import Mapping
from typing import Any

from confluent_kafka import Message

from melisma._batch import Batch
from melisma._cursor import Cursor
from melisma._decoder import Decoder
from melisma._errors import Expired, Idle, SequenceGap, StarvedPartition
from melisma._log import Cluster, Log, Silence
from melisma._selection import Endless, Mark, Selection, Start
from melisma._status import Json, require_same


class Reader:
    """Opens a partition only when a batch of it is asked for. Positions must rise.

    `marks` has the place at which the last reader left each partition, and is given this one's when it is closed.
    """

    def __init__(
        self,
        cluster: Cluster,
        registry: Mapping[str, Any],
        topic: str,
        split: str,
        manifest: Json,
        wanted: Selection,
        marks: dict[int, Mark],
    ) -> None:
        self._cluster = cluster
        self._decoder = Decoder(registry)
        self._topic = topic
        self._manifest = manifest
        self._meaning = manifest["fingerprint"], manifest["generation"]
        self._selection = wanted
        self._marks = marks
        self._partitions: int = manifest["partitions"][split]
        self._cursors: dict[int, Cursor] = {}

    def batch(self, position: int, state: Json, idle_timeout: float | None) -> Batch:
        partition, index = self._selection.locate(position)
        cursor = self._cursor(partition)
        if self._selection.size is None:
            message = self._await(cursor, index, idle_timeout)
        else:
            message = self._fetch(cursor, index, "the answers to the flush count it")
        record = self._decoder.record(message)
        meaning = record["fingerprint"], record["generation"]
        if meaning != self._meaning or message.key() != b"%d/%d" % (record["partition"], record["sequence"]):
            where = f"The batch at offset {message.offset()} in {cursor.log.name}"
            require_same(self._manifest, record, where)
            raise SequenceGap(f"{where} has the key {message.key()!r}, but `sequence` {record['sequence']}.")
        cursor.log.report((message.offset() or 0) + 1)
        return Batch(record, self._manifest, state)

    def starts(self, position: int, idle_timeout: float | None) -> list[Start]:
        """The starts, with the missing counts that the batches before this position show.

        That takes the batches of other ranks and workers too, or each would come to another state.
        """
        # Each partition that has had a turn has one among these.
        for earlier in range(max(position - self._partitions, 0), position):
            partition, index = self._selection.locate(earlier)
            if None in self._selection.start(partition).before and not self._cursor(partition).has_passed(index):
                self._await(self._cursor(partition), index, idle_timeout)
        return [self._selection.start(partition) for partition in range(self._partitions)]

    def close(self) -> None:
        for partition, cursor in self._cursors.items():
            if (mark := cursor.mark()) is not None:
                self._marks[partition] = mark
            cursor.log.close()

    def _cursor(self, partition: int) -> Cursor:
        if partition not in self._cursors:
            self._cursors[partition] = self._open(partition)
        return self._cursors[partition]

    def _open(self, partition: int) -> Cursor:
        log = Log(self._cluster, self._topic, partition)
        return Cursor(log, self._selection, self._partitions, self._decoder.epoch, self._marks.get(partition))

    def _fetch(self, cursor: Cursor, index: int, proof: str) -> Message:
        """A batch that is known to exist."""
        try:
            return cursor.take(index, self._cluster.timeout)
        except Silence:
            _, end = cursor.log.watermarks()
            if cursor.log.end is None:
                cause = "The broker does not deliver it; check the partition's leader."
            elif cursor.log.end < end:
                cause = f"An open transaction holds it back at offset {cursor.log.end}; check the pipeline's log."
            else:
                cause = "The partition ends before it, so records were lost. `melisma reset` makes them again."
            raise StarvedPartition(
                f"The reader of {cursor.log.name} is starved: batch {index} of those to be read there has not come in"
                f" {self._cluster.timeout:g} s, although {proof}. {cause}"
            ) from None

    def _await(self, cursor: Cursor, index: int, idle_timeout: float | None) -> Message:
        """A batch that may not have been made yet."""
        idle_timeout = math.inf if idle_timeout is None else idle_timeout
        started = time.monotonic()
        while True:
            left = idle_timeout - (time.monotonic() - started)
            with contextlib.suppress(Silence):
                return cursor.take(index, min(self._cluster.timeout, max(left, 0)))
            if cursor.log.end is None:
                # Slow to connect is not idle.
                with contextlib.suppress(Silence):
                    return cursor.take(index, 1)
                cursor.log.watermarks()
            elif self._neighbour_is_ahead(cursor.log.partition, index):
                return self._fetch(cursor, index, "other partitions are further ahead than an even share allows")
            elif time.monotonic() - started >= idle_timeout:
                raise Idle(f"No batch has come to {cursor.log.name} in {idle_timeout:g} s.")

    def _neighbour_is_ahead(self, partition: int, index: int) -> bool:
        witness = self._selection.witness(partition, index) if isinstance(self._selection, Endless) else None
        if witness is None:
            return False
        neighbour = self._open(witness[0])
        # What has expired there is no loss to this reader.
        with contextlib.closing(neighbour.log), contextlib.suppress(Silence, Expired):
            neighbour.take(witness[1], min(1, self._cluster.timeout))
            return True
        return False
