"""Rank correlations with a numeric target, at a cost that follows a column's stored cells.

A row's or a level's `standing` is the weight below it less that above it: twice its mid-rank, centred. One level of
each column, the zeros of a sparse one, is the pivot. Its rows are never visited: the totals give their share.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Indices, Ints
from winnowlab.core.jit import helper, kernel
from winnowlab.core.pool import parallel_blocks
from winnowlab.data.codes import Codes
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import stored_cells, stored_rows
from winnowlab.data.views.indicators import mean_of_indicators

_STEPS_PER_CELL = 30


class _Target(NamedTuple):
    levels: Indices  # of each row
    weights: Floats
    totals: Floats  # the weight of each level


class _Room(NamedTuple):
    sizes: Floats  # by the column's level, as are the next two
    standings: Floats
    ends: Ints
    order: Indices  # the rows of each level but the pivot, side by side
    known: Floats  # by the target's level, as are the rest
    target_standings: Floats
    tree: Floats  # Fenwick's, of the rows passed
    passed: Floats
    in_level: Floats


class Pairs(NamedTuple):
    """What the coefficients need, for each column, over the rows in which it is known."""

    surplus: Floats  # by mid-ranks, their product; by pairs, those in the same order less those in opposite orders
    spreads: Floats  # of the column times that of the target: squared mid-ranks, or untied pairs
    untied: Floats  # pairs that differ in both
    known: Floats  # the rows' weight
    triples: Floats  # as `spreads`, of the signed triples of rows that the variance of Kendall's surplus needs


def by_known_rows(data: Dataset, score: Callable[[Dataset], Floats]) -> Floats:
    """`score` of the numeric columns, and its mean over the labels of the nominal ones, without their gaps."""
    scores, nominal = score(data), np.flatnonzero(data.label_counts)
    has_gaps = data.codes.has_missing[nominal]
    if not has_gaps.all():
        scores[nominal[~has_gaps]] = mean_of_indicators(data, nominal[~has_gaps], score)
    for column in nominal[has_gaps]:
        alone = data.take_columns([column])
        known = np.flatnonzero(~np.isnan(alone.values.to_columns()[0]))
        scores[column] = mean_of_indicators(alone.take_rows(known), np.array([0]), score)[0] if len(known) else 0.0
    return scores


def count_pairs(data: Dataset, *, by_ranks: bool) -> Pairs:
    codes, levels = data.codes, np.unique(data.outcome, return_inverse=True)[1].astype(np.uint32)
    target = _Target(levels, data.weights, np.bincount(levels, data.weights).astype(np.float64))
    pairs, height = Pairs(*np.zeros((5, data.n_features))), codes.level_counts.max(initial=0) + 2

    def count(start: int, stop: int) -> None:
        lists = np.empty(height, np.int64), np.empty(data.n_rows, np.uint32)
        room = _Room._make((*np.empty((2, height)), *lists, *np.zeros((5, len(target.totals) + 1))))
        _count_columns(codes, target, by_ranks, start, stop, room, pairs)

    parallel_blocks(count, data.n_features, _STEPS_PER_CELL * codes.matrix.cells_per_column)
    return pairs


@kernel
def _count_columns(
    codes: Codes, target: _Target, by_ranks: bool, start: int, stop: int, room: _Room, out: Pairs
) -> None:
    """Fill in each column's `Pairs`. A Fenwick tree counts the pairs in n log n steps.

    The target is ranked again only where a column's gaps change its rows.
    """
    total = target_squares = target_ties = 0.0
    for column in range(start, stop):
        cells, rows = stored_cells(codes.matrix, column), stored_rows(codes.matrix, column)
        height, pivot = codes.level_starts[column + 1] - codes.level_starts[column], codes.zero_codes[column]
        if column == start or codes.has_missing[column] or codes.has_missing[column - 1]:
            total = _leave_out_gaps(cells, rows, height, target, room.known)
            target_squares, target_ties = _stand(room.known[:-1], total, room.target_standings)
        out.known[column] = total
        if height < 2:
            continue
        _weigh_levels(cells, rows, target.weights, total, pivot, room.sizes[: height + 1])
        squares, ties = _stand(room.sizes[:height], total, room.standings)
        # By pairs, a row counts only by its side of the pivot.
        middle, surplus = room.standings[pivot], 0.0
        for level in range(height):
            room.standings[level] = room.standings[level] - middle if by_ranks else np.sign(level - np.int64(pivot))
        room.standings[height] = 0.0
        for position in range(len(cells)):
            row = rows[position]
            surplus += room.standings[cells[position]] * target.weights[row] * room.target_standings[target.levels[row]]
        if by_ranks:
            out.surplus[column], out.spreads[column] = surplus, squares * target_squares
            continue
        _sort_rows(cells, rows, height, pivot, room)
        correction, double_ties = _walk_up(target, height, pivot, room)
        out.surplus[column] = surplus + correction
        out.spreads[column] = (total * total - ties) * (total * total - target_ties) / 4
        out.triples[column] = (squares - total * total + ties) * (target_squares - total * total + target_ties)
        out.untied[column] = (total * total - ties + double_ties) / 2


@helper
def _leave_out_gaps(cells: Indices, rows: Indices, height: int, target: _Target, known: Floats) -> float:
    for level in range(len(target.totals)):
        known[level] = target.totals[level]
    for position in range(len(cells)):
        known[target.levels[rows[position]]] -= target.weights[rows[position]] * (cells[position] == height)
    total = 0.0
    for weight in known:
        total += weight
    return total


@helper
def _weigh_levels(cells: Indices, rows: Indices, weights: Floats, total: float, pivot: int, sizes: Floats) -> None:
    for level in range(len(sizes)):
        sizes[level] = 0.0
    for position in range(len(cells)):
        sizes[cells[position]] += weights[rows[position]]
    for level in range(len(sizes) - 1):
        total -= sizes[level]
    sizes[pivot] += total


@helper
def _stand(sizes: Floats, total: float, standings: Floats) -> tuple[float, float]:
    """Write each level's standing. Returns the rows' sum of its squares, and the sum of the squared sizes."""
    below = squares = ties = 0.0
    for level in range(len(sizes)):
        size = sizes[level]
        standings[level] = standing = 2 * below + size - total
        below, squares, ties = below + size, squares + size * standing * standing, ties + size * size
    return squares, ties


@helper
def _sort_rows(cells: Indices, rows: Indices, height: int, pivot: int, room: _Room) -> None:
    """A counting sort. Afterwards a level's rows lie from `ends[level]` to `ends[level + 1]`."""
    for level in range(height + 1):
        room.ends[level] = 0
    for code in cells:
        room.ends[code] += code != pivot and code != height
    for level in range(height):
        room.ends[level + 1] += room.ends[level]
    for position in range(len(cells)):
        if cells[position] != pivot and cells[position] != height:
            room.ends[cells[position]] -= 1
            room.order[room.ends[cells[position]]] = rows[position]


