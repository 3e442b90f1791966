"""Turning rows' weights and targets into the whole numbers that the trees add up."""

from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Indices, Ints, by_first_appearance
from winnowlab.data.dataset import Dataset
from winnowlab.learners.forest.state import MOST_DRAWS

# The weights sum to less than 2 to this power. With 4 bits for repeated draws, two such sums fit one word.
_WEIGHT_BITS = 26
# A numeric target needs more of the word than a class does.
_WEIGHT_BITS_BESIDE_NUMBERS = 22
_WORD_BITS = 62


class Amounts(NamedTuple):
    """What `Training` holds of the rows. A leaf's mean, times `unit` plus `origin`, is in the target's own terms."""

    amounts: Ints
    weight_bits: int
    lanes: Indices
    targets: Floats
    origin: float = 0.0
    unit: float = 1.0

    @classmethod
    def of(cls, data: Dataset) -> "Amounts":
        return _of_numbers(data) if data.target.numeric else _of_classes(data)


def _of_classes(data: Dataset) -> Amounts:
    weights, weight_bits = _whole(data.weights, _WEIGHT_BITS)
    classes = by_first_appearance(data.y).astype(np.uint32)
    lanes, is_counted = (classes, True) if classes.max() > 1 else (np.zeros_like(classes), classes == 0)
    return Amounts(weights + ((weights * is_counted) << weight_bits), weight_bits, lanes, classes.astype(np.float64))


def _of_numbers(data: Dataset) -> Amounts:
    """Distances from the median are rounded to the finest grid on which all of them together still fit."""
    weights, weight_bits = _whole(data.weights, _WEIGHT_BITS_BESIDE_NUMBERS)
    origin = float(np.median(data.outcome))
    widest = float(np.abs(data.outcome - origin).max())
    weighted = weights * ((data.outcome - origin) / widest)
    steps = 2.0 ** (_WORD_BITS - weight_bits - np.frexp(MOST_DRAWS * np.abs(weighted).sum())[1])
    amounts = weights + (np.rint(weighted * steps).astype(np.int64) << weight_bits)
    return Amounts(amounts, weight_bits, np.zeros(data.n_rows, np.uint32), data.outcome, origin, widest / steps)


def _whole(weights: Floats, bits: int) -> tuple[Ints, int]:
    """The smallest whole numbers in the weights' proportions that a power of two gives, and the bits for their sums."""
    bits = max(bits, len(weights).bit_length() + 1)
    whole = np.maximum(np.ldexp(weights, bits - np.frexp(weights.sum())[1]), 1).astype(np.int64)
    every_bit = np.bitwise_or.reduce(whole)
    whole //= every_bit & -every_bit
    return whole, (MOST_DRAWS * int(whole.sum())).bit_length()
