"""OpenSpiel's own search bot as an agent. It needs the `openspiel` extra."""

import numpy as np

from stormagents.agent import KeyedAgent
from stormagents.search.mcts import MAX_SIMULATIONS
from stormenv import Game, StateArray
from stormenv.io import checked_whole, need
from stormenv.jit import Array

_EXPLORATION = 2.0


class OpenSpielMcts(KeyedAgent):
    """UCT with one random playout to the end a simulation. It runs in Python, far more slowly than `Mcts`."""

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
            actions.append(
                mcts.MCTSBot(theirs, _EXPLORATION, self.simulations, evaluator, random_state=rng).step(state)
            )
        return np.array(actions, np.int64)
