"""Bins of about equal weight, cut without a look at the target.

Supervised bins leave a column uncut if it tells the target only together with another, and spoil a test on them.
"""

import numpy as np

from winnowlab.core.arrays import Flags, Floats, Indices
from winnowlab.core.jit import kernel
from winnowlab.data.codes import Codes, blank_codes, column_levels, encode
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import Matrix
from winnowlab.data.views.bins import write_bins
from winnowlab.data.views.tallies import blank_table, tally

# A numeric column with no more distinct values than this is taken to be binned already.
FEW_VALUES = 10


def even_bins(data: Dataset, n_bins: int) -> Codes:
    """A bin's level is its greatest value. Nominal columns keep their labels."""
    codes = data.codes
    return _merged(codes, (data.label_counts == 0) & (codes.level_counts > FEW_VALUES), data.weights, n_bins)


def target_bins(data: Dataset, n_bins: int) -> Indices:
    """Each row's class, or the bin of its number."""
    if not data.target.numeric:
        return data.y
    codes = outcome_codes(data)
    return _merged(codes, codes.level_counts > FEW_VALUES, data.weights, n_bins).matrix.cells


def outcome_codes(data: Dataset) -> Codes:
    """A numeric target as a coded column."""
    return encode(Matrix.from_dense(data.outcome[:, np.newaxis]))


def midranks(codes: Codes, weights: Floats) -> Floats:
    """For each level, the share of its column's known weight that lies below it, plus half of its own."""
    shares, no_class = np.empty(len(codes.levels)), np.zeros(len(weights), np.uint32)
    _find_midranks(codes, no_class, weights, weights.sum(keepdims=True), blank_table(codes, 1), shares)
    return shares


def _merged(codes: Codes, is_cut: Flags, weights: Floats, n_bins: int) -> Codes:
    if not is_cut.any():
        return codes
    bins = blank_codes(codes.matrix._replace(cells=np.empty_like(codes.matrix.cells)), len(codes.levels))
    bin_of = np.empty(codes.level_counts.max() + 1, np.uint32)
    _merge_levels(codes, is_cut, midranks(codes, weights), n_bins, bin_of, bins)
    return bins._replace(levels=bins.levels[: bins.level_starts[-1]].copy(), has_missing=codes.has_missing)


@kernel
def _find_midranks(codes: Codes, no_class: Indices, weights: Floats, total: Floats, table: Floats, out: Floats) -> None:
    """`midranks`, as a running sum over each column's tally: the codes are in order already, so nothing is sorted."""
    for column in range(len(codes.zero_codes)):
        height, below = tally(codes, column, no_class, weights, total, table), 0.0
        shares, known = out[codes.level_starts[column] :], total[0] - table[height, 0]
        for level in range(height):
            shares[level] = (below + table[level, 0] / 2) / known
            below += table[level, 0]


@kernel
def _merge_levels(codes: Codes, is_cut: Flags, midranks: Floats, n_bins: int, bin_of: Indices, bins: Codes) -> None:
    """Bin each column's levels, and then its cells by a look-up.

    A level goes to the bin that its middle falls in, so a common value does not swallow its rare neighbours.
    """
    for column in range(len(is_cut)):
        levels, shares = column_levels(codes, column), midranks[codes.level_starts[column] :]
        first, count, last = bins.level_starts[column], 0, -1
        for level in range(len(levels)):
            part = int(shares[level] * n_bins) if is_cut[column] else level
            count, last = count + (part != last), part
            bin_of[level], bins.levels[np.uint64(first + count - 1)] = count - 1, levels[level]
        bin_of[len(levels)] = count
        write_bins(codes, column, bin_of, bins)
        bins.level_starts[column + 1] = first + count
