"""Compiled code: kernels, the records that they work on, and their working memory. Only this imports Numba."""

from stormenv.jit.compiler import Names, kernel, specialised
from stormenv.jit.hooks import hook
from stormenv.jit.records import Array, Record, blank, frozen, record
from stormenv.jit.scratch import clear, local_copy, local_floats, local_ints, local_record, overwrite

__all__ = [
    "Array",
    "Names",
    "Record",
    "blank",
    "clear",
    "frozen",
    "hook",
    "kernel",
    "local_copy",
    "local_floats",
    "local_ints",
    "local_record",
    "overwrite",
    "record",
    "specialised",
]
