"""One process's connections for sending, and its records that the broker does not have yet."""

import time
from collections.abc import Callable, Mapping
from importlib import resources
from typing import Any

from confluent_kafka import KafkaError, KafkaException, Message
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

from melisma import _fork, _registry
from melisma._errors import StreamError
from melisma._log import logger

_REQUIRED = {"enable.idempotence": True, "acks": "all", "partitioner": "murmur2_random"}


class Outbox:
    """A record that could not be written raises `StreamError` from every later call."""

    def __init__(self, topic: str, kafka: Mapping[str, Any], registry: Mapping[str, Any]) -> None:
        self._topic = topic
        self._producer = _fork.Producer({"logger": logger, **kafka, **_REQUIRED})
        self._registry = _registry.client(registry)
        self._serializers: dict[str, Callable[..., bytes | None]] = {}
        self._failure: str | None = None
        self._failure_raised = False

    @property
    def inherited(self) -> bool:
        return self._producer.inherited

    def partitions(self, timeout: float) -> list[int]:
        return list(self._producer.list_topics(self._topic, timeout).topics[self._topic].partitions)

    def send(self, schema: str, key: str | None, record: Mapping[str, Any], partition: int) -> None:
        if schema not in self._serializers:
            text = resources.files("melisma").joinpath("schemas", f"{schema}.avsc").read_text("utf-8")
            # Strict, or a misspelt field would be dropped in silence.
            self._serializers[schema] = AvroSerializer(
                self._registry, text, conf={"validate.strict.allow.default": True}
            )
        with _registry.explained():
            value = self._serializers[schema](record, SerializationContext(self._topic, MessageField.VALUE))
        self.produce(key=key, value=value, partition=partition)

    def produce(self, **message: Any) -> None:
        self._raise_failure()
        while True:
            try:
                self._producer.produce(self._topic, on_delivery=self._delivered, **message)
                break
            except BufferError:
                self._serve(self._producer.poll, 0.1)
            except KafkaException as error:
                self._serve(self._producer.poll, 0)
                raise StreamError(f"Could not write to {self._topic}: {error.args[0].str()}") from error
        self._serve(self._producer.poll, 0)

    def finish(self) -> None:
        """Returns once the broker has every record."""
        while self._serve(self._producer.flush, 1):
            pass
        self._raise_failure()

    def finish_unasked(self, timeout: float) -> None:
        """For a producer that was never closed. There is no caller to raise to, so a loss is logged."""
        if self._failure_raised:
            return
        deadline = time.monotonic() + timeout
        try:
            while (left := self._serve(self._producer.flush, min(1, timeout))) and time.monotonic() < deadline:
                pass
            self._raise_failure()
            if left:
                raise StreamError(f"Kafka has not confirmed {left} records for {self._topic} after {timeout:g} s")
        except StreamError as error:
            logger.error("A Producer was not closed, and has lost records: %s", error)

    def _serve(self, call: Callable[[float], int], seconds: float) -> int:
        """A fatal error, such as a missing right to write, is raised from within these calls."""
        try:
            return call(seconds)
        except (KafkaException, SystemError) as error:
            # Confluent's client goes on to the delivery reports with the exception pending, which Python then wraps.
            fatal = error.__cause__ if isinstance(error, SystemError) else error
            if not isinstance(fatal, KafkaException):
                raise
            self._failure = f"Could not write to {self._topic}: {fatal.args[0].str()}"
            if fatal.args[0].code() == KafkaError.CLUSTER_AUTHORIZATION_FAILED:
                self._failure += ". This user may write to no topic; `melisma check --resources` lists a loader's ACLs."
            self._failure_raised = True
            raise StreamError(self._failure) from fatal

    def _delivered(self, error: KafkaError | None, message: Message) -> None:
        if error is not None and self._failure is None:
            self._failure = f"Could not write the record with the key {message.key()!r} to {self._topic}: {error.str()}"

    def _raise_failure(self) -> None:
        if self._failure is not None:
            self._failure_raised = True
            raise StreamError(self._failure)
