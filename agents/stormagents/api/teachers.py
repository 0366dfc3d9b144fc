"""The teachers of royale's `ppo-v2`, which the stored runs of its training name."""

import numpy as np

from stormagents.api.specs import load
from stormagents.search.planner import BestActionAgent
from stormenv import Game, StateArray
from stormenv.jit import Array

_TRADING = ("offer:", "give:", "ask:", "send", "accept", "reject")


class Mover(BestActionAgent):
    """Allows the move of `lookahead:ppo-v1`, and every step of a trade, which the pupil must work out for itself."""

    def __init__(self, game: Game, seed: int = 0) -> None:
        super().__init__(game, seed)
        self.mover = load("lookahead:ppo-v1", game)
        self.trades = np.array([name.startswith(_TRADING) for name in game.action_names])

    def _best(self, states: StateArray) -> Array:
        masks = states.masks()
        best, rows = masks & self.trades, np.flatnonzero((masks & ~self.trades).any(axis=1))
        familiar = states[rows]
        familiar.records["offers_made"] = 0  # `ppo-v1` has hardly seen a turn after an offer
        best[rows] |= (self.mover.distributions(familiar) > 0) & masks[rows]
        return np.where(best.any(axis=1, keepdims=True), best, masks)


class Trader(Mover):
    """Trades as `expert-v0` does. That agent's other moves are no better, and far harder for a policy to imitate."""

    def __init__(self, game: Game, seed: int = 0) -> None:
        super().__init__(game, seed)
        self.trader = load("expert-v0", game)

    def _best(self, states: StateArray) -> Array:
        best = super()._best(states)
        rows = np.flatnonzero((best & self.trades).any(axis=1))
        experts, moves = self.trader.distributions(states[rows]) > 0, best[rows] & ~self.trades
        is_moving = ~(experts & self.trades).any(axis=1) & moves.any(axis=1)
        best[rows] = np.where(is_moving[:, None], moves, experts)
        return best
