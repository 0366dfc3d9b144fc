"""Actions, outcomes and observation features, declared once as named blocks.

    class Act(Blocks):
        MOVE = "move", "Go forward by the roll."
        WALL = "wall:{space}", "Put a wall there."

A block has one entry for each combination of the axes in its pattern. Rules speak of (block, index in the block);
ids, names, doc tables and what each action is about all follow from the declaration.
"""

import itertools
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from stormenv.core.constants import MAX_BLOCKS
from stormenv.io import as_id
from stormenv.jit import Array, Names


class Blocks(Names):
    """Each member is (pattern, description), and for a feature that only some encodings have, their names."""

    pattern: str
    description: str
    encodings: tuple[str, ...]

    def __new__(cls, pattern: str, description: str, *encodings: str) -> Self:
        member = int.__new__(cls, len(cls.__members__))
        member._value_ = len(cls.__members__)
        member.pattern, member.description, member.encodings = pattern, description, encodings
        return member


@dataclass(frozen=True)
class Axis:
    """What a pattern's `{name}` ranges over."""

    labels: tuple[str, ...]
    kind: str | None = None
    """The kind of thing that the labels name, such as "space", "seat" or "card". Networks share weights by kind."""
    things: tuple[int, ...] = ()
    """Which thing of that kind each label names."""
    board: tuple[int, int] | None = None
    """Rows and columns, on the one axis that is the whole board in reading order. It gives the game a grid encoding."""

    @classmethod
    def of(cls, labels: Iterable[object], kind: str | None = None, board: tuple[int, int] | None = None) -> Self:
        """An axis with these labels."""
        texts = tuple(map(str, labels))
        return cls(texts, kind, tuple(range(len(texts))), board)

    @classmethod
    def relative_seats(cls, most_players: int) -> Self:
        """`+0` for the decider or observer, then the seats after it."""
        return cls.of((f"+{k}" for k in range(most_players)), "seat")

    def only(self, indices: Iterable[int]) -> "Axis":
        """Some of this axis, such as the spaces that are locations."""
        chosen = tuple(indices)
        return Axis(tuple(self.labels[i] for i in chosen), self.kind, tuple(self.things[i] for i in chosen))


@dataclass(frozen=True)
class Span:
    """Where a block lies among the ids. Its last axis runs fastest."""

    block: Blocks
    axes: tuple[Axis, ...]
    start: int

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(axis.labels) for axis in self.axes)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def stop(self) -> int:
        return self.start + self.size

    @property
    def names(self) -> list[str]:
        pattern = _AXIS.sub("{}", self.block.pattern)
        return [pattern.format(*labels) for labels in itertools.product(*(axis.labels for axis in self.axes))]


_AXIS = re.compile(r"\{(\w+)\}")


def axes_of(block: Blocks, axes: Mapping[str, Axis]) -> tuple[Axis, ...]:
    return tuple(axes[name] for name in _AXIS.findall(block.pattern))


def without(blocks: Iterable[Blocks], left_out: Iterable[Blocks]) -> list[Blocks]:
    unwanted = {id(block) for block in left_out}  # blocks of two kinds are equal if their numbers are
    return [block for block in blocks if id(block) not in unwanted]


def move_array(moves: Any) -> Array:
    """Moves as an array of integers or, if some are names or worse, of the objects as they were given."""
    try:
        array = np.asarray(moves)
    except ValueError:  # ragged
        return np.asarray(moves, object)
    return array if array.dtype.kind in "iu" else np.asarray(moves, object)


class Layout:
    """Blocks laid end to end, for one set of options."""

    def __init__(self, blocks: Iterable[Blocks], axes: Mapping[str, Axis]) -> None:
        self.spans: list[Span] = []
        self.size = 0
        for block in blocks:
            if block >= MAX_BLOCKS:
                raise ValueError(f"{type(block).__name__} has more than {MAX_BLOCKS} blocks")
            self.spans.append(Span(block, axes_of(block, axes), self.size))
            self.size = self.spans[-1].stop
        self.names = tuple(name for span in self.spans for name in span.names)
        self.ids = {name: index for index, name in enumerate(self.names)}

    def starts(self) -> Array:
        """The first id of each block, and -1 for a block that is left out."""
        starts = np.full(MAX_BLOCKS, -1)
        for span in self.spans:
            starts[span.block] = span.start
        return starts

    def blocks_by_id(self) -> Array:
        return np.repeat([span.block for span in self.spans], [span.size for span in self.spans])

    def id_of(self, move: object) -> int:
        """The id of a move that is given by id or by name, and -1 for anything else."""
        number = move if type(move) is int else self.ids.get(move) if isinstance(move, str) else as_id(move)
        return number if number is not None and 0 <= number < self.size else -1

    def ids_of(self, moves: Array) -> Array:
        """`id_of` for each of `move_array`'s moves, except that a number which is out of range may stay so."""
        return moves.astype(np.int64) if moves.dtype.kind in "iu" else np.fromiter(map(self.id_of, moves), np.int64)

    def span_of(self, index: int) -> Span:
        return next(span for span in self.spans if span.start <= index < span.stop)
