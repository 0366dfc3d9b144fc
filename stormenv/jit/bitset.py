"""Sets of up to 63 indices, each held in the bits of one integer. `&` and `|` intersect and join them, and 0 is empty.

They replace short searches, whose branches a processor cannot predict, with a few instructions. The functions that
take `values` need a whole array field of a record, such as `state.walls`, and number its entries in row order.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types

from stormenv.jit.compiler import compiled_as, kernel
from stormenv.jit.records import Array

_BITS = 64


def _vector(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    """An array field as one vector, padded with zeros to a power of two."""
    data, count = context.make_array(kind)(context, builder, array).data, kind.nitems
    vector = ir.VectorType(context.get_data_type(kind.dtype), count)
    loaded = builder.load(builder.bitcast(data, vector.as_pointer()), align=1)
    order = [min(lane, count) for lane in range(1 << (count - 1).bit_length())]
    return builder.shuffle_vector(loaded, vector(None), ir.VectorType(cgutils.int32_t, len(order))(order))


def _where(typing_context: Any, values: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = _vector(context, builder, values, arguments[0])
        lanes, wanted = vector.type.count, builder.trunc(arguments[1], vector.type.element)
        one = builder.insert_element(vector, wanted, cgutils.int32_t(0))
        repeated = builder.shuffle_vector(one, one, ir.VectorType(cgutils.int32_t, lanes)(None))
        equal = builder.icmp_signed("==", vector, repeated)
        members = builder.zext(builder.bitcast(equal, ir.IntType(lanes)), ir.IntType(_BITS))
        return builder.and_(members, members.type((1 << values.nitems) - 1))

    return types.int64(values, types.int64), generate


def _total(typing_context: Any, values: Any, members: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = _vector(context, builder, values, arguments[0])
        lanes, wide = vector.type.count, ir.IntType(2 * values.dtype.bitwidth)
        chosen = builder.bitcast(builder.trunc(arguments[1], ir.IntType(lanes)), ir.VectorType(ir.IntType(1), lanes))
        terms = builder.sext(builder.select(chosen, vector, vector.type(None)), ir.VectorType(wide, lanes))
        name = f"llvm.vector.reduce.add.v{lanes}{wide}"
        add = cgutils.get_or_insert_function(builder.module, ir.FunctionType(wide, [terms.type]), name)
        return builder.sext(builder.call(add, [terms]), ir.IntType(_BITS))

    return types.int64(values, types.int64), generate


def _size(typing_context: Any, members: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


def _first(typing_context: Any, members: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.false_bit)

    return types.int64(types.int64), generate


def _last(typing_context: Any, members: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.sub(arguments[0].type(_BITS - 1), builder.ctlz(arguments[0], cgutils.false_bit))

    return types.int64(types.int64), generate


def of(indices: Iterable[int]) -> int:
    """The set of these indices, for plain Python."""
    return sum(1 << int(index) for index in indices)


@compiled_as(_where)
def where(values: Array, value: int) -> int:
    """The indices at which a field has this value."""
    return of(np.flatnonzero(values == value))


@compiled_as(_total)
def total(values: Array, members: int) -> int:
    """The sum of a field of int8 or int16 over a set of indices."""
    return sum(value for index, value in enumerate(values.ravel().tolist()) if int(members) >> index & 1)


@compiled_as(_size)
def size(members: int) -> int:
    return int(members).bit_count()


@compiled_as(_first)
def first(members: int) -> int:
    """The lowest member, or 64 if there is none."""
    return int(members & -members).bit_length() - 1 if members else _BITS


@compiled_as(_last)
def last(members: int) -> int:
    """The highest member, or -1 if there is none."""
    return int(members).bit_length() - 1


@kernel
def rest(members: int) -> int:
    """The set without its lowest member."""
    return members & (members - 1)


@kernel
def only(index: int) -> int:
    return 1 << int(index)


@kernel
def below(limit: int) -> int:
    """The set of all indices under `limit`."""
    return only(limit) - 1


@kernel
def has(members: int, index: int) -> bool:
    return (members & only(index)) != 0
