"""Reads a `TensorBatch` by its writer's schema, but leaves the tensors' data where it is, and the origins for later.

Confluent's deserializer would copy each tensor. So its framing and its Avro reader are used on the fields around them.
"""

import functools
import json
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from confluent_kafka import Message
from confluent_kafka.schema_registry import dual_schema_id_deserializer
from confluent_kafka.schema_registry.serde import SchemaId
from confluent_kafka.serialization import MessageField, SerializationContext

from melisma import _registry
from melisma._avro import Fields, Frames, Gap, Repeating, cut, read_long
from melisma._errors import SettingsError, StreamError
from melisma._status import Json

_PREFIX_BYTES = 5


class _Header(NamedTuple):
    name: str
    dtype: np.dtype[Any]
    shape: tuple[int, ...]

    @classmethod
    def sized(cls, tensor: Json) -> tuple["_Header", int]:
        dtype, shape = np.dtype(tensor["dtype"].lower()).newbyteorder("<"), tuple(tensor["shape"])
        if min(shape, default=0) < 0 or math.prod(shape) * dtype.itemsize != tensor["data"]:
            raise ValueError(f"{tensor['name']} has {tensor['data']} bytes for the shape {shape} of {dtype}")
        return cls(tensor["name"], dtype, shape), tensor["data"]


class _Layout:
    """A schema, cut around what changes from batch to batch: `sequence`, each tensor's `data`, and all after them."""

    def __init__(self, schema: Json) -> None:
        head, tensors, tail = cut(schema["fields"], "tensors")
        before, _, after = cut(head, "sequence")
        self._before: Repeating[Json] = Repeating(Fields(schema, before), dict)
        self._after: Repeating[Json] = Repeating(Fields(schema, after), dict)
        tensor = tensors["type"]["items"]
        header, _, rest = cut(tensor["fields"], "data")
        self._header = Fields(tensor, [*header, {"name": "data", "type": "long"}])
        self._headers: list[Repeating[tuple[_Header, int]]] = []
        self._rest = Fields(tensor, rest) if rest else None
        self._tensors = Frames(self._find_tensors)
        self.tail = Fields(schema, tail)

    def head(self, value: bytes, at: int) -> tuple[Json, int]:
        before, at = self._before.read(value, at)
        sequence, at = read_long(value, at)
        after, at = self._after.read(value, at)
        return {**before, **after, "sequence": sequence}, at

    def tensors(self, value: bytes, at: int) -> tuple[Json, int]:
        places, size = self._tensors.read(value, at)
        views = {name: np.ndarray(shape, dtype, value, at + start) for start, _, (name, dtype, shape) in places}
        return views, at + size

    def _find_tensors(self, value: bytes, first: int) -> tuple[list[Gap[_Header]], int]:
        places: list[Gap[_Header]] = []
        at = first
        while True:
            count, at = read_long(value, at)
            if count == 0:
                return places, at - first
            if count < 0:
                _, at = read_long(value, at)  # Such a block also gives its size in bytes.
            for _ in range(abs(count)):
                if len(places) == len(self._headers):
                    self._headers.append(Repeating(self._header, _Header.sized))
                (header, size), at = self._headers[len(places)].read(value, at)
                places.append((at - first, size, header))
                at = self._rest.read(value, at + size)[1] if self._rest else at + size


class Decoder:
    def __init__(self, registry: Mapping[str, Any]) -> None:
        self._registry = _registry.client(registry)
        self._layouts: dict[object, _Layout] = {}

    def epoch(self, message: Message) -> int:
        return int(self._decode(message, whole=False)["epoch"])

    def record(self, message: Message) -> Json:
        """The batch's fields, with `tensors` as a dictionary of read-only views, and `origins` as a function."""
        return self._decode(message, whole=True)

    def _decode(self, message: Message, *, whole: bool) -> Json:
        value = message.value() or b""
        try:
            layout, at = self._open(message, value)
            record, at = layout.head(value, at)
            if whole:
                record["tensors"], at = layout.tensors(value, at)
                record["origins"] = functools.partial(_origins, layout.tail, value[at:])
            return record
        except (StreamError, SettingsError):
            raise
        except Exception as error:
            raise StreamError(
                f"Cannot decode offset {message.offset()} in partition {message.partition()} of {message.topic()} as a"
                f" TensorBatch: {error!r}. Check `schema_registry`, and that nothing else writes to the topic."
            ) from error

    def _open(self, message: Message, value: bytes) -> tuple[_Layout, int]:
        headers = message.headers()
        if not headers and (layout := self._layouts.get(value[:_PREFIX_BYTES])):
            return layout, _PREFIX_BYTES
        schema_id = SchemaId("AVRO")
        context = SerializationContext(message.topic() or "", MessageField.VALUE, headers)
        at = dual_schema_id_deserializer(value, context, schema_id).tell()
        key = value[:at] if at == _PREFIX_BYTES else (schema_id.id, schema_id.guid)
        if key not in self._layouts:
            with _registry.explained():
                if schema_id.id is not None:
                    schema = self._registry.get_schema(schema_id.id)
                else:
                    schema = self._registry.get_schema_by_guid(str(schema_id.guid))
            self._layouts[key] = _Layout(json.loads(schema.schema_str or ""))
        return self._layouts[key], at


def _origins(tail: Fields, value: bytes) -> list[Json]:
    try:
        return list(tail.read(value, 0)[0]["origins"])
    except Exception as error:
        raise StreamError(
            f"Cannot decode a batch's origins: {error!r}. Nothing else may write to its topic."
        ) from error
