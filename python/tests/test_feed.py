import concurrent.futures
import itertools
import json
import pickle
import weakref

import numpy as np
import pytest
from confluent_kafka import Consumer, TopicPartition
from confluent_kafka.admin import AdminClient
from torch.utils.data import DataLoader
from torchdata.stateful_dataloader import StatefulDataLoader

from cluster import wait_until
from melisma import CorpusChanged, Producer, SettingsError, StreamError, TensorStream
from melisma._decoder import Decoder


def spelled(batches):
    return [(batch.partition, batch.sequence, batch["x"].tolist()) for batch in batches]


@pytest.fixture(scope="module")
def fed(cluster):
    cluster.melisma("produce", "fed", "songs.csv", "--sync")
    return lambda *split, **options: TensorStream.from_config(cluster.settings, "fed", *split, **options)


@pytest.fixture(scope="module")
def second(fed):
    return spelled(fed(epoch=2))


def test_each_epoch_has_the_same_rows_in_its_own_order(fed, second, caplog):
    stream = fed()
    epochs = []
    for epoch in range(3):
        stream.set_epoch(epoch)
        length = len(stream)
        epochs.append(spelled(stream))
        assert len(epochs[-1]) == length > 20

    assert epochs[0] != epochs[1] != epochs[2] == second
    assert len({json.dumps(sorted(row for _, _, rows in epoch for row in rows)) for epoch in epochs}) == 1
    assert "read again" not in caplog.text
    assert spelled(pickle.loads(pickle.dumps(stream))) == second
    assert "Epoch 2 is read again" in caplog.text
    assert spelled(fed("validation")) == spelled(fed("validation", epoch=3))


def test_a_batch_that_cannot_be_decoded_fails_in_its_turn(fed, second, monkeypatch):
    decode = Decoder.record

    def failing(decoder, message):
        record = decode(decoder, message)
        if (record["partition"], record["sequence"]) == second[7][:2]:
            raise StreamError("spoiled")
        return record

    monkeypatch.setattr(Decoder, "record", failing)
    stream, batches = fed(epoch=2), []
    with pytest.raises(StreamError, match="spoiled"):
        batches.extend(stream)

    assert spelled(batches) == second[:7]
    assert stream.state_dict() == batches[-1].state


def test_a_batch_is_not_kept_once_the_next_has_come(fed, second):
    served = []
    for batch in fed(epoch=2):
        assert not any(held() is not None for held in served)
        batch["on_the_gpu"] = np.zeros(1)
        served.append(weakref.ref(batch["on_the_gpu"]))
    assert len(served) == len(second)


def test_the_command_reads_the_same_order(cluster, second):
    lines = cluster.melisma("consume", "fed", "--epoch=2", "--format=jsonl").splitlines()

    assert [(batch["partition"], batch["sequence"]) for batch in map(json.loads, lines)] == [b[:2] for b in second]


