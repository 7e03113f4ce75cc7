"""Which batches a read covers, and their one order. All of it is arithmetic on the answers to flushes.

A *lane* is what one input partition sends to one output partition: every P-th of its sequences, in order.
"""

import bisect
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple


def lane_length(source: int, partition: int, partitions: int, sequence: int) -> int:
    """How many batches of the lane have a lower sequence."""
    return len(range((partition - source) % partitions, sequence, partitions))


class Start(NamedTuple):
    """The offset at which a read begins in one output partition, and how many batches of each lane came before it.

    None stands for what is not known. `turn` is the round in which the partition joins the others. It fixes the order,
    so it stays as it is when a missing count is learned.
    """

    offset: int | None
    before: list[int | None]
    turn: int = 0


class Mark(NamedTuple):
    """An offset, and how many wanted batches of each lane lie before it, where that is known."""

    offset: int
    counts: list[int | None]


class _Span(NamedTuple):
    """The sequences between two answers, and for each output partition the wanted batches before and in them."""

    start: int
    stop: int
    before: list[int]
    inside: list[int]


class Bounded:
    """The batches of one split before a flush, of one epoch or of all.

    The order takes one batch from each output partition in turn, by offset, and passes over those that have no more.
    """

    def __init__(
        self, answers: Sequence[Sequence[Mapping[str, Any]]], split: str, epoch: int | None, partitions: int
    ) -> None:
        self.sources = len(answers)
        self.epoch = epoch
        self._partitions = partitions
        self._spans: list[list[_Span]] = []
        self._totals: list[list[int]] = []
        for history in answers:
            spans, start, before = [], 0, [0] * partitions
            for answer in history:
                wanted = [s["batches"] for s in answer["sent"] if s["split"] == split and epoch in (None, s["epoch"])]
                inside = [sum(batches[p] for batches in wanted) for p in range(partitions)]
                spans.append(_Span(start, answer["sequences"][split], before, inside))
                start, before = spans[-1].stop, [a + b for a, b in zip(before, inside, strict=True)]
            self._spans.append(spans)
            self._totals.append(before)
        self._counts = [sum(lanes) for lanes in zip(*self._totals, strict=True)]
        self.size = sum(self._counts)
        # Up to each count, the partitions that still take turns.
        self._levels = [
            (level, [p for p, count in enumerate(self._counts) if count >= level])
            for level in sorted(set(self._counts))
        ]
        self._stops = [[span.stop for span in spans] for spans in self._spans]

    def locate(self, position: int) -> tuple[int, int]:
        """The output partition of the batch at this place in the order, and its index among those wanted there."""
        done = 0
        for level, active in self._levels:
            turns, slot = divmod(position, len(active))
            if done + turns < level:
                return active[slot], done + turns
            position -= (level - done) * len(active)
            done = level
        raise IndexError("past the last batch")

    def start(self, partition: int) -> Start:
        return Start(0, [0] * self.sources)

    def total(self, source: int, partition: int) -> int | None:
        """How many batches of the lane are wanted."""
        return self._totals[source][partition]

    def wants(self, source: int, partition: int, sequence: int) -> bool | None:
        """None where epochs are mixed between two flushes, so that only the batch itself can say."""
        span = self._span(source, sequence)
        if span is None or span.inside[partition] == 0:
            return False
        return True if span.inside[partition] == self._within(span, source, partition, span.stop) else None

    def before(self, source: int, partition: int, sequence: int) -> int | None:
        """How many wanted batches of the lane have a lower sequence. None where mixed epochs hide it."""
        span = self._span(source, sequence)
        if span is None:
            return self.total(source, partition)
        passed = self._within(span, source, partition, sequence)
        wanted = self.wants(source, partition, sequence)
        if wanted is None and passed:
            return None
        return span.before[partition] + (passed if wanted else 0)

    def run_end(self, source: int, partition: int, sequence: int) -> float:
        """From this batch on, every batch of the lane is wanted whose sequence is below the result."""
        span = self._span(source, sequence)
        return span.stop if span is not None and self.wants(source, partition, sequence) else sequence

    def _span(self, source: int, sequence: int) -> _Span | None:
        spans = self._spans[source]
        index = bisect.bisect_right(self._stops[source], sequence)
        return spans[index] if index < len(spans) else None

    def _within(self, span: _Span, source: int, partition: int, sequence: int) -> int:
        lane = source, partition, self._partitions
        return lane_length(*lane, sequence) - lane_length(*lane, span.start)


class Endless:
    """Every batch that there is or will be after the starts. The methods are `Bounded`'s.

    The output partitions take strict turns. One whose start lies further on sits out until the others are level with
    it, or they would lag behind it for good.
    """

    epoch = None
    size = None

    def __init__(self, starts: Sequence[Start]) -> None:
        self.sources = len(starts[0].before)
        self._starts = list(starts)
        self._partitions = len(starts)
        # From each round on, the partitions that take turns.
        self._levels = [
            (level, [p for p, start in enumerate(starts) if start.turn <= level])
            for level in sorted({start.turn for start in starts})
        ]

    def locate(self, position: int) -> tuple[int, int]:
        level, active = self._levels[0]
        for next_level, next_active in self._levels[1:]:
            if position < (next_level - level) * len(active):
                break
            position -= (next_level - level) * len(active)
            level, active = next_level, next_active
        turns, slot = divmod(position, len(active))
        return active[slot], level + turns - self._starts[active[slot]].turn

    def witness(self, partition: int, index: int) -> tuple[int, int] | None:
        """A batch of another partition that cannot be there unless this one is, if one can be named.

        Each input partition deals its batches in turn, so it gives no partition two more than another.
        """
        neighbour = (partition + 1) % self._partitions
        here, there = self._starts[partition].before, self._starts[neighbour].before
        if neighbour == partition or None in here + there:
            return None
        return neighbour, max(index + sum(filter(None, here)) - sum(filter(None, there)) + self.sources, 0)

    def learn(self, source: int, partition: int, sequence: int, count: int) -> None:
        """Completes a start, given that `count` batches of the lane lie between it and this one."""
        before = list(self._starts[partition].before)
        before[source] = lane_length(source, partition, self._partitions, sequence) - count
        self._starts[partition] = self._starts[partition]._replace(before=before)

    def start(self, partition: int) -> Start:
        return self._starts[partition]

    def total(self, source: int, partition: int) -> int | None:
        return None

    def wants(self, source: int, partition: int, sequence: int) -> bool | None:
        return True

    def before(self, source: int, partition: int, sequence: int) -> int | None:
        passed = self._starts[partition].before[source]
        return None if passed is None else lane_length(source, partition, self._partitions, sequence) - passed

    def run_end(self, source: int, partition: int, sequence: int) -> float:
        return math.inf


Selection = Bounded | Endless
