"""Loaders, real ranks, and the examples."""

import collections
import contextlib
import gc
import itertools
import json
import multiprocessing
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import traceback
from pathlib import Path

import pytest
import torch
from torch.utils.data import DataLoader
from torchdata.stateful_dataloader import StatefulDataLoader

from cluster import EXAMPLES, PATIENCE, ROOT
from crafted import Crafted, names
from melisma import Batch, Idle, TensorStream

ENVIRONMENT = os.environ | {
    "PYTHONPATH": str(ROOT / "python/src"),
    "TORCH_DISABLE_SHARE_RDZV_TCP_STORE": "1",
    "OMP_NUM_THREADS": "1",
    "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
}


@contextlib.contextmanager
def started(*command, **options):
    process = subprocess.Popen(
        command, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True, start_new_session=True, **options
    )

    def end():
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGTERM)

    # Reading the output of a process that never ends, and never prints what is wanted, must not block for ever.
    limit = threading.Timer(2 * PATIENCE, end)
    limit.start()
    with process:
        try:
            yield process
        finally:
            limit.cancel()
            end()


def python(*arguments, **options):
    with started(sys.executable, *arguments, **options) as process:
        output, _ = process.communicate()
    assert process.returncode == 0, output
    return output


def torchrun(folder, *arguments):
    """Two ranks, which meet in files: torch's TCP store would listen on every interface."""
    folder = Path(tempfile.mkdtemp(dir=folder))
    arguments += ("--init-method", (folder / "ranks").as_uri())
    meeting = ["--rdzv-backend=c10d", f"--rdzv-endpoint={folder / 'store'}", "--rdzv-conf=store_type=file"]
    return python("-m", "torch.distributed.run", *meeting, "--local-addr=127.0.0.1", "--nproc-per-node=2", *arguments)


def losses(output):
    return [float(loss) for loss in re.findall(r"epoch \d+: loss (\S+)", output)]


@pytest.fixture(autouse=True)
def no_garbage():
    """A forked worker would hang in freeing the producers of earlier tests."""
    gc.collect()


@pytest.fixture(scope="module")
def seven(cluster):
    return Crafted(cluster).send([0, 0, 0, 1, 0, 0, 0]).flush()


@pytest.mark.filterwarnings("error:The given NumPy array")
@pytest.mark.parametrize("workers", [0, 2])
def test_a_loader_gives_the_same_order_with_any_number_of_workers(seven, workers):
    stream = seven.stream()
    assert names(stream) == seven.order()  # So librdkafka has run in this process before it forks.
    batches = list(DataLoader(stream, batch_size=None, num_workers=workers))

    assert names(batches) == [tuple(batch["x"][0].tolist()) for batch in batches] == seven.order()
    assert all(isinstance(batch, Batch) and isinstance(batch["x"], torch.Tensor) for batch in batches)


@pytest.mark.parametrize("workers", [0, 2])
def test_a_stateful_loader_resumes_at_every_step(seven, workers):
    def new():
        return StatefulDataLoader(seven.stream(rank=1, world_size=2), batch_size=None, num_workers=workers)

    loader, whole = new(), seven.order()[1::2]
    batches = iter(loader)
    states = [loader.state_dict()] + [loader.state_dict() for _ in batches]
    assert len(states) == 4
    for step, state in enumerate(states):
        loader = new()
        loader.load_state_dict(state)
        assert names(loader) == whole[step:]
    assert names(loader) == whole


def test_a_batchs_state_resumes_with_other_ranks_and_workers(seven):
    _, second = itertools.islice(DataLoader(seven.stream(), batch_size=None, num_workers=2), 2)
    stream = seven.stream(rank=1, world_size=2)
    stream.load_state_dict(second.state)

    assert names(DataLoader(stream, batch_size=None, num_workers=2)) == seven.order()[3::2]


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (DataLoader, {}),
        (DataLoader, {"persistent_workers": True}),
        (DataLoader, {"multiprocessing_context": "spawn", "num_workers": 1}),
        (StatefulDataLoader, {}),
        (StatefulDataLoader, {"persistent_workers": True}),
    ],
)
def test_only_the_first_pass_after_a_state_is_loaded_is_short(seven, kind, options):
    stream = seven.stream()
    stream.load_state_dict(stream.state_dict() | {"position": 4})
    loader = kind(stream, batch_size=None, **{"num_workers": 2, **options})

    assert [names(loader), names(loader), names(stream)] == [seven.order()[4:], seven.order(), seven.order()]


