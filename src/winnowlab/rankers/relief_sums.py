"""What Relief and ReliefF share: each column's difference to near rows of other classes, less that to its own."""

from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Indices, Ints
from winnowlab.core.jit import helper, kernel
from winnowlab.core.lanes import WIDTH, Singles, aligned, padded
from winnowlab.core.pool import parallel_blocks
from winnowlab.data.dataset import Dataset
from winnowlab.learners.nearest.axes import Axes, relief_axes
from winnowlab.learners.nearest.dense import DensePoints, add_axes, dense_points, four_zeros, locate, store_four
from winnowlab.learners.nearest.order import Points, by_layout, estimate_line, put_nearest_first
from winnowlab.learners.nearest.pairs import Pairs, dense_differences, sparse_differences
from winnowlab.learners.nearest.shortlist import (
    Shortlist,
    Slack,
    new_shortlist,
    places_filled,
    rounding_slack,
    shortlist,
)
from winnowlab.learners.nearest.sparse import SparsePoints, sparse_points
from winnowlab.learners.nearest.table import MOST_TABULATED, TabulatedPoints, manhattan_table

# Queries that meet each tile while it is in the cache: more where the rows are long.
_FEW_QUERIES, _MANY_QUERIES, _LONG_ROW = 4, 16, 64
# A table of all distances pays for long rows, unless they are many times as many, or few of them are queries.
_ROWS_PER_COLUMN, _SPARE_LINES = 8, 256
# Pairs are listed in rounds. Summing them takes a pass over all rows, so a round grows with those.
_PAIRS_PER_ROW = 32


class _Sides(NamedTuple):
    """The points lie side by side: a class is a side, or all other classes are one."""

    of_point: Ints
    starts: Ints
    totals: Floats  # each side's weight
    weights: Floats
    places: Floats  # how many neighbours each point counts as
    pull_up_to: Floats  # the summed pull of the nearest 0, 1, ..., k neighbours


class _Room(NamedTuple):
    axes: Indices  # all of them
    estimates: Singles
    stride: int  # from one query's estimates to the next one's
    sums: Floats
    found: Shortlist


def relief_sums(data: Dataset, sides: Ints, rows: Ints, row_weights: Floats, pulls: Floats, label: str) -> Floats:
    """The weighted sum over some rows. Of each side's rows, the r-th nearest counts in proportion to `pulls[r]`."""
    return np.asarray(_sum_differences(data, sides, np.empty(0), rows, row_weights, pulls, label)[0, :-1])


def regression_relief(data: Dataset, rows: Ints, row_weights: Floats, pulls: Floats, label: str) -> Floats:
    """Robnik-Sikonja and Kononenko's P(column differs | target differs) - P(column differs | target is the same)."""
    outcome, one_side = (
        (data.outcome - data.outcome.min()) / (np.ptp(data.outcome) or 1.0),
        np.zeros(data.n_rows, np.int64),
    )
    overall, differing = -_sum_differences(data, one_side, outcome, rows, row_weights, pulls, label)

    def mean(sums: Floats) -> Floats:
        return np.asarray(sums[:-1] / (sums[-1] or np.inf))

    return mean(differing) - mean(overall - differing)


def _sum_differences(
    data: Dataset, sides: Ints, outcome: Floats, rows: Ints, row_weights: Floats, pulls: Floats, label: str
) -> Floats:
    """A sum for each column, and last the pairs' weight. An outcome adds a line in which its differences weigh too."""
    order, axes = np.argsort(sides, kind="stable").astype(np.uint32), relief_axes(data)
    counts, weights = np.bincount(sides), data.weights[order]
    starts, pull_up_to = np.append(0, np.cumsum(counts)), np.append(0.0, np.cumsum(pulls))
    totals = np.bincount(sides, data.weights).astype(np.float64)
    layout = _Sides(sides[order], starts, totals, weights, places_filled(weights), pull_up_to)
    asking = np.bincount(rows, row_weights, data.n_rows).astype(np.float64)[order]
    queries, pairs_each = np.flatnonzero(asking), int(np.minimum(counts, len(pulls)).sum())
    points = _points(data, axes, order, len(queries), label)
    step = _PAIRS_PER_ROW * data.n_rows // pairs_each

    def summed(pairs: Pairs) -> Floats:
        if isinstance(points, SparsePoints):
            return np.append(sparse_differences(points, pairs), pairs.pulls.sum())
        return np.append(dense_differences(data.values.to_columns(), axes, order, pairs), pairs.pulls.sum())

    sums = np.zeros((2 if len(outcome) else 1, data.n_features + 1))
    for start in range(0, len(queries), step):
        pairs = _near_pairs(points, layout, queries[start : start + step], asking, pairs_each, label)
        sums[0] += summed(pairs)
        if len(outcome):
            sums[1] += summed(pairs._replace(pulls=pairs.pulls * abs(outcome[pairs.firsts] - outcome[pairs.seconds])))
    return sums


