"""The logarithm of a standard normal curve's mass in a strip, of a width w and centred on z."""

import math

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.core.jit import helper
from winnowlab.learners.softmax import multiply_add, polynomial

# Where w (z + 2) is below this, the series errs by less than 1e-11.
_NARROW = 1.4
_N_TERMS = 8


def _series() -> Floats:
    """log(mass / (w times the density at z)), as the coefficient of w^2i (wz)^2j for each i and j.

    The ratio is the mean of exp(-zt - t^2 / 2) over t within w / 2 of 0, which expands term by term.
    """
    # With room after each row, a product of two such tables is a plain convolution.
    ratio = np.zeros((_N_TERMS, 2 * _N_TERMS))
    for i, j in np.ndindex(_N_TERMS, _N_TERMS):
        mean_power = 1 / (4 ** (i + j) * (2 * (i + j) + 1))
        ratio[i, j] = mean_power * (-0.5) ** i / (math.factorial(i) * math.factorial(2 * j)) if i or j else 0.0
    power, logarithm = ratio, ratio.copy()
    for exponent in range(2, 2 * _N_TERMS):
        power = -np.convolve(power.ravel(), ratio.ravel())[: ratio.size].reshape(ratio.shape)
        power[:, _N_TERMS:] = 0.0
        logarithm += power / exponent
    return logarithm[:, :_N_TERMS].copy()


# The highest powers first, of wz and then of w.
_SERIES = tuple(map(tuple, _series()[::-1, ::-1].T.tolist()))


@helper
def narrow_below(width: float) -> float:
    """The z up to which `log_of_narrow` holds."""
    return _NARROW / width - 2


@helper
def expand(width: float, log_peak: float) -> tuple[float, ...]:
    """The series for strips of one width, given log(width times the density at 0). A tuple stays in registers."""
    a, b, c, d, e, f, g, h = _SERIES
    square = width * width
    return (
        polynomial(a, square),
        polynomial(b, square),
        polynomial(c, square),
        polynomial(d, square),
        polynomial(e, square),
        polynomial(f, square),
        polynomial(g, square),
        polynomial(h, square) + log_peak,
    )


@helper
def log_of_narrow(z: float, width: float, terms: tuple[float, ...]) -> float:
    """A polynomial, which vectorises and does not cancel, as the difference of two tails would."""
    return float(multiply_add(-0.5 * z, z, polynomial(terms, (z * width) * (z * width))))


@helper
def log_of_any(z: float, width: float) -> float:
    """For z >= 0. It comes from the upper tail, where `erfc` is accurate."""
    return math.log((math.erfc((z - width / 2) * math.sqrt(0.5)) - math.erfc((z + width / 2) * math.sqrt(0.5))) / 2)
