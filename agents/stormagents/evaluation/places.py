"""Finishing places, for the games CSV and for `reward: place`."""

from stormenv.jit import Array


def places(lasted: Array, returns: Array) -> Array:
    """(games, seats): 1 for the first, and so on. Seats rank by how long they `lasted`, and then by return.

    `lasted` is on any clock on which seats that finish in one step are equal. Seats that tie share the mean of the
    places that they fill, so two joint winners each have 1.5.
    """
    ours, theirs = (..., slice(None), None), (..., None, slice(None))
    together = lasted[theirs] == lasted[ours]
    ahead = (lasted[theirs] > lasted[ours]) | (together & (returns[theirs] > returns[ours]))
    level = together & (returns[theirs] == returns[ours])
    return ahead.sum(axis=-1) + (level.sum(axis=-1) + 1) / 2
