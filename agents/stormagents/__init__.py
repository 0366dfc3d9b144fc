"""Whoever plays stormenv's games: baselines, PPO agents, and the tools that train and evaluate them."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stormagents.agent import Agent
    from stormagents.api.compare.compare import compare
    from stormagents.api.evaluate import evaluate
    from stormagents.api.rate import rate
    from stormagents.api.record import record
    from stormagents.api.review import review
    from stormagents.api.specs import load
    from stormagents.api.tournament import tournament
    from stormagents.api.train import resume, train
    from stormagents.baselines import register_script
    from stormagents.functions import from_function
    from stormagents.nets.networks import Network
    from stormagents.sb3.vecenv import SeatVecEnv
    from stormagents.search.planner import Planner, Search
    from stormagents.text.agent import from_text
    from stormagents.training.advantages import seat_advantages
    from stormagents.training.callbacks import Callback
    from stormagents.training.learner import Learner
    from stormagents.training.policy_learner import PolicyLearner

__all__ = [
    "Agent",
    "Callback",
    "Learner",
    "Network",
    "Planner",
    "PolicyLearner",
    "Search",
    "SeatVecEnv",
    "compare",
    "evaluate",
    "from_function",
    "from_text",
    "load",
    "rate",
    "record",
    "register_script",
    "resume",
    "review",
    "seat_advantages",
    "tournament",
    "train",
]

_HOMES = {
    "Agent": "agent",
    "Callback": "training.callbacks",
    "Learner": "training.learner",
    "Network": "nets.networks",
    "Planner": "search.planner",
    "PolicyLearner": "training.policy_learner",
    "Search": "search.planner",
    "SeatVecEnv": "sb3.vecenv",
    "compare": "api.compare.compare",
    "evaluate": "api.evaluate",
    "from_function": "functions",
    "from_text": "text.agent",
    "load": "api.specs",
    "rate": "api.rate",
    "record": "api.record",
    "register_script": "baselines",
    "resume": "api.train",
    "review": "api.review",
    "seat_advantages": "training.advantages",
    "tournament": "api.tournament",
    "train": "api.train",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `--help` waits for neither Numba nor torch."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
