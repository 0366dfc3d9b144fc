"""Observation encodings. A game declares its features once and writes them with one kernel; an encoding lays them out.

`vector` puts the blocks end to end. `grid` is (planes, rows, columns): each block whose last axis is the board becomes
planes, and the other blocks are packed into the planes after those, which is far smaller than a plane for each number.
"""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from stormenv.core.blocks import Axis, Blocks, Layout, axes_of
from stormenv.core.constants import MAX_BLOCKS
from stormenv.jit import Array, Record, frozen, kernel, new_record, record

VECTOR = "vector-v0"
"""The encoding that every game has: its features end to end."""
GRID = "grid-v0"
"""The encoding with planes, which a game has if one of its axes is a `board`."""

PLACES = record("places", start=(np.int32, MAX_BLOCKS), width=(np.int32, MAX_BLOCKS))


class View(NamedTuple):
    """An observation being written. Every cell starts at 0, and must end between 0 and 1."""

    places: Record
    cells: Array


@kernel
def cell(view: View, feature: int, index: int, inner: int) -> int:
    # Unsigned, so that Numba does not test every index for being negative.
    return np.uint64(view.places.start[feature] + index * view.places.width[feature] + inner)  # type: ignore[return-value]


@kernel
def show(view: View, feature: int, value: float, index: int = 0, inner: int = 0) -> None:
    """Write one number. `index` is on the block's first axis, and `inner` runs over the rest."""
    view.cells[cell(view, feature, index, inner)] = value


@kernel
def read_feature(view: View, feature: int, index: int = 0, inner: int = 0) -> float:
    """Read a number that has been written."""
    return view.cells[cell(view, feature, index, inner)]


@kernel
def add_to_feature(view: View, feature: int, value: float, index: int = 0, inner: int = 0) -> None:
    """Add to a number, up to 1."""
    total = view.cells[cell(view, feature, index, inner)] + np.float32(value)
    view.cells[cell(view, feature, index, inner)] = total if total < 1 else np.float32(1)


@kernel
def show_all(view: View, feature: int, values: Array) -> None:
    """Write a block from its start."""
    cells = view.cells[cell(view, feature, 0, 0) :]
    for index in range(len(values)):
        cells[index] = values[index]


@kernel
def squash_count(count: int) -> float:
    """A count as a number below 1. The first few differ most, and no limit is needed."""
    return np.float32(count) / np.float32(count + 1)  # type: ignore[return-value]


@kernel
def show_counts(view: View, feature: int, counts: Array, index: int = 0) -> None:
    """Write a row of counts, each through `squash_count`."""
    cells = view.cells[cell(view, feature, index, 0) :]
    for inner in range(len(counts)):
        cells[inner] = squash_count(counts[inner])


@kernel
def cap_feature(view: View, feature: int, size: int) -> None:
    """Hold a block of sums to 1."""
    cells = view.cells[cell(view, feature, 0, 0) :]
    for index in range(size):
        cells[index] = 1 if cells[index] > 1 else cells[index]


@kernel
def has_feature(view: View, feature: int) -> bool:
    """Whether this encoding has a block. Ask before writing one that only some encodings have."""
    return view.places.start[feature] >= 0


class Encoding:
    def __init__(self, name: str, features: Iterable[Blocks], axes: Mapping[str, Axis]) -> None:
        self.name = name
        blocks = [block for block in features if not block.encodings or name in block.encodings]
        board = board_of(axes) if name == GRID else None
        planes = [block for block in blocks if board and any(axis.board for axis in axes_of(block, axes)[-1:])]
        self.layout = Layout(planes + [block for block in blocks if block not in planes], axes)
        self.shape: tuple[int, ...] = (self.layout.size,)
        self.board_planes = 0
        if board:
            self.shape = (math.ceil(self.layout.size / math.prod(board)), *board)
            self.board_planes = sum(span.size for span in self.layout.spans[: len(planes)]) // math.prod(board)
        self.size = math.prod(self.shape)

        places = new_record(PLACES)
        places.start = self.layout.starts()
        for span in self.layout.spans:
            places.width[span.block] = math.prod(span.shape[1:])
        self.places = frozen(places)


def board_of(axes: Mapping[str, Axis]) -> tuple[int, int] | None:
    return next((axis.board for axis in axes.values() if axis.board), None)
