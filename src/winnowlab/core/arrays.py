"""The few array types that cross module borders, and small functions of them. Kernels use only these types."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
# Unsigned, so that a kernel that indexes by them skips the check for negative positions.
Indices = NDArray[np.uint32]
Words = NDArray[np.uint64]

_FIRST_ROWS = 2000
_FEWEST_FOR_TWO_SORTS = 2000


def by_first_appearance(codes: ArrayLike) -> Ints:
    """Renumber classes or groups from 0, so that a result cannot depend on what they are called."""
    _, first_rows, inverse = np.unique(_narrowed(codes), return_index=True, return_inverse=True)
    return first_rows.argsort().argsort()[inverse]


def in_order_of_appearance(codes: NDArray[np.integer]) -> Ints:
    """The classes or groups that occur, in an order that does not depend on what they are called."""
    # All that can occur mostly do so in the first rows.
    for some in (codes[:_FIRST_ROWS], codes):
        distinct, first_rows = np.unique(_narrowed(some), return_index=True)
        if len(some) == len(codes) or len(distinct) > int(codes.max()) - int(codes.min()):
            break
    return distinct[first_rows.argsort()].astype(np.int64)


def rising_order(values: Floats) -> Ints:
    """As a stable argsort of numbers without NaN. NumPy's other sorts are vectorised, and two of them are quicker."""
    if len(values) < _FEWEST_FOR_TWO_SORTS:
        return values.argsort(kind="stable")
    order, shift = values.argsort(), len(values).bit_length()
    ordered = values[order]
    order[1:] |= (ordered[1:] != ordered[:-1]).cumsum() << shift
    order.sort()
    return order & ((1 << shift) - 1)


def stable_order(classes: ArrayLike) -> Ints:
    """The rows class after class, and within a class as they came."""
    return _narrowed(classes).argsort(kind="stable")


def places_in_class(classes: NDArray[np.integer]) -> Ints:
    """For each row, how many earlier ones have its class. Of shuffled rows, those below a quota are a fair sample."""
    places, sizes = np.empty(len(classes), np.int64), np.bincount(classes)
    places[stable_order(classes)] = np.arange(len(classes)) - np.repeat(sizes.cumsum() - sizes, sizes)
    return places


def mid_ranks(values: Floats) -> Floats:
    """Ranks from 1 upwards; equal values share the mean of theirs."""
    _, levels, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((counts.cumsum() - (counts - 1) / 2)[levels])


def are_whole(values: Floats) -> bool:
    return bool((values == np.floor(values)).all() and np.isfinite(values).all())


def _narrowed(codes: ArrayLike) -> NDArray[Any]:
    """NumPy sorts numbers of 16 bits by radix, which is several times quicker than by comparing them."""
    array = np.asarray(codes)
    fits = array.dtype.kind in "iu" and array.min(initial=0) >= 0 and array.max(initial=0) < 1 << 16
    return array.astype(np.uint16) if fits else array
