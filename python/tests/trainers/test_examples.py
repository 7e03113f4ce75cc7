"""The examples, with tiny models. They run in this process, which has imported their libraries already."""

import json
import runpy
import sys

import pytest
import symusic
import transformers

from cluster import EXAMPLES, NEWS
from melisma import Producer, Vocabulary
from melisma.huggingface import Trainer
from trainers.studio import LINES
from trainers.training import arguments, t5


@pytest.fixture
def run(studio, tmp_path, monkeypatch):
    def run(example, *options):
        monkeypatch.setattr(
            sys, "argv", [example, f"--settings={studio.settings}", f"--out={tmp_path}", *map(str, options)]
        )
        return runpy.run_path(str(EXAMPLES / "trainers" / example))

    return run


def test_midi_files_go_to_gpt2_and_back(studio, run, tmp_path):
    for name, split in (("waltz", "train"), ("lullaby", "validation")):
        with Producer.from_config(studio.settings, "midi") as producer:
            producer.send_tune(midi=(EXAMPLES / f"midi/{name}.mid").read_bytes(), id=name, split=split)
    trainer = run("gpt2_midi.py", "--epochs=8", "--width=32")["trainer"]
    studio.melisma("decode", "midi", "--format=midi", "--out=tune.mid", stdin=(tmp_path / "tune.txt").read_text())
    losses = [entry["eval_loss"] for entry in trainer.state.log_history if "eval_loss" in entry]

    assert len(losses) == 8
    assert losses[-1] < losses[0]
    assert symusic.Score(studio.folder / "tune.mid").note_num() > 0


def test_documents_go_to_t5_and_back_to_sentences(studio, run, tmp_path):
    studio.produce_both_splits("documents", *NEWS)
    t5().save_pretrained(tmp_path / "t5")
    run("t5_documents.py", "--epochs=1", "--model", tmp_path / "t5")
    stream = studio.stream("documents", "validation")
    vocabulary = Vocabulary.from_config(studio.settings, "documents", manifest=stream.manifest)
    # The model has learned nothing, so the source stands in for a translation that has the right sentences.
    with Producer.from_config(studio.settings, "translated") as producer:
        for batch in stream:
            producer.send_translations(batch, [vocabulary.decode(row) for row in batch["src_subwords"]])
        with pytest.raises(ValueError, match="one text for each"):
            producer.send_translations(batch, batch["src_subwords"])
        producer.flush()
    sent = [json.loads(line) for line in studio.melisma("consume", "translated", "--format=jsonl").splitlines()]
    rows = sum(batch.rows for batch in stream)
    generated, copied = [each for each in sent if each["offset"] < sent[-len(LINES)]["offset"]], sent[-len(LINES) :]

    assert len({each["offset"] for each in generated}) == rows < len(LINES)
    assert len({(each["id"], each["index"]) for each in copied}) == len(LINES)
    ordered = studio.melisma("consume", "translated", "--format=text", "--source", NEWS[0])
    assert [line.partition(": ")[2] for line in ordered.splitlines()] == [
        vocabulary.decode(vocabulary.encode(line)) for line in LINES
    ]


def test_a_treebank_goes_to_lightning_and_back_to_conllu(studio, run, tmp_path):
    studio.produce_both_splits("treebank", "treebank.conllu")
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    transformers.BertModel(transformers.BertConfig(vocab_size=999, **sizes)).save_pretrained(tmp_path / "bert")
    example = run("lightning_tagger.py", "--epochs=2", "--model", tmp_path / "bert")
    tagged = studio.melisma("consume", "tagged", "--format=conllu").splitlines()
    gold = (EXAMPLES / "treebank.conllu").read_text("utf-8").splitlines()

    def skeleton(lines):
        kept = [line for line in lines if line.startswith(("# sent_id", "# text =")) or line[:1].isdigit()]
        return [line.split("\t")[:2] for line in kept if "." not in line.split("\t")[0] or line[0] == "#"]

    def tags(lines):
        return [line.split("\t")[3] for line in lines if line.split("\t")[0].isdigit()]

    assert skeleton(tagged) == skeleton(gold)
    agreement = [ours == theirs for ours, theirs in zip(tags(tagged), tags(gold), strict=True)]
    assert sum(agreement) / len(agreement) == pytest.approx(example["accuracy"].item())

    # Trainer finds the same task by itself, and notices a model that was made for another layer.
    model, stream = example["tagger"].model, example["train"]
    assert Trainer(model, arguments(tmp_path)).evaluate(stream)["eval_loss"] > 0
    model.config.num_labels += 1
    with pytest.raises(ValueError, match="For another layer"):
        Trainer(model, arguments(tmp_path)).evaluate(stream)
    model.config.num_labels -= 1
    model.config.max_position_embeddings = 4
    with pytest.raises(ValueError, match="the model has 4 positions"):
        Trainer(model, arguments(tmp_path)).evaluate(stream)
