"""A network that asks its critic where each of its likely actions leads."""

import numpy as np

from stormagents.nets.agent import NetworkAgent
from stormagents.nets.checkpoint import Metadata
from stormenv import StateArray
from stormenv.io import require
from stormenv.jit import Array

MIN_RELATIVE_PROBABILITY = 1e-4
"""An action that is less likely than this, beside the likeliest, is not looked at."""

PRIOR_WEIGHT = 0.008
"""What a nat of the policy's preference is worth, in the critic's units. The critic alone is too noisy to follow."""

_HELPED_GAMES = ("royale-v0",)
"""In chasers and riders it was measured to play worse than the policy alone."""


class LookaheadAgent(NetworkAgent):
    @staticmethod
    def check_fit(name: str, policy: Metadata) -> None:
        """Refuse a policy that this search cannot improve. A critic knows only where its policy has been."""
        advice = f"play {name} itself, or plan with a value network from `algorithm: td`"
        instead = "play it without `lookahead:`, or name a model-free policy such as ppo-v2"
        require(not policy.successors, f"{name} already sees where each action leads; {instead}")
        require(policy.game in _HELPED_GAMES, f"lookahead is only for royale, and weakens other policies; {advice}")
        require(policy.reward == "game", f"lookahead needs a critic of the game's returns, and {name} has none")
        require(not policy.architecture.memory, f"lookahead takes no policy with memory, and {name} is one")

    def decide(self, states: StateArray, keys: Array) -> Array:
        return self.distributions(states).argmax(axis=1)

    def distributions(self, states: StateArray) -> Array:
        probabilities = self.policy_probabilities(states)
        chosen = probabilities.argmax(axis=1)
        likely = probabilities > MIN_RELATIVE_PROBABILITY * probabilities.max(axis=1, keepdims=True)
        open_rows = np.flatnonzero(likely.sum(axis=1) > 1)
        if len(open_rows):
            positions, actions = np.nonzero(likely[open_rows])
            parents = states[open_rows[positions]]
            values = self._afterstate_values(parents.after(actions), parents.to_move)
            ratings = np.full((len(open_rows), states.game.num_actions), -np.inf)
            prior = PRIOR_WEIGHT * np.log(probabilities[open_rows[positions], actions])
            ratings[positions, actions] = values * self.metadata.reward_scale + prior
            chosen[open_rows] = ratings.argmax(axis=1)
        return (np.arange(states.game.num_actions) == chosen[:, None]).astype(np.float64)

    def _afterstate_values(self, states: StateArray, movers: Array) -> Array:
        own, guesses = (np.arange(len(states)), movers), self.values_seen_by(states, movers)[:, 0]
        return np.where(states.finished()[own], states.returns()[own].astype(np.float32), guesses)
