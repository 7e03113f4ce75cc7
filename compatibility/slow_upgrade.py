"""Each release stops in the middle of an epoch, and today's code goes on in its `dev` folder. Run bin/check-upgrade."""

import shutil
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import pytest

from cluster import NEWS, free_ports
from install import Install
from releases import ROOT, MissingRelease, built, releases

PIPELINES = ["songs", "news", "tunes", "midi"]
WHOLE = [{"pipeline": pipeline, "split": split} for pipeline in PIPELINES for split in ("train", "validation")]
TRAINED = 3
BOTH, FIRST, SECOND = [0, 1], [0], [1]


@pytest.fixture(scope="module", params=releases(), ids=lambda release: release.version)
def release(request):
    try:
        return request.param.build()
    except MissingRelease as error:
        message = str(error)
    pytest.fail(message, pytrace=False)


def new_folder(release, folder):
    """With the release's own examples, and vocabularies that it has fitted."""
    shutil.copytree(release / "examples", folder, dirs_exist_ok=True)
    settings = Path(__file__).with_name("melisma.yaml").read_text()
    for name, port in zip(("KAFKA_PORT", "REGISTRY_PORT", "HTTP_PORT"), free_ports(3), strict=True):
        settings = settings.replace(name, str(port))
    (folder / "melisma.yaml").write_text(settings)
    old = Install(release, folder)
    for arguments in (["songs", "songs.csv"], ["news", *NEWS], ["midi", "midi"]):
        old.melisma("vocab", "fit", *arguments)
    return old


def batches(stream):
    return [each["batch"] for each in stream]


def rows(stream):
    return Counter((fingerprint, row) for *_, fingerprint, some in batches(stream) for row in some)


@pytest.fixture(scope="module")
def undisturbed(release, tmp_path_factory):
    old = new_folder(release, tmp_path_factory.mktemp("undisturbed"))
    with old.dev():
        old.client("send", PIPELINES, 0, BOTH)
        old.client("send", PIPELINES, 1, BOTH)
        whole = old.client("read", WHOLE)
    print("Undisturbed rows:", [rows(stream).total() for stream in whole])
    return whole


class Handover(NamedTuple):
    folder: Path
    # By pipeline: all of epoch 0 as the release read it, and the start of an endless read. Each batch has its state.
    bounded: list
    endless: list


@pytest.fixture(scope="module")
def handover(release, tmp_path_factory):
    old = new_folder(release, tmp_path_factory.mktemp("handover"))
    with old.dev():
        old.client("send", PIPELINES, 0, BOTH)
        old.client("send", PIPELINES, 1, FIRST)
        bounded = old.client("read", [{"pipeline": name, "epoch": 0} for name in PIPELINES])
        endless = old.client("read", [{"pipeline": name, "follow": True, "limit": TRAINED} for name in PIPELINES])
        for pipeline in PIPELINES:
            old.wait_for_commit(pipeline)
        pooled, documents = old.gauge("melisma_pool_rows"), old.gauge("melisma_documents_open")
    print(f"At the handover, pooled rows: {pooled}; open documents: {documents}")
    assert all(pooled[pipeline] > 0 for pipeline in PIPELINES), pooled
    assert documents["news"] > 0
    assert all(len(stream) > TRAINED for stream in bounded)
    return Handover(old.folder, bounded, endless)


def resumptions(handover, whole):
    """Each of the release's checkpoints, as a request to read on, and the batches that must follow it."""
    for name, bounded, endless in zip(PIPELINES, handover.bounded, handover.endless, strict=True):
        yield {"pipeline": name, "epoch": 0, "state": bounded[TRAINED - 1]["state"]}, batches(bounded)[TRAINED:]
        # An endless read holds back the last batches, until each partition has its next one.
        rest = batches(whole[WHOLE.index({"pipeline": name, "split": "train"})])[TRAINED:-2]
        assert any(epoch == 1 for _, _, epoch, *_ in rest)
        yield {"pipeline": name, "follow": True, "state": endless[-1]["state"], "limit": len(rest)}, rest


@pytest.mark.parametrize("local_state", ["kept", "lost"])
def test_todays_code_goes_on_to_the_same_rows(release, undisturbed, handover, local_state, tmp_path):
    shutil.copytree(handover.folder, tmp_path, dirs_exist_ok=True)
    if local_state == "lost":
        # As for a pod with a new volume, which has only the changelogs to go by.
        shutil.rmtree(tmp_path / ".melisma/dev/state")
    old, new = Install(release, tmp_path), Install(built(ROOT), tmp_path)

    with new.dev():
        old.client("send", PIPELINES, 1, SECOND)
        whole = old.client("read", WHOLE)
        for request, stream, expected in zip(WHOLE, whole, undisturbed, strict=True):
            lost, extra = rows(expected) - rows(stream), rows(stream) - rows(expected)
            assert not lost + extra, (
                f"{request}: of {rows(expected).total()} rows, {lost.total()} lost, {extra.total()} extra"
            )
        assert list(map(batches, new.client("read", WHOLE))) == list(map(batches, whole))

        checkpoints = list(resumptions(handover, whole))
        for reader in (old, new):
            resumed = reader.client("read", [request for request, _ in checkpoints])
            for (request, expected), stream in zip(checkpoints, resumed, strict=True):
                assert batches(stream) == expected, f"{request}, with the client of {reader.tree}"