def test_a_state_is_used_once_although_the_workers_or_their_seed_change_or_stay(seven):
    def through(workers):
        generator = torch.Generator().manual_seed(1)
        return names(DataLoader(stream, batch_size=None, num_workers=workers, generator=generator))

    stream = seven.stream()
    for first, second in ((2, 2), (1, 2), (0, 1)):
        stream.load_state_dict(stream.state_dict() | {"position": 5})
        assert [through(first), through(second)] == [seven.order()[5:], seven.order()]


@pytest.mark.parametrize("persistent", [False, True])
def test_a_loader_with_workers_goes_on_after_idle_from_the_last_batchs_state(cluster, persistent):
    crafted = Crafted(cluster).send([0] * 2)
    stream, seen = crafted.stream(follow=True, start="latest", idle_timeout=0.3), []
    loader = DataLoader(stream, batch_size=None, num_workers=2, persistent_workers=persistent)
    for more in ([0, 0, 0], [0, 0]):
        crafted.send(more)
        with pytest.raises(Idle, match="last batch's `state`") as idle:
            seen.extend(batch for batch in loader)
        traceback.clear_frames(idle.tb)  # Torch waits 5 s for each worker of a loader that is freed in a cycle.
        assert names(seen) == crafted.order()[2:]
        stream.load_state_dict(seen[-1].state)
    assert len(seen) == 5


def until_idle(loader):
    seen = []
    with pytest.raises(Idle) as idle:
        seen.extend(batch for batch in loader)
    traceback.clear_frames(idle.tb)
    return names(seen)


@pytest.mark.parametrize(("workers", "persistent"), [(1, False), (2, False), (2, True)])
def test_workers_that_follow_never_go_back_before_the_loaded_state(seven, workers, persistent):
    stream = seven.stream(follow=True, idle_timeout=0.3)
    loader = DataLoader(stream, batch_size=None, num_workers=workers, persistent_workers=persistent)
    stream.load_state_dict(stream.state_dict() | {"position": 1})
    assert names(next(iter(loader)) for _ in range(2)) == [seven.order()[1]] * 2

    stream.load_state_dict(stream.state_dict() | {"position": 8})
    assert [until_idle(loader), until_idle(loader)] == [[], []]


def test_one_persistent_worker_goes_on_after_idle_unless_a_state_has_been_loaded_since(cluster):
    crafted = Crafted(cluster).send([0] * 4)
    stream = crafted.stream(follow=True, idle_timeout=0.3)
    loader = DataLoader(stream, batch_size=None, num_workers=1, persistent_workers=True)
    assert [until_idle(loader), until_idle(loader)] == [crafted.order(), []]
    crafted.send([0] * 2)
    assert until_idle(loader) == crafted.order()[4:]

    for _ in range(2):
        stream.load_state_dict(stream.state_dict() | {"position": 3})
        assert [until_idle(loader), until_idle(loader)] == [crafted.order()[3:], []]


@pytest.mark.parametrize("workers", [0, 1])
def test_a_state_loaded_before_a_fork_holds_for_one_pass_in_each_process(seven, workers):
    def passes():
        loader = DataLoader(stream, batch_size=None, num_workers=workers)
        assert [names(loader), names(loader)] == [seven.order()[4:], seven.order()]

    stream = seven.stream()
    stream.load_state_dict(stream.state_dict() | {"position": 4})
    fork = multiprocessing.get_context("fork")
    parent_is_done = fork.Event()
    early = fork.Process(target=passes)
    late = fork.Process(target=lambda: parent_is_done.wait(PATIENCE) and passes())
    late.start()
    try:
        early.start()
        early.join()
        passes()
    finally:
        parent_is_done.set()
        late.join()
    assert (early.exitcode, late.exitcode) == (0, 0)


