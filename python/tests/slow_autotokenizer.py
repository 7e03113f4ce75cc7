"""Every line of NTREX: of the folder NTREX-128 that MELISMA_NTREX names, or else of the part in MELISMA_SHARED."""

import os
from pathlib import Path

import pytest

from autotokenizer import MODELS, SHARED, assert_equal_to_autotokenizer, lines, pipeline, running

FILES = sorted(Path(os.environ["MELISMA_NTREX"]).glob("*.txt")) if os.environ.get("MELISMA_NTREX") else SHARED


@pytest.fixture(scope="module")
def tokenizing(tmp_path_factory):
    if not FILES:
        pytest.skip("neither MELISMA_NTREX nor MELISMA_SHARED names a folder with NTREX")
    with running(tmp_path_factory.mktemp("tokenizing"), {name: pipeline(name) for name in MODELS}) as cluster:
        yield cluster


@pytest.mark.parametrize("name", MODELS)
def test_every_line_has_the_ids_and_offsets_of_autotokenizer(tokenizing, name):
    texts = [line for file in FILES for line in lines(file)]
    pairs = list(zip(texts[::2], [*texts[1::2], ""], strict=False))
    assert_equal_to_autotokenizer(tokenizing, name, pairs, MODELS[name])
