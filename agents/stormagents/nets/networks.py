"""Policy and value networks.

A network is asked only about legal actions, which are a handful of a game's hundreds.
"""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from stormagents.imports import find_attribute
from stormagents.nets.action_features import ActionFeatures
from stormagents.nets.architecture import Architecture
from stormagents.nets.scoring import Terms, compiled_scores, plain_scores
from stormenv import Game
from stormenv.core.constants import MAX_SEATS
from stormenv.core.encoding import GRID
from stormenv.io import InputError
from stormenv.jit import Array

_ROW_MULTIPLE = 64


class Choices(NamedTuple):
    """The legal actions of a batch of positions, as (row, action) pairs in order."""

    rows: Tensor
    actions: Tensor

    @classmethod
    def of(cls, masks: Array | Tensor, device: torch.device | str = "cpu") -> Self:
        """From a tensor, they are on its device."""
        if isinstance(masks, Tensor) and not masks.is_cpu:
            return cls(*masks.nonzero().T.contiguous())
        rows, actions = divmod(np.asarray(masks).ravel().nonzero()[0], masks.shape[1])
        return cls(torch.from_numpy(rows).to(device), torch.from_numpy(actions).to(device))


class Network(nn.Module):
    """The base of every policy. A subclass is built as `Subclass(game, architecture)`.

    `forward` returns a logit for each of `choices`, and values of shape (len(observations), 8): the expected return of
    the observer and then of the seats after it. A value head with one column will do if only training needs it.
    """

    fast = False
    """The trainer sets this to run the large layers in bfloat16."""

    def forward(self, observations: Tensor, choices: Choices) -> tuple[Tensor, Tensor]:
        raise NotImplementedError

    def run(self, layers: nn.Module, inputs: Tensor) -> Tensor:
        """`layers(inputs)`, at the precision that the trainer chose."""
        if not self.fast:
            return layers(inputs)
        # oneDNN builds and keeps a routine for each new shape, so it is shown only a few.
        count = len(inputs)
        padded = inputs.to(torch.bfloat16)
        if count % _ROW_MULTIPLE and inputs.is_cpu:
            padded = torch.cat([padded, padded.new_zeros((-count % _ROW_MULTIPLE, *inputs.shape[1:]))])
        with torch.autocast(inputs.device.type, torch.bfloat16):
            return layers(padded)[:count].float()


def linear(inputs: int, outputs: int, gain: float = math.sqrt(2)) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.normal_(layer.weight, std=gain / math.sqrt(inputs))
    nn.init.zeros_(layer.bias)
    return layer


def perceptron(inputs: int, hidden: Sequence[int]) -> nn.Sequential:
    sizes = itertools.pairwise((inputs, *hidden))
    return nn.Sequential(*(part for size in sizes for part in (linear(*size), nn.ReLU(inplace=True))))


class Mlp(Network):
    """One trunk, then a logit for every action."""

    def __init__(self, game: Game, architecture: Architecture) -> None:
        super().__init__()
        self.trunk = perceptron(game.encoding.size, architecture.hidden)
        self.actor = linear(architecture.hidden[-1], game.num_actions, 0.01)
        self.critic = linear(architecture.hidden[-1], MAX_SEATS, 0.1)

    def forward(self, observations: Tensor, choices: Choices) -> tuple[Tensor, Tensor]:
        summary = self.run(self.trunk, observations.flatten(1))
        return self.run(self.actor, summary)[choices], self.critic(summary)


