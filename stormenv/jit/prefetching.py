"""`prefetch(array, row)`, by which a kernel has a row fetched into the cache while it works on an earlier one."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, config, types
from numba.extending import intrinsic

_CACHE_LINE = 64
_TO_WRITE, _INTO_EVERY_LEVEL, _AS_DATA = map(cgutils.int32_t, (1, 3, 1))

if config.DISABLE_JIT:

    def prefetch(array: Any, row: int) -> None:
        """It changes no result, so plain Python leaves it out."""

else:

    @intrinsic
    def prefetch(typing_context: Any, array: Any, row: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            rows = context.make_array(array)(context, builder, arguments[0])
            width = builder.extract_value(rows.strides, 0)
            start = builder.gep(builder.bitcast(rows.data, cgutils.voidptr_t), [builder.mul(arguments[1], width)])
            kind = ir.FunctionType(ir.VoidType(), [start.type, *[cgutils.int32_t] * 3])
            instruction = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
            with cgutils.for_range_slice(builder, width.type(0), width, width.type(_CACHE_LINE)) as (offset, _):
                builder.call(instruction, [builder.gep(start, [offset]), _TO_WRITE, _INTO_EVERY_LEVEL, _AS_DATA])
            return context.get_dummy_value()

        return types.none(array, types.int64), generate
