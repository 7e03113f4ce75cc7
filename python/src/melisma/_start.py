"""Finds where `start="earliest"` and `"latest"` lie in the output partitions."""

import contextlib
import math
from collections.abc import Iterator, Sequence

from confluent_kafka import OFFSET_END

from melisma._cursor import batch_key
from melisma._errors import StreamError
from melisma._log import Cluster, Log, Silence, logger
from melisma._selection import Start, lane_length

_FIRST_LOOK_BACK = 64


def find_starts(
    cluster: Cluster, topic: str, which: str, beginnings: Sequence[int | None], sources: int
) -> list[Start]:
    """`beginnings` are the offsets at which the pipeline's generation began, where that is known."""

    def at(places: Sequence[int | None]) -> list[Start]:
        return [_start(log, places[log.partition], beginnings[log.partition], sources, len(logs)) for log in logs]

    with contextlib.ExitStack() as stack:
        logs = [stack.enter_context(contextlib.closing(Log(cluster, topic, p))) for p in range(len(beginnings))]
        try:
            # Taken first, so that a batch which comes during the search is not thought to have expired.
            ends = [_committed_end(log) for log in logs]
            starts = at(ends if which == "latest" else [None] * len(logs))
            missing = sorted({source for start in starts for source in range(sources) if start.before[source] is None})
            seen = starts + at(ends) if missing and which == "earliest" else starts
        except Silence as name:
            raise StreamError(
                f"The broker has not delivered {name} in {cluster.timeout:g} s; check its leader."
            ) from None
    if missing:
        logger.warning(
            "Some partitions of %s hold no batch of the input partitions %s. Until the stream has read one in each,"
            " every rank fetches those partitions whole, and the states that it gives cannot be resumed once retention"
            " has passed the start. This does not concern a state that you load.",
            topic,
            missing,
        )
    # A lane with nothing left has expired to its end, and the lanes of an input partition are equally long, within one.
    longest = [max(start.before[source] or 0 for start in seen) for source in range(sources)]
    return [
        start._replace(turn=sum(longest[s] if count is None else count for s, count in enumerate(start.before)))
        for start in starts
    ]


def _start(log: Log, offset: int | None, begins: int | None, sources: int, partitions: int) -> Start:
    """The start at this offset, or else at the first that is left."""
    first, _ = log.watermarks()
    whole = begins is not None and first <= begins
    if offset is None:
        offset, sequences = first, {} if whole else _first(log, first, sources)
    else:
        sequences = _after_last(log, first, offset, sources)
    counts = {source: lane_length(source, log.partition, partitions, due) for source, due in sequences.items()}
    return Start(offset, [counts.get(source, 0 if whole else None) for source in range(sources)])


def _committed_end(log: Log) -> int:
    log.seek(OFFSET_END)
    message = log.next(log.timeout)
    return (log.end if message is None else message.offset()) or 0


def _first(log: Log, first: int, sources: int) -> dict[int, int]:
    """Each lane's first sequence."""
    found: dict[int, int] = {}
    for source, sequence in _keys(log, first, math.inf, sources):
        found.setdefault(source, sequence)
        if len(found) == sources:
            break
    return found


def _after_last(log: Log, first: int, end: int, sources: int) -> dict[int, int]:
    """One more than each lane's last sequence before `end`."""
    found: dict[int, int] = {}
    back = _FIRST_LOOK_BACK
    while len(found) < sources and end > first:
        begin = max(first, end - back)
        found = {source: sequence + 1 for source, sequence in _keys(log, begin, end, sources)} | found
        end, back = begin, 4 * back
    return found


def _keys(log: Log, begin: int, end: float, sources: int) -> Iterator[tuple[int, int]]:
    log.seek(begin)
    while (message := log.next(log.timeout)) is not None and (message.offset() or 0) < end:
        yield batch_key(message, log, sources)
