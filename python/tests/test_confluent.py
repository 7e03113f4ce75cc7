"""Confluent's own serdes write the input and read the output. Nothing here imports our package."""

import contextlib
import time

import numpy as np
import pytest
from confluent_kafka import OFFSET_BEGINNING, Consumer, Producer, TopicPartition
from confluent_kafka.schema_registry import (
    SchemaRegistryClient,
    header_schema_id_serializer,
    prefix_schema_id_serializer,
)
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

from cluster import PATIENCE, ROOT, wait_until

SOS, EOS, NOTE = [0] * 8, [1] + [0] * 7, [8, 1, 38, 6, 2, 34, 10, 2]

CASES = {
    "verse": (
        "Lyrics",
        {"text": "Row, row, row your boat"},
        {"x": [[[1], [1]], [[1], [1]], [[1], [2]]], "y": [1, 2, 3], "position": [0, 1, 2]},
    ),
    "pairs": (
        "Sentence",
        {"index": 7, "src": "good morning, you.", "tgt": "god morgen."},
        {
            "src_words": [[4, 5, 3, 3, 8]],
            "src_words_length": [5],
            "tgt_words": [[6, 7, 8]],
            "tgt_words_length": [3],
            "position": [7],
        },
    ),
    "notes": (
        "Tune",
        {"tokens": SOS + NOTE + EOS, "columns": 8},
        {"tokens": [[SOS, NOTE, EOS, EOS]], "length": [3], "shift": [0], "position": [0]},
    ),
}


@pytest.mark.parametrize("pipeline", CASES)
@pytest.mark.parametrize("framing", [prefix_schema_id_serializer, header_schema_id_serializer])
def test_confluents_serdes_write_the_input_and_read_the_tensors(cluster, pipeline, framing):
    schema, fields, expected = CASES[pipeline]
    name = framing.__name__
    registry = SchemaRegistryClient(cluster.registry)
    serialize = AvroSerializer(
        registry,
        (ROOT / f"schemas/src/main/avro/{schema}.avsc").read_text(),
        conf={"schema.id.serializer": framing},
    )
    context = SerializationContext(f"test.{pipeline}.input", MessageField.VALUE, [])
    value = serialize({"document" if schema == "Sentence" else "id": name, "split": "train", **fields}, context)
    assert bool(context.headers) == (framing is header_schema_id_serializer)
    producer = Producer(cluster.kafka)
    wait_until(lambda: context.topic in producer.list_topics(timeout=PATIENCE).topics)
    producer.produce(context.topic, value, name, headers=context.headers)
    producer.produce(context.topic, None, name, headers={"melisma.control": "flush"})
    assert producer.flush(PATIENCE) == 0

    batch = batch_of(name, f"test.{pipeline}.train", cluster.kafka, AvroDeserializer(registry))

    tensors = {
        each["name"]: np.frombuffer(each["data"], each["dtype"].lower()).reshape(each["shape"])
        for each in batch["tensors"]
    }
    order = np.argsort(tensors["position"])
    assert (batch["pipeline"], batch["split"], batch["epoch"]) == (pipeline, "train", 0)
    assert {name: values[order].tolist() for name, values in tensors.items()} == {
        "origin": [0] * batch["rows"],
        **expected,
    }


def batch_of(origin, topic, kafka, deserialize):
    settings = {**kafka, "group.id": "confluent", "isolation.level": "read_committed"}
    with contextlib.closing(Consumer(settings)) as consumer:
        consumer.assign([TopicPartition(topic, 0, OFFSET_BEGINNING)])
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            if (message := consumer.poll(1)) is not None and not message.error():
                batch = deserialize(message.value(), SerializationContext(topic, MessageField.VALUE, message.headers()))
                if [each["id"] for each in batch["origins"]] == [origin]:
                    return batch
    raise AssertionError(f"{topic} never got a batch of {origin}")
