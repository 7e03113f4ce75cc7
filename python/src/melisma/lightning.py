"""Streams for Lightning."""

import dataclasses
import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

try:
    import torch
    from lightning.pytorch import LightningDataModule
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"{error}. Install Melisma with its extra: melisma[lightning].", name=error.name
    ) from None

from melisma import _torch
from melisma._batch import Batch
from melisma._errors import StreamError
from melisma._loaders import START, Epochs, Progress, Rows, after_epoch, taken
from melisma._log import logger
from melisma._stream import TensorStream

__all__ = ["DataModule"]


class DataModule(LightningDataModule):
    """Shards the streams for the trainer's ranks, whenever they were made, and resumes with the trainer.

    A step gets a batch on its device, with all the tensors, attributes and methods of a `Batch`.

    Args:
        train: For `fit`. Each of the trainer's epochs reads the next epoch of a corpus.
        validation: For `fit` and `validate`. Each row is read once, by one rank.
        test: For `test` and `predict`, and read in the same way. Default: `validation`.
        restart_epoch: Resume at the start of the checkpoint's epoch. That is the way on after `CorpusChanged`.
    """

    def __init__(
        self,
        train: TensorStream | None = None,
        validation: TensorStream | None = None,
        test: TensorStream | None = None,
        *,
        restart_epoch: bool = False,
    ) -> None:
        super().__init__()
        self._streams = {"train": train, "validation": validation, "test": test or validation}
        for name, stream in self._streams.items():
            if not isinstance(stream, TensorStream | None):
                raise TypeError(f"{name} must be a TensorStream, but is a {type(stream).__name__}.")
        self._restart_epoch = restart_epoch
        self._loaders: dict[str, Any] = {}
        # After the last batch that an optimizer step has used, and after the last one that Lightning has taken.
        self._stepped = _Point(START, 0)
        self._taken: _Point | None = None
        self._global_step = 0
        self._restore_random = False

    def train_dataloader(self) -> Any:
        trainer = self._trainer
        # Otherwise Lightning would keep the first epoch's length.
        trainer.reload_dataloaders_every_n_epochs = 1
        if trainer.global_step == 0 and not self._restore_random:
            self._stepped, self._taken = _Point(START, 0), None  # An earlier trainer may have used this module.
        self._commit()
        done = trainer.fit_loop.epoch_loop.batch_progress
        if trainer.ckpt_path and self._stepped.progress is START and done.current.ready and not done.is_last_batch:
            logger.warning("The checkpoint holds no state of this DataModule, so its epoch repeats and misses batches.")
        epochs = self._loader("train", functools.partial(Epochs, restart="DataModule(..., restart_epoch=True)"))
        epochs.begin(trainer.current_epoch, self._stepped.progress, trainer.accumulate_grad_batches)
        return epochs

    def val_dataloader(self) -> Any:
        return [] if self._streams["validation"] is None else _Evaluation(self._loader("validation", Rows))

    def test_dataloader(self) -> Any:
        return _Evaluation(self._loader("test", Rows))

    def predict_dataloader(self) -> Any:
        return self.test_dataloader()

    def on_before_batch_transfer(self, batch: Any, dataloader_idx: int) -> Any:
        if not isinstance(batch.note, bool):
            self._take(batch.note)
        return _View(batch.batch)

    def state_dict(self) -> dict[str, Any]:
        self._commit()
        point = self._stepped
        random = _torch.gather(point.random) if _torch.ranks() else [point.random]
        return {"progress": point.progress, "total_batches": point.total_batches, "random": random}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        trainer = self._trainer
        if trainer.state.fn != "fit":
            return
        random = state_dict["random"]
        own = random[trainer.global_rank] if len(random) == trainer.world_size else []
        progress: Progress = state_dict["progress"]
        if self._restart_epoch:
            progress = {**START, "epoch": progress["epoch"]}
        self._stepped = _Point(progress, state_dict["total_batches"], own)
        self._taken, self._restore_random = None, True
        _rewind(trainer, self._stepped)

    def teardown(self, stage: str) -> None:
        # They belong to this run's ranks.
        self._loaders.clear()

    @property
    def _trainer(self) -> Any:
        if self.trainer is None:
            raise RuntimeError(
                "Only a Trainer can read a DataModule. Pass it as datamodule=, or read the stream itself."
            )
        return self.trainer

    def _loader(self, name: str, kind: Callable[..., Epochs | Rows]) -> Any:
        if name not in self._loaders:
            if (stream := self._streams[name]) is None:
                raise ValueError(f"This DataModule has no {name} stream.")
            place = self._trainer.distributed_sampler_kwargs or {"rank": 0, "num_replicas": 1}
            self._loaders[name] = kind(stream, place["rank"], place["num_replicas"], _Sealed)
        return self._loaders[name]

    def _take(self, progress: Progress) -> None:
        trainer = self._trainer
        self._commit()
        if self._restore_random:
            _set_random(self._stepped.random, trainer.strategy.root_device)
            self._restore_random = False
        if progress["batches"] >= min(trainer.num_training_batches, _limit(trainer)):
            progress = after_epoch(progress)
        self._taken = _Point(progress, trainer.fit_loop.total_batch_idx + 2)
        self._global_step = trainer.global_step

    def _commit(self) -> None:
        """A checkpoint holds no gradients, so batches count only once the optimizer has stepped."""
        if self._taken is not None and self._trainer.global_step != self._global_step:
            self._stepped = dataclasses.replace(self._taken, random=_get_random(self._trainer.strategy.root_device))
            self._taken = None


