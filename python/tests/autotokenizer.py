"""Sends sentences through real pipelines, and compares their rows with what transformers' AutoTokenizer gives."""

import contextlib
import os
import re
from pathlib import Path

import yaml
from transformers import AutoTokenizer

from cluster import Cluster
from melisma import Producer, TensorStream

# The last two have a class in transformers that departs from their tokenizer.json.
MODELS = {
    "bert": "google-bert/bert-base-uncased",
    "mbert": "google-bert/bert-base-multilingual-cased",
    "gpt2": "openai-community/gpt2",
    "roberta": "FacebookAI/roberta-base",
    "xlmr": "FacebookAI/xlm-roberta-base",
    "t5": "google-t5/t5-small",
    "flan": "google/flan-t5-small",
    "chat": "HuggingFaceTB/SmolLM2-135M-Instruct",
}
SHARED = (
    sorted(Path(os.environ["MELISMA_SHARED"]).glob("data/sentences/ntrex.*.txt"))
    if os.environ.get("MELISMA_SHARED")
    else []
)


def pipeline(model, subwords=(), **more):
    return {
        "kind": "sentences",
        "validation": 0,
        "word_split": "whitespace",
        "topics": {"partitions": 1},
        "subwords": {"tokenizer": MODELS.get(model, model), "encode": "sentence", **dict(subwords)},
        **more,
    }


@contextlib.contextmanager
def running(folder, pipelines):
    cluster = Cluster(folder)
    settings = yaml.safe_load(cluster.settings.read_text())
    # Starting a cluster fits the vocabularies of these two.
    settings["pipelines"] = {name: settings["pipelines"][name] for name in ("songs", "news")} | pipelines
    cluster.settings.write_text(yaml.safe_dump(settings))
    with cluster.running():
        yield cluster


def lines(file):
    return [line for line in file.read_text("utf-8").split("\n") if line]


def rows(cluster, name, documents):
    """Each row's ids and word numbers on both sides, by the number of its document and that of its first sentence."""
    with Producer.from_config(cluster.settings, name) as producer:
        for number, pairs in enumerate(documents):
            for index, (src, tgt) in enumerate(pairs):
                producer.send_sentence(src, tgt, document=str(number), index=index, last=index == len(pairs) - 1)
        producer.flush(epoch=0)
    for batch in TensorStream.from_config(cluster.settings, name, epoch=0):
        for row, (origin, index) in enumerate(zip(batch["origin"], batch["position"], strict=True)):
            sides = [
                [
                    batch[f"{side}_{part}"][row, : batch[f"{side}_subwords_length"][row]].tolist()
                    for part in ("subwords", "alignment")
                ]
                for side in ("src", "tgt")
            ]
            yield int(batch.origins[origin].id), int(index), sides


def assert_equal_to_autotokenizer(cluster, name, pairs, source, target=None, **options):
    """Text that spells a special token must stay text, as it does with `split_special_tokens`."""
    tokenizers = {
        model: AutoTokenizer.from_pretrained(model, split_special_tokens=True) for model in {source, target or source}
    }
    seen = []
    for number, _, sides in rows(cluster, name, [[pair] for pair in pairs]):
        seen.append(number)
        for text, (ids, columns), model, role in zip(
            pairs[number], sides, (source, target or source), ("text", "text_target"), strict=True
        ):
            expected = tokenizers[model](**{role: text}, return_offsets_mapping=True, **options)
            assert ids == expected["input_ids"], (role, text)
            assert columns == word_numbers(text, expected), (role, text)
    assert sorted(seen) == list(range(len(pairs)))


def word_numbers(text, encoding):
    ends = [word.end() for word in re.finditer(r"\S+", text)]
    numbers, word, started = [], 0, False
    for (start, _), owner in zip(encoding["offset_mapping"], encoding.sequence_ids(), strict=True):
        while owner is not None and word < len(ends) - 1 and ends[word] <= start:
            word += 1
        started = started or owner is not None
        numbers.append(word + 1 if owner is not None else None if started else 0)
    last = len(ends) if not encoding.encodings[0].overflowing else word + 1
    if not started and numbers:
        numbers[-1] = None
    return [last + 1 if number is None else number for number in numbers]
