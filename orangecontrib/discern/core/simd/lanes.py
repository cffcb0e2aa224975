"""Short vectors as values inside kernels.

These are LLVM's portable vector operations, so they run on any processor, with the widest
instructions that it has. Lanes take the operators + - * / & | ^ <= != with other lanes or with a
number on the right. Positions count elements from the start of a C-ordered array, whatever its
shape. Callers pad their arrays, as positions are checked only in the checked mode (`bounds`).
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import lower_builtin, models, register_model, type_callable

from orangecontrib.discern.core.simd.bounds import check_access

GROUP = 4
"""Query rows that meet a tile of candidates together. Their sums just fit in the registers."""

PADDING = 128
"""Rows that the widest block covers."""

SET_BITS = np.argsort(~np.arange(256)[:, None] >> np.arange(8) & 1, kind="stable").astype(np.int32)
"""For each byte, eight positions, of which those of its set bits come first."""

_INT32 = ir.IntType(32)


def tile_width(item_size: int) -> int:
    """Rows in a tile whose cells have this many bytes."""
    return 64 // item_size


def _row_lanes(item_size: int) -> int:
    """The width of a block. Only the code depends on the processor, never the layout."""
    _, _, features = cpu_target.target_context.codegen().magic_tuple()
    if "+avx512bw" in features:
        return 2 * tile_width(item_size)
    return min(tile_width(item_size), 32)  # Counting bits takes two blocks of bytes at a time.


def aligned(shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    """An uninitialised array that starts on a cache line, with room to read lanes past its end."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.empty(size + 64 + 256, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + size].view(dtype).reshape(shape)


