"""The arguments and spaces that every face has."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from stormenv.core.game import Game, State
from stormenv.core.loading import load
from stormenv.io import InputError, require_type, short_repr
from stormenv.jit import Array

ILLEGAL_ADVICE = "Choose by the action mask, or make the environment with on_illegal='random'"

_KEYWORDS = ("rules", "observation", "max_cycles", "render_mode", "keep_eliminated", "opponents", "seat", "on_illegal")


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


def empty_episode_mask(game: Game) -> Array:
    """The mask of a learner whose game ended before its first decision. With one action, it has no policy gradient."""
    return np.arange(game.num_actions) == 0


def replaces_illegal(on_illegal: str) -> bool:
    if on_illegal not in ("raise", "random"):
        raise InputError(f"on_illegal must be 'raise' or 'random', not {short_repr(on_illegal)}")
    return on_illegal == "random"


def start_from(game: Game, options: Mapping[str, Any] | None) -> State | None:
    """The checked position in a reset's options, if they have one. Other libraries' keys are passed over."""
    if options is None:
        return None
    require_type(options, Mapping, "a dict of options")
    if fixed := [key for key in options if key in type(game.options).model_fields or key in _KEYWORDS]:
        raise InputError(f"reset() cannot change {', '.join(fixed)}: give that when you make the environment")
    start = options.get("state")
    require_type(start, State | Mapping | None, "a State or its dict as the reset option 'state'")
    return None if start is None else game.from_dict(start.to_dict() if isinstance(start, State) else start)
