"""Compiled code: kernels, the records that they work on, and their working memory. Only this imports Numba."""

from stormenv.jit import bitset
from stormenv.jit.compiler import Names, specialised, uncompiled
from stormenv.jit.hooks import hook
from stormenv.jit.prefetching import prefetch
from stormenv.jit.records import Array, Record, boxed, frozen, new_record, record
from stormenv.jit.reporting import kernel, report
from stormenv.jit.scratch import clear_record, local_copy, local_floats, local_ints, local_record, overwrite
from stormenv.jit.siblings import sibling
