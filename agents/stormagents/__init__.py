"""Whoever plays stormenv's games: baselines, PPO agents, and the tools that train and evaluate them."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stormagents.agent import Agent
    from stormagents.evaluating import evaluate
    from stormagents.ppo.networks import Network
    from stormagents.ppo.sb3_vecenv import SeatVecEnv
    from stormagents.specs import load
    from stormagents.tournaments import tournament
    from stormagents.training import resume, train

__all__ = ["Agent", "Network", "SeatVecEnv", "evaluate", "load", "resume", "tournament", "train"]

_HOMES = {
    "Agent": "agent",
    "Network": "ppo.networks",
    "SeatVecEnv": "ppo.sb3_vecenv",
    "evaluate": "evaluating",
    "load": "specs",
    "resume": "training",
    "tournament": "tournaments",
    "train": "training",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `--help` waits for neither Numba nor torch."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
