"""Lanes: 32 float32 numbers that a kernel holds in vector registers and works on at once.

Arithmetic, `abs`, `math.sqrt` and comparisons act lane by lane; a plain number stands for itself in every lane. LLVM
maps them to whatever vectors the processor has. They are for loops that it would not vectorise by itself.
Lanes that are loaded from a float64 array are float64, and serve for all but the operations on bits.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_jitable, register_model
from numpy.typing import NDArray

from winnowlab.core.jit import Function, helper

Lanes: TypeAlias = Any
Singles = NDArray[np.float32]

WIDTH = 32
_CACHE_LINE = 64
_NUMBERS, _TRUTHS = ir.VectorType(ir.FloatType(), WIDTH), ir.VectorType(ir.IntType(1), WIDTH)
_WORDS, _WHOLES = ir.VectorType(ir.IntType(32), WIDTH), ir.VectorType(ir.IntType(64), WIDTH)


class _VectorType(types.Type):  # type: ignore[misc]
    pass


_lanes, _doubles, _mask = _VectorType("lanes"), _VectorType("doubles"), _VectorType("mask")
_VECTORS = {_lanes: _NUMBERS, _doubles: ir.VectorType(ir.DoubleType(), WIDTH), _mask: _TRUTHS}
_LANES_OF = {types.float32: _lanes, types.float64: _doubles}


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTORS[kind])


def _lanewise(emit: Callable[..., Any], kinds: tuple[Any, ...], result: Any = None) -> Any:
    """The signature and code of an operation. Without lanes among its arguments, it acts on float64."""
    on_lanes = any(isinstance(kind, _VectorType) for kind in kinds)
    element = types.float64 if _doubles in kinds else types.float32
    lanes = _LANES_OF[element]

    def operand(context: Any, builder: Any, value: Any, kind: Any) -> Any:
        if not isinstance(kind, types.Number):
            return value
        if not on_lanes:
            return context.cast(builder, value, kind, types.float64)
        return _repeated(builder, context.cast(builder, value, kind, element), _VECTORS[lanes])

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *(operand(context, builder, *pair) for pair in zip(values, signature.args, strict=True)))

    return ((result or lanes) if on_lanes else types.float64)(*kinds), codegen


def _repeated(builder: Any, number: Any, vector: Any) -> Any:
    first = builder.insert_element(vector(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _WORDS(None))


def _llvm(name: str, result: Any = None, fastmath: tuple[str, ...] = ()) -> Callable[..., Any]:
    def emit(builder: Any, *values: Any) -> Any:
        vector = values[0].type
        signature = ir.FunctionType(result or vector, [vector] * len(values))
        symbol = f"llvm.{name}.v{WIDTH}{vector.element.intrinsic_name}"
        return builder.call(
            cgutils.get_or_insert_function(builder.module, signature, symbol), values, fastmath=fastmath
        )

    return emit


def _binary(emit: Callable[..., Any], result: Any = None) -> Any:
    return intrinsic(lambda _, a, b: _lanewise(emit, (a, b), result))


def _define(symbol: Any, operation: Any) -> None:
    @overload(symbol, jit_options={"forceinline": True})
    def on_lanes(a, b):  # type: ignore[no-untyped-def]
        return (lambda a, b: operation(a, b)) if {_lanes, _doubles} & {a, b} else None


_define(operator.add, _binary(ir.IRBuilder.fadd))
_define(operator.sub, _binary(ir.IRBuilder.fsub))
_define(operator.mul, _binary(ir.IRBuilder.fmul))
_define(operator.lt, _binary(lambda builder, a, b: builder.fcmp_ordered("<", a, b), _mask))
_define(operator.le, _binary(lambda builder, a, b: builder.fcmp_ordered("<=", a, b), _mask))
_define(operator.eq, _binary(lambda builder, a, b: builder.fcmp_ordered("==", a, b), _mask))


def _define_unary(function: Any, name: str) -> None:
    operation = intrinsic(lambda _, a: _lanewise(_llvm(name), (a,)))
    overload(function, jit_options={"forceinline": True})(
        lambda a: (lambda a: operation(a)) if a in (_lanes, _doubles) else None
    )


_define_unary(abs, "fabs")
_define_unary(math.sqrt, "sqrt")
multiply_add = intrinsic(lambda _, a, b, c: _lanewise(_llvm("fmuladd"), (a, b, c)))

# These three take plain numbers too, so that one formula serves both.
choose = intrinsic(lambda _, test, yes, no: _lanewise(ir.IRBuilder.select, (test, yes, no)))
lesser = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
greater = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


def _by_bits(order: str) -> Any:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        a, b = builder.bitcast(a, _WORDS), builder.bitcast(b, _WORDS)
        return builder.bitcast(builder.select(builder.icmp_signed(order, a, b), a, b), _NUMBERS)

    return _binary(emit)


# Lanes with no sign are in the order of their bits, which more of the processor's units can compare.
nearer, farther = _by_bits("<"), _by_bits(">")


def _on_wholes(operation: Callable[..., Any]) -> Any:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        return builder.bitcast(operation(builder, builder.bitcast(a, _WHOLES), builder.bitcast(b, _WHOLES)), a.type)

    return _binary(emit)


# The bits of float64 lanes as whole numbers, which add up exactly and wrap around; and such a number's value.
add_bits, subtract_bits = _on_wholes(ir.IRBuilder.add), _on_wholes(ir.IRBuilder.sub)
value_of_bits = intrinsic(
    lambda _, a: _lanewise(lambda builder, bits: builder.sitofp(builder.bitcast(bits, _WHOLES), bits.type), (a,))
)


@intrinsic  # type: ignore[untyped-decorator]
def spread(_: Any, number: Any) -> Any:
    """The number in every lane."""
    return _lanes(types.float32), lambda _context, builder, _signature, values: _repeated(builder, values[0], _NUMBERS)


@intrinsic  # type: ignore[untyped-decorator]
def largest(_: Any, lanes: Any) -> Any:
    """Of lanes without NaN."""
    return _lanewise(_llvm("vector.reduce.fmax", ir.FloatType(), ("nnan", "nsz")), (lanes,), types.float32)


@intrinsic  # type: ignore[untyped-decorator]
def as_bits(_: Any, mask: Any) -> Any:
    """A comparison's outcome, with lane i in bit i."""

    def emit(builder: Any, truths: Any) -> Any:
        return builder.zext(builder.bitcast(truths, ir.IntType(WIDTH)), ir.IntType(64))

    return _lanewise(emit, (mask,), types.uint64)


