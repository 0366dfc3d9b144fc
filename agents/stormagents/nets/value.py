"""A value network: each seat's chance of winning, or a team's expected score."""

import itertools
from collections.abc import Sequence

import numpy as np
import torch
from scipy.special import softmax
from torch import Tensor, nn

from stormagents.nets.networks import linear, linear_layers
from stormagents.nets.value_compiled import Layers, forward, packed
from stormagents.nets.value_inputs import ValueInputs
from stormenv import Game, StateArray
from stormenv.jit import Array

_AT_ONCE, _AT_ONCE_ON_A_GPU = 256, 2**15
_OUT = -1e4
"""The logit of a seat that is out."""


class ValueNetwork(nn.Module):
    """One stack of layers serves every seat, so it fits any number of players.

    Each layer after the first also sees the mean of the one before over the seats that are playing.
    """

    def __init__(self, features: int, hidden: Sequence[int], cooperative: bool, score_scale: float = 1.0) -> None:
        super().__init__()
        self.cooperative = cooperative
        self.score_scale = score_scale
        self.layers = nn.ModuleList(linear_layers(features, hidden))
        pooled = () if cooperative else itertools.pairwise(hidden)
        self.pooled = nn.ModuleList(linear(*sizes, gain=0.5) for sizes in pooled)
        self.head = linear(hidden[-1], 1, 0.01)
        self.potential_weight = nn.Parameter(torch.tensor(1.0 if cooperative else 3.0))

    def forward(self, features: Tensor, playing: Tensor) -> Tensor:
        """(positions, seats): the logits of winning, or in one column the team's score."""
        shares = (playing / playing.sum(dim=1, keepdim=True).clamp(min=1))[:, :, None]
        units = self.layers[0](features).relu_()
        for depth, layer in enumerate(self.layers[1:]):
            mixed = layer(units)
            if not self.cooperative:
                mixed = mixed + self.pooled[depth]((units * shares).sum(dim=1))[:, None]
            units = mixed.relu_()
        outputs = self.head(units)[:, :, 0] / self.score_scale + self.potential_weight * features[:, :, -1]
        return outputs if self.cooperative else outputs.masked_fill(playing == 0, _OUT)


def new_value_network(
    inputs: ValueInputs, game: Game, hidden: Sequence[int], scale: float, seed: int, predicts_scores: bool = False
) -> ValueNetwork:
    """It predicts scores in a team game, or on request. Torch's global generator is left as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return ValueNetwork(inputs.size, hidden, game.cooperative or predicts_scores, scale)


class NetworkValue:
    """A network, with the weights that it has now, as the planner's value: the return that each seat can expect."""

    def __init__(self, network: ValueNetwork, inputs: ValueInputs) -> None:
        self.network = network
        self.inputs = inputs
        self.device = network.potential_weight.device
        if self.device.type == "cpu":
            own = (*network.layers, network.head)
            pooled = itertools.islice(itertools.chain([None], network.pooled, itertools.repeat(None)), len(own))
            self.layers = Layers(tuple(map(packed, own)), tuple(map(packed, pooled)))
            self.potential_weight = network.potential_weight.item()

    def __call__(self, states: StateArray) -> Array:
        outputs, playing = self.outputs(states)
        if states.game.cooperative:
            return np.where(playing > 0, outputs, states.returns())
        shares = softmax(np.where(playing > 0, outputs, _OUT), axis=1)
        if not playing.all():
            settled = states.game.return_to_share(states.returns()) * (1 - playing)
            shares = settled + playing * shares * (1 - settled.sum(axis=1, keepdims=True))
        return states.game.share_to_return(shares)

    def outputs(self, states: StateArray) -> tuple[Array, Array]:
        """Give what `ValueNetwork.forward` does, and which seats are playing."""
        at_once = _AT_ONCE if self.device.type == "cpu" else _AT_ONCE_ON_A_GPU
        outputs, playing = np.empty((2, len(states), states.game.num_players if self.inputs.each_seat else 1))
        for start in range(0, len(states), at_once):
            part = slice(start, start + at_once)
            outputs[part], playing[part] = self._outputs(states[part])
        return outputs, playing

    def _outputs(self, states: StateArray) -> tuple[Array, Array]:
        features, playing = self.inputs(states, pinned=self.device.type == "cuda")
        if self.device.type == "cpu":
            outputs = forward(self.layers, features, playing) / self.network.score_scale
            return outputs + self.potential_weight * features[:, :, -1].astype(np.float64), playing
        with torch.inference_mode():
            tensors = (torch.from_numpy(each).to(self.device, non_blocking=True) for each in (features, playing))
            return self.network(*tensors).cpu().numpy(), playing
