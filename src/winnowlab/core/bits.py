"""Bit tricks and random numbers for kernels."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from winnowlab.core.jit import helper


def _counting_instruction(emit: Any) -> Any:
    def typer(_context: Any, word: Any) -> Any:
        def codegen(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return emit(builder, arguments[0], context.get_constant(types.boolean, False))

        return types.int64(types.uint64), codegen

    return intrinsic(typer)


_ctpop = _counting_instruction(lambda builder, word, _: builder.ctpop(word))
_cttz = _counting_instruction(lambda builder, word, zero_is_poison: builder.cttz(word, zero_is_poison))


def _mask_taker(_context: Any, flags: Any, _word: Any) -> Any:
    def codegen(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        zeros = ir.Constant(ir.VectorType(ir.IntType(8), 64), None)
        cells = context.make_array(flags)(context, builder, arguments[0]).data
        block = builder.gep(builder.bitcast(cells, zeros.type.as_pointer()), [arguments[1]])
        mask = builder.icmp_unsigned("!=", builder.load(block, align=1), zeros)
        builder.store(zeros, block, align=1)
        return builder.bitcast(mask, ir.IntType(64))

    return types.uint64(flags, types.int64), codegen


_take_mask = intrinsic(_mask_taker)


@helper
def take_bits(flags: NDArray[np.uint8], word: int) -> np.uint64:
    """The 64 flags from number 64 * word on as one word of bits, in a vector instruction or two. It clears them."""
    bits: np.uint64 = _take_mask(flags, word)
    return bits


@helper
def popcount(word: np.uint64) -> int:
    count: int = _ctpop(word)
    return count


@helper
def trailing_zeros(word: np.uint64) -> int:
    count: int = _cttz(word)
    return count


@helper
def random_word(seed: np.uint64, draw: int) -> np.uint64:
    """Output number `draw` of SplitMix64. It has no state, so any draw can be made on any thread."""
    word = seed + np.uint64(draw + 1) * np.uint64(0x9E3779B97F4A7C15)
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@helper
def random_below(seed: np.uint64, draw: int, bound: int) -> np.int64:
    """A whole number in [0, bound), for a bound under 2**32, by multiplication in place of division."""
    return np.int64(((random_word(seed, draw) >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32))
