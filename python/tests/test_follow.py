"""Following a topic that retention has cut."""

import itertools
import json
import random

import pytest
from confluent_kafka import Producer

from cluster import PATIENCE
from crafted import Crafted, names
from melisma import Expired, Idle, _log, _torch
from melisma._selection import Endless, Start


def until_idle(stream):
    seen = []
    with pytest.raises(Idle):
        seen.extend(batch for batch in stream)
    return names(seen)


def assert_gives(stream, expected):
    assert names(itertools.islice(stream, len(expected))) == expected != []


def following(crafted, state=None, **options):
    stream = crafted.stream(follow=True, idle_timeout=0.1, **options)
    if state is not None:
        stream.load_state_dict(json.loads(json.dumps(state)))
    return stream


def test_earliest_reads_what_is_left_of_partitions_that_were_cut_unevenly(cluster):
    crafted = Crafted(cluster).send([0, 0, 1, 1] * 5)
    crafted.delete(2, 7)
    gone = {each[:2] for each in crafted.written[0][:2] + crafted.written[1][:7]}

    with pytest.raises(Expired, match=r'start="earliest".*retention\.ms') as refusal:
        until_idle(following(crafted))
    assert "topics.retention" not in str(refusal.value)
    assert_gives(following(crafted, start="earliest"), [name for name in crafted.order() if name not in gone])


@pytest.mark.parametrize("start", ["earliest", "latest"])
def test_a_topic_that_expired_whole_can_be_followed_and_resumed(cluster, start):
    crafted = Crafted(cluster, partitions=1).send([0, 1, 1])
    crafted.delete()
    stream = following(crafted, start=start)
    state = stream.state_dict() | {"position": 2}
    crafted.send([1, 1, 0, 1])

    assert_gives(stream, crafted.order()[3:])
    assert_gives(following(crafted, state), crafted.order()[5:])
    crafted.delete(4)
    with pytest.raises(Expired, match="cannot be counted"):
        until_idle(following(crafted, state))


