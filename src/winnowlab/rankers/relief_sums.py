"""What Relief and ReliefF share: each column's difference to near rows of other classes, less that to its own."""

import functools
from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Indices, Ints
from winnowlab.core.jit import helper, kernel
from winnowlab.core.lanes import WIDTH, Singles, aligned, padded
from winnowlab.core.pool import parallel_map
from winnowlab.data.dataset import Dataset
from winnowlab.learners.nearest.axes import difference, relief_axes
from winnowlab.learners.nearest.dense import (
    AXES_IN_A_RUN,
    DensePoints,
    add_axes,
    dense_points,
    four_zeros,
    locate,
    manhattan_table,
    store_four,
)
from winnowlab.learners.nearest.order import Points, by_layout, put_nearest_first
from winnowlab.learners.nearest.shortlist import (
    Shortlist,
    Slack,
    new_shortlist,
    places_filled,
    rounding_slack,
    shortlist,
)
from winnowlab.learners.nearest.sparse import SparsePoints, estimate_sparse, next_difference, sparse_points

# Queries that meet each tile while it is in the cache: more where the rows are long.
_FEW_QUERIES, _MANY_QUERIES, _LONG_ROW = 4, 16, 64
_MOST_TABULATED = 4096  # 67 MB
# The parts that are summed apart depend on the data's shape alone, so any number of threads gives the same bits.
_LEAST_PART_WORK, _MOST_PARTS, _MOST_PARTIAL_SUMS = 1 << 23, 128, 1 << 22


class _Sides(NamedTuple):
    """The points lie side by side: a class is a side, or all other classes are one."""

    of_point: Ints
    starts: Ints
    totals: Floats  # each side's weight
    weights: Floats
    places: Floats  # how many neighbours each point counts as
    pull_up_to: Floats  # the summed pull of the nearest 0, 1, ..., k neighbours
    outcome: Floats  # a numeric target, scaled to a range of 1; else empty


class _Room(NamedTuple):
    axes: Indices  # all of them
    estimates: Singles
    is_tabulated: bool  # whether the estimates are there already, with a row for every point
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
    order = np.argsort(sides, kind="stable")
    points, weights = _points(data, order), data.weights[order]
    starts = np.append(0, np.cumsum(np.bincount(sides)))
    pull_up_to = np.append(0.0, np.cumsum(pulls))
    totals = np.bincount(sides, data.weights).astype(np.float64)
    layout = _Sides(sides[order], starts, totals, weights, places_filled(weights), pull_up_to, outcome)
    asking = np.bincount(rows, row_weights, data.n_rows).astype(np.float64)[order]
    queries = np.flatnonzero(asking)
    table = _table_if_it_pays(points, len(queries))
    at_once = 1 if data.sparse else _MANY_QUERIES if data.n_features > _LONG_ROW else _FEW_QUERIES
    step = _part_size(len(queries), data.n_rows, data.n_features)

    def sum_part(start: int) -> Floats:
        sums = np.zeros((2 if len(outcome) else 1, data.n_features + 1))
        _sum_queries(
            points, layout, queries[start : start + step], asking, at_once, _room(points, at_once, table), sums
        )
        return sums

    return functools.reduce(np.add, parallel_map(sum_part, range(0, len(queries), step), label))


def _points(data: Dataset, order: Ints) -> Points:
    axes = relief_axes(data)
    if data.sparse:
        return sparse_points(data.values.take_rows(order), axes, False)
    return dense_points(data.values.to_columns(), axes, order.astype(np.uint32))


def _table_if_it_pays(points: Points, n_queries: int) -> Singles | None:
    """For few, long rows, a table of all estimates halves the work."""
    if isinstance(points, SparsePoints) or len(points.axes) <= _LONG_ROW:
        return None
    return manhattan_table(points) if len(points.table) <= min(_MOST_TABULATED, 1.5 * n_queries) else None


