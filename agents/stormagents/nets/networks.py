"""Policy and value networks.

A network is asked only about legal actions, which are a handful of a game's hundreds.
"""

import inspect
import itertools
import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from stormagents.imports import find_attribute, hook_error
from stormagents.nets.action_features import ActionFeatures
from stormagents.nets.architecture import Architecture
from stormagents.nets.observer import appended, with_room_for
from stormagents.nets.scoring import Terms, compiled_scores, plain_scores
from stormagents.nets.sparse import SparseLinear, takes_kernels
from stormenv import Game
from stormenv.core.constants import MAX_SEATS
from stormenv.core.encoding import GRID
from stormenv.io import InputError, require, short_repr, suggest
from stormenv.jit import Array

if TYPE_CHECKING:
    from stormagents.nets.successors import SuccessorHead


class Choices(NamedTuple):
    """The legal actions of a batch of positions, as (row, action) pairs in order."""

    rows: Tensor
    actions: Tensor

    @classmethod
    def of(cls, masks: Array | Tensor, device: torch.device | str = "cpu") -> Self:
        """From a tensor, they are on its device."""
        if isinstance(masks, Tensor) and not masks.is_cpu:
            return cls(*masks.nonzero().T.contiguous())
        return cls(*(torch.from_numpy(each).to(device) for each in legal_pairs(np.asarray(masks))))


def legal_pairs(masks: Array) -> tuple[Array, Array]:
    """`masks.nonzero()`, several times faster."""
    return divmod(masks.ravel().nonzero()[0], masks.shape[1])


class Network(nn.Module):
    """The base class of every policy network. A subclass is built as `Subclass(game, architecture, **settings)`.

    `forward` returns a logit for each of `choices`, and values of shape (len(observations), 8): the expected return of
    the observer and then of the seats after it. A value head with one column will do if only training needs it.
    """

    def __init__(self) -> None:
        super().__init__()
        self.recurrence: Recurrence | None = None
        """With `policy.memory`, the GRU whose state is appended to each observation before `forward` gets it."""
        self.successors: SuccessorHead | None = None
        """With `successors`, the module that adds to each logit after `forward` has given it."""

    def forward(self, observations: Tensor, choices: Choices) -> tuple[Tensor, Tensor]:
        raise NotImplementedError

    def extra_losses(self, minibatch: Any) -> Mapping[str, Tensor]:
        """Return terms to add to PPO's loss, by name. Each is a mean over the minibatch, and gets a curve."""
        return {}


def linear(inputs: int, outputs: int, gain: float = math.sqrt(2), is_sparse: bool = False) -> nn.Linear:
    layer = (SparseLinear if is_sparse else nn.Linear)(inputs, outputs)
    nn.init.normal_(layer.weight, std=gain / math.sqrt(inputs))
    nn.init.zeros_(layer.bias)
    return layer


def linear_layers(inputs: int, hidden: Sequence[int]) -> list[nn.Linear]:
    """The first reads features, which are mostly zero."""
    return [linear(*size, is_sparse=not depth) for depth, size in enumerate(itertools.pairwise((inputs, *hidden)))]


def perceptron(inputs: int, hidden: Sequence[int]) -> nn.Sequential:
    return nn.Sequential(*(part for layer in linear_layers(inputs, hidden) for part in (layer, nn.ReLU(inplace=True))))


class Recurrence(nn.Module):
    """A GRU over one seat's observations, at its own decisions."""

    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        self.reader = perceptron(features, [width])
        self.cell = nn.GRUCell(width, width)

    def forward(self, observations: Tensor, memories: Tensor) -> Tensor:
        return self.cell(self.reader(observations.flatten(1)), memories)

    def unrolled(self, observations: Tensor, memories: Tensor, widths: list[int]) -> Tensor:
        """For sequences that are laid out by depth, longest first, with `widths` of them at each depth."""
        states = [memories]
        for inputs in self.reader(observations.flatten(1)).split(widths):
            states.append(self.cell(inputs, states[-1][: len(inputs)]))
        return torch.cat(states[1:])


class Mlp(Network):
    """One trunk, then a logit for every action."""

    def __init__(self, game: Game, architecture: Architecture) -> None:
        super().__init__()
        self.trunk = perceptron(game.encoding.size, architecture.hidden)
        self.actor = linear(architecture.hidden[-1], game.num_actions, 0.01)
        self.critic = linear(architecture.hidden[-1], MAX_SEATS, 0.1)

    def forward(self, observations: Tensor, choices: Choices) -> tuple[Tensor, Tensor]:
        summary = self.trunk(observations.flatten(1))
        return self.actor(summary)[choices], self.critic(summary)