@pytest.mark.parametrize("world_size", [1, 2, 3])
def test_a_stream_begun_on_an_emptied_topic_can_be_resumed_once_its_start_has_expired(cluster, caplog, world_size):
    crafted = Crafted(cluster).send([0, 0, 1, 1] * 2)
    crafted.delete()
    first = following(crafted, start="latest").state_dict()
    assert "cannot be resumed" in caplog.text
    crafted.send([0, 0, 1, 1] * 6)
    ranks = [following(crafted, first, rank=rank, world_size=world_size) for rank in range(world_size)]
    states = [[batch.state for batch in itertools.islice(rank, 12 // world_size)] for rank in ranks]
    assert states == [states[0]] * world_size
    assert [rank.state_dict() for rank in ranks] == [states[0][-1]] * world_size

    crafted.delete(6)
    assert until_idle(following(crafted, states[0][-1])) == crafted.order()[20:]
    crafted.delete(11)
    with pytest.raises(Expired):
        until_idle(following(crafted, states[0][-1]))


def test_an_input_partition_that_wakes_late_is_counted_and_does_not_change_the_order(cluster):
    crafted = Crafted(cluster).send([1, 1, 1, 0, 0])
    crafted.delete()
    stream = following(crafted, start="latest")
    crafted.send([0] * 4)
    assert len(until_idle(stream)) == 4
    crafted.delete()
    crafted.send([1, 1, 0, 0] * 3)
    batches = list(itertools.islice(stream, 12))

    assert until_idle(following(crafted, batches[5].state)) == names(batches[6:])


@pytest.mark.parametrize("cuts", [(3, 8), (-1, 2)])
def test_earliest_does_not_lag_where_an_input_partition_has_no_batch_left_in_one_partition(cluster, cuts):
    crafted = Crafted(cluster).send([0] * 12 + [1] * 12)
    firsts = crafted.delete(*cuts)
    gone = {each[:2] for written, first in zip(crafted.written, firsts, strict=True) for each in written[:first]}
    stream = following(crafted, start="earliest")
    seen = until_idle(stream)
    assert seen == [name for name in crafted.order() if name not in gone]

    crafted.send([0, 0, 1, 1] * 2)
    batches = list(itertools.islice(stream, 8))
    assert names(batches) == crafted.order()[24:]
    assert until_idle(following(crafted, batches[5].state)) == crafted.order()[30:]


def test_a_state_brings_its_own_start_and_outlives_the_expiry_of_that_place(cluster):
    crafted = Crafted(cluster, inputs=3).send([2, 2] + [0] * 200 + [1, 1])
    stream = following(crafted, start="latest")
    crafted.send([0, 0, 1, 1, 2, 2] * 60)
    batches = list(itertools.islice(stream, 300))
    assert names(batches) == crafted.order()[204:504]

    crafted.delete(120)
    ranks = [following(crafted, batches[-1].state, start="earliest", rank=rank, world_size=3) for rank in range(3)]
    assert [names(itertools.islice(rank, 20)) for rank in ranks] == [crafted.order()[504 + r :: 3] for r in range(3)]
    with pytest.raises(Expired):
        until_idle(following(crafted, batches[0].state))


def test_latest_begins_before_an_open_transaction_and_says_that_it_waits_for_it(cluster, caplog, monkeypatch):
    monkeypatch.setattr(_log, "_HELD_SECONDS", 0)
    crafted = Crafted(cluster, inputs=1, partitions=1).send([0])
    writer = Producer({**cluster.kafka, "transactional.id": crafted.name})
    writer.init_transactions(PATIENCE)
    writer.begin_transaction()
    crafted.write(writer, 0, 1)
    writer.flush(PATIENCE)
    stream = crafted.stream(follow=True, start="latest", idle_timeout=1)

    assert until_idle(stream) == []
    assert caplog.text.count(f"Waiting for an open transaction at offset 1 in partition 0 of {crafted.topic}") == 1
    writer.commit_transaction(PATIENCE)
    assert names([next(iter(stream))]) == [(0, 1)]


def test_a_released_state_counts_from_the_first_batch_whatever_the_start(cluster):
    crafted = Crafted(cluster).send([0, 0, 1, 1] * 2)
    state = {"version": 1, "topic": crafted.topic, "fingerprint": "f1", "generation": "g1"}
    state |= {"epoch": None, "follow": True, "flush": None, "position": 3}
    stream = following(crafted, start="latest")
    assert stream.state_dict()["version"] == 2
    stream.load_state_dict(state)

    assert stream.state_dict() == state
    assert_gives(stream, crafted.order()[3:])


def test_ranks_agree_on_the_start_or_are_refused(cluster, monkeypatch):
    crafted = Crafted(cluster).send([0, 0])
    early = following(crafted, start="latest", rank=0, world_size=2)
    with pytest.raises(ValueError, match="no process group"):
        iter(early)

    crafted.send([0, 0])
    late = following(crafted, start="latest")
    monkeypatch.setattr(_torch, "ranks", lambda: (0, 2))
    monkeypatch.setattr(_torch, "gather", lambda own: [own, late._starts])
    assert following(crafted, start="earliest").state_dict() == late.state_dict()


@pytest.mark.parametrize("reset", [False, True])
def test_expired_batches_that_all_came_from_a_quiet_input_partition_are_an_error(cluster, reset):
    crafted = Crafted(cluster, partitions=1)
    if reset:
        crafted.send([0]).reset()
    crafted.send([1, 1, 0, 0, 0])
    crafted.delete(reset + 2)

    for position in (0, 3):
        with pytest.raises(Expired, match="input partition 1"):
            until_idle(following(crafted, following(crafted).state_dict() | {"position": position}))


@pytest.mark.parametrize("recorded", [False, True])
def test_a_reset_is_no_expiry_and_one_that_left_no_offsets_is_warned_of(cluster, caplog, recorded):
    crafted = Crafted(cluster, partitions=1).send([0, 1])
    crafted.reset(recorded)
    crafted.send([0, 0])

    assert_gives(following(crafted), crafted.order())
    assert ("did not record where it cut" in caplog.text) != recorded


def test_an_idle_reader_goes_on_although_all_that_it_has_read_has_expired(cluster):
    crafted = Crafted(cluster).send([0, 0, 1, 1])
    stream = following(crafted)
    assert until_idle(stream) == crafted.order()
    crafted.delete()
    crafted.send([0, 0])

    assert_gives(stream, crafted.order()[4:])


def test_the_order_after_any_start_is_the_whole_order_less_what_came_before():
    draws = random.Random(1)
    for _ in range(200):
        before = [[draws.randrange(5), draws.randrange(5)] for _ in range(draws.randint(1, 4))]
        order = Endless([Start(0, lanes, sum(lanes)) for lanes in before])
        left = [(p, turn - sum(lanes)) for turn in range(12) for p, lanes in enumerate(before) if turn >= sum(lanes)]
        assert [order.locate(position) for position in range(len(left))] == left