def aligned_copy(array: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
    """An `aligned` copy of an array, with its rows in the given order."""
    copy = aligned(array.shape, array.dtype)
    copy[...] = array if rows is None else array.take(rows, axis=0)
    return copy


def round_up(count: int, multiple: int) -> int:
    """The size of `count` items once they are padded to whole vectors."""
    return -(-count // multiple) * multiple


class Lanes(types.Type):
    """The numba type of `count` numbers or truth values."""

    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        self.is_float = isinstance(dtype, types.Float)
        super().__init__(f"Lanes({dtype}, {count})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def _operation(result_type: Callable[..., Any]) -> Callable[..., Any]:
    """Make an intrinsic of `emit(context, builder, signature, *values)`."""

    def decorate(emit: Callable[..., Any]) -> Any:
        def name(*arguments: Any) -> Any:
            raise TypeError(f"{emit.__name__} works only inside a kernel")

        name.__name__ = name.__qualname__ = emit.__name__
        type_callable(name)(lambda _: result_type)
        lower_builtin(name, types.VarArg(types.Any))(
            lambda context, builder, signature, values: emit(context, builder, signature, *values)
        )
        return name

    return decorate


def _shuffle(builder: Any, first: Any, second: Any, order: Any) -> Any:
    indices = ir.Constant(ir.VectorType(_INT32, len(order)), list(order))
    return builder.shuffle_vector(first, second, indices)


def _repeat(builder: Any, number: Any, count: int) -> Any:
    single = builder.insert_element(ir.VectorType(number.type, 1)(None), number, _INT32(0))
    return _shuffle(builder, single, single, [0] * count)


def _join(builder: Any, parts: list[Any]) -> Any:
    while len(parts) > 1:
        order = range(2 * parts[0].type.count)
        parts = [
            _shuffle(builder, a, b, order) for a, b in zip(parts[::2], parts[1::2], strict=True)
        ]
    return parts[0]


def pointer_to(
    context: Any, builder: Any, kind: Any, array: Any, at: Any, count: int, checked: bool = True
) -> Any:
    """The address of `count` elements from a position in an array of this numba type."""
    fields = context.make_array(kind)(context, builder, array)
    if checked and config.BOUNDSCHECK:
        wide = at if at.type == cgutils.intp_t else builder.sext(at, cgutils.intp_t)
        check_access(context, builder, fields, wide, count)
    vector = ir.VectorType(context.get_data_type(kind.dtype), count)
    return builder.bitcast(builder.gep(fields.data, [at]), vector.as_pointer())


def _read(context: Any, builder: Any, array_type: Any, array: Any, at: Any, count: int) -> Any:
    return builder.load(pointer_to(context, builder, array_type, array, at, count), align=1)


def _call(builder: Any, name: str, lanes: Lanes, result: Any, *values: Any) -> Any:
    suffix = f"v{lanes.count}{'f' if lanes.is_float else 'i'}{lanes.dtype.bitwidth}"
    signature = ir.FunctionType(result, [value.type for value in values])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.{suffix}")
    return builder.call(function, values)


def as_lanes(context: Any, builder: Any, value: Any, given: Any, lanes: Lanes) -> Any:
    if isinstance(given, Lanes):
        return value
    return _repeat(builder, context.cast(builder, value, given, lanes.dtype), lanes.count)


def _loader(count: int) -> Any:
    @_operation(lambda array, at: Lanes(array.dtype, count))
    def load(context: Any, builder: Any, signature: Any, array: Any, at: Any) -> Any:
        return _read(context, builder, signature.args[0], array, at, count)

    return load


load8, load16, load32 = _loader(8), _loader(16), _loader(32)


@_operation(lambda array, at, lanes: Lanes(array.dtype, lanes.count))
def load_like(context: Any, builder: Any, signature: Any, array: Any, at: Any, lanes: Any) -> Any:
    """As many elements as the given lanes have."""
    return _read(context, builder, signature.args[0], array, at, lanes.type.count)


@_operation(lambda array, at: array.dtype)
def get(context: Any, builder: Any, signature: Any, array: Any, at: Any) -> Any:
    """One element, without the test for a negative index that `array[at]` makes."""
    single = _read(context, builder, signature.args[0], array, at, 1)
    return builder.extract_element(single, _INT32(0))


@_operation(lambda array, at, number: types.void)
def put(context: Any, builder: Any, signature: Any, array: Any, at: Any, number: Any) -> Any:
    """Write one element, likewise."""
    kind = signature.args[0]
    single = as_lanes(context, builder, number, signature.args[2], Lanes(kind.dtype, 1))
    builder.store(single, pointer_to(context, builder, kind, array, at, 1), align=1)
    return context.get_dummy_value()


@_operation(lambda array, at, lanes: types.void)
def store(context: Any, builder: Any, signature: Any, array: Any, at: Any, lanes: Any) -> Any:
    """Write lanes at a position."""
    address = pointer_to(context, builder, signature.args[0], array, at, lanes.type.count)
    builder.store(lanes, address, align=1)
    return context.get_dummy_value()


@_operation(lambda lanes, number: lanes)
def full_like(context: Any, builder: Any, signature: Any, _: Any, number: Any) -> Any:
    """Lanes of the same type that all hold one number."""
    return as_lanes(context, builder, number, signature.args[1], signature.return_type)


@_operation(lambda lanes, array: Lanes(array.dtype, lanes.count))
def convert(context: Any, builder: Any, signature: Any, lanes: Any, _: Any) -> Any:
    """Lanes in the type of an array's elements. Whole numbers pass through int32."""
    source, target = signature.args[0], signature.return_type
    result = context.get_value_type(target)
    if lanes.type == result:
        return lanes
    if source.is_float and target.is_float:
        widens = target.dtype.bitwidth > source.dtype.bitwidth
        return (builder.fpext if widens else builder.fptrunc)(lanes, result)
    # Processors convert between floats and signed 32-bit numbers fastest.
    words = ir.VectorType(_INT32, source.count)
    if source.is_float:
        return builder.trunc(builder.fptosi(lanes, words), result)
    lanes = builder.zext(lanes, words)
    return builder.sitofp(lanes, result) if target.is_float else lanes


# A block is GROUP rows of half a tile's width to two, held as one long vector.


def _block(tiles: Any) -> Lanes:
    return Lanes(tiles.dtype, GROUP * _row_lanes(tiles.dtype.bitwidth // 8))


@_operation(lambda array, at, block: Lanes(array.dtype, block.count))
def same_rows(context: Any, builder: Any, signature: Any, array: Any, at: Any, _: Any) -> Any:
    """A block, shaped like the given one, whose every row is the stretch at a position."""
    width = signature.return_type.count // GROUP
    return _join(builder, [_read(context, builder, signature.args[0], array, at, width)] * GROUP)


@_operation(lambda tiles, at, next_at: _block(tiles))
def tile_rows(context: Any, builder: Any, signature: Any, tiles: Any, *starts: Any) -> Any:
    """A block whose every row is a tile's column, continued in a second tile if it spans two."""
    kind, length = signature.args[0], signature.return_type.count // GROUP
    width = min(tile_width(kind.dtype.bitwidth // 8), length)
    columns = [_read(context, builder, kind, tiles, at, width) for at in starts[: length // width]]
    return _join(builder, columns * GROUP)


@_operation(lambda tiles: types.int64)
def tile_height(context: Any, builder: Any, signature: Any, _: Any) -> Any:
    """The rows in each of these tiles, as a constant, by which it is quick to divide."""
    return ir.IntType(64)(tile_width(signature.args[0].dtype.bitwidth // 8))


@_operation(lambda block: types.int64)
def row_length(context: Any, builder: Any, signature: Any, block: Any) -> Any:
    """The lanes in each row of a block."""
    return ir.IntType(64)(block.type.count // GROUP)


@_operation(lambda array, at, block: block)
def same_columns(context: Any, builder: Any, signature: Any, array: Any, at: Any, _: Any) -> Any:
    """A block like the given one, whose row r repeats the bytes of `array[at + r]`."""
    block = signature.return_type
    row = ir.VectorType(context.get_value_type(block.dtype), block.count // GROUP)
    repeats = row.count * block.dtype.bitwidth // signature.args[0].dtype.bitwidth
    address = pointer_to(context, builder, signature.args[0], array, at, GROUP)
    first = builder.bitcast(address, context.get_data_type(signature.args[0].dtype).as_pointer())
    words = [builder.load(builder.gep(first, [_INT32(r)])) for r in range(GROUP)]
    return _join(builder, [builder.bitcast(_repeat(builder, w, repeats), row) for w in words])


@_operation(_block)
def zero_block(context: Any, builder: Any, signature: Any, _: Any) -> Any:
    """A block of zeros for these tiles."""
    return context.get_value_type(signature.return_type)(None)


def _row_positions(builder: Any, at: Any, stride: Any) -> list[Any]:
    return [builder.add(at, builder.mul(stride, stride.type(r))) for r in range(GROUP)]


@_operation(lambda array, at, stride, block: Lanes(array.dtype, block.count))
def load_block(
    context: Any, builder: Any, signature: Any, array: Any, at: Any, stride: Any, _: Any
) -> Any:
    """A block, shaped like the given one, from rows that lie `stride` apart."""
    kind, width = signature.args[0], signature.return_type.count // GROUP
    rows = _row_positions(builder, at, stride)
    return _join(builder, [_read(context, builder, kind, array, row, width) for row in rows])


@_operation(lambda array, at, stride, block: types.void)
def store_block(
    context: Any, builder: Any, signature: Any, array: Any, at: Any, stride: Any, block: Any
) -> Any:
    """Write a block to rows that lie `stride` apart."""
    width = block.type.count // GROUP
    for r, row in enumerate(_row_positions(builder, at, stride)):
        part = _shuffle(builder, block, block, range(r * width, (r + 1) * width))
        builder.store(part, pointer_to(context, builder, signature.args[0], array, row, width), 1)
    return context.get_dummy_value()


def _define_operator(symbols: list[Any], emit: Callable[..., Any], compares: bool = False) -> None:
    def result_type(left: Any, right: Any) -> Lanes | None:
        if not isinstance(left, Lanes):
            return None
        return Lanes(types.boolean, left.count) if compares else left

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = signature.args[0]
        right = as_lanes(context, builder, values[1], signature.args[1], lanes)
        return emit(builder, lanes, values[0], right)

    for symbol in symbols:
        type_callable(symbol)(lambda _: result_type)
        lower_builtin(symbol, Lanes, types.Any)(lower)


def _arithmetic(name: str) -> Callable[..., Any]:
    def emit(builder: Any, lanes: Lanes, left: Any, right: Any) -> Any:
        if lanes.is_float:
            return getattr(builder, "f" + name)(left, right, flags=["contract"])
        return getattr(builder, name)(left, right)

    return emit


def _comparison(symbol: str) -> Callable[..., Any]:
    def emit(builder: Any, lanes: Lanes, left: Any, right: Any) -> Any:
        compare = builder.fcmp_ordered if lanes.is_float else builder.icmp_signed
        return compare(symbol, left, right)

    return emit


def _choice(symbol: str) -> Callable[..., Any]:
    def emit(builder: Any, lanes: Lanes, left: Any, right: Any) -> Any:
        return builder.select(_comparison(symbol)(builder, lanes, left, right), left, right)

    return emit


def _excess(builder: Any, lanes: Lanes, left: Any, right: Any) -> Any:
    if lanes.dtype.bitwidth > 16:
        return _choice(">")(builder, lanes, left, right)
    return _call(builder, "usub.sat", lanes, left.type, left, right)


def lesser(left: Any, right: Any) -> Any:
    """The smaller of two in each lane; the right one where either is NaN."""


def greater(left: Any, right: Any) -> Any:
    """The larger of two in each lane; the right one where either is NaN."""


def excess(left: Any, right: Any) -> Any:
    """In one instruction: max(left − right, 0) in 16 bits; in wider types, that plus `right`."""


for _name in ("add", "sub", "mul", "and_", "or_", "xor"):
    _in_place = getattr(operator, "i" + _name.rstrip("_"))
    _define_operator([getattr(operator, _name), _in_place], _arithmetic(_name))
_define_operator([operator.truediv], _arithmetic("div"))
_define_operator([operator.le], _comparison("<="), compares=True)
_define_operator([operator.ne], _comparison("!="), compares=True)
_define_operator([lesser], _choice("<"))
_define_operator([greater], _choice(">"))
_define_operator([excess], _excess)


@_operation(lambda condition, lanes, otherwise: lanes)
def where(
    context: Any, builder: Any, signature: Any, condition: Any, lanes: Any, otherwise: Any
) -> Any:
    """`lanes` where the condition holds, else `otherwise`."""
    otherwise = as_lanes(context, builder, otherwise, signature.args[2], signature.return_type)
    return builder.select(condition, lanes, otherwise)


@_operation(lambda lanes: lanes)
def lane_numbers(context: Any, builder: Any, signature: Any, lanes: Any) -> Any:
    """0, 1, 2 … in lanes of the same type."""
    return ir.Constant(lanes.type, list(range(lanes.type.count)))


@_operation(lambda lanes: lanes)
def magnitude(context: Any, builder: Any, signature: Any, lanes: Any) -> Any:
    """The absolute value of floats."""
    return _call(builder, "fabs", signature.return_type, lanes.type, lanes)


@_operation(lambda lanes: lanes)
def popcount(context: Any, builder: Any, signature: Any, value: Any) -> Any:
    """The set bits of each lane, or of a whole number."""
    if isinstance(signature.return_type, Lanes):
        return _call(builder, "ctpop", signature.return_type, value.type, value)
    return builder.ctpop(value)


@_operation(lambda number: number)
def lowest_bit(context: Any, builder: Any, signature: Any, number: Any) -> Any:
    """The position of the lowest set bit of a whole number other than 0."""
    return builder.cttz(number, cgutils.true_bit)


@_operation(lambda condition: types.int64)
def bits(context: Any, builder: Any, signature: Any, condition: Any) -> Any:
    """Truth values as the bits of a number, lane 0 lowest."""
    packed = builder.bitcast(condition, ir.IntType(condition.type.count))
    return builder.zext(packed, ir.IntType(64))


def _reduction(emit: Callable[..., Any]) -> Any:
    @_operation(lambda lanes: lanes.dtype)
    def reduce(context: Any, builder: Any, signature: Any, lanes: Any) -> Any:
        while (half := lanes.type.count // 2) > 0:
            low = _shuffle(builder, lanes, lanes, range(half))
            high = _shuffle(builder, lanes, lanes, range(half, 2 * half))
            lanes = emit(builder, signature.args[0], low, high)
        return builder.extract_element(lanes, _INT32(0))

    return reduce


total, least, most = map(_reduction, (_arithmetic("add"), _choice("<"), _choice(">")))
