"""Monte Carlo tree search, for any game. docs/search.md gives the method and its strength."""

import numpy as np

from stormagents.agent import KeyedAgent
from stormagents.baselines import search
from stormenv import Game
from stormenv.core.records import Array
from stormenv.core.state import checked_whole

MAX_SIMULATIONS = 1_000_000


class Mcts(KeyedAgent):
    """It rolls dice of its own, from the decision's key, and keeps nothing from one decision to the next."""

    def __init__(self, game: Game, simulations: int, seed: int = 0) -> None:
        super().__init__(game, seed)
        self.simulations = checked_whole("the number of simulations", simulations, 1, MAX_SIMULATIONS)
        self.name = f"mcts-v0:{self.simulations}"

    def decide(self, game: Game, states: Array, rows: Array, keys: Array) -> Array:
        memory, actions = search.allocate(game, self.simulations), np.empty(len(rows), np.int64)
        for index, row in enumerate(rows):  # in Python, so that Ctrl-C is heard between decisions
            actions[index] = search.choose(memory, states[row], game.rules, self.simulations, keys[index])
        return actions