@dataclasses.dataclass
class _Point:
    progress: Progress
    total_batches: int
    random: list[torch.Tensor] = dataclasses.field(default_factory=list)
    """The states of torch's generators. Lightning keeps none, so dropout would differ after a resume."""


class _Sealed:
    """Hides a batch from Lightning's precision plugins, which would rebuild it from its items alone."""

    def __init__(self, batch: Batch, note: Progress | bool) -> None:
        self.batch, self.note = batch, note


class _View(Mapping[str, Any]):
    """A batch that is no dict. FSDP and some versions of DDP would make a plain dict of one."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch

    def __getitem__(self, name: str) -> Any:
        return self._batch[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._batch)

    def __len__(self) -> int:
        return len(self._batch)

    def __getattr__(self, name: str) -> Any:
        if name == "_batch":
            raise AttributeError(name)
        return getattr(self._batch, name)

    def to(self, device: Any, *, non_blocking: bool = False) -> "_View":
        return _View(self._batch.to(device, non_blocking=non_blocking))


class _Evaluation:
    """Has no length, since Lightning would keep it for a whole epoch, and stop there although the corpus has grown."""

    def __init__(self, rows: Rows) -> None:
        self._rows = rows

    def __iter__(self) -> Iterator[_Sealed]:
        for step, sealed in enumerate(self._rows):
            if sealed.note:
                yield sealed
            elif step == 0:
                raise StreamError("There are fewer rows to evaluate than ranks, and Lightning needs some on each.")


def _limit(trainer: Any) -> float:
    """Lightning leaves `limit_train_batches` out of its count where the stream has no end."""
    limit = trainer.limit_train_batches
    return limit if isinstance(limit, int) else float("inf")


def _rewind(trainer: Any, point: _Point) -> None:
    """Sets the counters that Lightning is about to restore.

    Left alone, they skip the rest of an epoch that was stopped, count batches whose gradients are lost, and compare
    one epoch's count with the next one's length.
    """
    loop = trainer._checkpoint_connector._loaded_checkpoint.get("loops", {}).get("fit_loop")
    if loop is None:
        return

    def counts(begun: int, ended: int) -> dict[str, int]:
        return {"ready": begun, "started": begun, "processed": ended, "completed": ended}

    epoch, batches = point.progress["epoch"], taken(point.progress, trainer.accumulate_grad_batches)
    epochs = counts(epoch + (batches > 0), epoch)
    before = loop["epoch_loop.batch_progress"]["total"]
    loop["epoch_loop.state_dict"]["_batches_that_stepped"] += before["completed"] < point.total_batches
    loop["epoch_progress"] = {"total": epochs, "current": epochs}
    loop["epoch_loop.batch_progress"] = {
        "total": counts(point.total_batches, point.total_batches),
        "current": counts(batches, batches),
        "is_last_batch": False,
    }
    # `estimated_stepping_batches` makes a loader before the counters are restored, and it must not be kept.
    trainer.fit_loop._combined_loader = None


def _get_random(device: torch.device) -> list[torch.Tensor]:
    own = [] if device.type == "cpu" else [torch.get_device_module(device).get_rng_state(device)]
    return [torch.get_rng_state(), *own]


def _set_random(states: list[torch.Tensor], device: torch.device) -> None:
    if states:
        torch.set_rng_state(states[0].cpu())
    if len(states) > 1 and device.type != "cpu":
        torch.get_device_module(device).set_rng_state(states[1].cpu(), device)
