"""Where a learner computes: choosing a device, setting torch up for it, and moving rows there."""

import contextlib
import os
import random
from collections.abc import Iterable, Iterator

import numpy as np
import torch
from torch import Tensor

from stormagents.cluster import local_ranks
from stormagents.training.idle_threads import sleeping_when_crowded
from stormenv.io import InputError


def available(name: str) -> str:
    """`auto` resolved. A device that this machine's ranks cannot each have one of is refused."""
    if name == "cpu":
        return name
    if name == "auto":
        return available("cuda") if torch.cuda.is_available() else "cpu"
    kind, _, index = name.partition(":")
    count = torch.cuda.device_count() if kind == "cuda" else int(torch.backends.mps.is_available())
    if int(index or 0) >= count:
        raise InputError(f"torch finds no {name} device on this machine")
    if local_ranks() > (shared := 1 if index else count):
        raise InputError(f"{local_ranks()} ranks on this machine need a GPU each, and `{name}` gives {shared}")
    return name


@contextlib.contextmanager
def computing_on(device: str, threads: int) -> Iterator[None]:
    """Set torch up for a run, and put its settings back afterwards."""
    with contextlib.ExitStack() as stack:
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(threads)
        stack.enter_context(sleeping_when_crowded(threads))
        if device.startswith("cuda"):
            stack.enter_context(torch.cuda.device(torch.device(device).index or 0))
        if device != "cpu" and not torch.are_deterministic_algorithms_enabled():
            # Exact resume needs sums in a fixed order. A layer that has no such algorithm gets a warning.
            os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
            torch.use_deterministic_algorithms(True, warn_only=True)
            stack.callback(torch.use_deterministic_algorithms, False)
        yield


@contextlib.contextmanager
def seeded(seed: int, device: str = "cpu") -> Iterator[None]:
    """Seed the global generators of Python, NumPy, torch and this device, and put their states back afterwards."""
    with contextlib.ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        stack.callback(torch.set_rng_state, torch.get_rng_state())
        random.seed(seed)
        np.random.seed(seed % 2**32)
        torch.default_generator.manual_seed(seed)
        if (kind := device.partition(":")[0]) in ("cuda", "mps"):
            gpu = getattr(torch, kind)  # `computing_on` has made this device the current one
            stack.callback(gpu.set_rng_state, gpu.get_rng_state())
            gpu.manual_seed(seed)
        yield


class Adam(torch.optim.Adam):
    """Fused Adam that leaves the GPUs alone when its weights are on the CPU."""

    def __init__(self, weights: Iterable[Tensor], lr: float, eps: float = 1e-8) -> None:
        super().__init__(weights, lr, eps=eps, fused=True)

    def _accelerator_graph_capture_health_check(self) -> None:
        """Torch asks the current GPU at every step whether it is capturing a graph, and so takes memory on it."""

    _cuda_graph_capture_health_check = _accelerator_graph_capture_health_check
