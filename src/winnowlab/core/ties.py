"""When two scores count as equal."""

import numpy as np

from winnowlab.core.arrays import Floats

# Scores that agree in this many bits, about 12 digits, differ only by rounding and count as tied.
_COMPARED_BITS = 40


def rounded(scores: Floats, bits: int = _COMPARED_BITS) -> Floats:
    fractions, exponents = np.frexp(scores)
    return np.asarray(np.ldexp(np.rint(fractions * 2.0**bits), exponents - bits))
