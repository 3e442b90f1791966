"""Rows that are equal on some columns, found by hashing. On a few columns most rows of a real table are repeats."""

import numpy as np

from winnowlab.core.arrays import Indices, Words
from winnowlab.core.jit import allocating_kernel

_ODD = 0x9E3779B97F4A7C15


@allocating_kernel
def number_distinct(bits: Words, chosen: Indices, start: int, stop: int, numbers: Indices, firsts: Indices) -> int:
    """Number a stretch of rows so that equal ones agree, and list the first of each kind. Returns the count of kinds.

    `bits` is a view of values with shape (columns, rows), so that a missing value equals another.
    """
    keys = np.zeros(stop - start, np.uint64)
    for column in chosen:
        cells = bits[column, start:stop]
        for row in range(len(keys)):
            mixed = keys[row] ^ cells[row]
            keys[row] = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(_ODD)
    size_bits = 2
    while 1 << size_bits < 4 * len(keys):
        size_bits += 1
    slots = np.zeros(1 << size_bits, np.uint32)  # each holds a row's place in the stretch, plus 1
    count = 0
    for row in range(len(keys)):
        slot = keys[row] >> np.uint64(64 - size_bits)
        while slots[slot]:
            other = slots[slot] - 1
            if keys[other] == keys[row]:
                unequal = np.uint64(0)
                for column in chosen:
                    unequal |= bits[column, start + row] ^ bits[column, start + other]
                if not unequal:
                    numbers[start + row] = numbers[start + other]
                    break
            slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
        else:
            slots[slot], numbers[start + row], firsts[count] = row + 1, count, start + row
            count += 1
    return count
