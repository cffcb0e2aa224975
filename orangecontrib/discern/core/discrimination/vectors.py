"""Vector instructions for kernels, which numba does not find by itself in loops this short.

A block is 512 bits held in registers, with the operators `&`, `|` and `^`. All is written in
LLVM's portable vector types, so each processor gets the widest instructions that it has.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import ConcreteTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

WORD_BITS = 64
BLOCK_WORDS = 8
BLOCK_BITS = WORD_BITS * BLOCK_WORDS

_I32, _I64, _F32 = ir.IntType(32), ir.IntType(64), ir.FloatType()
_BLOCK = ir.VectorType(_I64, BLOCK_WORDS)
_FLOATS = ir.VectorType(_F32, 32)


class _BlockType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="BitBlock")


@register_model(_BlockType)
class _BlockModel(models.PrimitiveModel):
    def __init__(self, manager: Any, block_type: Any) -> None:
        super().__init__(manager, block_type, _BLOCK)


_block = _BlockType()


def _define_operator(function: Any, instruction: str) -> None:
    @infer_global(function)
    class Signatures(ConcreteTemplate):
        cases = [_block(_block, _block)]

    @lower_builtin(function, _block, _block)
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments)


_define_operator(operator.and_, "and_")
_define_operator(operator.or_, "or_")
_define_operator(operator.xor, "xor")


def _call(builder: Any, name: str, result: Any, *arguments: Any, **options: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, signature, name)
    return builder.call(function, arguments, **options)


def _splat(builder: Any, value: Any) -> Any:
    """32 copies of a number."""
    first = builder.insert_element(ir.VectorType(value.type, 32)(ir.Undefined), value, _I32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_I32, 32)(None))


def _block_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    bitsets = context.make_array(signature.args[0])(context, builder, arguments[0])
    start = builder.mul(arguments[1], builder.extract_value(bitsets.shape, 1))
    start = builder.add(start, builder.mul(arguments[2], _I64(BLOCK_WORDS)))
    return builder.bitcast(builder.gep(bitsets.data, [start]), _BLOCK.as_pointer())


def _halves(context: Any, builder: Any, array_type: Any, array: Any, word: Any) -> list[Any]:
    """The addresses of the two runs of 32 floats that belong to a word."""
    data = context.make_array(array_type)(context, builder, array).data
    runs = builder.bitcast(data, _FLOATS.as_pointer())
    first = builder.gep(runs, [builder.mul(word, _I64(2))])
    return [first, builder.gep(first, [_I64(1)])]


def _where(builder: Any, bits: Any, half: int, floats: Any) -> Any:
    """The floats whose bit in this half of the word is set, and 0 for the others."""
    lanes = ir.VectorType(_I32, 32)([1 << lane for lane in range(32)])
    copies = _splat(builder, builder.trunc(builder.lshr(bits, _I64(32 * half)), _I32))
    chosen = builder.icmp_unsigned("==", builder.and_(copies, lanes), lanes)
    return builder.select(chosen, floats, _FLOATS(None))


@intrinsic
def empty_block(_: Any) -> Any:
    """A block with no bit set."""
    return _block(), lambda *_: _BLOCK(None)


@intrinsic
def full_block(_: Any) -> Any:
    """A block with every bit set."""
    return _block(), lambda *_: _BLOCK([-1] * BLOCK_WORDS)


@intrinsic
def load(_: Any, bitsets: Any, index: Any, block: Any) -> Any:
    """A block of `bitsets[index]`, where `bitsets` is a C-ordered matrix of words."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_block_address(context, builder, signature, arguments), align=8)

    return _block(bitsets, types.int64, types.int64), generate


@intrinsic
def store(_: Any, bitsets: Any, index: Any, block: Any, value: Any) -> Any:
    """Overwrite a block of `bitsets[index]`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _block_address(context, builder, signature, arguments)
        builder.store(arguments[3], address, align=8)

    return types.void(bitsets, types.int64, types.int64, _block), generate


@intrinsic
def add_counts(_: Any, counts: Any, block: Any) -> Any:
    """Eight running counts, each raised by the bits set in its word of the block."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.add(arguments[0], _call(builder, "llvm.ctpop.v8i64", _BLOCK, arguments[1]))

    return _block(_block, _block), generate


@intrinsic
def total(_: Any, counts: Any) -> Any:
    """The sum of the eight counts from `add_counts`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call(builder, "llvm.vector.reduce.add.v8i64", _I64, arguments[0])

    return types.int64(_block), generate


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set in a word."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.int64), generate


@intrinsic
def sum_where(_: Any, bits: Any, values: Any, word: Any) -> Any:
    """The sum of the float32 `values[64 * word + i]` for each bit i set in `bits`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        addresses = _halves(context, builder, values, arguments[1], arguments[2])
        parts = [
            _where(builder, arguments[0], half, builder.load(address, align=4))
            for half, address in enumerate(addresses)
        ]
        name = "llvm.vector.reduce.fadd.v32f32"
        return _call(builder, name, _F32, _F32(0), builder.fadd(*parts), fastmath=("reassoc",))

    return types.float32(types.int64, values, types.int64), generate


@intrinsic
def add_where(_: Any, bits: Any, values: Any, word: Any, amount: Any) -> Any:
    """Raise the float32 `values[64 * word + i]` for each bit i set in `bits`.

    `amount` is a number, or an array like `values`.
    """
    each_its_own = isinstance(amount, types.Array)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if each_its_own:
            sources = _halves(context, builder, amount, arguments[3], arguments[2])
            amounts = [builder.load(source, align=4) for source in sources]
        else:
            amounts = [_splat(builder, arguments[3])] * 2
        for half, address in enumerate(
            _halves(context, builder, values, arguments[1], arguments[2])
        ):
            rise = _where(builder, arguments[0], half, amounts[half])
            builder.store(builder.fadd(builder.load(address, align=4), rise), address, align=4)

    amount_type = amount if each_its_own else types.float32
    return types.void(types.int64, values, types.int64, amount_type), generate


@intrinsic
def random_below(_: Any, state: Any, limit: Any) -> Any:
    """A random whole number under `limit`, itself under 2³². It advances `state[0]`.

    This is Wang Yi's wyrand. Each ruleset has its own state, so no thread disturbs another.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wide = ir.IntType(128)
        address = context.make_array(state)(context, builder, arguments[0]).data
        counter = builder.add(builder.load(address), _I64(0xA0761D6478BD642F))
        builder.store(counter, address)
        scrambled = builder.xor(counter, _I64(0xE7037ED1A0B428DB))
        product = builder.mul(builder.zext(counter, wide), builder.zext(scrambled, wide))
        mixed = builder.trunc(builder.xor(product, builder.lshr(product, wide(64))), _I32)
        return builder.lshr(builder.mul(builder.zext(mixed, _I64), arguments[1]), _I64(32))

    return types.int64(state, types.int64), generate
