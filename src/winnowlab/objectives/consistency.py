"""Liu and Setiono's consistency: the share of rows that have the commonest class among the rows that look alike."""

import numpy as np

from winnowlab.core.arrays import Floats, Indices, Ints, Words
from winnowlab.core.bits import random_word
from winnowlab.core.jit import helper, kernel
from winnowlab.core.pool import parallel_blocks
from winnowlab.core.subsets import Moves, Scores
from winnowlab.data.codes import Codes
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import stored_cells, stored_rows
from winnowlab.data.views.bins import mdl_bins

_STEPS_PER_ROW = 8


class ConsistencyObjective:
    """Rows are grouped by a 64-bit key, the sum of each bin's number times a random word for its column.

    So a move, in or out, changes the parent's keys by the flipped columns alone. Missing is a bin of its own.
    """

    def __init__(self, data: Dataset) -> None:
        self._data, self._bins = data, data.view(mdl_bins)

    def score(self, moves: Moves) -> Scores:
        return Scores(self._measure(moves)[:, 0] / self._data.weights.sum(), np.empty((moves.n_moves, 0)))

    def conflicts(self, moves: Moves) -> Floats:
        """The pairs of rows that look alike and differ in class. It can fall where consistency cannot rise."""
        return self._measure(moves)[:, 1]

    def _measure(self, moves: Moves) -> Floats:
        data, results = self._data, np.empty((moves.n_moves, 2))
        signs = np.ones(data.n_features, np.int64)
        signs[moves.parent] = -1

        def measure(start: int, stop: int) -> None:
            keys = np.zeros(data.n_rows, np.uint64), np.empty(data.n_rows, np.uint64), np.empty(data.n_rows, np.uint64)
            slots = np.empty(4 << data.n_rows.bit_length(), np.uint32)
            counts = np.zeros((data.n_rows, data.n_classes))
            rows = (self._bins, data.y, data.weights)
            _measure(*rows, moves.between(start, stop), signs, *keys, slots, counts, results[start:stop])

        parallel_blocks(measure, moves.n_moves, _STEPS_PER_ROW * data.n_rows)
        return results


@kernel
def _measure(
    bins: Codes,
    y: Indices,
    weights: Floats,
    moves: Moves,
    signs: Ints,
    parent_keys: Words,
    keys: Words,
    group_keys: Words,
    slots: Indices,
    counts: Floats,
    results: Floats,
) -> None:
    """For each move, the weight of its groups' commonest classes and its conflicts.

    Moves that flip only one-bin columns, as most do on wide data, share one result.
    """
    for column in moves.parent:
        _add_column(bins, column, 1, parent_keys)
    idle_move = -1
    for move in range(len(results)):
        flips = moves.flips[moves.starts[move] : moves.starts[move + 1]]
        is_idle = True
        for column in flips:
            is_idle &= bins.level_starts[column + 1] - bins.level_starts[column] + bins.has_missing[column] < 2
        if is_idle and idle_move >= 0:
            results[move, 0], results[move, 1] = results[idle_move, 0], results[idle_move, 1]
            continue
        idle_move = move if is_idle else idle_move
        for row in range(len(keys)):
            keys[row] = parent_keys[row]
        for column in flips:
            _add_column(bins, column, signs[column], keys)
        results[move, 0], results[move, 1] = _drain(counts, _group(keys, y, weights, group_keys, slots, counts))


@helper
def _add_column(bins: Codes, column: int, sign: int, keys: Words) -> None:
    """Bins count from the bin of zero, so a sparse column touches only its stored cells."""
    word, zero = random_word(np.uint64(0), column) * np.uint64(sign), np.uint64(bins.zero_codes[column])
    cells, rows = stored_cells(bins.matrix, column), stored_rows(bins.matrix, column)
    for position in range(len(cells)):
        keys[rows[position]] += word * (np.uint64(cells[position]) - zero)


@helper
def _group(keys: Words, y: Indices, weights: Floats, group_keys: Words, slots: Indices, counts: Floats) -> int:
    """Count each group's classes, finding groups by linear probing. A slot holds a group plus 1, or 0 if free."""
    for place in range(len(slots)):
        slots[place] = 0
    n_groups, mask, one = 0, np.uint64(len(slots) - 1), np.uint64(1)
    for row in range(len(keys)):
        slot = (keys[row] >> np.uint64(32)) & mask
        while slots[slot] and group_keys[slots[slot] - one] != keys[row]:
            slot = (slot + one) & mask
        if not slots[slot]:
            group_keys[n_groups] = keys[row]
            n_groups += 1
            slots[slot] = n_groups
        counts[slots[slot] - one, y[row]] += weights[row]
    return n_groups


@helper
def _drain(counts: Floats, n_groups: int) -> tuple[float, float]:
    """Sum up the groups, and leave their counts at 0 for the next move."""
    consistent, conflicts = 0.0, 0.0
    for group in range(n_groups):
        most, before = 0.0, 0.0
        for label in range(counts.shape[1]):
            count, counts[group, label] = counts[group, label], 0.0
            most = max(most, count)
            conflicts += count * before
            before += count
        consistent += most
    return consistent, conflicts
