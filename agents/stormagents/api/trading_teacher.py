"""The teacher of royale's `ppo-v2`, which configs/royale-apprentice.yaml names."""

import numpy as np

from stormagents.agent import MixedAgent
from stormagents.api.specs import load
from stormagents.search.planner import BestActionAgent, best_actions
from stormenv import Game, StateArray
from stormenv.jit import Array

_TRADING = ("offer:", "give:", "ask:", "send", "accept", "reject")


class TradingTeacher(BestActionAgent):
    """Trades as `expert-v0` does, and otherwise takes the likeliest move of `ppo-v1`.

    The expert's other moves are no better than that policy's, and far harder for it to imitate.
    """

    def __init__(self, game: Game, seed: int = 0) -> None:
        super().__init__(game, seed)
        mover, trader = load("ppo-v1", game), load("expert-v0", game)
        assert isinstance(mover, MixedAgent) and isinstance(trader, MixedAgent)
        self.mover, self.trader = mover, trader
        self.trades = np.array([name.startswith(_TRADING) for name in game.action_names])

    def _best(self, states: StateArray) -> Array:
        masks = states.masks()
        best = best_actions(np.where(masks & ~self.trades, self.mover.distributions(states), -1.0)) & masks
        rows = np.flatnonzero((masks & self.trades).any(axis=1))
        trades = (self.trader.distributions(states[rows]) > 0) & self.trades
        best[rows] = np.where(trades.any(axis=1, keepdims=True), trades, best[rows])
        return best
