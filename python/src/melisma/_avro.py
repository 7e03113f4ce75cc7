"""Reads a record's fields a few at a time, each from a place in its bytes."""

import io
import struct
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

import fastavro

from melisma._status import Json

T = TypeVar("T")

Gap = tuple[int, int, T]
"""Where some bytes start, how many they are, and what they are."""

_REMEMBERED = 4096


class Fields:
    """Some neighbouring fields of a record."""

    def __init__(self, record: Json, fields: Sequence[Json]) -> None:
        self._schema = fastavro.parse_schema({**record, "fields": list(fields)}) if fields else None

    def read(self, value: bytes, at: int) -> tuple[Any, int]:
        """Their values by name, and where they end."""
        if self._schema is None:
            return {}, at
        body = io.BytesIO(value)
        body.seek(at)
        return fastavro.schemaless_reader(body, self._schema, None), body.tell()


class Repeating(Generic[T]):
    """Fields whose bytes seldom differ from record to record. The same bytes are not decoded twice."""

    def __init__(self, fields: Fields, convert: Callable[[Any], T]) -> None:
        self._fields = fields
        self._convert = convert
        self._known: dict[bytes, T] = {}
        self._lengths: list[int] = []

    def read(self, value: bytes, at: int) -> tuple[T, int]:
        # No encoding is the start of another, so a match of any length is the right one.
        for length in self._lengths:
            known = self._known.get(key := value[at : at + length])
            if known is not None:
                return known, at + len(key)
        fields, end = self._fields.read(value, at)
        if len(self._known) == _REMEMBERED:
            self._known, self._lengths = {}, []
        if end - at not in self._lengths:
            self._lengths.append(end - at)
        known = self._known[value[at:end]] = self._convert(fields)
        return known, end


class Frames(Generic[T]):
    """Values whose bytes seldom differ, but for some gaps. A frame seen before is known by one comparison."""

    def __init__(self, decode: Callable[[bytes, int], tuple[list[Gap[T]], int]]) -> None:
        """`decode` gives a value's gaps, in order and counted from its start, and its size."""
        self._decode = decode
        self._known: dict[bytes, tuple[struct.Struct, tuple[bytes, ...], list[Gap[T]]]] = {}
        self._lead = 0

    def read(self, value: bytes, at: int) -> tuple[list[Gap[T]], int]:
        if known := self._known.get(value[at : at + self._lead]):
            form, frame, gaps = known
            if at + form.size <= len(value) and form.unpack_from(value, at) == frame:
                return gaps, form.size
        gaps, size = self._decode(value, at)
        codes, end = "", 0
        for start, length, _ in gaps:
            codes, end = f"{codes}{start - end}s{length}x", start + length
        form = struct.Struct(f"{codes}{size - end}s")
        frame = form.unpack_from(value, at)
        if len(self._known) == _REMEMBERED:
            self._known = {}
        # The bytes before the first gap pick the likeliest frame.
        self._lead = min(self._lead or size, len(frame[0]))
        self._known[frame[0][: self._lead]] = form, frame, gaps
        return gaps, size


def read_long(value: bytes, at: int) -> tuple[int, int]:
    zigzag = shift = 0
    while (unit := value[at]) >= 0x80:
        zigzag, shift, at = zigzag | (unit & 0x7F) << shift, shift + 7, at + 1
        if shift > 63:
            raise ValueError("a number has over 64 bits")
    zigzag |= unit << shift
    return (zigzag >> 1) ^ -(zigzag & 1), at + 1


def cut(fields: Sequence[Json], name: str) -> tuple[list[Json], Json, list[Json]]:
    """The fields before the named one, that field, and those after it."""
    at = [field["name"] for field in fields].index(name)
    return list(fields[:at]), fields[at], list(fields[at + 1 :])
