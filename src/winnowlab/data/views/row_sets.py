"""The rows of each bin as a bit set, so that a cell of two columns' table is a population count."""

from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Ints, Words
from winnowlab.core.jit import kernel
from winnowlab.data.codes import Codes
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import stored_cells

# A table's cell costs a step for every 64 rows, so with more bins than this a plain tally is as quick.
_MOST_BINS = 12


class RowSets(NamedTuple):
    """In dense data without weights, a column of few bins has a set for each, and then one of its missing rows."""

    starts: Ints  # where each column's sets begin
    bits: Words  # sets x words

    @classmethod
    def of(cls, data: Dataset, bins: Codes) -> "RowSets":
        has_bits = (bins.level_counts <= _MOST_BINS) & (not data.sparse and (data.weights == 1).all())
        starts = np.concatenate(([0], ((bins.level_counts + 1) * has_bits).cumsum()))
        sets = cls(starts, np.zeros((starts[-1], (data.n_rows + 63) // 64), np.uint64))
        _set_bits(bins, *sets)
        return sets


@kernel
def _set_bits(bins: Codes, bit_starts: Ints, bits: Words) -> None:
    """Fill each bin's set of rows. A word is gathered in a register, by comparisons that vectorise."""
    for column in range(len(bit_starts) - 1):
        cells = stored_cells(bins.matrix, column)
        for code in range(bit_starts[column + 1] - bit_starts[column] - 1 + bins.has_missing[column]):
            for place in range(bits.shape[1]):
                part, word = cells[64 * place : 64 * place + 64], np.uint64(0)
                for row in range(len(part)):
                    word |= np.uint64(part[row] == code) << np.uint64(row)
                bits[bit_starts[column] + code, place] = word
