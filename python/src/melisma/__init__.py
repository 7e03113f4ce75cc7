"""Melisma's client for trainers. Everything public is named here."""

from melisma._batch import Batch, Origin
from melisma._embedding import load_embedding
from melisma._errors import (
    CorpusChanged,
    Expired,
    Idle,
    PipelineChanged,
    SequenceGap,
    SettingsError,
    StarvedPartition,
    StreamError,
)
from melisma._predictions import forms
from melisma._producer import Producer
from melisma._stream import TensorStream
from melisma._vocabulary import Vocabulary

__all__ = [
    "Batch",
    "CorpusChanged",
    "Expired",
    "Idle",
    "Origin",
    "PipelineChanged",
    "Producer",
    "SequenceGap",
    "SettingsError",
    "StarvedPartition",
    "StreamError",
    "TensorStream",
    "Vocabulary",
    "forms",
    "load_embedding",
]
