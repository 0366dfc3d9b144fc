"""`riders` as a PettingZoo environment."""

from typing import Any

from stormenv.envs.aec import AllSeatsEnv

__all__ = ["env", "raw_env"]


def env(**options: Any) -> AllSeatsEnv:
    """Takes `render_mode`, `observation`, `max_cycles`, `rules` and the game's options."""
    return AllSeatsEnv("riders-v0", **options)


raw_env = env
