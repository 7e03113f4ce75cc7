"""The pipelines of the trainers' examples and a few more, with tiny tokenizers in place of those on the hub."""

import json
import shutil
import string
from concurrent.futures import ThreadPoolExecutor

import yaml

from cluster import EXAMPLES, OwnCluster
from melisma import Producer, TensorStream

LINES = [line for line in (EXAMPLES / "news.en.txt").read_text("utf-8").splitlines() if line]
SONGS = {"short": "the rain", "other": "a thin tune", "long": "the ferry sails at the turn of the tide, then waits"}
TEXTS = [
    "",
    " ",
    "the  ferry\tdidn't ",
    "a </s> <extra_id_0>",
    "one \uff5fnewline\uff60  two \uff5fnewline\uff60",
    "Åse 🎵",
]


def tokenizer(space, specials, steps, **model):
    """Letters, and a few merges that show whether a word has a space before it."""
    merges = [[space, "t"], [f"{space}t", "h"], [f"{space}th", "e"], [space, "a"], ["s", "."]]
    tokens = [*specials, space, *string.ascii_letters, *".,:|", *("".join(pair) for pair in merges)]
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    added = [{"id": id, "content": token, "special": True, **flags} for id, token in enumerate(specials)]
    model = {"type": "BPE", "vocab": {token: id for id, token in enumerate(tokens)}, "merges": merges, **model}
    return json.dumps({"version": "1.0", "added_tokens": added, "model": model, **steps})


def like_t5():
    spaces = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True}
    single = [{"Sequence": {"id": "A", "type_id": 0}}, {"SpecialToken": {"id": "</s>", "type_id": 0}}]
    end = {"</s>": {"id": "</s>", "ids": [1], "tokens": ["</s>"]}}
    pair = [*single, {"Sequence": {"id": "B", "type_id": 0}}]
    template = {"type": "TemplateProcessing", "single": single, "pair": pair, "special_tokens": end}
    steps = {"pre_tokenizer": spaces, "decoder": spaces, "post_processor": template}
    return tokenizer("▁", ["<pad>", "</s>", "<unk>", "<extra_id_0>"], steps, unk_token="<unk>")


def like_gpt2():
    level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True}
    return tokenizer("Ġ", ["<|endoftext|>"], {"pre_tokenizer": level, "decoder": level})


class Studio(OwnCluster):
    def __init__(self, folder):
        for name in ("news.en.txt", "news.nb.txt", "news.tokenizer.json", "treebank.conllu"):
            shutil.copy(EXAMPLES / name, folder)
        (folder / "t5.json").write_text(like_t5())
        (folder / "gpt2.json").write_text(like_gpt2())
        pipelines = yaml.safe_load((EXAMPLES / "trainers/melisma.yaml").read_text())["pipelines"]
        pipelines["documents"]["subwords"]["tokenizer"] = "t5.json"
        pipelines["treebank"]["subwords"]["tokenizer"] = "news.tokenizer.json"
        packed = {"kind": "lyrics", "targets": "sequence", "topics": {"partitions": 2}}
        # Small blocks, so that the epochs differ in length.
        pipelines["verses"] = packed | {"corpus": True, "window": 39, "batch": {"rows": 2, "shuffle_bytes": "2kB"}}
        pipelines["verses"]["subwords"] = {"tokenizer": "news.tokenizer.json"}
        pipelines["sung"] = packed | {"corpus": True, "window": 27, "topics": {"partitions": 1}}
        pipelines["sung"]["subwords"] = {"tokenizer": "gpt2.json", "prefix": "Go: "}
        pipelines["live"] = packed | {"window": 39, "batch": {"rows": 2}}
        pipelines["live"]["subwords"] = {"tokenizer": "news.tokenizer.json"}
        pipelines["growing"] = pipelines["verses"] | {"window": 3, "batch": {"rows": 1}}
        pipelines["chat"] = {
            "kind": "sentences",
            "corpus": True,
            "subwords": {"tokenizer": "gpt2.json", "encode": "sentence", "prefix": "Go: "},
            "target": {"subwords": {"tokenizer": "t5.json", "encode": "word", "prefix": "nb: "}},
            "docify": {"separator": " || "},
            "topics": {"partitions": 1},
        }
        super().__init__(folder, "studio", pipelines)

    def prepare(self):
        fits = [("midi", EXAMPLES / "midi"), ("treebank", "treebank.conllu", "--split=train")]
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda arguments: self.melisma("vocab", "fit", *arguments), fits))

    def load(self):
        for pipeline in ("verses", "live"):
            with Producer.from_config(self.settings, pipeline) as producer:
                for id, line in enumerate(LINES[:48]):
                    producer.send_lyrics(line, id=str(id), split="train" if id < 34 else "validation")
                if pipeline == "live":
                    producer.flush()
        with Producer.from_config(self.settings, "sung") as producer:
            for id, text in SONGS.items():
                producer.send_lyrics(text, id=id, split="train")
        with Producer.from_config(self.settings, "chat") as producer:
            for id, text in SONGS.items():
                producer.send_sentence(text, document=id, split="train", last=True)
                producer.send_sentence(text, tgt=text.upper(), document=f"{id} pair", split="validation", last=True)

    def stream(self, pipeline, split="train", **options):
        return TensorStream.from_config(self.settings, pipeline, split, **options)

    def produce_both_splits(self, pipeline, *files):
        def produce(split):
            self.melisma("produce", pipeline, *files, f"--split={split}", f"--dataset={split}", "--wait")

        with ThreadPoolExecutor() as pool:
            list(pool.map(produce, ("train", "validation")))
