"""One pair of processes makes all the runs, since each takes long to start."""

import json
import os
import subprocess
import sys

import pytest

from cluster import PATIENCE, ROOT, free_ports
from trainers import training


@pytest.fixture(scope="module")
def ranks(studio, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranks")
    (port,) = free_ports(1)
    shared = {"WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port)}
    shared |= {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1", "PYTHONPATH": str(ROOT / "python/src")}
    command = [sys.executable, training.__file__, studio.settings, folder]
    processes = [
        subprocess.Popen(command, env=os.environ | shared | {"RANK": rank, "LOCAL_RANK": rank}) for rank in "01"
    ]
    try:
        assert [process.wait(2 * PATIENCE) for process in processes] == [0, 0]
    finally:
        for process in processes:
            process.kill()
    return [json.loads((folder / f"{rank}.json").read_text()) for rank in range(2)]


def share(epochs, rank):
    return [batch for epoch in epochs for batch in epoch[: len(epoch) // 2 * 2][rank::2]]


@pytest.mark.parametrize("trainer", ["trainer", "lightning"])
def test_each_rank_trains_on_its_share_of_each_epoch(ranks, epochs, trainer):
    for rank, results in enumerate(ranks):
        assert results[trainer]["seen"] == share(epochs, rank)
        assert results[trainer]["steps"] == 9
    assert ranks[0][trainer]["weights"] == ranks[1][trainer]["weights"]


@pytest.mark.parametrize("trainer", ["trainer", "lightning"])
def test_a_run_that_is_stopped_and_resumed_sees_the_same_batches_and_ends_with_the_same_weights(ranks, trainer):
    for results in ranks:
        whole, stopped, resumed = (results[trainer + part] for part in ("", " stopped", " resumed"))
        # Lightning was stopped one batch after a step. That batch's gradients are in no checkpoint.
        assert len(stopped["seen"]) == {"trainer": 8, "lightning": 9}[trainer]
        assert stopped["seen"][:8] + resumed["seen"] == whole["seen"]
        assert stopped["weights"] != resumed["weights"] == whole["weights"]


def test_trainer_evaluates_each_row_once_and_as_one_rank_would(ranks, studio, tmp_path):
    stream = studio.stream("verses", "validation")
    model = training.gpt2(stream.manifest).eval()
    inputs = [batch.model_inputs("causal-lm") for batch in stream]
    counts = [(each["labels"] != -100).sum().item() for each in inputs]
    loss = sum(model(**each).loss.item() * count for each, count in zip(inputs, counts, strict=True)) / sum(counts)

    assert [len(studio.stream("verses", "validation", feed=feed)) for feed in training.FEEDS] == [3, 7]
    for results in ranks:
        for feed, evaluation in zip(("default", *training.FEEDS), results["evaluations"], strict=True):
            rows = [batch.model_inputs("causal-lm") for batch in studio.stream("verses", "validation", feed=feed)]
            assert evaluation["labels"] == [row for each in rows for row in each["labels"].tolist()]
            assert evaluation["predictions"] == [
                row for each in rows for row in model(**each).logits.argmax(-1).tolist()
            ]
            assert evaluation["test_loss"] == pytest.approx(loss)


@pytest.mark.parametrize("feed", ["default", *training.FEEDS])
def test_lightning_validates_each_row_once(ranks, studio, feed):
    batches = list(studio.stream("verses", "validation", feed=feed))
    lengths = [length for batch in batches for length in batch["length"].tolist()]
    (first, mean), (second, _) = (results[f"validated {feed}"] for results in ranks)

    assert sorted(first + second) == sorted(row for batch in batches for row in batch["tokens"].tolist())
    assert mean == pytest.approx(sum(lengths) / len(lengths))


def test_a_stream_that_accelerate_would_shard_again_is_refused(ranks):
    for results in ranks:
        assert len(results["refusals"]) == 2
        assert all("shard it again" in each and "melisma.huggingface" in each for each in results["refusals"])


def test_a_checkpoint_of_two_ranks_resumes_on_one(ranks, studio, epochs, tmp_path):
    train, rest = studio.stream("verses"), epochs[1][4:] + epochs[2]
    trainer, lightning = ranks[0]["checkpoints"]

    assert training.under_trainer(train, None, tmp_path, resume=trainer)[1]["seen"] == rest
    assert training.under_lightning(train, None, tmp_path, resume=lightning)[1]["seen"] == rest
