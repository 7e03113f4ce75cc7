"""Objects that cross a fork, and producers that are never closed. Each case is a program, since its exit counts too."""

import contextlib
import os
import signal
import subprocess
import sys
import textwrap

import pytest
from confluent_kafka import OFFSET_BEGINNING, Consumer, TopicPartition
from confluent_kafka.admin import NewTopic

from cluster import PATIENCE, ROOT
from crafted import Crafted

PREAMBLE = """
import sys
sys.modules["torch"] = None  # It is slow to import.
import multiprocessing, os
from melisma import Producer, StreamError, TensorStream
fork = multiprocessing.get_context("fork")
connection = {kafka} | {{"linger.ms": 200_000}}, {registry}
def new():
    return Producer("{name}.input", *connection)
def send(id, text="a b"):
    producer.send_lyrics(text, id=id)
def in_child(work):
    child = fork.Process(target=work)
    child.start()
    child.join()
    assert child.exitcode == 0
"""


@pytest.fixture
def crafted(cluster):
    crafted = Crafted(cluster)
    topic = NewTopic(f"{crafted.name}.input", 1, config={"max.message.bytes": "2000"})
    crafted.admin.create_topics([topic])[topic.topic].result()
    return crafted


def run(crafted, program):
    """Returns the program's standard error."""
    preamble = PREAMBLE.format(kafka=crafted.cluster.kafka, registry=crafted.cluster.registry, name=crafted.name)
    command = [sys.executable, "-c", preamble + textwrap.dedent(program)]
    environment = os.environ | {"PYTHONPATH": str(ROOT / "python/src")}
    with subprocess.Popen(
        command, env=environment, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        try:
            _, said = process.communicate(timeout=PATIENCE)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise
    assert process.returncode == 0, said
    return said


def keys(crafted):
    settings = crafted.cluster.kafka | {"group.id": crafted.name, "enable.partition.eof": True}
    found = []
    with contextlib.closing(Consumer(settings)) as consumer:
        consumer.assign([TopicPartition(f"{crafted.name}.input", 0, OFFSET_BEGINNING)])
        while (message := consumer.poll(PATIENCE)).error() is None:
            found.append(message.key().decode())
    return sorted(found)


def test_children_and_their_parent_each_deliver_their_own_records_once(crafted):
    run(
        crafted,
        """
        producer = new()
        send("before")
        def in_a_block():
            with producer:
                send("block")
        in_child(in_a_block)
        in_child(lambda: send("never closed"))
        in_child(lambda: globals().update(producer=new()) or send("own"))
        with fork.Pool(1) as pool:
            pool.map(send, ["pool"])
        if os.fork() == 0:
            producer.close()
            send("exit")
            sys.exit()
        assert os.wait()[1] == 0
        send("after")
        producer.close()
        """,
    )
    assert keys(crafted) == ["after", "before", "block", "exit", "never closed", "own", "pool"]


def test_a_producer_that_is_never_closed_delivers_or_says_what_it_lost(crafted):
    said = run(crafted, "new().send_lyrics('a', id='dropped'); producer = new(); send('big', os.urandom(9000).hex())")
    assert keys(crafted) == ["dropped"]
    assert "not closed, and has lost records: Could not write the record with the key b'big'" in said


def test_an_iteration_that_crosses_a_fork_names_it_and_goes_on_in_the_parent(crafted):
    crafted.send([0] * 4).flush()
    said = run(
        crafted,
        f"""
        stream = TensorStream("{crafted.topic}", {crafted.cluster.kafka}, connection[1])
        batches, unused = iter(stream), iter(TensorStream("{crafted.topic}", {crafted.cluster.kafka}, connection[1]))
        next(batches), next(batches), next(unused)
        if os.fork() == 0:
            try:
                next(batches)
            except StreamError as error:
                print(error, file=sys.stderr)
            assert len(list(stream)) == 4
            sys.exit()
        assert os.wait()[1] == 0
        assert [batch.sequence for batch in batches] == [2, 3]
        """,
    )
    assert "was begun before a fork" in said
