"""A network that asks its critic where each of its likely actions leads."""

import numpy as np

from stormagents.nets.agent import NetworkAgent
from stormenv import StateArray
from stormenv.jit import Array

LEAST_ODDS = 1e-4
"""An action that is less likely than this, beside the likeliest, is not looked at."""

PRIOR = 0.008
"""What a nat of the policy's preference is worth, in the critic's units. The critic alone is too noisy to follow."""


class LookaheadAgent(NetworkAgent):
    def decide(self, states: StateArray, keys: Array) -> Array:
        return self.distributions(states).argmax(axis=1)

    def distributions(self, states: StateArray) -> Array:
        chances = self.chances(states)
        chosen = chances.argmax(axis=1)
        likely = chances > LEAST_ODDS * chances.max(axis=1, keepdims=True)
        open_rows = np.flatnonzero(likely.sum(axis=1) > 1)
        if len(open_rows):
            positions, actions = np.nonzero(likely[open_rows])
            parents = states[open_rows[positions]]
            worths = self._worths(parents.after(actions), parents.to_move)
            ratings = np.full((len(open_rows), states.game.num_actions), -np.inf)
            prior = PRIOR * np.log(chances[open_rows[positions], actions])
            ratings[positions, actions] = worths * self.metadata.reward_scale + prior
            chosen[open_rows] = ratings.argmax(axis=1)
        return (np.arange(states.game.num_actions) == chosen[:, None]).astype(np.float64)

    def _worths(self, states: StateArray, movers: Array) -> Array:
        own, guesses = (np.arange(len(states)), movers), self.values_seen_by(states, movers)[:, 0]
        return np.where(states.finished()[own], states.returns()[own].astype(np.float32), guesses)
