"""Monte Carlo tree search, for any game. docs/baselines.md gives the method and its strength."""

import numpy as np

from stormagents.agent import KeyedAgent
from stormagents.search import mcts_tree
from stormenv import Game, StateArray
from stormenv.io import checked_whole
from stormenv.jit import Array

MAX_SIMULATIONS = 1_000_000


class Mcts(KeyedAgent):
    """It rolls dice of its own, from the decision's key, and keeps nothing from one decision to the next."""

    def __init__(self, game: Game, simulations: int, seed: int = 0) -> None:
        super().__init__(game, seed)
        self.simulations = checked_whole("the number of simulations", simulations, 1, MAX_SIMULATIONS)
        self.name = f"mcts-v0:{self.simulations}"

    def decide(self, states: StateArray, keys: Array) -> Array:
        memory, actions = mcts_tree.allocate(states.game, self.simulations), np.empty(len(states), np.int64)
        for row, state in enumerate(states.records):  # in Python, so that Ctrl-C is heard between decisions
            actions[row] = mcts_tree.choose(memory, state, states.game.rules, self.simulations, keys[row])
        return actions
