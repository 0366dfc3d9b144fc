"""The arguments and spaces that every face has."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from stormenv.core.game import Game, State
from stormenv.core.loading import load
from stormenv.io import InputError, short_repr

MOST_DEALS = 1000
"""How many games in a row may end before the learner's first decision."""


def game_from(game: str | Game, options: Mapping[str, Any]) -> Game:
    if not isinstance(game, Game):
        return load(game, **options)
    if options:
        raise InputError(f"{', '.join(options)} cannot be set on a game that is already loaded")
    return game


def observation_box(game: Game) -> spaces.Box:
    """Its `stormenv` attribute travels with it into other libraries' checkpoints, which then name their game."""
    box = spaces.Box(0.0, 1.0, game.encoding.shape, np.float32)
    vars(box)["stormenv"] = {"game": game.id, "options": game.options_dict(), "encoding": game.encoding.name}
    return box


def replaces_illegal(on_illegal: str) -> bool:
    if on_illegal not in ("raise", "random"):
        raise InputError(f"on_illegal must be 'raise' or 'random', not {short_repr(on_illegal)}")
    return on_illegal == "random"


def start_from(game: Game, options: Mapping[str, Any] | None) -> State | None:
    """The checked position in a reset's options, if they have one."""
    if options is not None and not isinstance(options, Mapping):
        raise InputError(f"a reset's options must be a dict, not {short_repr(options)}")
    start = (options or {}).get("state")
    if start is not None and not isinstance(start, State | Mapping):
        raise InputError(f"the reset option 'state' must be a State or its dict, not {short_repr(start)}")
    return None if start is None else game.from_dict(start.to_dict() if isinstance(start, State) else start)
