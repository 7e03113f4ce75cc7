"""Keeps a forked child away from its parent's librdkafka handles.

Their threads stay behind, so in the child they deliver nothing, and closing or freeing one waits for ever.
"""

import ctypes
import os
import weakref

import confluent_kafka

_handles: weakref.WeakSet[object] = weakref.WeakSet()


class _Handle:
    inherited = False
    """True in a forked child, which must then not call it."""


class Consumer(confluent_kafka.Consumer, _Handle):
    def __init__(self, settings: dict[str, object]) -> None:
        super().__init__(settings)
        _handles.add(self)


class Producer(confluent_kafka.Producer, _Handle):
    def __init__(self, settings: dict[str, object]) -> None:
        super().__init__(settings)
        _handles.add(self)


def _abandon() -> None:
    for handle in _handles:
        vars(handle)["inherited"] = True
        # A reference that nobody owns, since the interpreter's exit would free one that is kept in a list.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(handle))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_abandon)
