"""What the learner is paid, where that is not the game's own returns."""

from collections.abc import Callable

import numpy as np

from stormagents.evaluation.places import places
from stormagents.imports import ArrayHook
from stormagents.training.config import GAME, PLACE
from stormenv import Game, StateArray
from stormenv.io import require
from stormenv.jit import Array

Reward = Callable[[StateArray, StateArray, Array], Array]
"""From the positions before and after a step, and the game's own rewards, to (games, seats)."""


def reward_function(name: str, game: Game) -> Reward | None:
    if name == GAME:
        return None
    if name == PLACE:
        require(not game.cooperative, f"the seats of {game.id} are one team, and have no places")
        return by_place
    hook = ArrayHook("reward", name)
    return lambda before, after, rewards: hook(before, after, rewards, shape=(len(before), before.game.num_players))


def by_place(before: StateArray, after: StateArray, rewards: Array) -> Array:
    """From 1 for the first place to -1 for the last, paid as each seat finishes."""
    was_out, is_out, paid = before.finished(), after.finished(), np.zeros_like(rewards)
    if len(rows := np.flatnonzero((is_out != was_out).any(axis=1))):
        lasted = 2 - was_out[rows].astype(np.int64) - is_out[rows]
        worth = 1 - 2 * (places(lasted, rewards[rows]) - 1) / max(after.game.num_players - 1, 1)
        paid[rows] = np.where(lasted == 1, worth, 0)
    return paid
