"""From log-odds to probabilities, in loops that vectorise, as no loop does that calls the C library's `exp`."""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from winnowlab.core.arrays import Floats
from winnowlab.core.jit import helper

# ln 2 in two parts, of which the first is short enough for its multiples to be exact.
_LN2_HEAD = 0.693147180369123816490
_LN2_TAIL = 1.90821492927058770002e-10
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(12, -1, -1))
# Below this, results would come near the subnormal numbers, on which arithmetic is slow.
_LEAST_EXPONENT = -690.0


def _type_multiply_add(_context: Any, a: Any, b: Any, c: Any) -> Any:
    def codegen(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        double = arguments[0].type
        signature = ir.FunctionType(double, [double] * 3)
        return builder.call(builder.module.declare_intrinsic("llvm.fmuladd", [double], signature), arguments)

    return types.float64(types.float64, types.float64, types.float64), codegen


# a * b + c in one instruction. Unlike fastmath, it rounds alike in a loop's vector body and in its tail.
multiply_add = intrinsic(_type_multiply_add)


@helper
def polynomial(coefficients: tuple[float, ...], x: float) -> float:
    """Horner's rule, from the highest power down."""
    value = coefficients[0]
    for coefficient in coefficients[1:]:
        value = multiply_add(value, x, coefficient)
    return value


@helper
def exp_of_negative(x: float) -> float:
    """exp(x) for x <= 0, to the last bit or two: a power of two, made from its bits, times a short series."""
    bounded = max(x, _LEAST_EXPONENT)
    power = np.rint(bounded * (1 / math.log(2)))
    rest = multiply_add(power, -_LN2_TAIL, multiply_add(power, -_LN2_HEAD, bounded))
    scale = np.int64((np.int32(power) + 1023) << 52).view(np.float64)
    value: float = polynomial(_EXP_SERIES, rest) * scale
    return value if x > _LEAST_EXPONENT else 0.0


@helper
def softmax(scores: Floats, model: int, spare: Floats) -> None:
    """Turn one model's log-probabilities, each row's known up to a constant, into probabilities in place.

    `scores` has the shape (classes, models, rows). With over two classes, each row's largest score is left in
    `spare[0]` and its divisor in `spare[1]`.
    """
    n_classes, _, n_rows = scores.shape
    if n_classes == 2:
        first, second = scores[0, model], scores[1, model]
        for row in range(n_rows):
            lead = second[row] - first[row]
            odds = exp_of_negative(-abs(lead))
            larger = 1 / (1 + odds)
            first[row] = odds * larger if lead > 0 else larger
            second[row] = larger if lead > 0 else odds * larger
        return
    largest, totals = spare[0], spare[1]
    for row in range(n_rows):
        largest[row], totals[row] = -np.inf, 0.0
    for label in range(n_classes):
        for row in range(n_rows):
            largest[row] = max(largest[row], scores[label, model, row])
    for label in range(n_classes):
        of_class = scores[label, model]
        for row in range(n_rows):
            of_class[row] = exp_of_negative(of_class[row] - largest[row])
            totals[row] += of_class[row]
    for label in range(n_classes):
        for row in range(n_rows):
            scores[label, model, row] /= totals[row]
