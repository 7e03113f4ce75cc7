"""A model's output as `Prediction` records, for a pipeline of `kind: decode`."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from melisma._batch import Batch

_LAYERS = ("lemma", "upos", "xpos", "feats", "head", "deprel", "ne")


def forms(batch: Batch) -> list[list[str]]:
    """The words of each row, on whichever device the batch is. The pipeline needs `forms: true`."""
    return [words for _, words in _sentences(batch)]


def record(words: Sequence[str] | None, fields: Mapping[str, Any]) -> dict[str, Any]:
    """One prediction. Where the words are known, padding is left behind."""
    if isinstance(words, str):
        raise ValueError("forms must be a list of words. Give a whole sentence as src.")
    if words is None and fields.get("src") is None and fields.get("translation") is None:
        raise ValueError("Give src, forms or translation.")
    layers = {
        name: _layer(name, _array(values), None if words is None else len(words))
        for name, values in fields.items()
        if name in _LAYERS and values is not None
    }
    return {**fields, "forms": None if words is None else list(words), **layers}


def records(batch: Batch, layers: Mapping[str, Any], labels_digest: str | None) -> list[dict[str, Any]]:
    """A prediction for each row. All are made before any is sent, so a mistake sends none."""
    if unknown := sorted(set(layers) - set(_LAYERS)):
        raise ValueError(f"There is no layer {unknown[0]}. The layers are {', '.join(_LAYERS)}.")
    arrays = {name: _array(values) for name, values in layers.items()}
    sentences = list(_sentences(batch))
    shape = tuple(batch["src_forms_spans"].shape[:2])
    for name, values in arrays.items():
        # More places than words would most likely be a start token, which shifts every label by one.
        if values.shape[:2] != shape:
            raise ValueError(
                f"{name} has the shape {values.shape}, but the batch has {shape[0]} rows of {shape[1]} words."
                " Leave out the places of the start and end tokens."
            )
    rows = zip(sentences, _places(batch), _written(batch), strict=True)
    return [
        record(words, {name: values[row] for name, values in arrays.items()})
        | {**place, "src": text, "labels_digest": labels_digest, **written}
        for row, ((text, words), place, written) in enumerate(rows)
    ]


def translations(batch: Batch, texts: Sequence[str]) -> list[dict[str, Any]]:
    if isinstance(texts, str) or len(texts) != batch.rows or not all(isinstance(text, str) for text in texts):
        raise ValueError(f"Give one text for each of the batch's {batch.rows} rows. `Vocabulary.decode` makes them.")
    return [record(None, {**place, "translation": text}) for place, text in zip(_places(batch), texts, strict=True)]


def _places(batch: Batch) -> Iterator[dict[str, Any]]:
    """Where each row stands in the input."""
    for origin, position in zip(_array(batch["origin"]).tolist(), _array(batch["position"]).tolist(), strict=True):
        id, source, *_ = batch.origins[origin]
        yield {"id": id, "source": source, "index": position, "epoch": batch.epoch}


def _written(batch: Batch) -> Iterator[dict[str, Any]]:
    """A treebank's own text and multiword tokens, for each row whose words do not show them."""
    for row in _array(batch["src_written"]) if "src_written" in batch else np.zeros((batch.rows, 0)):
        written = row.astype(np.uint8).tobytes().rstrip(b"\0").decode()
        ranges, _, text = written.partition("\n\n")
        yield {"src": text, "ranges": ranges or None} if written else {}


def _sentences(batch: Batch) -> Iterator[tuple[str, list[str]]]:
    if "src_forms" not in batch:
        raise ValueError("The batch has no src_forms. Set `forms: true` in its pipeline.")
    for row, padded in zip(_array(batch["src_forms"]), _array(batch["src_forms_spans"]).tolist(), strict=True):
        text = row.astype(np.uint8).tobytes()
        spans = list(itertools.takewhile(lambda span: span[1] > 0, padded))
        yield text[: spans[-1][1] if spans else 0].decode(), [text[start:end].decode() for start, end in spans]


def _layer(name: str, values: Any, words: int | None) -> Any:
    scored = values.ndim == 2 and values.dtype.kind == "f" and name != "head"
    if not scored and not (values.ndim == 1 and (values.dtype.kind in "iu" or values.size == 0)):
        wanted = "whole numbers [words]" + ("" if name == "head" else " or scores [words, labels]")
        raise ValueError(f"{name} must be {wanted} for each sentence, but is {values.dtype} of shape {values.shape}.")
    if words is not None and len(values) < words:
        raise ValueError(f"{name} has {len(values)} rows, but there are {words} words.")
    values = values[:words]
    if scored:
        return {"rows": len(values), "columns": values.shape[1], "data": values.astype("<f4").tobytes()}
    if (values.astype("<i4") != values).any():
        raise ValueError(f"{name} has an id that does not fit in 32 bits.")
    return values.tolist()


def _array(values: Any) -> Any:
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        # NumPy has no bfloat16.
        values = values.float() if values.is_floating_point() else values
    return np.asarray(values)
