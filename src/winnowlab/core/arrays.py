"""The few array types that cross module borders. Kernels keep one signature by using only these."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
# Unsigned, so that a kernel that indexes by them skips the check for negative positions.
Indices = NDArray[np.uint32]
Words = NDArray[np.uint64]


def by_first_appearance(codes: ArrayLike) -> Ints:
    """Renumber classes or groups from 0, so that a result cannot depend on what they are called."""
    _, first_rows, inverse = np.unique(codes, return_index=True, return_inverse=True)
    return first_rows.argsort().argsort()[inverse]
