"""Arithmetic that Numba would not keep in the processor's vector registers by itself."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, config, types
from numba.extending import intrinsic

from stormenv.jit.records import Array

LANES = 64

if config.DISABLE_JIT:

    def add_rows(sums: Array, matrix: Array, start: int, rows: Array, count: int, factors: Array) -> None:
        """To LANES of the sums from `start`, add those columns of the first `count` rows, each times its factor.

        All are contiguous and float32, but the rows, which are int32.
        """
        for row in rows[:count]:
            sums[start : start + LANES] += factors[row] * matrix[row, start : start + LANES]

else:

    @intrinsic
    def add_rows(typing_context: Any, sums: Any, matrix: Any, start: Any, rows: Any, count: Any, factors: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            def unpacked(place: int) -> Any:
                return context.make_array(signature.args[place])(context, builder, arguments[place])

            def lanes_at(array: Any, offset: Any) -> Any:
                return builder.bitcast(builder.gep(array.data, [offset]), vector.as_pointer())

            vector, first = ir.VectorType(ir.FloatType(), LANES), arguments[2]
            target, weights = lanes_at(unpacked(0), first), unpacked(1)
            total = cgutils.alloca_once_value(builder, builder.load(target, align=4))
            with cgutils.for_range(builder, arguments[4]) as loop:
                row = builder.sext(builder.load(builder.gep(unpacked(3).data, [loop.index])), cgutils.intp_t)
                factor = builder.load(builder.gep(unpacked(5).data, [row]))
                spread = builder.insert_element(vector(None), factor, cgutils.int32_t(0))
                spread = builder.shuffle_vector(spread, spread, ir.VectorType(cgutils.int32_t, LANES)(None))
                offset = builder.add(builder.mul(row, builder.extract_value(weights.shape, 1)), first)
                term = builder.fmul(spread, builder.load(lanes_at(weights, offset), align=4))
                builder.store(builder.fadd(builder.load(total), term), total)
            builder.store(builder.load(total), target, align=4)
            return context.get_dummy_value()

        return types.none(sums, matrix, types.int64, rows, types.int64, factors), generate
