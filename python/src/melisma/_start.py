"""Finds where `start="earliest"` and `"latest"` lie in one output partition."""

import math
from collections.abc import Iterator

from confluent_kafka import OFFSET_END

from melisma._cursor import batch_key
from melisma._errors import StreamError
from melisma._log import Log, Silence
from melisma._selection import Start, lane_length

_FIRST_LOOK_BACK = 64


def find_start(log: Log, which: str, begins: int | None, sources: int, partitions: int) -> Start:
    """`begins` is the offset at which the pipeline's generation began there, if that is known."""
    first, _ = log.watermarks()
    whole = begins is not None and first <= begins
    try:
        if which == "latest":
            offset = _committed_end(log)
            sequences = _after_last(log, first, offset, sources)
        else:
            offset = first
            sequences = {} if whole else _first(log, first, sources)
    except Silence:
        raise StreamError(f"The broker has not delivered {log.name} in {log.timeout:g} s; check its leader.") from None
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
