"""The few array types that cross module borders. Kernels keep one signature by using only these."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
# Unsigned, so that a kernel that indexes by them skips the check for negative positions.
Indices = NDArray[np.uint32]
Words = NDArray[np.uint64]
