"""A network that asks its critic where each of its likely actions leads."""

import numpy as np

from stormagents.evaluation.nodes import children, earned, finished
from stormagents.ppo.agent import NetworkAgent
from stormenv import Game
from stormenv.core.records import Array

LEAST_ODDS = 1e-4
"""An action that is less likely than this, beside the likeliest, is not looked at."""

PRIOR = 0.008
"""What a nat of the policy's preference is worth, in the critic's units. The critic alone is too noisy to follow."""


class LookaheadAgent(NetworkAgent):
    def decide(self, game: Game, states: Array, rows: Array, keys: Array) -> Array:
        return self.distributions(game, states, rows).argmax(axis=1)

    def distributions(self, game: Game, states: Array, rows: Array) -> Array:
        chances = self.chances(game, states, rows)
        chosen = chances.argmax(axis=1)
        likely = chances > LEAST_ODDS * chances.max(axis=1, keepdims=True)
        open_rows = np.flatnonzero(likely.sum(axis=1) > 1)
        if len(open_rows):
            positions, actions = np.nonzero(likely[open_rows])
            parents = rows[open_rows[positions]]
            worths = self._worths(game, children(game, states, parents, actions), states["to_move"][parents])
            ratings = np.full((len(open_rows), game.num_actions), -np.inf)
            prior = PRIOR * np.log(chances[open_rows[positions], actions])
            ratings[positions, actions] = worths * self.facts.reward_scale + prior
            chosen[open_rows] = ratings.argmax(axis=1)
        return (np.arange(game.num_actions) == chosen[:, None]).astype(np.float64)

    def _worths(self, game: Game, states: Array, movers: Array) -> Array:
        seats = movers.astype(np.int64)
        guesses = self.values_seen_by(game, states, np.arange(len(states)), seats)[:, 0]
        return np.where(finished(game, states, seats), earned(game, states, seats), guesses)
