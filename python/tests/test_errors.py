"""Each way in which a stream breaks names its cause."""

import contextlib

import pytest

from cluster import PATIENCE
from crafted import Crafted, names
from melisma import Expired, PipelineChanged, SequenceGap, StarvedPartition, StreamError, TensorStream
from melisma._cursor import Cursor
from melisma._log import Cluster as Connection
from melisma._log import Log, Silence
from melisma._selection import Endless, Start


def test_expired_batches_are_an_error_only_while_they_are_still_needed(cluster):
    crafted = Crafted(cluster).send([0, 1] * 4).flush(0).send([0, 1] * 2, epoch=1).flush(1)
    crafted.delete(3)

    for options in ({}, {"epoch": 0}, {"follow": True}):
        with pytest.raises(Expired, match=f"partition 0 of {crafted.topic} expired"):
            names(crafted.stream(**options))
    assert names(crafted.stream(epoch=1)) == crafted.order(1)
    stream = crafted.stream()
    stream.load_state_dict(stream.state_dict() | {"position": 6})
    assert names(stream) == crafted.order()[6:]


def test_following_never_passes_over_batches_because_those_of_a_quiet_input_partition_expired(cluster):
    crafted = Crafted(cluster, partitions=1).send([1, 1, 0, 0, 0, 0, 0, 0])
    crafted.delete(3)
    stream = crafted.stream(follow=True, idle_timeout=PATIENCE)
    state = stream.state_dict() | {"position": 4}

    stream.load_state_dict(state)
    with pytest.raises(Expired, match="input partition 1"):
        next(iter(stream))
    crafted.send([1])
    stream.load_state_dict(state)
    assert names([next(iter(stream))]) == [crafted.order()[4]]


def test_following_a_topic_that_expired_whole_blames_the_expiry_and_not_a_gap(cluster):
    crafted = Crafted(cluster, inputs=1, partitions=1).send([0, 0])
    crafted.delete()
    log = Log(Connection(cluster.kafka | {"group.id": crafted.name}, PATIENCE), crafted.topic, 0)
    cursor = Cursor(log, Endless([Start(None, [0])]), 1, lambda _: 0)
    with contextlib.closing(log):
        with pytest.raises(Silence):
            cursor.take(0, 0)
        crafted.send([0])
        with pytest.raises(Expired, match="input partition 0"):
            cursor.take(0, PATIENCE)


@pytest.mark.parametrize("lost", [0, 2])
def test_a_missing_batch_is_a_gap(cluster, lost):
    crafted = Crafted(cluster).send([0] * 6, lose=lambda _, sequence: sequence == lost).flush()
    with pytest.raises(SequenceGap, match=f"gap in `sequence`.* holds batch {lost + 2} of input partition 0"):
        names(crafted.stream())


def test_a_repeated_batch_is_a_gap(cluster):
    crafted = Crafted(cluster).send([0] * 2)
    crafted.write(crafted.producer, 0, 0)
    crafted.send([0] * 2).flush()
    with pytest.raises(SequenceGap, match="sequence 2 was due"):
        names(crafted.stream())


@pytest.mark.parametrize("field", ["fingerprint", "generation"])
def test_a_batch_of_another_meaning_is_refused(cluster, field):
    crafted = Crafted(cluster).send([0, 1]).send([0], **{field: "other"}).flush()
    with pytest.raises(PipelineChanged, match=f"has the {field} other"):
        names(crafted.stream())


def test_a_state_of_another_fingerprint_is_refused(cluster):
    crafted = Crafted(cluster)
    state = crafted.stream(epoch=0).state_dict()
    crafted.start(fingerprint="f2")
    with pytest.raises(PipelineChanged, match="fingerprint f2, but this read has f1"):
        crafted.stream(epoch=0).load_state_dict(state)


def test_a_reset_is_named_instead_of_the_expiry_that_it_looks_like(cluster):
    crafted = Crafted(cluster).send([0, 1] * 3).flush()
    stream = crafted.stream()
    batches = iter(stream)
    next(batches)
    crafted.reset()
    with pytest.raises(PipelineChanged, match=r"generation g2.*was reset"):
        names(batches)
    with pytest.raises(PipelineChanged, match=r"generation g2.*was reset"):
        crafted.send([0]).flush().stream().load_state_dict(stream.state_dict())


@pytest.mark.parametrize("follow", [False, True])
def test_a_partition_without_its_batches_is_starved(cluster, follow):
    crafted = Crafted(cluster).send([0] * 12, lose=lambda partition, sequence: partition == 1 and sequence > 1).flush()
    with pytest.raises(StarvedPartition, match=f"partition 1 of {crafted.topic} is starved.*records were lost"):
        names(crafted.stream(follow=follow, timeout=5))


@pytest.mark.parametrize(("key", "problem"), [("mine", "not a batch of this pipeline"), ("0/0", "Cannot decode")])
def test_a_foreign_record_is_named(cluster, key, problem):
    crafted = Crafted(cluster)
    crafted.producer.produce(crafted.topic, "not Avro", key, partition=0)
    with pytest.raises(StreamError, match=problem):
        names(crafted.send([0]).flush().stream())


def test_a_topic_that_is_not_there_is_broken_and_not_idle(cluster):
    with pytest.raises(StreamError, match=r"Cannot find partition 0 of test\.sogns\.status"):
        TensorStream("test.sogns.train", cluster.kafka, cluster.registry, timeout=1)


def test_a_state_of_another_stream_is_refused(cluster):
    crafted = Crafted(cluster)
    with pytest.raises(ValueError, match="epoch=0, but this one has 1"):
        crafted.stream(epoch=1).load_state_dict(crafted.stream(epoch=0).state_dict())
    with pytest.raises(ValueError, match="not a TensorStream's state"):
        crafted.stream(epoch=1).load_state_dict({"model": 1})


@pytest.mark.parametrize(
    ("topic", "options", "problem"),
    [
        ("a.train", {"rank": 2, "world_size": 2}, "rank is 2"),
        ("a.train", {"world_size": 2}, "all would read the same batches"),
        ("a.train", {"epoch": 1, "follow": True}, "None with follow"),
        ("a.train", {"start": "latest"}, "needs follow=True"),
        ("a.train", {"start": "end", "follow": True}, "start is 'end'"),
        ("batches", {}, "Give `split`"),
    ],
)
def test_arguments_that_cannot_work_are_refused(cluster, topic, options, problem):
    with pytest.raises(ValueError, match=problem):
        TensorStream(topic, cluster.kafka, cluster.registry, **options)
