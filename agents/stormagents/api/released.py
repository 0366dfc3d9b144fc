"""A comparison or a sweep that an earlier release began goes on under that release's defaults."""

from collections.abc import Mapping
from typing import Any

from stormagents.training.pinning import RELEASED_PPO

_PPO = {"n_envs": 512, "n_steps": 32, "batch_size": 1024, "n_epochs": 2, "learning_rate": 1e-3, "gae_lambda": 0.9}
_PPO |= {"clip_range": 0.2, "ent_coef": 0.01, "vf_coef": 0.5}


def with_released_defaults(config: Mapping[str, Any]) -> dict[str, Any]:
    """Fill in each key whose default has changed since, so that new runs are like those that are stored."""
    config = {"show_variant": bool(config.get("vary")), **config}
    if str(config.get("algorithm", "ppo")).strip().lower() == "ppo":
        config = RELEASED_PPO | config
        config["ppo"] = _PPO | (config.get("ppo") or {})
    if str(config.get("game")).strip().lower() in ("riders", "riders-v0"):
        config["evaluation"] = {"opponents": ["random", "greedy", "heuristic"]} | (config.get("evaluation") or {})
    return config
