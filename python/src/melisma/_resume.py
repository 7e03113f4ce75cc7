"""Hands a state to one pass, whichever processes make that pass.

A loader gives its workers copies of the stream, new ones for each pass or the same ones for good, and tells the
original nothing. So the state, and who has used it, lie in memory that all the copies share.
"""

import json
import os
import weakref
from typing import Any

import numpy as np

from melisma import _torch
from melisma._status import Json

# How many states have been put, and the position at which the latest pass began.
_SERIAL, _BEGAN = 0, 1
# Who took the state: nobody, the stream itself, or that many workers. Then their seed, and a flag for each of them.
_TAKERS, _SEED, _FLAGS = 2, 3, 4
_NOBODY, _ITSELF = 0, -1
_MOST_WORKERS = 1024

_resumes: "weakref.WeakSet[Resume]" = weakref.WeakSet()


class Resume:
    def __init__(self, numbers: int, *, endless: bool) -> None:
        """`numbers` is how many offsets and counts a state may hold."""
        self._endless = endless
        self._text_at = 8 * (_FLAGS + _MOST_WORKERS)
        self._own(np.zeros(self._text_at + 4096 + 32 * numbers, np.uint8))
        self._private: Json | None = None
        self._serial = 0
        _resumes.add(self)

    @property
    def began(self) -> int:
        """The position of a state that has just been put, or else that at which the latest pass began."""
        return int(self._views()[0][_BEGAN])

    def put(self, state: Json) -> None:
        if _torch.worker_seed() is not None:
            # It is this worker's alone: where it went idle, or what StatefulDataLoader gave it.
            self._private = state
            return
        claims, text = self._views()
        encoded = np.frombuffer(json.dumps(state, default=int).encode(), np.uint8)
        self._serial += 1
        claims[:], text[:] = 0, 0
        claims[_SERIAL], claims[_BEGAN] = self._serial, state["position"]
        text[: len(encoded)] = encoded

    def take(self) -> Json | None:
        """The state, if this is the first pass since it was put. A worker's own gives way to one that was put later."""
        claims, text = self._views()
        # No pass over an endless stream is whole, so workers leave its state for those that come after them.
        leave = self._endless and _torch.worker_seed() is not None
        unused = text[0] and (claims[_TAKERS] == _NOBODY if leave else _claim(claims))
        state = json.loads(text.tobytes().rstrip(b"\0")) if unused else None
        if self._private and self._serial == claims[_SERIAL]:
            state = self._private
        self._private, self._serial = None, int(claims[_SERIAL])
        claims[_BEGAN] = state["position"] if state else 0
        return state

    def bequeath(self) -> None:
        """Copies the memory for a child that is about to be made, since the parent may change it at any time after."""
        self._views()
        self._bequest = np.asarray(self._memory).copy()

    def __getstate__(self) -> dict[str, Any]:
        self.bequeath()
        return vars(self)

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields)
        _torch.share(self._memory)  # A spawned worker's is shared already, but that of a deep copy is not.
        _resumes.add(self)

    def _own(self, content: Any) -> None:
        self._memory = _torch.shared(content)
        self._process = os.getpid()

    def _views(self) -> tuple[Any, Any]:
        if self._process != os.getpid() and _torch.worker_seed() is None:
            # A child that is no loader's worker makes passes of its own.
            self._own(self._bequest)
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


def _bequeath_all() -> None:
    for resume in list(_resumes):
        resume.bequeath()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_bequeath_all)
