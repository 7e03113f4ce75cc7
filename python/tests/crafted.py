"""Output and status topics written by hand to the real broker, for what a sound pipeline does not do on demand."""

import itertools
import json
import uuid

import numpy as np
from confluent_kafka import Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

from cluster import PATIENCE, ROOT
from melisma import TensorStream


def names(batches):
    return [(batch.partition, batch.sequence) for batch in batches]


class Crafted:
    """Plays a pipeline. A batch's one tensor holds its own input partition and sequence."""

    def __init__(self, cluster, inputs=2, partitions=2):
        self.cluster = cluster
        self.name = f"crafted-{uuid.uuid4().hex[:8]}"
        self.topic = f"{self.name}.train"
        self.partitions = partitions
        self.stamp = {"pipeline": self.name, "fingerprint": "f1", "generation": "g1"}
        self.admin = AdminClient(cluster.kafka)
        topics = [NewTopic(self.topic, partitions), NewTopic(f"{self.name}.status", 1)]
        for created in self.admin.create_topics(topics).values():
            created.result()
        self.producer = Producer({**cluster.kafka, "enable.idempotence": True})
        schema = (ROOT / "schemas/src/main/avro/TensorBatch.avsc").read_text()
        self._serialize = AvroSerializer(SchemaRegistryClient(cluster.registry), schema)
        self.inputs = inputs
        self.start()

    def start(self, **stamp):
        self.stamp |= stamp
        self.written = [[] for _ in range(self.partitions)]
        self._sequences = [0] * self.inputs
        self._numbers = [0] * self.inputs
        self._sent = [{} for _ in range(self.inputs)]
        partitions = {"input": self.inputs, "train": self.partitions, "validation": self.partitions}
        self._status("manifest", kind="lyrics", form="compact", partitions=partitions, **self.stamp)

    def send(self, sources, epoch=0, lose=lambda partition, sequence: False, **fields):
        """One batch from each of these input partitions in turn. Lost ones are counted, but not written."""
        for source in sources:
            sequence = self._sequences[source]
            self._sequences[source] += 1
            partition = (source + sequence) % self.partitions
            self._sent[source].setdefault(epoch, [0] * self.partitions)[partition] += 1
            if not lose(partition, sequence):
                self.write(self.producer, source, sequence, epoch=epoch, **fields)
                self.written[partition].append((source, sequence, epoch))
        assert self.producer.flush(PATIENCE) == 0
        return self

    def write(self, producer, source, sequence, **fields):
        tensor = {"name": "x", "dtype": "INT32", "shape": [1, 2], "data": np.array([source, sequence], "<i4").tobytes()}
        batch = {"split": "train", "epoch": 0, "partition": source, "sequence": sequence, "rows": 1, "origins": []}
        value = self._serialize(
            {**batch, **self.stamp, "tensors": [tensor], **fields}, SerializationContext(self.topic, MessageField.VALUE)
        )
        producer.produce(self.topic, value, f"{source}/{sequence}", partition=(source + sequence) % self.partitions)

    def flush(self, epoch=None, sources=None, id=None):
        id = uuid.uuid4().hex if id is None else id
        for source in range(self.inputs) if sources is None else sources:
            self._status(
                f"flush/{source}/{self._numbers[source]}",
                id=id,
                epoch=epoch,
                generation=self.stamp["generation"],
                partition=source,
                number=self._numbers[source],
                sequences={"train": self._sequences[source], "validation": 0},
                sent=[{"split": "train", "epoch": e, "batches": counts} for e, counts in self._sent[source].items()],
            )
            self._numbers[source] += 1
            self._sent[source] = {}
        return self

    def delete(self, *offsets):
        """Deletes the records before one offset, or one for each partition, or all. Returns the new first offsets."""
        offsets = itertools.cycle(offsets or [-1])
        cuts = [TopicPartition(self.topic, partition, next(offsets)) for partition in range(self.partitions)]
        deleted = {cut.partition: done.result() for cut, done in self.admin.delete_records(cuts).items()}
        return [deleted[partition].low_watermark for partition in range(self.partitions)]

    def reset(self, recorded=True):
        """Version 0.1.0 did not record where it cut the topics."""
        starts = {"train": self.delete()}
        self._status("generation", generation="g2", complete=True, **({"starts": starts} if recorded else {}))
        self.start(generation="g2")

    def order(self, epoch=None):
        """The promised order of all that has been written, worked out the slow way."""
        shares = [[(i, s) for i, s, e in written if epoch in (None, e)] for written in self.written]
        return [share[turn] for turn in range(max(map(len, shares))) for share in shares if turn < len(share)]

    def stream(self, kafka=None, **options):
        return TensorStream(self.topic, self.cluster.kafka | (kafka or {}), self.cluster.registry, **options)

    def _status(self, key, **value):
        self.producer.produce(f"{self.name}.status", json.dumps({"version": 1, **value}), key)
        assert self.producer.flush(PATIENCE) == 0
