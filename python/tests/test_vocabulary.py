"""What the vocabulary of lyrics does without a broker."""

import json

import pytest

from melisma import SettingsError, Vocabulary


def vocabulary(folder, settings):
    (folder / "t.json").write_text(json.dumps({"config": {"word_index": json.dumps({"a": 1, "b": 2})}}))
    (folder / "melisma.yaml").write_text(f"pipelines: {{songs: {{kind: lyrics, window: 3, {settings}}}}}")
    return Vocabulary.from_config(folder / "melisma.yaml", "songs")


def test_the_added_end_token_is_decoded_only_where_songs_are_packed(tmp_path):
    ids = [1, 3, 2, 3, 0]

    assert vocabulary(tmp_path, "tokenizer: {file: t.json}, targets: sequence").decode(ids) == "a </s> b </s>"
    assert vocabulary(tmp_path, "tokenizer: {file: t.json}").decode(ids) == "a b"


@pytest.mark.parametrize(
    ("table", "advice"),
    [("subwords: {tokenizer: t.json}", "manifest=stream"), ("words: {type: random}", "melisma encode")],
)
def test_a_table_that_cannot_be_loaded_is_refused_with_the_way_to_its_ids(tmp_path, table, advice):
    with pytest.raises(SettingsError, match=advice):
        vocabulary(tmp_path, table)
