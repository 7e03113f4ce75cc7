"""Finds the n-th wanted batch of one output partition.

A state holds no offsets, since no rank sees them all. An offset is found by bisection instead: the first key of each
lane after it tells how many wanted batches lie before it.
"""

import functools
from collections.abc import Callable

from confluent_kafka import Message

from melisma._errors import Expired, SequenceGap, StreamError
from melisma._log import Log, logger
from melisma._selection import Endless, Mark, Selection

# Reading through this many records is cheaper than another seek.
_NEAR = 64


class Cursor:
    """Moves forwards only, and checks the sequence of every batch that it passes."""

    def __init__(
        self,
        log: Log,
        selection: Selection,
        partitions: int,
        epoch_of: Callable[[Message], int],
        earlier: Mark | None = None,
    ) -> None:
        """`earlier` is where another cursor stopped."""
        self.log = log
        self._selection = selection
        self._partitions = partitions
        self._epoch_of = epoch_of
        self._earlier = earlier
        self._offset = 0
        self._counts: list[int] = []
        self._due: dict[int, int] = {}
        self._run_ends: dict[int, float] = {}
        self._presumed_new: set[int] = set()

    def take(self, index: int, patience: float) -> Message:
        """Raises `Silence` after `patience` seconds without a record."""
        if not self._counts:
            self._seek(index, max(patience, self.log.timeout))
        while True:
            message = self.log.next(patience)
            if message is not None:
                wanted = self._pass(message)
                self._offset = (message.offset() or 0) + 1
                if wanted and sum(self._counts) > index:
                    return message

    def mark(self) -> Mark | None:
        """Where it stands."""
        return Mark(max(self._offset, self.log.end or 0), list(self._counts)) if self._counts else self._earlier

    def has_passed(self, index: int) -> bool:
        """Whether this cursor or the earlier one has counted that batch."""
        mark = self.mark()
        return mark is not None and not _reaches(mark, index)

    def _pass(self, message: Message) -> bool:
        """Counts the batch, and says whether it is wanted."""
        source, sequence = batch_key(message, self.log, self._selection.sources)
        lane = source, self.log.partition, sequence
        in_turn = self._due.get(source, sequence) == sequence
        if in_turn and sequence < self._run_ends.get(source, 0):
            self._due[source] += self._partitions
            self._counts[source] += 1
            return True
        if not in_turn or self._selection.before(*lane) not in (None, self._counts[source]):
            if source in self._presumed_new and source not in self._due:
                raise self._uncountable(source)
            due = f"sequence {self._due[source]} was due" if not in_turn else "another sequence was due"
            raise SequenceGap(
                f"There is a gap in `sequence`: offset {message.offset()} in {self.log.name} holds batch {sequence} of"
                f" input partition {source}, but {due}. Something else writes to or compacts the topic, or it has lost"
                " records. `melisma reset` makes it again."
            )
        if isinstance(self._selection, Endless) and self._selection.before(*lane) is None:
            self._selection.learn(*lane, self._counts[source])
        self._due[source] = sequence + self._partitions
        self._run_ends[source] = self._selection.run_end(*lane)
        wanted = self._selection.wants(*lane)
        if wanted is None:
            wanted = self._epoch_of(message) == self._selection.epoch
        self._counts[source] += wanted
        return wanted

    def _seek(self, index: int, patience: float) -> None:
        first, end = self.log.watermarks()
        sources = range(self._selection.sources)
        high = Mark(end, [self._selection.total(source, self.log.partition) for source in sources])
        low = self._lowest(index, first, high, patience)
        while high.offset - low.offset > _NEAR and (index > 0 or self._selection.epoch is not None):
            middle = self._probe((low.offset + high.offset) // 2, low, high, patience, wait=False)
            low, high = (middle, high) if _reaches(middle, index) else (low, middle)
        self.log.seek(low.offset)
        self._offset, self._counts = low.offset, [count or 0 for count in low.counts]

    def _lowest(self, index: int, first: int, high: Mark, patience: float) -> Mark:
        """A place that is still in the log, and not after the batch."""
        start = self._selection.start(self.log.partition)
        low = Mark(start.offset or 0, [0 for _ in start.before])
        if self._earlier is not None and _reaches(self._earlier, index):
            low = self._earlier
        elif start.before == low.counts:
            # The topic may have been made anew since the reset that gave the offset.
            low = Mark(min(first, low.offset), low.counts)
        if first <= low.offset:
            return low
        low = self._probe(first, low, high, patience, wait=True)
        unseen = {source for source, count in enumerate(low.counts) if count is None}
        if unseen and self._selection.size is None:
            if start.offset is not None or any(low.counts):
                raise self._uncountable(min(unseen))
            # The reset may be all that moved the first offset. That is presumed until a lane shows a loss.
            _warn_of_presumption(self.log.name)
            self._presumed_new = unseen
            low = Mark(first, [0 for _ in low.counts])
        if not _reaches(low, index):
            raise self.log.expired()
        return low

    def _probe(self, offset: int, low: Mark, high: Mark, patience: float, *, wait: bool) -> Mark:
        """Reads from `offset` until each lane has shown itself, or else up to `high`, whose counts then hold."""
        counts = list(high.counts)
        unseen = {source for source, count in enumerate(counts) if count != low.counts[source]}
        self.log.seek(offset)
        reached = offset
        while unseen and reached < high.offset:
            message = self.log.next(patience)
            if message is not None:
                reached = (message.offset() or 0) + 1
                source, sequence = batch_key(message, self.log, self._selection.sources)
                if source in unseen:
                    unseen.remove(source)
                    counts[source] = self._selection.before(source, self.log.partition, sequence)
            elif self.log.end is not None:
                reached = self.log.end
                if reached < high.offset and not wait:
                    # An open transaction hides the rest, and batches that are committed may lie behind it.
                    return Mark(offset, [None if source in unseen else count for source, count in enumerate(counts)])
        return Mark(offset, counts)

    def _uncountable(self, source: int) -> Expired:
        return self.log.expired(
            f", or since: those of input partition {source} cannot be counted, so the place to go on from is not known"
        )


def batch_key(message: Message, log: Log, sources: int) -> tuple[int, int]:
    """The input partition and the sequence."""
    source, _, sequence = (message.key() or b"").partition(b"/")
    if not (source.isdigit() and sequence.isdigit() and int(source) < sources):
        raise StreamError(
            f"Offset {message.offset()} in {log.name} has the key {message.key()!r}, so it is not a batch of this"
            " pipeline. Nothing else may write to that topic."
        )
    return int(source), int(sequence)


@functools.cache
def _warn_of_presumption(name: str) -> None:
    logger.warning(
        "The last reset did not record where it cut %s, so batches that have expired there since may be passed over."
        " `melisma reset` now records it.",
        name,
    )


def _reaches(mark: Mark, index: int) -> bool:
    """Whether the batch with this index is known to lie at or after the mark."""
    return None not in mark.counts and sum(count or 0 for count in mark.counts) <= index
