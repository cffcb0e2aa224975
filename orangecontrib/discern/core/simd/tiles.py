"""Operations for kernels that move data about. Positions count as in `lanes`."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from orangecontrib.discern.core.simd.lanes import Lanes, as_lanes, pointer_to

TILE = 16


@intrinsic
def truths(_: Any, flags: Any) -> Any:
    """The lowest 32 bits of a whole number as lanes of truth values: the reverse of `bits`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = context.get_value_type(signature.return_type)
        return builder.bitcast(builder.trunc(values[0], ir.IntType(32)), lanes)

    return Lanes(types.boolean, 32)(flags), emit


@intrinsic
def prefetch(_: Any, array: Any, at: Any) -> Any:
    """Start to fetch a position into the cache. It may lie outside the array."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = pointer_to(context, builder, array, values[0], values[1], 1, checked=False)
        to_read, keep, is_data = map(ir.IntType(32), (0, 3, 1))
        arguments = builder.bitcast(address, cgutils.voidptr_t), to_read, keep, is_data
        kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), arguments
        )
        return context.get_dummy_value()

    return types.void(array, types.int64), emit


@intrinsic
def transpose(_: Any, array: Any, at: Any, stride: Any) -> Any:
    """Transpose, in place, the square tile at a position, whose rows lie `stride` apart."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        starts = (
            builder.add(values[1], builder.mul(values[2], values[2].type(row)))
            for row in range(TILE)
        )
        addresses = [
            pointer_to(context, builder, array, values[0], start, TILE) for start in starts
        ]
        rows = [builder.load(address, align=1) for address in addresses]
        # Each round interleaves the upper rows with the lower, moving one bit of the row's number
        # to the column's.
        order = [lane // 2 + lane % 2 * TILE for lane in range(2 * TILE)]
        halves = [ir.VectorType(ir.IntType(32), TILE)(h) for h in (order[:TILE], order[TILE:])]
        for _ in range(TILE.bit_length() - 1):
            pairs = zip(rows[: TILE // 2], rows[TILE // 2 :], strict=True)
            rows = [builder.shuffle_vector(*pair, half) for pair in pairs for half in halves]
        for row, address in zip(rows, addresses, strict=True):
            builder.store(row, address, align=1)
        return context.get_dummy_value()

    return types.void(array, types.int64, types.int64), emit


@intrinsic
def times(_: Any, lanes: Any, factor: Any) -> Any:
    """The product of floats, with lanes or a number. Unlike `*`, it is never fused with a sum.

    A fused product is not rounded, and processors differ in what they fuse.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.fmul(values[0], as_lanes(context, builder, values[1], factor, lanes))

    return lanes(lanes, factor), emit
