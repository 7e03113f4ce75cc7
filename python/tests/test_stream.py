"""Order, shares and resume."""

import contextlib
import copy
import itertools
import json
import pickle
import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from confluent_kafka import Consumer, Producer, TopicPartition

from cluster import PATIENCE, wait_until
from crafted import Crafted, names
from melisma import Idle, TensorStream, _decoder, _log


def contents(batches):
    return [(b.partition, b.sequence, b.origins, {name: t.tolist() for name, t in b.items()}) for b in batches]


def resumed(stream, state):
    stream.load_state_dict(json.loads(json.dumps(state)))
    return stream


def together(function, items):
    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(function, items))


def dealt(shares):
    return [batch for step in itertools.zip_longest(*shares) for batch in step if batch is not None]


@pytest.fixture
def fetched(monkeypatch):
    """The partition of every batch that a consumer hands over."""
    partitions = []
    poll = _log.Log.poll

    def counting(log):
        message = poll(log)
        if message is not None and message.topic().endswith(".train"):
            partitions.append(message.partition())
        return message

    monkeypatch.setattr(_log.Log, "poll", counting)
    return partitions


@pytest.fixture(scope="module")
def long(cluster):
    """Three epochs of 3,000 batches, from input partitions that take turns in uneven runs. The fourth has none."""
    crafted, draws = Crafted(cluster, inputs=4, partitions=2), random.Random(1)
    for epoch in range(3):
        runs = [[draws.choice([0, 0, 1, 2])] * draws.randint(1, 9) for _ in range(800)]
        crafted.send(list(itertools.chain(*runs))[:3000], epoch).flush(epoch)
    return crafted


@pytest.mark.parametrize("epoch", [None, 1])
def test_resume_at_every_step_equals_the_uninterrupted_run(steps, epoch):
    def new():
        return TensorStream.from_config(steps.settings, "steps", epoch=epoch)

    stream = new()
    states, whole = [stream.state_dict()], []
    for batch in stream:
        whole += contents([batch])
        states.append(stream.state_dict())
        assert batch.state == states[-1]

    assert len(whole) == len(stream) > 10
    assert sum(len(tensors["y"]) for *_, tensors in whole) == (36 + 6 + 3) * (2 if epoch is None else 1)
    assert together(lambda state: contents(resumed(new(), state)), states) == [whole[n:] for n in range(len(states))]
    assert contents(stream) == whole


