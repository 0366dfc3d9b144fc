"""The part of a policy that scores each legal action by what a critic expects after it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from stormagents.nets.networks import linear, perceptron
from stormagents.nets.sparse import outputs_of, packed
from stormagents.nets.value import NetworkValue, ValueNetwork, new_value_network
from stormagents.nets.value_inputs import ValueInputs
from stormagents.search.successors import NO_PARTNER, Shows, Successors, successors_of
from stormenv import Game, StateArray
from stormenv.jit import Array, kernel

UNIT = 0.01
"""The head reads differences of scaled returns in this unit, which is about what one decision changes."""

PRIOR, REGRET, ACCEPTED, FILLED, KIND = 0, 1, 2, 5, 8
"""The columns of an action's features.

`REGRET` is how far the action's successor falls short of the best one. An action that leaves an offer open has instead,
from `ACCEPTED` and from `FILLED`, what the mover, its partner and both together would gain over a rejection. From
`KIND` on, a flag marks the action's block. `PRIOR` is a first guess at its logit, from which PPO starts.
"""


class SuccessorHead(nn.Module):
    """A small network from an action's features to a term of its logit. PPO trains it, and only reads `critic`."""

    def __init__(self, game: Game, critic: ValueNetwork, inputs: ValueInputs) -> None:
        super().__init__()
        self.critic, self.inputs = critic.requires_grad_(False), inputs
        sizes = [span.size for span in game.actions.spans]
        self.kinds, self.width = np.repeat(np.arange(len(sizes)), sizes), KIND + len(sizes)
        self.layers = nn.Sequential(*perceptron(self.width, [32, 32]), linear(32, 1, 0.01))
        self.log_prior_weight = nn.Parameter(torch.tensor(math.log(0.4)))

    def forward(self, features: Tensor) -> Tensor:
        return self.layers(features.asinh())[:, 0] + self.log_prior_weight.exp() * features[:, PRIOR]


def new_successor_head(
    game: Game, inputs: ValueInputs, hidden: Sequence[int], scale: float, seed: int
) -> SuccessorHead:
    """Torch's global generator is left as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return SuccessorHead(game, new_value_network(inputs, game, hidden, scale, seed), inputs)


class Scores(NamedTuple):
    """All but the last field have a row for each legal action."""

    logits: Array
    features: Array
    action_values: Array
    """Each seat's expected return after the action, or NaN if it leaves an offer open."""
    simulated: int
    """The number of positions that were valued."""


class SuccessorScorer:
    """Plays a `SuccessorHead` with the weights that it has now. A position's scores do not depend on its company."""

    def __init__(self, head: SuccessorHead) -> None:
        self.head = head
        self.value = NetworkValue(head.critic, head.inputs)
        self.layers = [packed(each).detach().cpu().numpy() for each in head.layers if isinstance(each, nn.Linear)]
        self.prior_weight = np.float32(head.log_prior_weight.exp().item())

    def __call__(self, states: StateArray, rows: Array, actions: Array) -> Scores:
        reached, successors = successors_of(states, rows, actions)
        expected = np.zeros((len(rows), len(Shows), states.game.num_players))
        features = np.zeros((len(rows), self.head.width), np.float32)
        features[np.arange(len(rows)), KIND + self.head.kinds[actions]] = 1
        scale, listed = self.head.critic.score_scale / UNIT, np.zeros(expected.shape[:2], bool)
        _average(successors, self.value(reached), expected, listed)
        _write_features(rows, states.to_move[rows], successors.partners, expected * scale, listed, features)
        logits = outputs_of(self.layers, np.arcsinh(features))[:, 0] + self.prior_weight * features[:, PRIOR]
        action_values = np.where(listed[:, Shows.RESULT, None], expected[:, Shows.RESULT], np.nan)
        return Scores(logits, features, action_values, len(reached))


@kernel
def _average(successors: Successors, values: Array, expected: Array, listed: Array) -> None:
    for index in range(len(values)):
        choice, shows = successors.choices[index], successors.shows[index]
        listed[choice, shows] = True
        for seat in range(values.shape[1]):
            expected[choice, shows, seat] += successors.probabilities[index] * values[index, seat]


@kernel
def _write_features(rows: Array, movers: Array, partners: Array, values: Array, listed: Array, features: Array) -> None:
    first = 0
    while first < len(rows):
        end, mover, best, rejected = first, movers[first], -math.inf, first
        while end < len(rows) and rows[end] == rows[first]:
            if listed[end, Shows.RESULT]:
                best = max(best, values[end, Shows.RESULT, mover])
            rejected = end if listed[end, Shows.REJECTED] else rejected
            end += 1
        for choice in range(first, end):
            own, partner, no_trade = features[choice], partners[choice], values[rejected, Shows.REJECTED]
            if partner == NO_PARTNER:
                own[REGRET] = best - values[choice, Shows.RESULT, mover]
            if listed[choice, Shows.ACCEPTED]:
                _write_gains(own[ACCEPTED:], values[choice, Shows.ACCEPTED], no_trade, mover, partner)
            if listed[choice, Shows.FILLED]:
                _write_gains(own[FILLED:], values[choice, Shows.FILLED], no_trade, mover, partner)
            # An offer is worth the mover's gain, times a chance of acceptance that rises with the partner's.
            own[PRIOR] = own[ACCEPTED] * (1 + math.tanh(own[ACCEPTED + 1] / 2)) / 2 - own[REGRET]
        first = end


@kernel
def _write_gains(features: Array, trade: Array, no_trade: Array, mover: int, partner: int) -> None:
    features[0], features[1] = trade[mover] - no_trade[mover], trade[partner] - no_trade[partner]
    features[2] = features[0] + features[1]