@helper
def _walk_up(target: _Target, height: int, pivot: int, room: _Room) -> tuple[float, float]:
    """Set each level's rows against those passed, and leave the room clean.

    Returns what the pairs outside the pivot add to the surplus, of which those across it are already there twice,
    and the squared weights of the rows that tie on both sides, less those of the rows that tie on the target.
    """
    surplus = ties = weight_passed = 0.0
    for level in range(height):
        if level == pivot and weight_passed > 0:
            surplus -= 2 * _against_passed(
                room.order[room.ends[level] : room.ends[height]], target, weight_passed, room
            )
        rows = room.order[room.ends[level] : room.ends[level + 1]]
        surplus += _against_passed(rows, target, weight_passed, room)
        for row in rows:
            own, weight = target.levels[row], target.weights[row]
            in_pivot = room.known[own] - room.passed[own]
            ties += 2 * weight * (room.in_level[own] + weight - in_pivot)
            room.in_level[own] += weight
            room.passed[own] += weight
            weight_passed += weight
            node = np.uint64(own + 1)
            while node < len(room.tree):
                room.tree[node] += weight
                node += node & (~node + np.uint64(1))
        for row in rows:
            room.in_level[target.levels[row]] = 0.0
    for row in room.order[: room.ends[height]]:
        room.passed[target.levels[row]], place = 0.0, np.int64(target.levels[row]) + 1
        while place < len(room.tree) and room.tree[place]:
            room.tree[place] = 0.0
            place += place & -place
    return surplus, ties


@helper
def _against_passed(rows: Indices, target: _Target, weight_passed: float, room: _Room) -> float:
    """Pairs of these rows with those passed: where these have the higher target, less where they have the lower."""
    surplus = 0.0
    for row in rows:
        below, node = 0.0, np.uint64(target.levels[row])
        while node:
            below += room.tree[node]
            node &= node - np.uint64(1)
        surplus += target.weights[row] * (2 * below + room.passed[target.levels[row]] - weight_passed)
    return surplus
