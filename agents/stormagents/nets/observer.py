"""What a policy is shown: an encoding or a user's function, and then the options that training varied."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from stormagents.imports import ArrayHook
from stormagents.nets.reordering import reorder
from stormenv import Batch, Game, StateArray
from stormenv.core.blocks import Layout
from stormenv.io import require
from stormenv.jit import Array

Varied = Mapping[str, Sequence[Any]]
"""The values that training gave to each option that it varied."""

_EXAMPLES = 3


def is_function(observation: str) -> bool:
    return ":" in observation


class Features(NamedTuple):
    """Stands for a game's `encoding` while a network is built for inputs that the engine does not write."""

    name: str
    layout: Layout
    board_planes: int
    shape: tuple[int, ...]
    size: int


class Observer:
    """It gives the features in `game`'s order, even of positions whose options put them in another."""

    def __init__(self, game: Game, observation: str, vary: Varied) -> None:
        self.game, self.observation, self.vary = game, observation, vary
        self.function = ArrayHook("observation", observation) if is_function(observation) else None
        self.is_plain = not (self.function or vary)
        """Whether it gives just what a batch in that encoding holds."""
        if self.function:
            batch = Batch(game, _EXAMPLES, threads=1)
            shape = self.function(batch.states[:], batch.to_move.copy(), shape=None).shape
            message = f"gave shape {shape} for {_EXAMPLES} positions, and must give (positions, features)"
            require(len(shape) > 1 and shape[0] == _EXAMPLES and all(shape), f"{self.function.name} {message}")
        self.own_shape = shape[1:] if self.function else game.encoding_named(observation).shape
        """Without the options."""
        self.shape = _grown(self.own_shape, len(option_features(game, vary)))

    def __call__(self, states: StateArray, seats: Array) -> Array:
        if self.function:
            cells = self.function(states.resample(seats, 0), np.array(seats), shape=(len(states), *self.own_shape))
        else:
            cells = states.observe(seats, self.observation)
            theirs, own = (game.encoding_named(self.observation) for game in (states.game, self.game))
            reorder(cells.reshape(len(cells), own.size), theirs.layout, own.layout)
        if not self.vary:
            return cells
        options = torch.tensor(option_features(states.game, self.vary)).expand(len(cells), -1)
        return appended(torch.from_numpy(cells), options).numpy()

    def seen_as(self, game: Game) -> Game:
        """The game for which to build a network. It is in this encoding, or else tells only of the inputs' shape."""
        if self.function:
            return _showing(game, Layout((), {}), self.shape)
        game = Game(game.definition, game.options, self.observation)
        return game if self.is_plain else _showing(game, game.encoding.layout, self.shape)

    def examples(self, game: Game) -> tuple[Tensor, Array]:
        """A few observations, and their masks."""
        batch = Batch(game, _EXAMPLES, threads=1)
        return torch.from_numpy(self(batch.states[:], batch.to_move)), batch.masks


def option_features(game: Game, vary: Varied) -> list[float]:
    """A number is 0 at the least value that training met and 1 at the greatest. Any other has a flag for each value."""
    features: list[float] = []
    for name, now in (game.options.model_dump(mode="json", include=set(vary)) if vary else {}).items():
        values = vary[name]
        if all(isinstance(each, int | float) for each in values):
            require(isinstance(now, int | float), f"this network reads {name} as a number, and here it is {now}")
            features.append((now - min(values)) / (max(values) - min(values) or 1))
        else:
            features += [float(now == each) for place, each in enumerate(values) if each not in values[:place]]
    return features


def appended(observations: Tensor, more: Tensor) -> Tensor:
    """Observations with more features at their end. In a grid those fill planes of their own."""
    plane = observations.shape[2:]
    planes = math.ceil(more.shape[1] / math.prod(plane))
    padded = torch.nn.functional.pad(more, (0, planes * math.prod(plane) - more.shape[1]))
    return torch.cat([observations, padded.reshape(more.shape[0], planes, *plane)], 1)


def with_room_for(game: Game, features: int) -> Game:
    """The game for which to build a network whose observations have that many features `appended`."""
    return _showing(game, game.encoding.layout, _grown(game.encoding.shape, features))


def _grown(shape: tuple[int, ...], features: int) -> tuple[int, ...]:
    return (shape[0] + math.ceil(features / math.prod(shape[1:])), *shape[1:])


def _showing(game: Game, layout: Layout, shape: tuple[int, ...]) -> Game:
    shown = Game.__new__(Game)
    features = Features(game.encoding.name, layout, game.encoding.board_planes, shape, math.prod(shape))
    vars(shown).update(vars(game), encoding=features)
    return shown
