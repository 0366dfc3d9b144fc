"""`royale` as a PettingZoo environment."""

from typing import Any

from stormenv.envs.aec import AllSeatsEnv

__all__ = ["env", "raw_env"]


def env(**options: Any) -> AllSeatsEnv:
    """The environment. It takes the game's options, and the keywords that all environments share."""
    return AllSeatsEnv("royale-v0", **options)


raw_env = env
