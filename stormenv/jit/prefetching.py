"""`prefetch(array, row, rows)`, by which a kernel has rows fetched into the cache while it works on others."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

from stormenv.jit.compiler import compiled_as
from stormenv.jit.records import Array

_CACHE_LINE = 64
_TO_READ, _INTO_EVERY_LEVEL, _AS_DATA = map(cgutils.int32_t, (0, 3, 1))


def _prefetch(typing_context: Any, array: Any, row: Any, rows: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = context.make_array(array)(context, builder, arguments[0])
        width = builder.extract_value(values.strides, 0)
        start = builder.gep(builder.bitcast(values.data, cgutils.voidptr_t), [builder.mul(arguments[1], width)])
        kind = ir.FunctionType(ir.VoidType(), [start.type, *[cgutils.int32_t] * 3])
        instruction = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        end = builder.add(builder.mul(width, arguments[2]), width.type(_CACHE_LINE - 1))  # it may start mid-line
        with cgutils.for_range_slice(builder, width.type(0), end, width.type(_CACHE_LINE)) as (offset, _):
            builder.call(instruction, [builder.gep(start, [offset]), _TO_READ, _INTO_EVERY_LEVEL, _AS_DATA])
        return context.get_dummy_value()

    return types.none(array, types.int64, types.int64), generate


@compiled_as(_prefetch)
def prefetch(array: Array, row: int, rows: int) -> None:
    """It changes no result, so plain Python leaves it out. The rows need not lie within the array."""
