"""Reads batches with Confluent's client alone: python plain_consumer.py KAFKA REGISTRY_URL TOPIC"""

import sys

import numpy as np
from confluent_kafka import DeserializingConsumer
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer

kafka, registry, topic = sys.argv[1:]
avro = AvroDeserializer(SchemaRegistryClient({"url": registry}))
settings = {"group.id": "plain-python", "isolation.level": "read_committed", "auto.offset.reset": "earliest"}
consumer = DeserializingConsumer({"bootstrap.servers": kafka, "value.deserializer": avro, **settings})
consumer.subscribe([topic])
while True:
    if (message := consumer.poll(1)) is not None:
        for tensor in message.value()["tensors"]:
            values = np.frombuffer(tensor["data"], tensor["dtype"].lower()).reshape(tensor["shape"])
            print(message.key().decode(), tensor["name"], values.dtype, list(values.shape), flush=True)
