"""Monte Carlo tree search, for any game. docs/baselines.md gives the method and its strength."""

import numpy as np

from stormagents.agent import Agent
from stormagents.search import mcts_tree
from stormenv import Game, StateArray
from stormenv.io import checked_whole, need
from stormenv.jit import Array

MAX_SIMULATIONS = 1_000_000
_OPENSPIEL_EXPLORATION = 2.0


class Mcts(Agent):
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


class OpenSpielMcts(Agent):
    """OpenSpiel's own bot: UCT with one random playout for each simulation. It runs in Python, so it is slow."""

    def __init__(self, game: Game, simulations: int, seed: int = 0) -> None:
        super().__init__(game, seed)
        need("pyspiel", "openspiel")
        self.simulations = checked_whole("the number of simulations", simulations, 2, MAX_SIMULATIONS)
        self.name = f"openspiel_mcts-v0:{self.simulations}"

    def decide(self, states: StateArray, keys: Array) -> Array:
        from open_spiel.python.algorithms import mcts

        from stormenv.envs.openspiel import game_class

        theirs, actions = game_class(states.game.definition)(game=states.game), []
        for position, key in zip(states, keys.tolist(), strict=True):
            rng = np.random.RandomState(divmod(key, 2**32))
            evaluator = mcts.RandomRolloutEvaluator(random_state=rng)
            state = theirs.new_initial_state()
            state.position = position
            bot = mcts.MCTSBot(theirs, _OPENSPIEL_EXPLORATION, self.simulations, evaluator, random_state=rng)
            actions.append(bot.step(state))
        return np.array(actions, np.int64)
