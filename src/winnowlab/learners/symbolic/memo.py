"""Remembering what a column offered on a set of rows.

The subsets of one search have most columns in common, so their models mostly begin alike and ask the same
questions. A set of rows is known by a 64-bit hash of the conditions that led to it. Each key has one slot, where a
newer answer displaces an older one, so the memo changes the time that a model takes and never the model.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from winnowlab.core.bits import random_word
from winnowlab.core.jit import helper

Memo = NDArray[Any]

_CELLS_PER_SLOT = 4
_MOST_SLOT_BITS = 16
# Fewer rows are as quick to sweep again, and more columns would only displace one another's answers.
_LEAST_ROWS, _MOST_COLUMNS = 24, 512


def blank_memo(answer: np.dtype[Any], n_cells: int) -> Memo:
    """A power of two of slots, and one more for answers that are not kept. An answer has a field `key`."""
    return np.zeros((1 << min((n_cells // _CELLS_PER_SLOT).bit_length(), _MOST_SLOT_BITS)) + 1, answer)


@helper
def extend(key: int, value: int) -> int:
    return int(np.int64(random_word(np.uint64(key), value)))


@helper
def claim_slot(memo: Memo, key: int, column: int, n_rows: int, n_columns: int) -> tuple[int, bool]:
    """Where a column's answer belongs, and whether it is there. If not, the caller must fill it in."""
    if n_rows < _LEAST_ROWS or n_columns > _MOST_COLUMNS:
        return len(memo) - 1, False
    key = extend(key, column)
    slot = key & (len(memo) - 2)
    is_there = memo[slot]["key"] == key
    memo[slot]["key"] = key
    return slot, is_there
