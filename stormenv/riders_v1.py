"""Version 1 of `riders`, whose actions and observations are the same on every map, as a PettingZoo environment."""

from typing import Any, cast

from stormenv.core.loading import load
from stormenv.envs.aec import AllSeatsEnv

__all__ = ["env", "raw_env", "rules_file"]


def env(**options: Any) -> AllSeatsEnv:
    """The environment. It takes the game's options, and the keywords that all environments share."""
    return AllSeatsEnv("riders-v1", **options)


raw_env = env


def rules_file(**options: Any) -> str:
    """Return the text of a rules file for these options. With `map_seed` it has the generated map, ready to edit."""
    return cast(Any, load("riders-v1", **options).options).rules_file()
