"""Which features belong to the things that each action names, worked out from a game's named blocks."""

from collections import defaultdict
from collections.abc import Hashable

import numpy as np

from stormenv import Game
from stormenv.core.jit import kernel
from stormenv.core.records import Array

MOST_FEATURES_A_BLOCK = 12
"""A block with more numbers than this for each thing, such as a plane for each seat's view of a space, is left out."""


class Things:
    """Tables with a row for each action.

    `cells` are the observation's cells about the things that the action names, or else the cell past its end, read as
    0. A column means the same for every thing of one kind. `identities` flags the action's block, the action itself and each thing it names.
    """

    def __init__(self, game: Game) -> None:
        facts = _cells_by_thing(game)
        columns: dict[Hashable, int] = {}
        labels: dict[Hashable, int] = {}
        cells, identities = [], []
        for span in game.actions.spans:
            for action, indices in enumerate(np.ndindex(span.shape), span.start):
                named = [(axis.kind, axis.things[i]) for axis, i in zip(span.axes, indices, strict=True) if axis.kind]
                about = {key: cell for thing in named for key, cell in facts[thing].items()}
                cells += [(action, columns.setdefault(key, len(columns)), cell) for key, cell in about.items()]
                own = [] if named else [action]
                identities += [(action, labels.setdefault(x, len(labels))) for x in (span.block.name, *named, *own)]

        self.cells = np.full((game.num_actions, max(len(columns), 1)), game.encoding.size)
        for action, column, cell in cells:
            self.cells[action, column] = cell
        self.identities = np.zeros((game.num_actions, len(labels)), np.float32)
        for action, label in identities:
            self.identities[action, label] = 1
        self.size = game.encoding.size

    def gather(self, observations: Array, rows: Array, actions: Array) -> Array:
        """`observations[rows, cells[actions]]`."""
        if observations.shape[1] != self.size or (len(rows) and rows.max() >= len(observations)):
            raise ValueError(f"observations of shape {observations.shape} do not fit this network or these choices")
        features = np.empty((len(rows), self.cells.shape[1]), np.float32)
        _gather(np.ascontiguousarray(observations), rows, actions, self.cells, features)
        return features


@kernel
def _gather(observations: Array, rows: Array, actions: Array, cells: Array, features: Array) -> None:
    for choice in range(len(rows)):
        observation, wanted = observations[rows[choice]], cells[actions[choice]]
        for column in range(len(wanted)):
            features[choice, column] = observation[wanted[column]] if wanted[column] < len(observation) else 0


def _cells_by_thing(game: Game) -> dict[Hashable, dict[Hashable, int]]:
    """For each (kind, thing), its cells, keyed by what they say about any thing of that kind."""
    facts: dict[Hashable, dict[Hashable, int]] = defaultdict(dict)
    for span in game.encoding.layout.spans:
        for position, axis in enumerate(span.axes):
            if axis.kind is None or span.size > MOST_FEATURES_A_BLOCK * len(axis.labels):
                continue
            for cell, indices in enumerate(np.ndindex(span.shape), span.start):
                rest = indices[:position] + indices[position + 1 :]
                facts[axis.kind, axis.things[indices[position]]][span.block.name, position, rest] = cell
    return facts
