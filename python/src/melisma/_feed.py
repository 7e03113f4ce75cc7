"""A feed of a corpus, as `TensorStream` reads it."""

import collections
import contextlib
import itertools
import json
import time
import uuid
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from melisma import _torch
from melisma._batch import Batch
from melisma._epoch import Epoch, Share, check
from melisma._errors import Idle, PipelineChanged, StreamError
from melisma._link import Address, Link
from melisma._log import logger
from melisma._resume import Resume
from melisma._status import Json, require_same
from melisma._weights import Weights

_STATE_VERSION = 3
_REPORT_SECONDS = 5.0
# A training step empties the processor's caches, so batches are taken and decoded several at a time.
_BURST = 64
# In the memory that a loader's workers share: the epoch to read, the last one that was read whole, how many passes
# have ended, and whether `set_epoch` has been called since the last of them.
_EPOCH, _FINISHED, _PASSES, _CHOSEN = range(4)


class Feed:
    """The methods are those of `TensorStream`."""

    def __init__(
        self,
        address: Address,
        manifest: Json,
        split: str,
        settings: Mapping[str, Any] | None,
        epoch: int,
        place: tuple[int, int],
        *,
        drop_remainder: bool,
    ) -> None:
        self.manifest = manifest
        self._address = address
        self._split = split
        self._rank, self._world_size = place
        self._drop_remainder = drop_remainder
        self._request = {"split": split, "rank": self._rank, "settings": _flat(settings), **_job(*place)}
        self._shared = _torch.shared(np.array([epoch, -1, 0, 0]))
        self._link: Link | None = None
        # The first batch of the next step. In a loader's worker that is its own next step, and `_layout` says so.
        self._position = 0
        self._layout: list[int] | None = None
        self._size: tuple[object, int] | None = None
        self._begun_in_pass = 0
        self._recipe: str | None = None
        # The snapshots and the recipe, once the epoch has begun.
        self._begun: Json = {}
        if address.feed != "default" or settings:
            terms = self._define()
            self.manifest, self._recipe = terms["manifest"], terms["recipe"]
        self.weights = Weights(self.manifest)
        self._resume = Resume(10 * address.partitions + self.weights.text_size // 32, endless=False)

    @property
    def epoch(self) -> int:
        return int(self._shared[_EPOCH])

    def set_epoch(self, epoch: int, weights: Mapping[str, float] | None) -> None:
        if weights is not None:
            self.weights.set(weights)
        self._shared[_CHOSEN] = True
        if epoch != self.epoch:
            self._shared[_EPOCH] = epoch
            self._position, self._layout, self._size, self._begun = 0, None, None, {}

    def __iter__(self) -> Iterator[Batch]:
        state = self._resume.take()
        if state is not None and state["epoch"] == self.epoch:
            self._go_to(state)
        else:
            if state is not None and state["epoch"] > self.epoch:
                logger.warning("The loaded state is of epoch %d, but epoch %d is read.", state["epoch"], self.epoch)
            self._position, self._layout, self._begun = 0, None, {}
        worker, workers = _torch.workers()
        if self._begun.get("left", self._world_size) < (self._world_size if self._drop_remainder else 1):
            # Nothing is left of it, so its corpus need not be there.
            self._end_pass()
            return iter(())
        if workers > 1 and self._layout is None:
            self._position += worker * self._world_size
            self._layout = [self._world_size, worker, workers]
        if self._split == "train" and state is None and self._shared[_FINISHED] == self.epoch and self._is_first():
            logger.warning("Epoch %d is read again, with the same batches. Call `set_epoch` for another.", self.epoch)
        return self._batches(worker, workers)

    def size(self) -> int:
        """The batches of all ranks."""
        passes = int(self._shared[_PASSES])
        known_for = passes, self.weights.get()
        if self._size is None or self._size[0] != known_for:
            snapshots = self._begun.get("snapshots") if self._begun_in_pass == passes else None
            with contextlib.closing(Link(self._address)) as link:
                epoch = self._begin(link, Share(0, 1, 0), {}, snapshots)
                link.wait(lambda: epoch.size is not None, epoch.ask_again, f"the length of {self._name()}")
                if not epoch.size:
                    epoch.close()
            self._size = known_for, self._require_rows(epoch)
        return self._size[1]

    @property
    def began(self) -> int:
        return self._resume.began

    def state_dict(self) -> Json:
        state = self._state(self.epoch, self._position)
        return state if self._layout is None else {**state, "worker": list(self._layout)}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        own = self._state(0, 0)
        if state.get("version") != _STATE_VERSION or not own.keys() - {"left", "weights"} <= state.keys():
            raise ValueError("This is not the state of a TensorStream that reads a corpus.")
        for key in ("pipeline", "feed", "split"):
            if state[key] != own[key]:
                raise ValueError(f"The state is of a stream with {key}={state[key]!r}, but this one has {own[key]!r}.")
        require_same(
            {"fingerprint": state["fingerprint"], "generation": ""}, {"fingerprint": own["fingerprint"]}, "The feed"
        )
        if state["snapshots"] and len(state["snapshots"]) != self._address.partitions:
            raise PipelineChanged("The number of partitions has changed, and with it the order. Start the epoch again.")
        _torch.require_layout(state, self._world_size)
        self.weights.restore(state.get("weights"))
        if self._shared[_CHOSEN] and self.epoch > state["epoch"]:
            # A loader may load its state only as its pass begins, after the next epoch has been chosen.
            self._resume.put(dict(state))
            return
        self._shared[_EPOCH], self._size = state["epoch"], None
        self._go_to(state)
        self._resume.put(self.state_dict())

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_link": None}

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields)
        _torch.share(self._shared)

    def _go_to(self, state: Mapping[str, Any]) -> None:
        self._position, self._layout = state["position"], state.get("worker")
        self._begun = {key: state[key] for key in ("snapshots", "recipe", "left", "weights") if key in state}
        self._begun_in_pass = int(self._shared[_PASSES])

    def _state(self, epoch: int, position: int) -> Json:
        weights = self._begun.get("weights") if self._begun.get("snapshots") else self.weights.get()
        return {
            "version": _STATE_VERSION,
            "pipeline": self._address.pipeline,
            "feed": self._address.feed,
            "split": self._split,
            "fingerprint": self.manifest["fingerprint"],
            "epoch": epoch,
            "position": position,
            "snapshots": self._begun.get("snapshots"),
            "recipe": self._begun.get("recipe"),
            **({"left": self._begun["left"]} if "left" in self._begun else {}),
            **({"weights": weights} if weights else {}),
        }

    def _define(self) -> Json:
        """Makes the feed, or hears why it cannot be, before any training starts."""
        request = {**self._request, "action": "define", "id": uuid.uuid4().hex}
        answers: dict[int, Json] = {}

        def hear(answer: Json) -> bool:
            if answer.get("id") != request["id"]:
                return False
            check(answer)
            answers[answer["partition"]] = answer["terms"]
            return True

        def ask() -> None:
            for partition in set(range(self._address.partitions)) - answers.keys():
                link.send(partition, request)

        with contextlib.closing(Link(self._address)) as link:
            link.listeners = [hear]
            ask()
            link.wait(lambda: len(answers) == self._address.partitions, ask, f"the feed {self._address.feed}")
        return answers[0]

    def _begin(self, link: Link, share: Share, shard: Json, snapshots: list[Json] | None) -> Epoch:
        # An epoch that has begun keeps its weights, since its positions depend on them.
        weights = self._begun.get("weights") if snapshots else self.weights.get()
        request = {**self._request, **shard, "epoch": self.epoch, "early": False, "mix": weights}
        epoch = Epoch(link, request, share, snapshots)
        link.listeners = [epoch.hear]
        link.wait(lambda: epoch.is_ready, epoch.ask_again, self._name())
        require_same(self.manifest, {"fingerprint": epoch.terms["manifest"]["fingerprint"]}, "The feed")
        if {self._begun.get("recipe"), self._recipe} - {None, epoch.terms["recipe"]}:
            raise PipelineChanged(
                "The feed's seed, batches or transposition have changed, so the state's position means nothing. Restore"
                " them, or start the epoch again on a stream that has loaded no state."
            )
        if epoch.is_empty:
            epoch.close()
            raise StreamError(
                f"The corpus of {self._address.pipeline} has no {self._split} examples. Load some with `melisma"
                f" produce`; `melisma corpus {self._address.pipeline}` shows what it holds."
            )
        return epoch

    def _batches(self, worker: int, workers: int) -> Iterator[Batch]:
        # A link outlives its pass, so that the next epoch finds its first batches there.
        link, self._link = self._link, None
        lasts = _torch.worker_seed() is None or (link is not None and not link.inherited)
        if link is None or link.inherited:
            link = Link(self._address)
        stride = self._world_size * workers
        trailing = self._world_size - 1 - self._rank if self._drop_remainder else 0
        shard = {"shard": worker * self._world_size + self._rank, "shards": stride}
        epoch = None
        try:
            share = Share(self._position + self._rank, stride, trailing)
            epoch = self._begin(link, share, shard, self._begun.get("snapshots"))
            self._begun_in_pass = int(self._shared[_PASSES])
            self._begun = {"snapshots": epoch.snapshots, "recipe": epoch.terms["recipe"], "weights": epoch.weights}
            self.weights.begin()
            ahead = {**self._request, **shard, "epoch": epoch.number + 1, "early": True, "mix": self.weights.get()}
            yield from self._read(link, epoch, stride, (ahead, Share(shard["shard"], stride, trailing)), lasts=lasts)
            epoch.close()
            link.flush()
            self._finish(epoch, stride)
            self._link = link
        except Idle:
            if workers == 1:
                self._resume.put(self.state_dict())
            raise
        finally:
            self._end_pass()
            if self._link is not link:
                if epoch is not None and not link.inherited:
                    epoch.close(whole=False)
                link.close()

    def _end_pass(self) -> None:
        if _torch.workers()[0] == 0:
            self._shared[_PASSES] += 1
            self._shared[_CHOSEN] = False

    def _read(
        self, link: Link, epoch: Epoch, stride: int, ahead: tuple[Json, Share], *, lasts: bool
    ) -> Iterator[Batch]:
        window, what = epoch.window(), f"a batch of {self._name()}"
        following: Epoch | None = None
        reported = time.monotonic()
        epoch.ask(window)
        for key in link.expected.keys() - {batch.key for batch in epoch.asked}:
            del link.expected[key]

        def has_next() -> bool:
            epoch.ask(window)
            # The last batch must be known as the last, for its state.
            known = len(epoch.asked) > 1 or epoch.is_ordered
            return known and (not epoch.asked or link.expected[epoch.asked[0].key] is not None)

        while True:
            link.wait(has_next, epoch.ask_again, what)
            if not epoch.asked:
                return
            link.take_arrived()
            if epoch.is_ordered and self._split == "train":
                if following is None:
                    following = Epoch(link, *ahead)
                    link.listeners.append(following.hear)
                if lasts and len(epoch.asked) <= window // 2:
                    following.ask(window // 4)
            burst = self._burst(link, epoch, stride)
            while burst:
                # A trainer may put its GPU's tensors into a batch, so none that has been served is kept.
                batch = burst.popleft()
                if time.monotonic() - reported > _REPORT_SECONDS and self._is_first():
                    epoch.report()
                    reported = time.monotonic()
                del link.expected[epoch.asked.popleft().key]
                if not epoch.asked and (left := (epoch.size or 0) - batch.state["position"]) < self._world_size:
                    self._begun = {**self._begun, "left": max(0, left)}
                    batch.state["left"] = max(0, left)
                self._position += stride
                yield batch

    def _burst(self, link: Link, epoch: Epoch, stride: int) -> collections.deque[Batch]:
        """The next batch, and some that have come after it. One that cannot be decoded fails only in its turn."""
        batches: collections.deque[Batch] = collections.deque()
        for asked in itertools.islice(epoch.asked, max(1, min(_BURST, len(epoch.asked) // 2))):
            if (message := link.expected[asked.key]) is None:
                break
            try:
                record = link.decoder.record(message)
            except StreamError:
                if batches:
                    break
                raise
            following_step = self._position + len(batches) * stride + self._world_size
            batches.append(Batch(record, self.manifest, self._state(epoch.number, following_step)))
        return batches

    def _finish(self, epoch: Epoch, stride: int) -> None:
        left = self._require_rows(epoch) - self._position
        if left > 0 and not self._drop_remainder:
            self._position += stride  # The ranks that had a batch in the last step are there too.
        elif 0 < left < self._world_size and self._rank == 0:
            logger.warning(
                "Left out the last %d batches of %s: too few for %d ranks.", left, self._name(), self._world_size
            )
        rejected = sum(
            (collections.Counter(plan["rejected"]) for plan in epoch.plans.values()), collections.Counter[str]()
        )
        if rejected and self._is_first():
            first = next(plan["rejection"] for plan in epoch.plans.values() if plan["rejected"])
            logger.warning("Some examples gave no rows in %s: %s. One is %s", self._name(), dict(rejected), first)
        if _torch.workers()[0] == 0:
            self._shared[_FINISHED] = epoch.number

    def _require_rows(self, epoch: Epoch) -> int:
        if not epoch.size:
            reasons = (plan["rejection"] for plan in epoch.plans.values() if plan["rejected"])
            reason = next(reasons, "They may all be shorter than a window.")
            raise StreamError(f"The examples give no rows in {self._name()}. {reason}")
        return epoch.size

    def _is_first(self) -> bool:
        return self._rank == 0 and _torch.workers()[0] == 0

    def _name(self) -> str:
        return f"{self._split} epoch {self.epoch} of {self._address.pipeline}'s feed {self._address.feed}"


def _job(rank: int, world_size: int) -> Json:
    """What tells the pipeline that these ranks belong together, and so must see one corpus."""
    own = uuid.uuid4().hex[:16]
    if world_size == 1:
        return {"job": own}
    if _torch.ranks() == (rank, world_size):
        return {"job": _torch.gather(own)[0]}
    return {"job": f"ranks-{world_size}", "reader": own}


def _flat(settings: Mapping[str, Any] | None, prefix: str = "") -> dict[str, str] | None:
    """As `melisma feed --set` takes them: dotted keys, and values as text."""
    if settings is None:
        return None
    flat = {}
    for key, value in settings.items():
        if isinstance(value, Mapping):
            flat.update(_flat(value, f"{prefix}{key}.") or {})
        else:
            items = value if isinstance(value, list | tuple) else [value]
            texts = [str(item).lower() if isinstance(item, bool) else str(item) for item in items]
            # Only JSON keeps a value of `where` whole if it has a comma.
            whole = f"{prefix}{key}".startswith("where.") and any("," in text or text.startswith("[") for text in texts)
            flat[f"{prefix}{key}"] = json.dumps(texts) if whole else ",".join(texts)
    return flat