@pytest.mark.parametrize(("step", "ranks", "workers"), [(0, 3, 0), (6, 2, 2), (-2, 1, 2), (-1, 1, 0)])
def test_a_state_resumes_with_any_ranks_and_workers(fed, second, step, ranks, workers):
    states = [batch.state for batch in fed(epoch=2)]
    left = second[step % len(second) + 1 :]

    for rank in range(ranks):
        stream = fed(rank=rank, world_size=ranks)
        stream.load_state_dict(json.loads(json.dumps(states[step])))
        batches = spelled(DataLoader(stream, batch_size=None, num_workers=workers))
        assert batches == left[: len(left) // ranks * ranks][rank::ranks]


def test_every_step_resumes_after_its_batches_were_deleted(cluster, fed):
    stream = fed(feed="short", settings={"batch": {"rows": 2}, "epoch_rows": 14}, epoch=4)
    batches = list(stream)
    admin = AdminClient(cluster.kafka)
    for done in admin.delete_records([TopicPartition("test.fed.feed.short", p, -1) for p in range(2)]).values():
        done.result()

    assert len(batches) >= 7
    for step, batch in enumerate(batches, 1):
        stream.set_epoch(5)  # A loop that goes back to a checkpoint has chosen a later epoch.
        stream.load_state_dict(batch.state)
        stream.set_epoch(4)
        assert spelled(stream) == spelled(batches[step:])


def test_workers_that_stay_follow_set_epoch(fed, second):
    stream = fed(epoch=1)
    loader = DataLoader(stream, batch_size=None, num_workers=2, persistent_workers=True)
    first = spelled(loader)
    stream.set_epoch(2)

    assert spelled(loader) == second != first


@pytest.mark.parametrize("workers", [0, 2])
def test_a_loaders_state_from_the_end_of_an_epoch_does_not_repeat_it(fed, second, workers):
    loader = StatefulDataLoader(fed(epoch=1), batch_size=None, num_workers=workers)
    list(loader)
    stream = fed()
    resumed = StatefulDataLoader(stream, batch_size=None, num_workers=workers)
    resumed.load_state_dict(loader.state_dict())
    stream.set_epoch(2)

    assert spelled(resumed) == second


def test_batches_that_were_deleted_are_made_again(cluster, fed, second):
    batches = iter(fed(epoch=2, feed="lossy", kafka={"queued.min.messages": 1, "fetch.message.max.bytes": 1}))
    first = next(batches)
    admin = AdminClient(cluster.kafka)
    for done in admin.delete_records([TopicPartition("test.fed.feed.lossy", p, -1) for p in range(2)]).values():
        done.result()

    assert spelled([first, *batches]) == second


def test_two_jobs_on_one_feed_and_one_on_another_all_get_their_own(fed, second):
    other = fed(feed="wide", settings={"window": 9, "batch": {"rows": 5}, "epoch_rows": 50})
    with concurrent.futures.ThreadPoolExecutor(3) as threads:
        same, third, wide = threads.map(spelled, [fed(epoch=2), fed(epoch=3), other])

    assert same == second != third
    assert other.manifest["window"] == 9
    assert [len(row) for _, _, rows in wide for row in rows] == [9] * 50


def test_a_feed_waits_for_its_reader(cluster, fed):
    stream = fed(feed="large", settings={"tensors": "expanded", "batch": {"rows": 4}, "epoch_rows": 4000})
    topic = "test.fed.feed.large"
    batches = iter(stream)
    consumer = Consumer({**cluster.kafka, "group.id": "watch"})
    next(batches)
    made = sum(consumer.get_watermark_offsets(TopicPartition(topic, p))[1] for p in range(2))
    consumer.close()
    assert made < 20 < len(stream)

    assert sum(batch["y"].nbytes for batch in itertools.islice(batches, 50)) > 40e6
    batches.close()


def test_a_bad_request_is_refused_by_name(cluster, fed):
    with pytest.raises(SettingsError, match=r"cannot set 'tokenizer\.lower'"):
        fed(feed="bad", settings={"tokenizer": {"lower": False}})
    with pytest.raises(SettingsError, match="Give a feed with other settings a name"):
        fed(settings={"window": 2})
    with pytest.raises(StreamError, match="has no validation examples"):
        len(TensorStream.from_config(cluster.settings, "changing", "validation"))
    with pytest.raises(ValueError, match="has no feeds"):
        TensorStream.from_config(cluster.settings, "steps", follow=True, feed="long")


def test_an_epoch_keeps_its_corpus_and_the_next_sees_the_changes(cluster):
    def load(**songs):
        with Producer.from_config(cluster.settings, "changing") as producer:
            for name, text in songs.items():
                producer.send_lyrics(text, id=name)

    def ids(batches):
        return sorted(batch.origins[0].id for batch in batches)

    def resumed(state):
        stream = TensorStream.from_config(cluster.settings, "changing")
        stream.load_state_dict(state)
        return stream

    load(a="1 2 3", b="1 2 3")
    stream = TensorStream.from_config(cluster.settings, "changing")
    batches = iter(stream)
    first = next(batches)
    load(a="1 2 3 4 5", c="1 2")
    wait_until(lambda: "1 old example" in cluster.melisma("corpus", "changing"))

    again, rest = list(resumed(first.state)), list(batches)
    assert ids([first, *again]) == ids([first, *rest]) == ["a", "a", "b", "b"]
    stream.set_epoch(1)
    later = list(stream)
    assert ids(later) == ["a"] * 4 + ["b", "b", "c"]
    with pytest.raises(CorpusChanged, match="Start the epoch again"):
        list(resumed(first.state))
    assert list(resumed(rest[-1].state)) == []
    load(d="1 2")
    assert spelled(resumed(later[0].state)) == spelled(later[1:])

    # A pass that is cut short does not hold the next one to its corpus.
    assert len(stream) == 8
    next(iter(stream))
    load(e="1 2")
    assert len(stream) == len(list(stream)) == 9


def test_sentences_without_a_document_reach_their_own_partitions(cluster):
    with Producer.from_config(cluster.settings, "lines") as producer:
        for number in [*range(20), *range(20)]:
            producer.send_sentence(f"Line {number}", "Linje" if number % 2 else None)

    assert sum(batch.rows for batch in TensorStream.from_config(cluster.settings, "lines")) == 20
