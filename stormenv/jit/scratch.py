"""Working memory for kernels, which cannot allocate.

It lives on the stack of the kernel that asks for it: pass it down, and never return it. A call inside a loop hands out
the same memory each time round.
"""

import threading
from typing import Any

import numpy as np
from numba.core import cgutils, config, types
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

from stormenv.jit.records import Record, new_record


def _array_maker(item: Any) -> Any:
    if config.DISABLE_JIT:
        return lambda size: np.zeros(size, item.name)

    @intrinsic(prefer_literal=True)
    def make(typing_context: Any, size: Any) -> Any:
        if not isinstance(size, types.IntegerLiteral):
            return None
        count, itemsize, array_type = size.literal_value, item.bitwidth // 8, types.Array(item, 1, "C")

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            data = cgutils.alloca_once(builder, context.get_data_type(item), size=count)
            cgutils.memset(builder, data, cgutils.intp_t(count * itemsize), 0)
            array = context.make_array(array_type)(context, builder)
            shape, stride = cgutils.intp_t(count), cgutils.intp_t(itemsize)
            populate_array(array, data=data, shape=[shape], strides=[stride], itemsize=stride, meminfo=None)
            return array._getvalue()

        return array_type(size), generate

    return make


def _stack_record(context: Any, builder: Any, record_type: Any) -> Any:
    words = cgutils.alloca_once(builder, cgutils.intp_t, size=(record_type.size + 7) // 8)
    return builder.bitcast(words, context.get_value_type(record_type))


def _copy_bytes(builder: Any, target: Any, source: Any, record_type: Any) -> None:
    cgutils.raw_memcpy(builder, target, source, cgutils.intp_t(record_type.size), 1)


def _atomic(operation: str) -> Any:
    @intrinsic
    def operate(typing_context: Any, counts: Any, index: Any, operand: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            data = context.make_array(counts)(context, builder, arguments[0]).data
            return builder.atomic_rmw(operation, builder.gep(data, [arguments[1]]), arguments[2], "acq_rel")

        return types.int64(counts, types.int64, types.int64), generate

    return operate


local_ints = _array_maker(types.int32)
"""`local_ints(SIZE)`: zeros, for a constant SIZE."""

local_floats = _array_maker(types.float64)
"""`local_floats(SIZE)`: zeros, for a constant SIZE."""

if config.DISABLE_JIT:
    _ADDING = threading.Lock()

    def local_record(dtype: np.dtype) -> Record:
        """A record whose fields hold anything until they are written."""
        return new_record(dtype)

    def local_copy(source: Record) -> Record:
        """A copy of a record, such as a state to try a move on."""
        return np.frombuffer(bytearray(source.tobytes()), source.dtype)[0]

    def overwrite(target: Record, source: Record) -> None:
        """Make one record equal another."""
        for name in source.dtype.names:
            target[name] = source[name]

    def clear_record(target: Record) -> None:
        """Set every field of a record to zero."""
        overwrite(target, new_record(target.dtype))

    def add_atomically(counts: np.ndarray, index: int, amount: int) -> int:
        """Add to one of an int64 array that threads share, and return what it was."""
        with _ADDING:
            counts[index] += amount
            return counts[index] - amount

    def swap_atomically(counts: np.ndarray, index: int, value: int) -> int:
        """The same, to replace it."""
        with _ADDING:
            old, counts[index] = counts[index], value
            return old

else:

    @intrinsic
    def local_record(typing_context: Any, dtype: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return _stack_record(context, builder, dtype.dtype)

        return dtype.dtype(dtype), generate

    @intrinsic
    def local_copy(typing_context: Any, source: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            copy = _stack_record(context, builder, source)
            _copy_bytes(builder, copy, arguments[0], source)
            return copy

        return source(source), generate

    @intrinsic
    def overwrite(typing_context: Any, target: Any, source: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            _copy_bytes(builder, arguments[0], arguments[1], source)
            return context.get_dummy_value()

        return (types.none(target, source), generate) if target == source else None

    @intrinsic
    def clear_record(typing_context: Any, target: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            cgutils.memset(builder, arguments[0], cgutils.intp_t(target.size), 0)
            return context.get_dummy_value()

        return types.none(target), generate

    add_atomically = _atomic("add")
    swap_atomically = _atomic("xchg")
