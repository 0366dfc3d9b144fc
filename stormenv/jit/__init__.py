"""Compiled code: kernels, the records that they work on, and their working memory. Only this imports Numba.

Numba's own cache misses edits in other files, so ours keys each kernel on a fingerprint of all the code that it
reaches. An edit recompiles every kernel that reaches it, and one to `compiler`, `hooks`, `linking` or `scratch`
recompiles them all. `compiler` and `linking` extend Numba's own classes, so run every test before raising its version.

When you write a kernel:

- No index is checked. Whatever comes from a user must pass `Field` ranges and the game's `check` first.
- It cannot allocate. Take working memory from `local_ints`, `local_record` or `local_copy`, and never return it.
- Small integers overflow with the JIT off and not with it on. The conformance suite compares the two.
- Two records of different types must never overlap, since the compiler is told that they do not.
- Python takes microseconds to hand a kernel a bare record. Where that counts, pass it `boxed`, as an array of one.
"""

from stormenv.jit import bitset
from stormenv.jit.compiler import Names, specialised, uncompiled
from stormenv.jit.hooks import hook
from stormenv.jit.prefetching import prefetch
from stormenv.jit.records import Array, Record, boxed, frozen, new_record, record
from stormenv.jit.reporting import kernel, report
from stormenv.jit.scratch import clear_record, local_copy, local_floats, local_ints, local_record, overwrite
from stormenv.jit.siblings import sibling
