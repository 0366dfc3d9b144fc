"""The size of a game's returns."""

import math

import numpy as np

from stormagents.baselines import Scripted
from stormenv import Batch, Game


def reward_scale(game: Game) -> float:
    """Competitive returns lie within 1 already. A team's score is brought near that by the best of random play."""
    if not game.cooperative:
        return 1.0
    batch, agent = Batch(game, 256, autoreset=False, purpose="scale"), Scripted("random-v0", game, 0)
    largest = 1.0
    while len(rows := np.flatnonzero(batch.to_move >= 0)):
        largest = max(largest, float(np.abs(batch.step(agent.act_batch(batch, rows), rows).rewards).max()))
    return 2.0 ** -round(math.log2(largest))
