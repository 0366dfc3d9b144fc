"""What a value network reads: a row of features for each seat, or one for a team."""

import functools
import hashlib
import json
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch

from stormagents.nets.observer import Varied, option_features
from stormagents.nets.reordering import has_same_names, reorder
from stormenv import Game, StateArray
from stormenv.core import engine
from stormenv.core.blocks import Layout
from stormenv.core.encoding import Encoding, View
from stormenv.core.planning import planning_of
from stormenv.core.registry import versioned
from stormenv.io import InputError, short_repr, suggest
from stormenv.jit import Array, Record, kernel


class Inputs(NamedTuple):
    features: Array
    """(positions, seats, features). The last feature is the game's potential, or 0."""
    playing: Array
    """(positions, seats): 1 for a seat that has not finished, and otherwise 0, like its features."""


class ValueInputs:
    """One of a game's value encodings, or else one of its ordinary ones, and then any options that `vary`."""

    def __init__(
        self, game: Game, name: str | None = None, vary: Varied | None = None, each_seat: bool = False
    ) -> None:
        """A team has one row of features, unless it is to have one for `each_seat`."""
        self.each_seat = each_seat or not game.cooperative
        own = {each.name: each for each in planning_of(game.definition).encodings}
        self.name = versioned(name) if name else [game.encoding_names[0], *own][-1]
        if chosen := own.get(self.name):
            self.encoding, observe = Encoding(self.name, chosen.features, chosen.axes(game.options)), chosen.observe
        elif self.name in game.encoding_names:
            self.encoding, observe = game.encoding_named(self.name), game.definition.observe
        else:
            known = [each.removesuffix("-v0") for each in (*own, *game.encoding_names)]
            raise InputError(f"{game.id} has no encoding {short_repr(name)}; {suggest(name, known)}")
        self.vary = vary or {}
        self.size = self.encoding.size + len(option_features(game, self.vary)) + 1
        self._kernels = observe, game.definition.potential or _no_potential

    @property
    def digest(self) -> str:
        """Of the features' names, which options such as a deck can change."""
        return hashlib.sha256(json.dumps(self.encoding.layout.names).encode()).hexdigest()[:16]

    def can_read(self, game: Game) -> bool:
        """Whether this game has the same features, in whatever order."""
        return has_same_names(_layout(game, self.name), self.encoding.layout)

    def __call__(self, states: StateArray, *, pinned: bool = False) -> Inputs:
        """A GPU fetches `pinned` memory faster."""
        shape = len(states), states.game.num_players if self.each_seat else 1, self.size
        features = torch.empty(shape, pin_memory=True).numpy() if pinned else np.empty(shape, np.float32)
        inputs = Inputs(features, np.zeros(shape[:2], np.float32))
        _writer(*self._kernels)(states.records, states.game.rules, self.encoding.places, *inputs)
        reorder(features, _layout(states.game, self.name), self.encoding.layout)
        if self.vary:
            features[:, :, self.encoding.size : -1] = inputs.playing[:, :, None] * option_features(
                states.game, self.vary
            )
        return inputs


@functools.lru_cache(maxsize=256)
def _layout(game: Game, name: str) -> Layout:
    return ValueInputs(game, name).encoding.layout


@kernel
def _no_potential(state: Record, rules: Record, seat: int) -> float:
    return 0.0


@functools.cache
def _writer(observe: Callable[..., None], potential: Callable[..., float]) -> Callable[..., None]:
    @kernel
    def write_inputs(states: Array, rules: Record, places: Record, features: Array, playing: Array) -> None:
        for row in range(len(states)):
            state = states[row]
            for column in range(features.shape[1]):
                seat = column if features.shape[1] == rules.num_players else max(state.to_move, 0)
                cells = features[row, column]
                for cell in range(len(cells)):
                    cells[cell] = 0
                if not engine.has_finished(state, rules, seat):
                    observe(state, rules, seat, View(places, cells))
                    cells[len(cells) - 1], playing[row, column] = potential(state, rules, seat), 1

    return write_inputs
