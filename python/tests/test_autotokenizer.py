import json
import random
import shutil

import pytest
from huggingface_hub import hf_hub_download
from transformers import AutoTokenizer

from autotokenizer import MODELS, SHARED, assert_equal_to_autotokenizer, lines, pipeline, rows, running
from cluster import EXAMPLES

SPACES = [
    " ",
    "  ",
    "\t",
    "\n",
    "\r\n",
    "\n\n",
    " \n ",
    "\u00a0",
    "\u2009",
    "\u3000",
    "\u2028",
    "\x85",
    "\x1f",
    "\u200b",
    "\ufeff",
]
WORDS = [
    "didn't",
    '"No."',
    "1",
    "2019",
    "x\u00b2",
    "e\u0301",
    "\ufb01n",
    "\U0001f3b5",
    "\u6771\u4eac",
    "\u2581",
    "a\0b",
    "y" * 120,
]
SPELLED = ["[SEP] and [CLS]", "a<|endoftext|>b", "\x1f<|im_end|>"]
# The prefix and the separator of each pipeline that joins sentences.
JOINED = {
    "t5": ("translate English to German: ", "<extra_id_0>"),
    "gpt2": ("News:\n\n", " ||| "),
    "chat": ("<|im_start|>user\nSay: ", "\n"),
}


def pairs():
    draw = random.Random(1)
    odd = [
        "".join(draw.choice(SPACES if draw.random() < 0.6 else WORDS) for _ in range(draw.randint(1, 9)))
        for _ in range(200)
    ]
    real = [line for file in [*SHARED, EXAMPLES / "news.en.txt", EXAMPLES / "news.nb.txt"] for line in lines(file)[:60]]
    texts = ["", *SPACES, *SPELLED, *odd, *real]
    return list(zip(texts, reversed(texts), strict=True))


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    """A chat model's tokenizer that names no unknown token, like those of Llama 3 and Qwen."""
    folder = tmp_path_factory.mktemp("bare")
    shutil.copy(hf_hub_download(MODELS["chat"], "tokenizer.json"), folder)
    config = {"tokenizer_class": "PreTrainedTokenizerFast", "eos_token": "<|im_end|>"}
    (folder / "tokenizer_config.json").write_text(json.dumps(config))
    return str(folder)


@pytest.fixture(scope="module")
def tokenizing(tmp_path_factory, bare):
    pipelines = {name: pipeline(name) for name in MODELS}
    pipelines["cut"] = pipeline(
        bare, {"max_length": 12, "too_long": "cut"}, target={"subwords": {"tokenizer": MODELS["t5"]}}
    )
    for name, (prefix, separator) in JOINED.items():
        pipelines[f"joined-{name}"] = pipeline(
            name, {"prefix": prefix}, docify={"max_context": 2, "separator": separator}
        )
    with running(tmp_path_factory.mktemp("tokenizing"), pipelines) as cluster:
        yield cluster


@pytest.mark.parametrize("name", MODELS)
def test_both_sides_have_the_ids_and_offsets_of_autotokenizer(tokenizing, name):
    assert_equal_to_autotokenizer(tokenizing, name, pairs(), MODELS[name])


def test_each_side_is_cut_by_its_own_tokenizer(tokenizing, bare):
    tokenizer = AutoTokenizer.from_pretrained(bare)
    assert (tokenizer.unk_token, tokenizer.sep_token, tokenizer.pad_token) == (None, None, None)
    assert_equal_to_autotokenizer(tokenizing, "cut", pairs(), bare, MODELS["t5"], truncation=True, max_length=12)


@pytest.mark.parametrize("name", JOINED)
def test_a_window_has_the_ids_of_its_prefix_and_sentences_as_one_string(tokenizing, name):
    prefix, separator = JOINED[name]
    tokenizer = AutoTokenizer.from_pretrained(MODELS[name])
    document = list(zip(lines(EXAMPLES / "news.en.txt"), lines(EXAMPLES / "news.nb.txt"), strict=True))
    firsts = []
    for _, first, ((src, _), (tgt, _)) in rows(tokenizing, f"joined-{name}", [document]):
        firsts.append(first)
        sources, targets = zip(*document[first : first + 3], strict=True)
        assert src == tokenizer(prefix + separator.join(sources))["input_ids"]
        assert tgt == tokenizer(text_target=separator.join(targets))["input_ids"]
    assert sorted(firsts) == list(range(0, len(document), 3))
