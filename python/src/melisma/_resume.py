"""Hands a state to one pass, whichever processes make that pass.

A loader gives its workers copies of the stream, new ones for each pass or the same ones for good, and tells the
original nothing. So the state, and who has used it, lie in memory that all the copies share.
"""

import json
import os
from typing import Any

import numpy as np

from melisma import _torch
from melisma._status import Json

# Who took the state: nobody, the stream itself, or that many workers. Then their seed, and a flag for each of them.
_TAKERS, _SEED, _FLAGS = 0, 1, 2
_NOBODY, _ITSELF = 0, -1
_MOST_WORKERS = 1024


class Resume:
    def __init__(self, numbers: int) -> None:
        """`numbers` is how many offsets and counts a state may hold."""
        self._text_at = 8 * (_FLAGS + _MOST_WORKERS)
        self._own(np.zeros(self._text_at + 4096 + 32 * numbers, np.uint8))
        self._private: Json | None = None

    def put(self, state: Json) -> None:
        if _torch.worker_seed() is not None:
            # StatefulDataLoader gives each worker a state of its own.
            self._private = state
            return
        claims, text = self._views()
        encoded = np.frombuffer(json.dumps(state, default=int).encode(), np.uint8)
        claims[:], text[:] = 0, 0
        text[: len(encoded)] = encoded

    def take(self) -> Json | None:
        """The state, if this is the first pass since it was put."""
        claims, text = self._views()
        shared = json.loads(text.tobytes().rstrip(b"\0")) if text[0] and _claim(claims) else None
        private, self._private = self._private, None
        return private or shared

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields)
        _torch.share(self._memory)  # A spawned worker's is shared already, but that of a deep copy is not.

    def _own(self, content: Any) -> None:
        self._memory = _torch.shared(content)
        self._process = os.getpid()

    def _views(self) -> tuple[Any, Any]:
        if self._process != os.getpid() and _torch.worker_seed() is None:
            # A child that is no loader's worker makes passes of its own.
            self._own(np.array(np.asarray(self._memory)))
        memory = np.asarray(self._memory)
        return memory[: self._text_at].view(np.int64), memory[self._text_at :]


def _claim(claims: Any) -> bool:
    """The workers of one pass write the same values, and each its own flag, so they need no lock.

    The flag tells a worker's second pass from its first. The seed does so for a worker that never began the first.
    """
    seed = _torch.worker_seed()
    worker, workers = _torch.workers()
    taker = [_ITSELF, 0] if seed is None else [workers, seed]
    if claims[_TAKERS] == _NOBODY:
        claims[_SEED] = taker[1]
        claims[_TAKERS] = taker[0]
    first = [claims[_TAKERS], claims[_SEED]] == taker and not claims[_FLAGS + worker]
    claims[_FLAGS + worker] = True
    return first
