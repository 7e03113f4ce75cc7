"""The `expanded` form of each kind's tensors, made from the compact one. A tensor that no rule names stays as it is."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Tensors = dict[str, NDArray[Any]]


def expand(tensors: Tensors, manifest: Mapping[str, Any]) -> Tensors:
    if manifest["form"] == "expanded":
        return tensors
    rules = {"lyrics": _lyrics, "sentences": _sentences, "music": _music}
    return tensors | rules[manifest["kind"]](tensors, manifest)


def _lyrics(tensors: Tensors, manifest: Mapping[str, Any]) -> Tensors:
    return {"x": tensors["x"].astype(np.int64), "y": _one_hot(tensors["y"], manifest["vocab_size"])}


def _sentences(tensors: Tensors, manifest: Mapping[str, Any]) -> Tensors:
    wide: Tensors = {}
    for side in ("src", "tgt"):
        for name in (f"{side}_{table}{part}" for table in ("subwords", "words") for part in ("", "_length")):
            if name in tensors:
                wide[name] = tensors[name].astype(np.int64)
        if (columns := tensors.get(f"{side}_alignment")) is not None:
            # Without a word list the width shows only in the columns: a row's last is that of its end token, if any.
            ends = bool(manifest[f"{side}_subwords"]["end_ids"])
            wide[f"{side}_alignment"] = _one_hot(columns, max(int(columns.max(initial=0)) - ends, 0) + 2)
    return wide


def _music(tensors: Tensors, manifest: Mapping[str, Any]) -> Tensors:
    tokens = tensors["tokens"]
    real = np.arange(tokens.shape[1]) < tensors["length"][:, None]
    parts = {"x": tokens[:, :-1], "y": tokens[:, 1:], "mask": real[:, :-1], "target_mask": real[:, 1:]}
    return {name: part.astype(np.int64) for name, part in parts.items()}


def _one_hot(ids: NDArray[Any], classes: int) -> NDArray[np.float32]:
    """A negative id is padding, and gives zeros."""
    hot: NDArray[np.float32] = (ids[..., None] == np.arange(classes)).astype(np.float32)
    return hot
