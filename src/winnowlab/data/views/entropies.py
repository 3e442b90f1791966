"""The joint entropy of each binned column with one grouping of the rows: all that information criteria need."""

import functools
from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Indices, Ints, Words
from winnowlab.core.bits import popcount
from winnowlab.core.jit import helper, kernel
from winnowlab.core.pool import parallel_blocks
from winnowlab.core.runs import take_runs
from winnowlab.data.codes import Codes
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import expand_column
from winnowlab.data.views.row_sets import RowSets
from winnowlab.data.views.tallies import tabulate_logs, tally, x_log_x

# With more groups than this, a plain tally is as quick as bit sets.
_MOST_GROUPS_AS_BITS = 64
_MOST_TABLE_CELLS = 1 << 22
_SETS_AT_ONCE = 264


class Scope(NamedTuple):
    """The columns that are asked about, with the bit sets of their filled bins side by side."""

    columns: Ints
    set_starts: Ints
    bits_by_word: Words

    def take(self, places: Ints) -> "Scope":
        sets, starts = take_runs(self.set_starts, places)
        return Scope(self.columns[places], starts, self.bits_by_word.take(sets, axis=1))


class Entropies:
    """In bits. Missing values are a bin of their own."""

    def __init__(self, data: Dataset, bins: Codes, target: Indices) -> None:
        self._bins, self._weights, self._logs = bins, data.weights, tabulate_logs(data.weights)
        self._total, self._heights = float(data.weights.sum()), bins.level_counts + 1
        sets = RowSets.of(data, bins)
        by_word = np.ascontiguousarray(sets.bits.T)
        self._has_sets, is_filled = np.diff(sets.starts) > 0, by_word.any(axis=0)
        self._all_have_sets, self._is_wanted = self._has_sets.all(), np.ones(data.n_features, np.bool_)
        starts = np.append(0, is_filled.cumsum())[sets.starts]
        self.every = Scope(np.arange(data.n_features), starts, by_word.compress(is_filled, axis=1))
        self._target, self._n_targets = target, int(target.max()) + 1
        self.alone = self._with_groups(self.every, np.zeros(data.n_rows, np.uint32))
        self.with_target, self.of_target = self._with_groups(self.every, target), self._of_groups(target)

    def with_column(self, scope: Scope, column: int, *, and_target: bool = False) -> Floats:
        """H(each, column), or H(each, column, target). Where all columns have bit sets, no row is visited."""
        first, last = self.every.set_starts[column : column + 2]
        if self._all_have_sets and (last - first) * (self._n_targets if and_target else 1) <= _MOST_GROUPS_AS_BITS:
            bits = np.ascontiguousarray(self.every.bits_by_word[:, first:last].T)
            if and_target:
                bits = (bits[:, np.newaxis] & self._target_bits).reshape(-1, bits.shape[1])
            return self._entropies(self._sum_by_bits(scope, bits))
        own = self._rows_of(column)
        return self._with_groups(scope, _crossed(own, self._target) if and_target else own)

    def retire(self, column: int) -> None:
        """From now on its own entropies may be wrong."""
        self._is_wanted[column] = False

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

    def _with_groups(self, scope: Scope, groups: Indices) -> Floats:
        """H(column, groups) for each column, given a number for each row's group."""
        totals, columns = np.bincount(groups, self._weights).astype(np.float64), scope.columns
        by_bits, sums = self._has_sets[columns] & (len(totals) <= _MOST_GROUPS_AS_BITS), np.zeros(len(columns))
        if by_bits.any():
            sums = self._sum_by_bits(scope, self._as_bits(groups, len(totals)))
        others = np.flatnonzero(~by_bits & self._is_wanted[columns])
        fits = self._heights[columns[others]] * len(totals) <= _MOST_TABLE_CELLS
        if fits.any():
            sums[others[fits]] = self._sum_by_tally(columns[others[fits]], groups, totals)
        entropies = self._entropies(sums)
        for place in others[~fits].tolist():
            entropies[place] = self._of_groups(_crossed(self._rows_of(columns[place]), groups))
        return entropies

    def _entropies(self, sums: Floats) -> Floats:
        return np.asarray(np.log2(self._total) - sums / self._total)

    def _as_bits(self, groups: Indices, n_groups: int) -> Words:
        bits = np.zeros((n_groups, len(self.every.bits_by_word)), np.uint64)
        _set_group_bits(groups, bits)
        return bits

    def _sum_by_bits(self, scope: Scope, group_bits: Words) -> Floats:
        sums = np.zeros(len(scope.columns))

        def add(start: int, stop: int) -> None:
            scratch = np.empty((len(group_bits), _SETS_AT_ONCE), np.int64), np.empty(_SETS_AT_ONCE)
            starts = scope.set_starts[start : stop + 1]
            _add_intersections(scope.bits_by_word, group_bits, self._logs, starts, *scratch, sums[start:stop])

        parallel_blocks(add, len(sums), group_bits.size)
        return sums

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
    bits_by_word: Words, group_bits: Words, logs: Floats, starts: Ints, counts: Ints, by_set: Floats, sums: Floats
) -> None:
    """x log x over the counts of each column's sets in the groups.

    A vector holds one word of many sets, so none is reduced, and each pass over the counts takes two words.
    """
    last_word, column = len(bits_by_word) - 1, 0
    while column < len(sums):
        stop = column + 1
        while stop < len(sums) and starts[stop + 1] - starts[column] <= len(by_set):
            stop += 1
        first, end = starts[column], starts[stop]
        for word in range(0, last_word + 1, 2):
            one, other = bits_by_word[word, first:end], bits_by_word[min(word + 1, last_word), first:end]
            for group in range(len(group_bits)):
                masks = group_bits[group, word], group_bits[group, word + 1] if word < last_word else np.uint64(0)
                _count(one, other, masks, -np.int64(word > 0), counts[group])
        for place in range(end - first):
            total = 0.0
            for group in range(len(group_bits)):
                total += x_log_x(counts[group, place], logs)
            by_set[place] = total
        for own in range(column, stop):
            for part in by_set[starts[own] - first : starts[own + 1] - first]:
                sums[own] += part
        column = stop


@helper
def _count(one: Words, other: Words, masks: tuple[np.uint64, np.uint64], kept: np.int64, counts: Ints) -> None:
    for place in range(len(one)):
        counts[place] = (counts[place] & kept) + popcount(one[place] & masks[0]) + popcount(other[place] & masks[1])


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
