"""A stream as a trainer goes through it: epoch after epoch, or every row once. All ranks must use these together."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any, TypedDict

from melisma import _torch
from melisma._batch import Batch
from melisma._errors import CorpusChanged, StreamError
from melisma._status import Json
from melisma._stream import TensorStream


class Progress(TypedDict):
    """Where training goes on: in the trainer's `epoch`, after it has taken `batches` there on each rank."""

    epoch: int
    batches: int
    stream: Json | None


START = Progress(epoch=0, batches=0, stream=None)


class Epochs:
    """One rank's training batches, in the epoch that was begun last.

    `deliver` is given each batch and the progress after it, and makes what the trainer gets. `restart` is the
    trainer's option for starting a checkpoint's epoch again.
    """

    def __init__(
        self, stream: TensorStream, rank: int, world_size: int, deliver: Callable[[Batch, Progress], Any], restart: str
    ) -> None:
        self._restart = restart
        self._first = stream._first_epoch()
        self._stream = stream._for_trainer(rank, world_size, drop_remainder=True)
        self._deliver = deliver
        self._from = START
        self.taken = 0
        """The batches of this epoch that came before a resume."""
        self.left: int | None = None
        """The batches after those, or None if the stream has no end."""
        self.whole = 0
        """The batches that this epoch has with no resume."""

    def begin(self, epoch: int, progress: Progress, accumulation: int) -> None:
        """Goes on from the progress if it lies in this epoch."""
        self._from = progress if progress["epoch"] == epoch else {**progress, "epoch": epoch, "batches": 0}
        self.taken = taken(self._from, accumulation)
        position = self._seek()
        if not self._stream._follow:
            try:
                size, world_size = self._stream._size(), self._stream._world_size
            except CorpusChanged as error:
                error.add_note(f"Under this trainer, resume with {self._restart}.")
                raise
            if size < world_size:
                raise StreamError(
                    f"Epoch {epoch} of {self._stream.manifest['pipeline']} has {size} batches, too few for {world_size}"
                    " ranks. Load more data, or lower `batch.rows`."
                )
            self.whole, self.left = size // world_size, (size - position) // world_size

    def __len__(self) -> int:
        if self.left is None:
            raise TypeError("A stream with follow=True has no end.")
        return self.taken + self.left

    def __iter__(self) -> Iterator[Any]:
        self._seek()
        batches = iter(self._stream)
        epoch, count = self._from["epoch"], 0
        for count, batch in enumerate(batches, 1):
            progress = Progress(epoch=epoch, batches=self.taken + count, stream=batch.state)
            if count == self.left:
                # A trainer that knows the length asks for no more, but only a stream that has ended closes its epoch.
                count += sum(1 for _ in batches)
                progress = after_epoch(progress)
            yield self._deliver(batch, progress)
        if count != self.left:
            raise StreamError(f"Epoch {epoch} was to have {self.left} more batches, but had {count}.")

    def _seek(self) -> int:
        state = self._from["stream"]
        position: int = state["position"] if state and (self._from["batches"] or self._stream._follow) else 0
        if state is not None:
            # Between epochs too, so that a changed vocabulary is refused.
            self._stream.load_state_dict({**state, "position": position})
        if not (self._from["batches"] and state):
            self._stream.set_epoch(self._first + self._from["epoch"])
        return position


class Rows:
    """One rank's share of every row of a stream, in as many steps as the other ranks take.

    The last batches are cut up so that they go round. Where even their rows are too few, a rank gets a stand-in.
    `deliver` is given each batch and whether it counts.
    """

    def __init__(self, stream: TensorStream, rank: int, world_size: int, deliver: Callable[[Batch, bool], Any]) -> None:
        self._stream = stream._for_trainer(rank, world_size, drop_remainder=False)
        self._rank, self._world_size = rank, world_size
        self._deliver = deliver

    def __len__(self) -> int:
        return -(-self._stream._size() // self._world_size)

    def __iter__(self) -> Iterator[Any]:
        steps, spare = divmod(self._stream._size(), self._world_size)
        batches = iter(self._stream)
        for batch in itertools.islice(batches, max(steps - 1, 0) if spare else None):
            yield self._deliver(batch, True)
        if spare:
            # Ranks that share a model's layers have the same data.
            shares = dict(_torch.gather((self._rank, list(batches))))
            turns = itertools.zip_longest(*(shares[rank] for rank in range(self._world_size)))
            last = [batch for turn in turns for batch in turn if batch is not None]
            places = len(shares[0]) * self._world_size
            pieces = _cut(last, places)
            for place in range(self._rank, places, self._world_size):
                yield self._deliver(pieces[place % len(pieces)], place < len(pieces))


def taken(progress: Progress, accumulation: int) -> int:
    """The batches to count as done. Trainers find their steps by that count, and the accumulation may have changed."""
    return -(-progress["batches"] // accumulation) * accumulation


def after_epoch(progress: Progress) -> Progress:
    return {**progress, "epoch": progress["epoch"] + 1, "batches": 0}


def _cut(batches: list[Batch], count: int) -> list[Batch]:
    """The same rows in the same order, in that many batches or as near as they allow."""
    pieces = list(batches)
    while len(pieces) < count:
        at = max(range(len(pieces)), key=lambda at: pieces[at].rows)
        half = pieces[at].rows // 2
        if not half:
            break
        pieces[at : at + 1] = pieces[at]._part(slice(half)), pieces[at]._part(slice(half, None))
    return pieces