class BlockPolicy(Network):
    """Scores an action from a summary of the position and the features of the entities that the action names.

    What it learns about shooting one rival, or walling one space, therefore holds for all of them.
    """

    def __init__(self, game: Game, architecture: Architecture) -> None:
        super().__init__()
        width, layout = architecture.action_width, ActionFeatures(game)
        self.layout = layout
        self.trunk = self.make_trunk(game, architecture)
        self.context = linear(architecture.hidden[-1], width, 1.0)
        self.critic = linear(architecture.hidden[-1], MAX_SEATS, 0.1)
        self.features = nn.Parameter(torch.randn(layout.cells.shape[1], width) * 0.5)
        self.identities = nn.Parameter(torch.randn(layout.identities.shape[1], width) * 0.1)
        self.verdicts = nn.Parameter(torch.randn(layout.identities.shape[1], width) * 0.002)
        """The read-out weights, under the name by which checkpoints know them."""
        self.is_a: Tensor
        self.cells: Tensor
        self.register_buffer("cells", torch.from_numpy(layout.cells), persistent=False)
        self.register_buffer("is_a", torch.from_numpy(layout.identities), persistent=False)

    def make_trunk(self, game: Game, architecture: Architecture) -> nn.Module:
        return perceptron(game.encoding.size, architecture.hidden)

    def forward(self, observations: Tensor, choices: Choices) -> tuple[Tensor, Tensor]:
        flat = observations.flatten(1)
        summary = self.run(self.trunk, flat)
        terms = Terms(
            self.run(self.context, summary), self.features, self.is_a @ self.identities, self.is_a @ self.verdicts
        )
        if flat.is_cpu and not flat.requires_grad and not torch.compiler.is_exporting():
            return compiled_scores(terms, self.layout, flat, *choices), self.critic(summary)
        return plain_scores(terms, self.cells, flat, *choices), self.critic(summary)


class ConvPolicy(BlockPolicy):
    """The block policy over a convolutional trunk, for the grid encoding."""

    def make_trunk(self, game: Game, architecture: Architecture) -> nn.Module:
        if game.encoding.name != GRID:
            raise InputError("the conv policy needs `observation: grid`")
        return _ConvTrunk(game, architecture)


class _ConvTrunk(nn.Module):
    def __init__(self, game: Game, architecture: Architecture) -> None:
        super().__init__()
        planes, (_, rows, columns), channels = game.encoding.board_planes, game.encoding.shape, architecture.channels
        self.board_shape, self.board_cells = (planes, rows, columns), planes * rows * columns
        others, window = game.encoding.size - self.board_cells, (min(rows, 3), min(columns, 3))
        self.mix = nn.Conv2d(planes, channels, 1)
        self.news = linear(others, channels, 1.0)
        self.spread = nn.Sequential(
            nn.ReLU(),
            *(part for _ in range(2) for part in (nn.Conv2d(channels, channels, window, padding="same"), nn.ReLU())),
        )
        self.head = perceptron(channels * rows * columns + others, architecture.hidden)

    def forward(self, flat: Tensor) -> Tensor:
        board, others = flat[:, : self.board_cells].reshape(-1, *self.board_shape), flat[:, self.board_cells :]
        spaces = self.spread(self.mix(board) + self.news(others)[:, :, None, None])
        return self.head(torch.cat([spaces.flatten(1), others], 1))


def build_network(game: Game, architecture: Architecture, seed: int = 0) -> Network:
    """A new network. Torch's global generator is left as it was."""
    built_in = {"mlp": Mlp, "blocks": BlockPolicy, "conv": ConvPolicy}
    kind = built_in.get(architecture.kind) or find_attribute(architecture.kind)
    if not (isinstance(kind, type) and issubclass(kind, Network)):
        raise InputError(f"{architecture.kind} is not a subclass of stormagents.Network")
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return kind(game, architecture)


def log_softmax(logits: Tensor, rows: Tensor, count: int) -> Tensor:
    """Log-probabilities among the choices of each row."""
    highest = logits.new_full((count,), -math.inf).scatter_reduce(0, rows, logits.detach(), "amax")
    shifted = logits - highest.index_select(0, rows)
    return shifted - row_sums(shifted.exp(), rows, count).log().index_select(0, rows)


def row_sums(values: Tensor, rows: Tensor, count: int) -> Tensor:
    return values.new_zeros(count).index_add(0, rows, values)


def all_values(values: Tensor) -> Tensor:
    """A value head's output with a column for every seat."""
    columns = values.reshape(values.shape[0], -1)
    return nn.functional.pad(columns, (0, MAX_SEATS - columns.shape[1]))
