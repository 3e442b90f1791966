"""How much one binned column tells about others."""

import numpy as np

from winnowlab.core.arrays import Floats, Indices, Ints, Words
from winnowlab.core.bits import popcount
from winnowlab.core.jit import helper, kernel
from winnowlab.core.pool import parallel_blocks
from winnowlab.data.codes import Codes
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import expand_column
from winnowlab.data.views.row_sets import RowSets
from winnowlab.data.views.tallies import spread_missing, symmetrical_uncertainty, tally

_STEPS_PER_TABLE = 200


class Redundancy:
    """Symmetrical uncertainty between columns, computed only for the pairs that are asked for."""

    def __init__(self, data: Dataset, bins: Codes) -> None:
        self._bins, self._weights, self._bin_counts = bins, data.weights, bins.level_counts
        self._bit_starts, self._bits = RowSets.of(data, bins)
        self._all_have_bits = bool(np.diff(self._bit_starts).all())

    def between(self, column: int, others: Ints) -> Floats:
        """Missing values are spread by the frequencies of the known ones, in both directions."""
        bins, weights, width = self._bins, self._weights, int(self._bin_counts[column])
        found = np.zeros(len(others))
        if width < 2 or len(others) == 0:
            return found
        most_lines = self._bin_counts[others].max() + 1

        def compare(start: int, stop: int) -> None:
            own = np.empty(0 if self._all_have_bits else len(weights), np.uint32), np.zeros(width + 1)
            scratch = np.empty((most_lines, width + 1)), np.empty(width)
            bits = self._bit_starts, self._bits
            _compare(bins, weights, *bits, column, others[start:stop], *own, *scratch, found[start:stop])

        steps = self._bits.shape[1] * most_lines * width if self._all_have_bits else 3 * bins.matrix.cells_per_column
        parallel_blocks(compare, len(others), steps + _STEPS_PER_TABLE)
        return found


@kernel
def _compare(
    bins: Codes,
    weights: Floats,
    bit_starts: Ints,
    bits: Words,
    column: int,
    others: Ints,
    own: Indices,
    own_totals: Floats,
    table: Floats,
    totals: Floats,
    found: Floats,
) -> None:
    """Fill each table from bit sets where both columns have them, and else by a tally of the other's stored cells."""
    if len(own):
        expand_column(bins.matrix, column, bins.zero_codes[column], own)
        for row in range(len(own)):
            own_totals[own[row]] += weights[row]
    own_bits, width = bits[bit_starts[column] : bit_starts[column + 1]], len(totals)
    for place, other in enumerate(others):
        other_bits = bits[bit_starts[other] : bit_starts[other + 1]]
        if len(own_bits) and len(other_bits):
            height = len(other_bits) - 1
            _intersect(other_bits, own_bits, table)
        else:
            height = tally(bins, other, own, weights, own_totals, table)
        if bins.has_missing[other] or bins.has_missing[column]:
            spread_missing(table, height, width, totals)
        found[place] = symmetrical_uncertainty(table, height, width, totals)


@helper
def _intersect(lines: Words, places: Words, table: Floats) -> None:
    for line in range(len(lines)):
        for place in range(len(places)):
            count = 0
            for word in range(lines.shape[1]):
                count += popcount(lines[line, word] & places[place, word])
            table[line, place] = count