@pytest.mark.parametrize("workers", [0, 2])
def test_the_remainder_is_that_of_the_latest_pass(seven, workers):
    stream = seven.stream(rank=0, world_size=2)
    stream.load_state_dict(stream.state_dict() | {"position": 1})
    loader = DataLoader(stream, batch_size=None, num_workers=workers)

    assert stream.remainder == 0
    assert [(len(names(loader)), stream.remainder) for _ in range(2)] == [(3, 0), (3, 1)]


def test_a_workers_state_is_refused_with_another_number_of_ranks(seven):
    loader = StatefulDataLoader(seven.stream(), batch_size=None, num_workers=2)
    next(iter(loader))
    other = StatefulDataLoader(seven.stream(rank=0, world_size=2), batch_size=None, num_workers=2)
    other.load_state_dict(loader.state_dict())
    with pytest.raises(ValueError, match="as many ranks and workers as before"):
        names(other)


def test_to_widens_ids_and_keeps_floats(steps):
    batch = next(iter(TensorStream.from_config(steps.settings, "steps")))
    moved = batch.to("cpu")

    assert {tensor.dtype for tensor in moved.values()} == {torch.int64}
    assert (moved["x"].tolist(), moved.origins) == (batch["x"].tolist(), batch.origins)
    assert batch.expanded().to("cpu")["y"].dtype == torch.float32


def test_two_real_ranks_agree_on_the_end_of_skewed_partitions(steps, tmp_path):
    torchrun(tmp_path, Path(__file__).with_name("ddp_rank.py"), steps.settings, tmp_path)

    first, second = (json.loads((tmp_path / f"{rank}.json").read_text()) for rank in range(2))
    order = [list(name) for name in names(TensorStream.from_config(steps.settings, "steps", epoch=0))]
    whole = len(order) // 2 * 2
    assert max(collections.Counter(partition for partition, _ in order).values()) > len(order) / 2
    assert (first["seen"], second["seen"]) == (order[0:whole:2], order[1:whole:2])
    assert first["state"] == second["state"]


@pytest.fixture(scope="module")
def demo_settings():
    """Those of a running `demo --keep`."""
    with started(ROOT / "bin/melisma", "demo", "--keep") as process:
        yield next(line.split(maxsplit=1)[1].strip() for line in process.stdout if line.startswith("Settings "))


def test_the_lyrics_example_learns_and_writes_a_verse(demo_settings):
    output = python(EXAMPLES / "train_lyrics.py", demo_settings, "--epochs=3")

    first, _, last = losses(output)
    assert last < 0.7 * first
    assert [len(line.split()) for line in output.splitlines()[3:]] == [8] * 4


def test_the_music_example_learns_under_torchrun_and_resumes(demo_settings, tmp_path):
    def train(epochs):
        arguments = demo_settings, f"--epochs={epochs}", f"--checkpoint={tmp_path / 'music.pt'}"
        return losses(torchrun(tmp_path, EXAMPLES / "train_music.py", *arguments))

    first, second = train(2)
    (third,) = train(3)
    assert third < second < first


@pytest.mark.parametrize(
    "command",
    [
        [sys.executable, EXAMPLES / "plain_consumer.py"],
        ["java", "-cp", ROOT / "streams-app/target/lib/*", EXAMPLES / "PlainConsumer.java"],
    ],
    ids=["python", "java"],
)
def test_a_consumer_without_this_package_reads_the_tensors(steps, command):
    with started(*command, steps.kafka["bootstrap.servers"], steps.registry["url"], "steps-out") as process:
        assert any(re.fullmatch(r"\d/\d+ x int16 \[4, 2, 1]\n", line.lower()) for line in process.stdout)
