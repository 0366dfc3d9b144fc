"""The processes that torchrun started, or this one alone. Alone, nothing here imports torch."""

import contextlib
import datetime
import os
import secrets
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from stormenv.jit import Array
from stormenv.jit.threads import cores

if TYPE_CHECKING:
    from torch import Tensor

_TIMEOUT = datetime.timedelta(days=7)
"""Ranks wait out a long evaluation on the leader. A dead one is noticed by torchrun, and not by a timeout."""


@dataclass(frozen=True)
class Cluster:
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        """Only the leader writes files and prints."""
        return self.rank == 0

    def device(self, name: str) -> str:
        return f"cuda:{os.environ['LOCAL_RANK']}" if name == "cuda" and self.size > 1 else name

    def sum(self, values: Array) -> Array:
        if self.size == 1:
            return values
        import torch

        total = torch.from_numpy(values.copy())
        torch.distributed.all_reduce(total)
        return total.numpy()

    def sum_in_place(self, tensors: Iterable["Tensor"]) -> None:
        """Sum each tensor over the ranks, in one message."""
        if self.size == 1:
            return
        import torch

        parts = list(tensors)
        joined = torch.cat([part.ravel() for part in parts])
        joined = joined if joined.is_cuda else joined.cpu()  # no backend sums on other devices
        torch.distributed.all_reduce(joined)
        for part, total in zip(parts, joined.split([part.numel() for part in parts]), strict=True):
            part.copy_(total.view_as(part))

    def gather(self, value: Any) -> list[Any]:
        """Every rank's value, on every rank."""
        if self.size == 1:
            return [value]
        import torch

        values = [None] * self.size
        torch.distributed.all_gather_object(values, value)
        return values

    def collect(self, value: Any) -> list[Any]:
        """Give the leader every rank's value. The other ranks get an empty list."""
        if self.size == 1:
            return [value]
        import torch

        values = [None] * self.size if self.leads else None
        torch.distributed.gather_object(value, values)
        return values or []

    def scatter(self, values: list[Any]) -> Any:
        """Give each rank its own item of the leader's list."""
        if self.size == 1:
            return values[0]
        import torch

        own = [None]
        torch.distributed.scatter_object_list(own, values if self.leads else None)
        return own[0]


def local_ranks() -> int:
    return int(os.environ.get("LOCAL_WORLD_SIZE", 1))


def own_cores() -> int:
    """This process's share of the machine."""
    return cores(local_ranks())


@contextlib.contextmanager
def join_cluster(device: str = "cpu") -> Iterator[Cluster]:
    """Join the other ranks if torchrun started this process."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1 or "MASTER_ADDR" not in os.environ:
        yield Cluster()
        return
    # Optimizers import `nn`, whose default arguments would then keep the group alive. A thread of the group that is
    # still at work when Python exits aborts the process.
    import torch.distributed as dist
    import torch.distributed.nn  # noqa: F401

    is_ours = not dist.is_initialized()
    if is_ours:
        store, rank, size = next(dist.rendezvous("env://"))
        # The store outlives a restart, and the addresses that dead workers left in it would hang the new ones.
        store = dist.PrefixStore(f"stormenv/{_attempt(store, rank, size)}", store)
        backend = "cpu:gloo,cuda:nccl" if device.startswith("cuda") and dist.is_nccl_available() else "gloo"
        dist.init_process_group(backend, store=store, rank=rank, world_size=size, timeout=_TIMEOUT)
    try:
        yield Cluster(dist.get_rank(), dist.get_world_size())
    finally:
        if is_ours:
            dist.destroy_process_group()


def _attempt(store: Any, rank: int, size: int) -> str:
    """A name that the living ranks agree on, whatever dead ones left in the store, and whether or not those joined."""
    own = secrets.token_hex(8)
    if rank:
        store.set(f"stormenv/asking/{rank}", own)
        name = store.get(f"stormenv/answer/{own}").decode()
        store.add(f"stormenv/joined/{name}", 1)
        return name
    while store.add(f"stormenv/joined/{own}", 0) < size - 1:
        for other in range(1, size):
            store.set(f"stormenv/answer/{store.get(f'stormenv/asking/{other}').decode()}", own)
        time.sleep(0.02)
    return own
