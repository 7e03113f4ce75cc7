import re

import pytest
import torch

import melisma
from cluster import EXAMPLES, assert_expands_to
from melisma import Producer, TensorStream

TREEBANK = EXAMPLES / "treebank.conllu"


@pytest.fixture(scope="module")
def stream(cluster):
    cluster.melisma("vocab", "fit", "bank", TREEBANK, "--split", "train")
    cluster.melisma("produce", "bank", TREEBANK, "--split", "train", "--wait")
    return TensorStream.from_config(cluster.settings, "bank", epoch=0)


def columns(conllu):
    """The first eight columns of every word."""
    return sorted(line.split("\t")[:8] for line in conllu.splitlines() if re.match(r"\d+\t", line))


def test_a_batch_tells_its_words_before_and_after_it_becomes_torch(stream):
    (batch,) = stream
    assert ["The", "cafés", "were", "better", "in", "New", "York", "!"] in melisma.forms(batch)
    assert ["Ingrid", "does", "n't", "sing", "in", "Bergen", "."] in melisma.forms(batch)
    assert melisma.forms(batch.to("cpu")) == melisma.forms(batch)


def test_labels_forms_and_vectors_expand_as_the_pipeline_expands_them(cluster, stream):
    cluster.melisma("produce", "bank_expanded", TREEBANK, "--split", "train", "--wait")
    (compact,), (sent,) = stream, TensorStream.from_config(cluster.settings, "bank_expanded", epoch=0)

    assert {"lemma", "upos", "head", "src_forms", "src_forms_spans", "src_vectors", "src_alignment"} <= sent.keys()
    assert_expands_to(compact, sent)


def test_a_decode_pipeline_is_refused_as_a_source_of_batches(cluster, stream):
    with pytest.raises(ValueError, match="parsed is of the kind decode, which makes no batches"):
        TensorStream.from_config(cluster.settings, "parsed", epoch=0)


def test_torch_scores_and_ids_come_back_as_the_treebank(cluster, stream):
    batch = next(iter(stream)).to("cpu")
    scores = {
        name: torch.nn.functional.one_hot(batch[name].clamp(min=0), size).to(torch.bfloat16).requires_grad_()
        for name, size in stream.manifest["labels"].items()
        if name != "xpos"
    }
    with Producer.from_config(cluster.settings, "parsed") as producer:
        producer.send_predictions(batch, head=batch["head"], xpos=batch["xpos"], **scores)
        producer.send_prediction(translation="En. \uff5fnewline\uff60 To.", id="tale", index=3)
        producer.flush()

    decoded = cluster.melisma("consume", "parsed", "--format", "conllu")
    assert columns(decoded) == columns(TREEBANK.read_text("utf-8"))
    assert "# sent_id = harbour-2\n# source = treebank.conllu:14#harbour-2\n# text = Geese sang ballads, and" in decoded
    assert "# sent_id = tale-4\n# text = To.\n" in decoded


def test_tensors_that_do_not_match_the_words_are_refused(cluster, stream):
    (batch,) = stream
    with Producer.from_config(cluster.settings, "parsed") as producer:
        with pytest.raises(ValueError, match="start and end tokens"):
            producer.send_predictions(batch, upos=torch.zeros(3, 10, 5))
        with pytest.raises(ValueError, match="head must be whole numbers"):
            producer.send_predictions(batch, head=torch.zeros(3, 8, 9))
        with pytest.raises(ValueError, match="no layer heads"):
            producer.send_predictions(batch, heads=batch["head"])
        with pytest.raises(ValueError, match="1 rows, but there are 2 words"):
            producer.send_prediction(forms=["a", "b"], upos=torch.zeros(1, 5))
