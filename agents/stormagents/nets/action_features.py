"""The features of the entities (seats, spaces, cards) that each action names, worked out from a game's named blocks."""

import warnings
from collections import defaultdict
from collections.abc import Hashable

import numpy as np

from stormenv import Game
from stormenv.core.blocks import Span

MOST_FEATURES_A_BLOCK = 12
"""A block with more numbers than this for each entity, such as a plane for each seat's view of a space, is left out."""


class ActionFeatures:
    """Arrays with a row for each action.

    `cells` are the observation's cells about the entities that the action names, or else the cell past its end, read as
    0. A column means the same for every entity of one kind, and `used` lists those that apply, then -1s. `identities`
    flags the action's block, and each entity that it names or else the action itself.
    """

    def __init__(self, game: Game) -> None:
        described = _cells_by_entity(game)
        columns: dict[Hashable, int] = {}
        labels: dict[Hashable, int] = {}
        cells, identities = [], []
        for span in game.actions.spans:
            for action, indices in enumerate(np.ndindex(span.shape), span.start):
                named = _named(span, indices)
                about = {key: cell for entity in (*named, tuple(named)) for key, cell in described[entity].items()}
                cells += [(action, columns.setdefault(key, len(columns)), cell) for key, cell in about.items()]
                own = [] if named else [action]
                identities += [(action, labels.setdefault(x, len(labels))) for x in (span.block.name, *named, *own)]

        self.columns = columns
        self.cells = np.full((game.num_actions, max(len(columns), 1)), game.encoding.size)
        for action, column, cell in cells:
            self.cells[action, column] = cell
        self.identities = np.zeros((game.num_actions, len(labels)), np.float32)
        for action, label in identities:
            self.identities[action, label] = 1
        self.size = game.encoding.size
        self.used = np.full(self.cells.shape, -1)
        for action, row in enumerate(self.cells):
            used = np.flatnonzero(row < self.size)
            self.used[action, : len(used)] = used


def _named(span: Span, indices: tuple[int, ...]) -> list[tuple[str, int]]:
    return [(axis.kind, axis.things[i]) for axis, i in zip(span.axes, indices, strict=True) if axis.kind]


def _cells_by_entity(game: Game) -> dict[Hashable, dict[Hashable, int]]:
    """The cells about each (kind, entity), and about each tuple of them, keyed by what they say of any of the kind."""
    described: dict[Hashable, dict[Hashable, int]] = defaultdict(dict)
    named_kinds = {axis.kind for span in game.actions.spans for axis in span.axes}
    for span in game.encoding.layout.spans:
        if is_about_tuples := len(span.axes) > 1 and all(axis.kind for axis in span.axes):
            for cell, indices in enumerate(np.ndindex(span.shape), span.start):
                described[tuple(_named(span, indices))][span.block.name] = cell
        for position, axis in enumerate(span.axes):
            if axis.kind is None or not axis.labels:
                continue
            if (each := span.size // len(axis.labels)) > MOST_FEATURES_A_BLOCK:
                if axis.kind in named_kinds and not is_about_tuples:
                    limit = f"{each} features for each {axis.kind}, over the limit of {MOST_FEATURES_A_BLOCK}"
                    advice = "only the trunk reads them. Split the block to have actions scored from it"
                    warnings.warn(f"{span.block.name} has {limit}, so {advice}", stacklevel=1)
                continue
            for cell, indices in enumerate(np.ndindex(span.shape), span.start):
                rest = indices[:position] + indices[position + 1 :]
                described[axis.kind, axis.things[indices[position]]][span.block.name, position, rest] = cell
    return described