@intrinsic  # type: ignore[untyped-decorator]
def with_low_bits(_: Any, lanes: Any, mask: Any, bits: Any) -> Any:
    """Each number with the bits under `mask` replaced: a tag that it carries through sorting."""

    def codegen(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        cleared = builder.and_(builder.bitcast(values[0], _WORDS), _repeated(builder, builder.not_(values[1]), _WORDS))
        return builder.bitcast(builder.or_(cleared, _repeated(builder, values[2], _WORDS)), _NUMBERS)

    return _lanes(lanes, types.uint32, types.uint32), codegen


@intrinsic  # type: ignore[untyped-decorator]
def low_bits(_: Any, lanes: Any, mask: Any) -> Any:
    """The tags, as numbers."""

    def codegen(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        tags = builder.and_(builder.bitcast(values[0], _WORDS), _repeated(builder, values[1], _WORDS))
        return builder.sitofp(tags, _NUMBERS)

    return _lanes(lanes, types.uint32), codegen


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), _VECTORS[_LANES_OF[signature.args[0].dtype]].as_pointer())


@intrinsic  # type: ignore[untyped-decorator]
def load(_: Any, singles: Any, start: Any) -> Any:
    """`singles[start : start + WIDTH]`, all of which must exist."""
    lanes = _LANES_OF[singles.dtype]
    return lanes(singles, types.int64), lambda *call: call[1].load(_address(*call), align=4, typ=_VECTORS[lanes])


@intrinsic  # type: ignore[untyped-decorator]
def load_one(_: Any, singles: Any, place: Any) -> Any:
    """`singles[place]` in every lane."""
    lanes = _LANES_OF[singles.dtype]

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(singles)(context, builder, values[0]).data
        return _repeated(builder, builder.load(builder.gep(data, [values[1]])), _VECTORS[lanes])

    return lanes(singles, types.uint64), codegen


@intrinsic  # type: ignore[untyped-decorator]
def store(_: Any, singles: Any, start: Any, lanes: Any) -> Any:
    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return types.void(singles, types.int64, lanes), codegen


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, singles: Any, start: Any) -> Any:
    """Start to bring a cache line nearer. It need not exist."""

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, values), cgutils.voidptr_t)
        for_reading, to_second_cache, as_data = map(ir.IntType(32), (0, 2, 1))
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[ir.IntType(32)] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, for_reading, to_second_cache, as_data])

    return types.void(singles, types.int64), codegen


def _for_both(function: Function) -> Function:
    return cast(Function, register_jitable(inline="always")(function))


_POSITIONS = np.arange(WIDTH, dtype=np.float32)


@helper
def load_until(singles: Singles, start: int, stop: int, rest: float) -> Lanes:
    """`load`, with `rest` in the lanes from `stop` on."""
    return choose(load(_POSITIONS, 0) < stop - start, load(singles, start), rest)


@_for_both
def padded(count: int) -> int:
    """Rounded up to whole lanes. Like `aligned`, it serves Python and kernels alike."""
    return (count + WIDTH - 1) // WIDTH * WIDTH


@_for_both
def aligned(singles: NDArray[Any]) -> NDArray[Any]:
    """The part of an array, made WIDTH too long, from its first cache line on. Straddling two lines is slow."""
    return singles[-np.int64(singles.ctypes.data) % _CACHE_LINE // singles.itemsize :]
