"""OpenSpiel's own search bot as an agent. It needs the `openspiel` extra."""

import numpy as np

from stormagents.agent import KeyedAgent
from stormagents.baselines.mcts import MAX_SIMULATIONS
from stormenv import Game, State
from stormenv.core.extras import need
from stormenv.core.records import Array
from stormenv.core.state import checked_whole

_EXPLORATION = 2.0


class OpenSpielMcts(KeyedAgent):
    """UCT with one random playout to the end a simulation. It runs in Python, far more slowly than `Mcts`."""

    def __init__(self, game: Game, simulations: int, seed: int = 0) -> None:
        super().__init__(game, seed)
        need("pyspiel", "openspiel")
        self.simulations = checked_whole("the number of simulations", simulations, 2, MAX_SIMULATIONS)
        self.name = f"openspiel_mcts-v0:{self.simulations}"

    def decide(self, game: Game, states: Array, rows: Array, keys: Array) -> Array:
        from open_spiel.python.algorithms import mcts

        from stormenv.envs.openspiel import game_class

        theirs, actions = game_class(game.definition)(game=game), []
        for row, key in zip(rows, keys.tolist(), strict=True):
            rng = np.random.RandomState(divmod(key, 2**32))
            evaluator = mcts.RandomRolloutEvaluator(random_state=rng)
            state = theirs.new_initial_state()
            state.position = State(game, states[row].tobytes())
            actions.append(
                mcts.MCTSBot(theirs, _EXPLORATION, self.simulations, evaluator, random_state=rng).step(state)
            )
        return np.array(actions, np.int64)
