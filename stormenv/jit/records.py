"""The NumPy records that kernels work on."""

import re
from typing import Any, TypeAlias

import numpy as np

Record: TypeAlias = Any
"""A NumPy record, such as a state or the rules. Kernels read and write its fields as attributes."""
Array: TypeAlias = np.ndarray
"""A NumPy array."""


def record(name: str, /, **fields: Any) -> np.dtype:
    """A record type. Each field is a NumPy type, or a (type, shape) pair.

    There are no gaps between fields, so equal values mean equal bytes. The last field is named after the record:
    it rounds the size up to whole words, and hooks choose their implementation by it.
    """
    if taken := [field for field in fields if hasattr(np.void, field)]:
        raise ValueError(f"{name}: NumPy's records already have an attribute {taken[0]!r}; rename that field")
    members = sorted(((field, np.dtype(kind)) for field, kind in fields.items()), key=lambda m: -m[1].alignment)
    padding = 8 - sum(kind.itemsize for _, kind in members) % 8
    members.append(("_is_" + re.sub(r"\W", "_", name), np.dtype((np.uint8, (padding,)))))
    return np.dtype((np.record, np.dtype(members, align=True)))


def new_record(dtype: np.dtype) -> Record:
    """A record of zeros, for plain Python. A kernel uses `local_record`."""
    return np.zeros(1, dtype)[0]


def frozen(source: Record) -> Record:
    """A copy that Python code cannot write to."""
    return np.frombuffer(source.tobytes(), source.dtype)[0]


def boxed(source: Record) -> Array:
    """A record of `new_record` or `frozen` as an array of one. Numba takes microseconds to receive a bare record."""
    return source.base