def _points(data: Dataset, axes: Axes, order: Indices, n_queries: int, label: str) -> Points:
    if data.sparse:
        return sparse_points(data.values.take_rows(order.astype(np.int64)), axes, False)
    most_rows = min(MOST_TABULATED, _ROWS_PER_COLUMN * data.n_features, n_queries + _SPARE_LINES)
    if data.n_features > _LONG_ROW and data.n_rows <= most_rows:
        return TabulatedPoints(manhattan_table(data, axes, label), order)
    return dense_points(data.values.to_columns(), axes, order)


def _near_pairs(points: Points, sides: _Sides, queries: Ints, asking: Floats, pairs_each: int, label: str) -> Pairs:
    n_points, n_axes = len(asking), len(points.axes) if isinstance(points, DensePoints) else 0
    at_once, stride = _MANY_QUERIES if n_axes > _LONG_ROW else _FEW_QUERIES if n_axes else 1, padded(n_points) + WIDTH

    def find(start: int, stop: int) -> Pairs:
        estimates = aligned(np.zeros(at_once * stride + WIDTH, np.float32))
        room = _Room(np.arange(n_axes, dtype=np.uint32), estimates, stride, np.empty(n_points), new_shortlist(n_points))
        pairs = Pairs.empty((stop - start) * pairs_each)
        return pairs.head(_list_pairs(points, sides, queries[start:stop], asking, at_once, room, pairs))

    blocks = parallel_blocks(find, len(queries), n_points * (1 + n_axes / 16) + 64 * pairs_each, label)
    return blocks[0] if len(blocks) == 1 else Pairs._make(map(np.concatenate, zip(*blocks, strict=True)))


@kernel
def _list_pairs(
    points: Points, sides: _Sides, queries: Ints, asking: Floats, at_once: int, room: _Room, pairs: Pairs
) -> int:
    """Estimate the distances of a few queries to all points, then list their neighbours. Returns how many."""
    k, total, found, n_pairs = len(sides.pull_up_to) - 1, 0.0, room.found, 0
    for side_total in sides.totals:
        total += side_total
    for first in range(0, len(queries), at_once):
        group = queries[first : first + at_once]
        slack = _estimate(points, group, room)
        for member in range(len(group)):
            query, estimates = group[member], room.estimates[member * room.stride :]
            own = sides.of_point[query]
            if sides.places[query] == 1:  # A heavier row has copies of itself for neighbours.
                estimates[query] = np.inf
            for side in range(len(sides.totals)):
                count = shortlist(estimates, sides.starts[side], sides.starts[side + 1], k, slack, found)
                count = put_nearest_first(points, query, room.axes, False, found, count, k, slack)
                pull = _share_places(sides, query, found, count)
                factor = -1.0 if side == own else sides.totals[side] / (total - sides.totals[own])
                for near in range(count):
                    pairs.firsts[n_pairs], pairs.seconds[n_pairs] = query, found.points[near]
                    pairs.pulls[n_pairs] = asking[query] * factor * found.exact[near] / pull
                    n_pairs += 1
    return n_pairs


@helper
def _share_places(sides: _Sides, query: int, found: Shortlist, count: int) -> float:
    """Fill the k places, nearest first. Leaves each neighbour's pull in `found.exact`, and returns their sum."""
    filled, total = 0, 0.0
    for near in range(count):
        point = found.points[near]
        until = int(min(filled + sides.places[point] - (point == query), len(sides.pull_up_to) - 1))
        pull = (sides.pull_up_to[until] - sides.pull_up_to[filled]) * (sides.weights[point] / sides.places[point])
        found.exact[near], filled, total = pull, until, total + pull
    return total


@helper
def _estimate_dense(points: DensePoints, group: Ints, room: _Room) -> Slack:
    last = len(group) - 1
    for tile in range(0, len(points.table), WIDTH):
        for first in range(0, len(group), 4):
            a, b = locate(points, group[first]), locate(points, group[min(first + 1, last)])
            c, d = locate(points, group[min(first + 2, last)]), locate(points, group[min(first + 3, last)])
            sums = add_axes(points, tile, (a, b, c, d), room.axes, False, four_zeros())
            store_four(room.estimates, first * room.stride + tile, room.stride, sums)
    return rounding_slack(len(points.axes), 1.0, False)


@helper
def _estimate_one(points: Points, group: Ints, room: _Room) -> Slack:
    slack: Slack = estimate_line(points, group[0], False, room.sums, room.estimates)
    return slack


_estimate = by_layout({DensePoints: _estimate_dense, SparsePoints: _estimate_one, TabulatedPoints: _estimate_one})
