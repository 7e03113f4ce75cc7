"""Builds a torch embedding from a folder that `melisma vocab export` wrote."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import torch


def load_embedding(
    folder: str | PathLike[str], output_dim: int | None = None, *, freeze: bool = False
) -> torch.nn.Module:
    """Returns a layer that turns word ids into vectors of width `output_dim`, by default the table's own.

    It is a `torch.nn.Embedding` if the widths agree, and otherwise a `torch.nn.Sequential` of that and a trainable
    `torch.nn.Linear`. `freeze` keeps the table fixed, never the projection. Row 0, the padding, gets no gradient.
    The whole table is read into memory, and the ids must be int32 or int64.
    """
    import torch

    file = Path(folder) / "vectors.npy"
    if not file.is_file():
        inner = sorted(str(found.parent) for found in Path(folder).glob("*/vectors.npy"))
        advice = f"Name one of {inner}." if inner else "Export a pipeline whose `words` type has vectors."
        raise FileNotFoundError(f"{file} does not exist. {advice}")
    if output_dim is not None and output_dim < 1:
        raise ValueError(f"output_dim is {output_dim}, but must be at least 1.")
    weights = torch.from_numpy(np.load(file))
    rows, dim = weights.shape
    table = torch.nn.Embedding(rows, dim, padding_idx=0, _weight=weights).requires_grad_(not freeze)
    if output_dim is None or output_dim == dim:
        return table
    return torch.nn.Sequential(table, torch.nn.Linear(dim, output_dim))
