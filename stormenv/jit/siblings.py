"""Records that lie side by side in one array, so that a kernel which is given one can reach the others."""

from typing import Any

from numba.core import cgutils, types

from stormenv.jit.compiler import compiled_as
from stormenv.jit.records import Record


def _sibling(typing_context: Any, record: Any, own: Any, wanted: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        offset = builder.mul(builder.sub(arguments[2], arguments[1]), cgutils.intp_t(record.size))
        first_byte = builder.bitcast(arguments[0], cgutils.voidptr_t)
        return builder.bitcast(builder.gep(first_byte, [offset]), arguments[0].type)

    return record(record, types.int64, types.int64), generate


@compiled_as(_sibling)
def sibling(record: Record, own: int, wanted: int) -> Record:
    """Given the record at index `own` of its array, give the one at index `wanted`. Neither index is checked."""
    return record.base[wanted]
