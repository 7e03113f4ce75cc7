"""What the stream asks of torch. Without torch it is one rank with no workers."""

import contextlib
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

T = TypeVar("T")

if TYPE_CHECKING:
    import torch.distributed
    import torch.utils.data

    Dataset = torch.utils.data.IterableDataset[Any]
else:
    try:
        import torch.distributed
        import torch.utils.data

        Dataset = torch.utils.data.IterableDataset
    except ModuleNotFoundError:
        torch = None
        Dataset = object


def ranks() -> tuple[int, int] | None:
    """This process's rank and the world size, if there is a process group."""
    if torch is not None and torch.distributed.is_available() and torch.distributed.is_initialized():
        return torch.distributed.get_rank(), torch.distributed.get_world_size()
    return None


def workers() -> tuple[int, int]:
    """This loader worker's number, and how many there are."""
    info = torch.utils.data.get_worker_info() if torch is not None else None
    return (0, 1) if info is None else (info.id, info.num_workers)


def require_layout(state: Mapping[str, Any], world_size: int) -> None:
    if state.get("worker") not in (None, [world_size, *workers()]):
        raise ValueError(
            "This is the state of one of a loader's workers, and needs as many ranks and workers as before. To"
            " change them, give the stream the `state` of the last batch that was trained on."
        )


def worker_seed() -> int | None:
    """The number that a loader drew for all the workers that it started together. None outside a worker."""
    info = torch.utils.data.get_worker_info() if torch is not None else None
    return None if info is None else info.seed - info.id


def shared(array: Any) -> Any:
    """Its bytes, in memory that a loader's workers share, be they forked or spawned."""
    return array if torch is None else share(torch.from_numpy(array))


def share(tensor: Any) -> Any:
    # Where there is no shared memory, a loader cannot have workers either.
    with contextlib.suppress(AttributeError, RuntimeError):
        tensor.share_memory_()
    return tensor


def gather(value: T) -> list[T]:
    """Every rank's value. All ranks must call it."""
    values = [value] * torch.distributed.get_world_size()
    torch.distributed.all_gather_object(values, value)
    return values
