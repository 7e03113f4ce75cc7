"""Notices a trainer that reads a bare stream. A dataset is told nothing of its reader, so the stack is looked at."""

import functools
import inspect

from melisma._log import logger


def check_reader(world_size: int) -> None:
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        module = frame.f_globals.get("__name__")
        if module == "melisma._loaders":
            return
        if module == "accelerate.data_loader" and world_size > 1:
            # The one keeps a part of each rank's batches, and the other deals out those of rank 0.
            reader = frame.f_locals.get("self")
            name = type(reader).__name__
            owner = getattr(reader, "state", None) if name == "DataLoaderDispatcher" else reader
            if name in ("IterableDatasetShard", "DataLoaderDispatcher") and getattr(owner, "num_processes", 1) > 1:
                raise ValueError(
                    f"This stream is already one of {world_size} ranks' shares, and Accelerate would shard it again, so"
                    " most batches would never be seen. Use Trainer or Seq2SeqTrainer from melisma.huggingface. In a"
                    " loop of your own, leave the stream's loader out of `accelerator.prepare`."
                )
        elif module == "transformers.trainer" and frame.f_code.co_name == "get_batch_samples":
            _advise("Trainer", "melisma.huggingface.Trainer")
        elif module in ("lightning.pytorch.utilities.combined_loader", "pytorch_lightning.utilities.combined_loader"):
            _advise("Lightning", "melisma.lightning.DataModule")


@functools.cache
def _advise(trainer: str, adapter: str) -> None:
    logger.warning(
        "%s reads a bare TensorStream, so epochs and resumes may repeat or miss batches. Use %s.", trainer, adapter
    )