def _part_size(n_queries: int, n_rows: int, n_columns: int) -> int:
    worth_a_thread = n_queries * n_rows * (n_columns + WIDTH) // _LEAST_PART_WORK
    n_parts = max(1, min(worth_a_thread, _MOST_PARTS, _MOST_PARTIAL_SUMS // n_columns))
    return -(-n_queries // (n_parts * _MANY_QUERIES)) * _MANY_QUERIES


def _room(points: Points, at_once: int, table: Singles | None) -> _Room:
    n_points = len(points.table if isinstance(points, DensePoints) else points.from_zero)
    stride = padded(n_points) + WIDTH
    estimates = aligned(np.zeros(at_once * stride + WIDTH, np.float32)) if table is None else table
    axes = np.arange(len(points.axes), dtype=np.uint32)
    return _Room(axes, estimates, table is not None, stride, np.empty(n_points), new_shortlist(n_points))


@kernel
def _sum_queries(
    points: Points, sides: _Sides, queries: Ints, asking: Floats, at_once: int, room: _Room, sums: Floats
) -> None:
    """Estimate the distances of a few queries to all points, then find and weigh their neighbours side by side."""
    k, total, found = len(sides.pull_up_to) - 1, 0.0, room.found
    for side_total in sides.totals:
        total += side_total
    for first in range(0, len(queries), at_once):
        group = queries[first : first + at_once]
        slack = _estimate(points, group, room)
        for member in range(len(group)):
            query = group[member]
            estimates = room.estimates[(query if room.is_tabulated else member) * room.stride :]
            own = sides.of_point[query]
            if sides.places[query] == 1:  # A heavier row has copies of itself for neighbours.
                estimates[query] = np.inf
            for side in range(len(sides.totals)):
                count = shortlist(estimates, sides.starts[side], sides.starts[side + 1], k, slack, found)
                count = put_nearest_first(points, query, room.axes, False, found, count, k, slack)
                pull = _share_places(sides, query, found, count)
                factor = -1.0 if side == own else sides.totals[side] / (total - sides.totals[own])
                for near in range(count):
                    point, share = np.int64(found.points[near]), asking[query] * factor * found.exact[near] / pull
                    for line in range(len(sums)):
                        share *= abs(sides.outcome[query] - sides.outcome[point]) if line else 1.0
                        _add_differences(points, query, point, share, sums[line][:-1])
                        sums[line, -1] += share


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
    for tile in range(0, 0 if room.is_tabulated else len(points.table), WIDTH):
        for first in range(0, len(group), 4):
            a, b = locate(points, group[first]), locate(points, group[min(first + 1, last)])
            c, d = locate(points, group[min(first + 2, last)]), locate(points, group[min(first + 3, last)])
            sums = add_axes(points, tile, (a, b, c, d), room.axes, False, four_zeros())
            store_four(room.estimates, first * room.stride + tile, room.stride, sums)
    slack = rounding_slack(len(points.axes), 1.0, False)
    if room.is_tabulated:
        return Slack(min(slack.relative, rounding_slack(AXES_IN_A_RUN, 1.0, False).relative), 0.0, slack.absolute)
    return slack


@helper
def _estimate_sparse(points: SparsePoints, group: Ints, room: _Room) -> Slack:
    return estimate_sparse(points, group[0], False, room.sums, room.estimates)


@helper
def _add_dense(points: DensePoints, a: int, b: int, share: float, sums: Floats) -> None:
    row_a, row_b = points.table[a], points.table[b]
    if points.is_plain:
        for axis in range(len(sums)):
            sums[axis] += share * abs(row_a[axis] - row_b[axis])
    else:
        for axis in range(len(sums)):
            sums[axis] += share * difference(row_a[axis], row_b[axis], points.axes[axis])


@helper
def _add_sparse(points: SparsePoints, a: int, b: int, share: float, sums: Floats) -> None:
    at_a, at_b = points.by_point.starts[a], points.by_point.starts[b]
    while at_a < points.by_point.starts[a + 1] or at_b < points.by_point.starts[b + 1]:
        axis, apart, at_a, at_b = next_difference(points, a, b, at_a, at_b)
        sums[axis] += share * apart


_estimate = by_layout(_estimate_dense, _estimate_sparse)
_add_differences = by_layout(_add_dense, _add_sparse)