@pytest.mark.parametrize("world_size", [2, 3, 5])
def test_any_number_of_ranks_get_each_batch_once_and_the_same_number_of_steps(steps, world_size):
    def rank(number, **options):
        return TensorStream.from_config(steps.settings, "steps", rank=number, world_size=world_size, **options)

    whole = names(TensorStream.from_config(steps.settings, "steps"))
    ranks = together(rank, range(world_size))
    shares = together(names, ranks)

    assert {len(share) for share in shares} == {len(stream) for stream in ranks} == {len(whole) // world_size}
    assert {stream.remainder for stream in ranks} == {len(whole) % world_size}
    assert dealt(shares) == whole[: len(whole) - ranks[0].remainder]
    assert all(stream.state_dict() == ranks[0].state_dict() for stream in ranks)


def test_the_remainder_is_reported_and_evaluation_can_ask_for_it(cluster, caplog):
    crafted = Crafted(cluster).send([0] * 7 + [1]).flush()
    assert len(names(crafted.stream(rank=0, world_size=3))) == 2
    assert "Left out the last 2 batches" in caplog.text

    ranks = [crafted.stream(rank=rank, world_size=3, drop_remainder=False) for rank in range(3)]
    assert [len(stream) for stream in ranks] == [3, 3, 2]
    assert dealt(together(names, ranks)) == crafted.order()
    assert ranks[0].state_dict() == ranks[2].state_dict()
    assert resumed(ranks[1], ranks[0].state_dict()).remainder == 0


def test_two_ranks_resumed_as_three_lose_and_repeat_nothing(steps):
    def rank(number, world_size):
        return TensorStream.from_config(
            steps.settings, "steps", rank=number, world_size=world_size, drop_remainder=False
        )

    before = [rank(number, 2) for number in range(2)]
    first = [names(itertools.islice(stream, 4)) for stream in before]
    assert before[0].state_dict() == before[1].state_dict()
    rest = together(lambda number: names(resumed(rank(number, 3), before[0].state_dict())), range(3))

    assert dealt(first) + dealt(rest) == names(rank(0, 1))


@pytest.mark.parametrize(("epoch", "position"), [(None, 8001), (2, 0), (1, 1717), (1, 2995)])
def test_resume_and_a_late_epoch_seek_instead_of_replaying(long, fetched, epoch, position):
    stream = long.stream(epoch=epoch)
    stream.load_state_dict(stream.state_dict() | {"position": position})

    assert names(itertools.islice(stream, 10)) == long.order(epoch)[position : position + 10]
    assert len(fetched) < 600


def test_a_rank_fetches_only_its_share_and_decodes_only_its_batches(long, fetched, monkeypatch):
    assert names(long.stream(epoch=0, rank=1, world_size=2)) == long.order(0)[1::2]
    assert fetched.count(0) < 300

    decoded = []
    decode = _decoder.Decoder._decode
    monkeypatch.setattr(_decoder.Decoder, "_decode", lambda *args, **kw: decoded.append(1) or decode(*args, **kw))
    assert names(long.stream(epoch=1, rank=2, world_size=3)) == long.order(1)[2::3]
    assert len(decoded) == 1000


def test_later_batches_between_the_wanted_ones_are_passed_over(cluster):
    crafted = Crafted(cluster).send([0, 1, 0, 0]).flush(0, sources=[0], id="a").send([0] * 5, epoch=1)
    crafted.send([1] * 3).flush(0, sources=[1], id="a").flush(1, sources=[0], id="incomplete")

    assert names(crafted.stream()) == names(crafted.stream(epoch=0)) == crafted.order(0)


def test_epochs_that_are_mixed_between_two_flushes_are_told_apart(cluster):
    crafted, draws = Crafted(cluster), random.Random(2)
    for run in range(60):
        crafted.send([draws.randrange(2)] * 7, epoch=draws.randrange(2))
        if run == 30:
            crafted.flush(id="")
    crafted.flush()

    stream = crafted.stream(epoch=1)
    assert names(stream) == crafted.order(1)
    assert names(resumed(stream, stream.state_dict() | {"position": 150})) == crafted.order(1)[150:]


def test_an_epoch_ends_at_the_first_flush_that_can_end_it_and_later_batches_are_reported(cluster, caplog):
    crafted = Crafted(cluster).flush(id="again").send([0, 1], epoch=1).flush(0).send([0], epoch=1).flush(id="again")
    first = crafted.order(1)
    crafted.send([1], epoch=1).flush(3)

    assert len(first) == 3
    assert names(crafted.stream(epoch=1)) == first
    assert names(crafted.stream(epoch=2)) == []
    assert caplog.text.count("Leaving out") == 1
    assert f"Leaving out 1 batches of {crafted.topic} that came after the flush" in caplog.text


def test_the_state_fixes_the_end_although_another_flush_completes(cluster):
    crafted = Crafted(cluster).send([0, 1, 1]).flush()
    stream, first = crafted.stream(), crafted.order()
    crafted.send([0, 0, 1]).flush()

    assert names(stream) == first
    assert names(resumed(crafted.stream(), stream.state_dict() | {"position": 1})) == first[1:]
    assert names(crafted.stream()) == crafted.order()


def test_a_trainer_that_starts_early_waits_for_its_epoch(cluster):
    crafted = Crafted(cluster).send([0, 1]).flush(0).send([0, 0, 1], epoch=1)
    with pytest.raises(Idle, match="the flush that ends epoch 1"):
        names(crafted.stream(epoch=1, idle_timeout=0.3))

    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(names, crafted.stream(epoch=1, idle_timeout=PATIENCE))
        crafted.send([1], epoch=1).flush(1)
        assert waiting.result() == crafted.order(1)


def test_a_topic_that_reset_has_truncated_is_read_whole(cluster):
    crafted = Crafted(cluster, inputs=3).send([0, 1, 2] * 3).flush()
    crafted.reset()
    crafted.send([0, 0, 0, 1]).flush()

    assert names(crafted.stream()) == crafted.order()
    assert names(itertools.islice(crafted.stream(follow=True), 4)) == crafted.order()


def test_answers_from_before_a_reset_end_no_epoch(cluster):
    crafted = Crafted(cluster, inputs=3).send([2]).flush()
    crafted.inputs = 2
    crafted.reset()
    crafted.flush().send([0, 1]).flush()

    assert names(crafted.stream(epoch=0)) == crafted.order() != []


def test_a_manifest_that_reset_has_deleted_is_gone(cluster):
    crafted = Crafted(cluster)
    crafted.producer.produce(f"{crafted.name}.status", None, "manifest")
    assert crafted.producer.flush(PATIENCE) == 0

    with pytest.raises(Idle, match="to start"):
        crafted.stream(epoch=0, idle_timeout=0.1)


def test_a_copy_of_a_stream_resumes_by_itself(cluster):
    crafted = Crafted(cluster).send([0] * 4).flush()
    stream = crafted.stream()
    stream.load_state_dict(stream.state_dict() | {"position": 3})

    for each in (copy.deepcopy(stream), pickle.loads(pickle.dumps(stream)), stream):
        assert [names(each), names(each)] == [crafted.order()[3:], crafted.order()]


def test_following_goes_idle_and_then_goes_on(cluster):
    crafted = Crafted(cluster).send([0, 0, 1, 1])
    stream, seen = crafted.stream(follow=True, idle_timeout=0.3), []
    for more in ([1, 1], []):
        with pytest.raises(Idle):
            seen.extend((batch.partition, batch.sequence) for batch in stream)
        assert seen == crafted.order()
        crafted.send(more)
    assert len(seen) == 6


def test_only_committed_batches_are_seen(cluster):
    crafted = Crafted(cluster).send([0, 1])
    crashed = Producer({**cluster.kafka, "transactional.id": crafted.name})
    crashed.init_transactions(PATIENCE)
    crashed.begin_transaction()
    for sequence in (1, 2):
        crafted.write(crashed, 0, sequence, epoch=99)
    crashed.flush(PATIENCE)
    crashed.abort_transaction(PATIENCE)
    crafted.send([0, 0]).flush()

    batches = list(crafted.stream({"isolation.level": "read_uncommitted"}))
    assert names(batches) == crafted.order()
    assert {batch.epoch for batch in batches} == {0}


def test_a_pause_longer_than_every_timeout_is_harmless(cluster):
    crafted = Crafted(cluster).send([0, 1] * 4).flush()
    limits = dict.fromkeys(("max.poll.interval.ms", "session.timeout.ms", "connections.max.idle.ms"), 1000)
    batches = iter(crafted.stream(limits | {"heartbeat.interval.ms": 100}, idle_timeout=1))
    first = names(itertools.islice(batches, 3))
    time.sleep(2.5)  # The pause is what is tested.
    assert first + names(batches) == crafted.order()


def test_progress_is_committed_for_dashboards_but_never_read_back(cluster):
    crafted = Crafted(cluster).send([0] * 5).flush()
    group = {"group.id": "dashboard"}
    assert names(crafted.stream(group)) == crafted.order()

    with contextlib.closing(Consumer(cluster.kafka | group)) as consumer:
        partitions = [TopicPartition(crafted.topic, number) for number in range(2)]
        wait_until(lambda: [each.offset for each in consumer.committed(partitions, PATIENCE)] == [3, 2])
    assert names(crafted.stream(group)) == crafted.order()
