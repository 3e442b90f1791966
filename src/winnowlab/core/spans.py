"""Which spans of a text are spelled alike, found without making a Python string of any."""

import numpy as np
from numpy.typing import NDArray

from winnowlab.core.arrays import Indices, Ints
from winnowlab.core.jit import helper, kernel

Bytes = NDArray[np.uint8]

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


def number_spans(text: Bytes, starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """Number the spellings as they first appear. Gives each one's first span, and each span's number."""
    slots = np.zeros(2 << len(starts).bit_length(), np.uint32)
    firsts, numbers = np.empty(len(starts), np.int64), np.empty(len(starts), np.int64)
    return firsts[: _number_spans(text, starts, stops, slots, firsts, numbers)], numbers


@kernel
def _number_spans(text: Bytes, starts: Ints, stops: Ints, slots: Indices, firsts: Ints, numbers: Ints) -> int:
    """Look each span up in a hash table whose keys are the text's own bytes. A slot holds a number plus 1."""
    count, one, mask = 0, np.uint64(1), np.uint64(len(slots) - 1)
    for span in range(len(starts)):
        start, length, digest = np.uint64(starts[span]), np.uint64(stops[span] - starts[span]), np.uint64(0)
        for at in range(start, start + length):
            digest = (digest + np.uint64(text[at])) * _GOLDEN_RATIO
        slot = (digest >> np.uint64(32)) & mask
        while slots[slot]:
            other = np.uint64(firsts[slots[slot] - one])
            if _is_same(text, start, length, np.uint64(starts[other]), np.uint64(stops[other])):
                break
            slot = (slot + one) & mask
        if not slots[slot]:
            firsts[count] = span
            count += 1
            slots[slot] = count
        numbers[span] = slots[slot] - 1
    return count


@helper
def _is_same(text: Bytes, start: np.uint64, length: np.uint64, other: np.uint64, other_stop: np.uint64) -> bool:
    if other_stop - other != length:
        return False
    offset = np.uint64(0)
    while offset < length and text[start + offset] == text[other + offset]:
        offset += np.uint64(1)
    return bool(offset == length)