class Sb3Mlp(Network):
    """The layers of Stable-Baselines3's `MlpPolicy`, under its names: one tanh network acts, and another values."""

    def __init__(self, game: Game, architecture: Architecture) -> None:
        super().__init__()
        sizes = list(itertools.pairwise((game.encoding.size, *architecture.hidden)))
        self.mlp_extractor = nn.ModuleDict(
            {
                name: nn.Sequential(*(part for size in sizes for part in (linear(*size), nn.Tanh())))
                for name in ("policy_net", "value_net")
            }
        )
        self.action_net = linear(architecture.hidden[-1], game.num_actions, 0.01)
        self.value_net = linear(architecture.hidden[-1], 1, 1.0)

    def forward(self, observations: Tensor, choices: Choices) -> tuple[Tensor, Tensor]:
        actor, critic = (layers(observations.flatten(1)) for layers in self.mlp_extractor.values())
        return self.action_net(actor)[choices], self.value_net(critic)


class Blocks(Network):
    """Scores an action from a summary of the position and the features of the entities that the action names.

    What it learns about shooting one rival, or walling one space, therefore holds for all of them. To change
    the layers that sum up the position, subclass it and override `make_trunk`.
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
        """Return a module from flat observations to `architecture.hidden[-1]` features."""
        return perceptron(game.encoding.size, architecture.hidden)

    def terms(self, context: Tensor | None) -> Terms:
        return Terms(context, self.features, self.is_a @ self.identities, self.is_a @ self.verdicts)

    def forward(self, observations: Tensor, choices: Choices) -> tuple[Tensor, Tensor]:
        flat = observations.flatten(1)
        summary = self.trunk(flat)
        terms = self.terms(self.context(summary))
        if takes_kernels(flat):
            return compiled_scores(terms, self.layout, flat, *choices), self.critic(summary)
        return plain_scores(terms, self.cells, flat, *choices), self.critic(summary)


class Conv(Blocks):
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
    built_in: dict[str, Any] = {"mlp": Mlp, "blocks": Blocks, "conv": Conv, "sb3": Sb3Mlp}
    kind: Any = built_in.get(architecture.kind) or find_attribute(architecture.kind)
    is_a_network = isinstance(kind, type) and issubclass(kind, Network)
    require(is_a_network, f"{architecture.kind} is not a subclass of stormagents.Network")
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        seen = with_room_for(game, architecture.memory) if architecture.memory else game
        network = kind(seen, architecture) if architecture.is_built_in else _users_network(kind, seen, architecture)
        if architecture.memory:
            network.recurrence = Recurrence(game.encoding.size, architecture.memory)
        return network


def _users_network(kind: Any, game: Game, architecture: Architecture) -> Network:
    parameters = list(inspect.signature(kind).parameters.values())[2:]
    known = [each.name for each in parameters]
    for name in () if any(each.kind == each.VAR_KEYWORD for each in parameters) else architecture.settings:
        require(name in known, f"{architecture.kind} has no setting {short_repr(name)}; {suggest(name, known)}")
    try:
        return kind(game, architecture, **architecture.model_copy(deep=True).settings)
    except Exception as error:
        raise hook_error(architecture.kind, error) from error


def check_outputs(network: Network, name: str, observations: Tensor, masks: Array) -> None:
    """Try a new network on a few positions, so that a wrong shape is told under its name."""
    choices, count = Choices.of(masks), len(observations)
    if network.recurrence:
        observations = appended(observations, torch.zeros(count, network.recurrence.cell.hidden_size))
    try:
        with torch.no_grad():
            logits, values = network(observations, choices)
            shapes = tuple(logits.shape), tuple(values.shape)
    except Exception as error:
        raise hook_error(f"{name}.forward", error) from error
    require(
        shapes[0] == choices.rows.shape and shapes[1][:1] == (count,) and values.numel() <= count * MAX_SEATS,
        f"{name}.forward gave shapes {shapes[0]} and {shapes[1]} for {count} positions with {len(choices.rows)} "
        f"choices; it must give a logit for each choice, and from 1 to {MAX_SEATS} values for each position",
    )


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
