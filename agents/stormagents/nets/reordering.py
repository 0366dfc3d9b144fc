"""Options that only reorder a game's features or actions, as a deck in another order does. Names match them up."""

import functools

import numpy as np

from stormenv.core.blocks import Layout
from stormenv.jit import Array


def has_same_names(one: Layout, other: Layout) -> bool:
    return one.ids.keys() == other.ids.keys()


@functools.lru_cache(maxsize=256)
def places_in(source: Layout, wanted: Layout) -> Array | None:
    """Where each of `wanted` lies in `source`, or None if both are in one order."""
    return None if source.names == wanted.names else np.array([source.ids[name] for name in wanted.names])


def reorder(cells: Array, source: Layout, wanted: Layout) -> None:
    """Put the features along the last axis in the order of `wanted`, in place. Any that follow them stay."""
    if (places := places_in(source, wanted)) is not None:
        cells[..., : len(places)] = cells[..., places]
