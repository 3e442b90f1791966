"""The joint entropy of each binned column with one grouping of the rows: all that information criteria need."""

import functools

import numpy as np

from winnowlab.core.arrays import Floats, Indices, Ints, Words
from winnowlab.core.bits import popcount
from winnowlab.core.jit import helper, kernel
from winnowlab.core.pool import parallel_blocks
from winnowlab.data.codes import Codes
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import expand_column
from winnowlab.data.views.row_sets import RowSets
from winnowlab.data.views.tallies import tabulate_logs, tally, x_log_x

# With more groups than this, a plain tally is as quick as bit sets.
_MOST_GROUPS_AS_BITS = 64
_MOST_TABLE_CELLS = 1 << 22
_SETS_AT_ONCE = 1024


class Entropies:
    """In bits. Missing values are a bin of their own."""

    def __init__(self, data: Dataset, bins: Codes, target: Indices) -> None:
        self._bins, self._weights, self._logs = bins, data.weights, tabulate_logs(data.weights)
        self._total, self._heights = float(data.weights.sum()), bins.level_counts + 1
        sets = RowSets.of(data, bins)
        self._has_sets = np.diff(sets.starts) > 0
        is_filled = sets.bits.any(axis=1)
        self._column_of_set = np.repeat(np.arange(data.n_features), np.diff(sets.starts))[is_filled]
        self._bits_by_word = np.ascontiguousarray(sets.bits[is_filled].T)
        self._target, self._n_targets = target, int(target.max()) + 1
        self.alone, self.with_target = self._with_groups(np.zeros(data.n_rows, np.uint32)), self._with_groups(target)
        self.of_target = self._of_groups(target)

    def with_column(self, column: int, *, and_target: bool = False) -> Floats:
        """H(each, column), or H(each, column, target). Where all columns have bit sets, no row is visited."""
        first, last = self._column_of_set.searchsorted([column, column + 1])
        if self._has_sets.all() and (last - first) * (self._n_targets if and_target else 1) <= _MOST_GROUPS_AS_BITS:
            bits = np.ascontiguousarray(self._bits_by_word[:, first:last].T)
            if and_target:
                bits = (bits[:, np.newaxis] & self._target_bits).reshape(-1, bits.shape[1])
            return self._entropies(self._sum_by_bits(bits))
        own = self._rows_of(column)
        return self._with_groups(_crossed(own, self._target) if and_target else own)

    @functools.cached_property
    def _target_bits(self) -> Words:
        return self._as_bits(self._target, self._n_targets)

    def _rows_of(self, column: int) -> Indices:
        """Each row's bin."""
        codes = np.empty(len(self._weights), np.uint32)
        _expand(self._bins, column, codes)
        return codes

    def _of_groups(self, groups: Indices) -> float:
        shares = np.bincount(groups, self._weights) / self._total
        return float(-(shares[shares > 0] * np.log2(shares[shares > 0])).sum())

    def _with_groups(self, groups: Indices) -> Floats:
        """H(column, groups) for each column, given a number for each row's group."""
        totals = np.bincount(groups, self._weights).astype(np.float64)
        by_bits = self._has_sets & (len(totals) <= _MOST_GROUPS_AS_BITS)
        sums = self._sum_by_bits(self._as_bits(groups, len(totals))) if by_bits.any() else np.zeros(len(by_bits))
        others = np.flatnonzero(~by_bits)
        fits = self._heights[others] * len(totals) <= _MOST_TABLE_CELLS
        if fits.any():
            sums[others[fits]] = self._sum_by_tally(others[fits], groups, totals)
        entropies = self._entropies(sums)
        for column in others[~fits].tolist():
            entropies[column] = self._of_groups(_crossed(self._rows_of(column), groups))
        return entropies

    def _entropies(self, sums: Floats) -> Floats:
        return np.asarray(np.log2(self._total) - sums / self._total)

    def _as_bits(self, groups: Indices, n_groups: int) -> Words:
        bits = np.zeros((n_groups, len(self._bits_by_word)), np.uint64)
        _set_group_bits(groups, bits)
        return bits

    def _sum_by_bits(self, group_bits: Words) -> Floats:
        bits, sums = self._bits_by_word, np.zeros(len(self._column_of_set))

        def add(start: int, stop: int) -> None:
            _add_intersections(bits, group_bits, self._logs, start, stop, np.empty(_SETS_AT_ONCE, np.int64), sums)

        parallel_blocks(add, len(sums), group_bits.size / 4)
        return np.bincount(self._column_of_set, sums, len(self._heights)).astype(np.float64)

    def _sum_by_tally(self, columns: Ints, groups: Indices, totals: Floats) -> Floats:
        sums, shape = np.empty(len(columns)), (self._heights[columns].max(), len(totals))

        def add(start: int, stop: int) -> None:
            task = self._bins, groups, self._weights, totals, self._logs
            _sum_tables(*task, columns[start:stop], np.empty(shape), sums[start:stop])

        parallel_blocks(add, len(columns), 3 * self._bins.matrix.cells_per_column + 10 * len(totals))
        return sums


def _crossed(first: Indices, second: Indices) -> Indices:
    """The groups of rows that agree in both."""
    pairs = first.astype(np.int64) * (int(second.max()) + 1) + second
    if pairs.max() > len(pairs):
        return np.unique(pairs, return_inverse=True)[1].astype(np.uint32)
    return np.asarray(((np.bincount(pairs) > 0).cumsum() - 1).astype(np.uint32)[pairs])


@kernel
def _expand(bins: Codes, column: int, out: Indices) -> None:
    """Write out every row's bin. A sparse column is one fill and its stored cells."""
    expand_column(bins.matrix, column, bins.zero_codes[column], out)


@kernel
def _set_group_bits(groups: Indices, bits: Words) -> None:
    """Each group's rows as a bit set, so that a population count later tallies 64 rows at once."""
    for row in range(len(groups)):
        bits[groups[row], row >> 6] |= np.uint64(1) << np.uint64(row & 63)


@kernel
def _add_intersections(
    bits_by_word: Words, group_bits: Words, logs: Floats, start: int, stop: int, counts: Ints, sums: Floats
) -> None:
    """For each set, x log x over its counts in the groups. A vector holds one word of many sets, so none is reduced."""
    for first in range(start, stop, len(counts)):
        part = sums[first : min(first + len(counts), stop)]
        for group in range(len(group_bits)):
            for place in range(len(part)):
                counts[place] = 0
            for word in range(len(bits_by_word)):
                _count(bits_by_word[word][first : first + len(part)], group_bits[group, word], counts)
            for place in range(len(part)):
                part[place] += x_log_x(counts[place], logs)


@helper
def _count(words: Words, mask: np.uint64, counts: Ints) -> None:
    for place in range(len(words)):
        counts[place] += popcount(words[place] & mask)


@kernel
def _sum_tables(
    bins: Codes,
    groups: Indices,
    weights: Floats,
    totals: Floats,
    logs: Floats,
    columns: Ints,
    table: Floats,
    sums: Floats,
) -> None:
    """x log x over each column's table, line by line, as the bit sets give it."""
    for place, column in enumerate(columns):
        sums[place] = 0.0
        for line in range(tally(bins, column, groups, weights, totals, table) + 1):
            in_line = 0.0
            for group in range(len(totals)):
                in_line += x_log_x(table[line, group], logs)
            sums[place] += in_line
