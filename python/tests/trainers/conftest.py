import pytest
import torch

from trainers.studio import Studio


@pytest.fixture(scope="package")
def studio(tmp_path_factory):
    # Tiny models gain nothing from threads, and on a busy machine they lose much.
    torch.set_num_threads(1)
    with Studio(tmp_path_factory.mktemp("studio")).running() as running:
        running.load()
        yield running


@pytest.fixture(scope="package")
def epochs(studio):
    """The batches of three epochs of `verses`, as a plain loop sees them."""
    stream, epochs = studio.stream("verses"), []
    for epoch in range(3):
        stream.set_epoch(epoch)
        epochs.append([batch["tokens"].tolist() for batch in stream])
    # Otherwise the tests of lengths and accumulation would show nothing.
    assert [len(epoch) for epoch in epochs] == [12, 10, 11]
    return epochs
