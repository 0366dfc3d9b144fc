"""Arithmetic that Numba would not keep in the processor's vector registers by itself.

Arrays are float32, and all but `factors` are contiguous. A set of up to LANES places is an int64, with a bit for each.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, config, types
from numba.extending import intrinsic

from stormenv.jit.records import Array

LANES = 64

if config.DISABLE_JIT:

    def nonzero_lanes(values: Array, start: int, positive: bool) -> int:
        """The set of those among LANES values from `start` that are not zero, or that are `positive`."""
        lanes = values[start : start + LANES]
        return np.packbits(lanes > 0 if positive else lanes != 0, bitorder="little").view("<i8")[0]

    def add_rows(sums: Array, matrix: Array, start: int, rows: int, factors: Array) -> None:
        """To LANES of the sums from `start`, add those columns of a set of rows, each times its factor."""
        for row in range(LANES):
            if rows >> row & 1:
                sums[start : start + LANES] += factors[row] * matrix[row, start : start + LANES]

    def dot(first: Array, second: Array, start: int) -> float:
        """Of LANES of each, from `start`."""
        return first[start : start + LANES] @ second[start : start + LANES]

else:

    def _unpacked(context: Any, builder: Any, signature: Any, arguments: Any) -> Iterator[Any]:
        for kind, value in zip(signature.args, arguments, strict=True):
            yield context.make_array(kind)(context, builder, value) if isinstance(kind, types.Array) else value

    def _lanes_at(builder: Any, array: Any, offset: Any) -> Any:
        return builder.bitcast(builder.gep(array.data, [offset]), ir.VectorType(ir.FloatType(), LANES).as_pointer())

    def _load(builder: Any, array: Any, offset: Any) -> Any:
        return builder.load(_lanes_at(builder, array, offset), align=4)

    def _shuffled(builder: Any, vector: Any, places: list[int]) -> Any:
        return builder.shuffle_vector(vector, vector, ir.VectorType(cgutils.int32_t, len(places))(places))

    @intrinsic
    def nonzero_lanes(typing_context: Any, values: Any, start: Any, positive: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            values, start, positive = _unpacked(context, builder, signature, arguments)
            lanes = _load(builder, values, start)
            zeros = lanes.type(None)
            tests = builder.fcmp_ordered(">", lanes, zeros), builder.fcmp_unordered("!=", lanes, zeros)
            return builder.select(positive, *(builder.bitcast(test, ir.IntType(LANES)) for test in tests))

        return types.int64(values, types.int64, types.boolean), generate

    @intrinsic
    def add_rows(typing_context: Any, sums: Any, matrix: Any, start: Any, rows: Any, factors: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            sums, matrix, start, rows, factors = _unpacked(context, builder, signature, arguments)
            total, left = (cgutils.alloca_once_value(builder, each) for each in (_load(builder, sums, start), rows))
            width, stride = builder.extract_value(matrix.shape, 1), builder.extract_value(factors.strides, 0)
            with cgutils.for_range(builder, builder.ctpop(rows)):
                row = builder.cttz(rows := builder.load(left), cgutils.true_bit)
                builder.store(builder.and_(rows, builder.sub(rows, rows.type(1))), left)
                lanes = _load(builder, matrix, builder.add(builder.mul(row, width), start))
                factor = builder.load(cgutils.pointer_add(builder, factors.data, builder.mul(row, stride)))
                spread = _shuffled(builder, builder.insert_element(lanes, factor, cgutils.int32_t(0)), [0] * LANES)
                builder.store(builder.fadd(builder.load(total), builder.fmul(spread, lanes)), total)
            builder.store(builder.load(total), _lanes_at(builder, sums, start), align=4)
            return context.get_dummy_value()

        return types.none(sums, matrix, types.int64, types.int64, factors), generate

    @intrinsic
    def dot(typing_context: Any, first: Any, second: Any, start: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            first, second, start = _unpacked(context, builder, signature, arguments)
            sums = builder.fmul(_load(builder, first, start), _load(builder, second, start))
            while half := sums.type.count // 2:
                sums = builder.fadd(*(_shuffled(builder, sums, list(range(at, at + half))) for at in (0, half)))
            return builder.extract_element(sums, cgutils.int32_t(0))

        return types.float32(first, second, types.int64), generate
