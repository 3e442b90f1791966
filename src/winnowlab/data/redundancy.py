"""How much one binned column tells about others."""

import numpy as np

from winnowlab.core.arrays import Floats, Indices, Ints
from winnowlab.core.jit import kernel
from winnowlab.core.pool import parallel_blocks
from winnowlab.data.codes import Codes
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import expand_column
from winnowlab.data.tallies import spread_missing, symmetrical_uncertainty, tally

_STEPS_PER_TABLE = 200


class Redundancy:
    """Symmetrical uncertainty between columns, computed only for the pairs that are asked for."""

    def __init__(self, data: Dataset, bins: Codes) -> None:
        self._bins, self._weights, self._bin_counts = bins, data.weights, bins.level_counts

    def between(self, column: int, others: Ints) -> Floats:
        """Missing values are spread by the frequencies of the known ones, in both directions."""
        bins, weights, width = self._bins, self._weights, int(self._bin_counts[column])
        found = np.zeros(len(others))
        if width < 2:
            return found
        own, own_totals = np.empty(len(weights), np.uint32), np.zeros(width + 1)
        _unpack(bins, column, weights, own, own_totals)
        most_lines = self._bin_counts[others].max(initial=0) + 1

        def compare(start: int, stop: int) -> None:
            scratch = np.empty((most_lines, width + 1)), np.empty(width)
            _compare(bins, own, own_totals, weights, others[start:stop], *scratch, found[start:stop])

        parallel_blocks(compare, len(others), 3 * bins.matrix.cells_per_column + _STEPS_PER_TABLE)
        return found


@kernel
def _unpack(bins: Codes, column: int, weights: Floats, own: Indices, own_totals: Floats) -> None:
    """A column's bin in every row, and the weight of each bin."""
    expand_column(bins.matrix, column, bins.zero_codes[column], own)
    for row in range(len(own)):
        own_totals[own[row]] += weights[row]


@kernel
def _compare(
    bins: Codes,
    own: Indices,
    own_totals: Floats,
    weights: Floats,
    others: Ints,
    table: Floats,
    totals: Floats,
    found: Floats,
) -> None:
    """Tally each other column against the unpacked one, which costs only its stored cells."""
    width = len(totals)
    for place in range(len(others)):
        height = tally(bins, others[place], own, weights, own_totals, table)
        if bins.has_missing[others[place]] or own_totals[width] > 0:
            spread_missing(table, height, width, totals)
        found[place] = symmetrical_uncertainty(table, height, width, totals)
