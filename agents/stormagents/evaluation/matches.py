"""One agent in each seat in turn, with copies of an opponent in the rest."""

from typing import Any, NamedTuple

import numpy as np

from stormagents.evaluation.playing import play
from stormenv import Game


class Score(NamedTuple):
    mean_return: float
    win_rate: float | None


def score(agent: Any, opponent: Any, game: Game, games: int, seed: int = 0, purpose: str = "test") -> Score:
    """A quick, raw result, with no interval."""
    players = game.num_players
    count = -(-games // players) * players
    total = 0.0
    for first in range(0, count, 1024):
        numbers = np.arange(first, min(first + 1024, count))
        seating = (np.arange(players) != numbers[:, None] % players).astype(np.int64)
        deals = numbers if game.cooperative else numbers // players
        total += float(play(game, (agent, opponent), seating, deals, seed, purpose).returns[seating == 0].sum())
    mean = total / count
    return Score(mean, None if game.cooperative else (mean * (players - 1) + 1) / players)
