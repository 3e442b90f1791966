"""The fitness of a GA/KNN chromosome: how many rows their nearest other rows classify rightly on its columns."""

from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Indices, Ints
from winnowlab.core.bits import popcount, trailing_zeros
from winnowlab.core.jit import helper, kernel
from winnowlab.core.lanes import (
    WIDTH,
    Lanes,
    Singles,
    aligned,
    as_bits,
    choose,
    greater,
    load,
    load_until,
    low_bits,
    padded,
    spread,
    store,
    with_low_bits,
)
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import Matrix, expand_column
from winnowlab.learners.nearest.axes import Axes, standard_axes
from winnowlab.learners.nearest.dense import (
    DensePoints,
    add_axes,
    dense_points,
    four_zeros,
    locate_four,
    locate_next_four,
    place,
)
from winnowlab.learners.nearest.ladder import FAR, clear, insert_four, rung
from winnowlab.learners.nearest.order import put_nearest_first
from winnowlab.learners.nearest.shortlist import Shortlist, Slack, blur, new_shortlist, rounding_slack, shortlist

# Keeps the slack above the width of a tie.
_LEAST_EXTENT = 1e-5


class Problem(NamedTuple):
    values: Matrix
    axes: Axes
    means: Floats  # where a missing number lies; NaN for a nominal column
    points: DensePoints  # on all columns, or on none if they are sparse
    y: Indices  # these three go on for a tile beyond the rows
    classes: Singles
    groups: Singles  # a row without a group is its own
    has_groups: bool
    k: int
    consensus: bool
    class_mask: int  # the low bits that hold any class's number


class Workbench(NamedTuple):
    """One thread's arrays, for chromosomes of one size."""

    columns: Floats  # of a sparse chromosome, spread out
    points: DensePoints  # and its points
    counting: Indices  # 0, 1, 2, ...
    nearest: Singles  # for each of a tile's rows its k + 1 least estimates, tagged with their classes
    extents: Singles
    estimates: Singles
    found: Shortlist
    labels: Indices
    tally: Ints


def make_problem(data: Dataset, k: int, consensus: bool) -> Problem:
    axes, means = standard_axes(data)
    rows = np.arange(data.n_rows, dtype=np.uint32)
    if data.sparse:
        points = dense_points(np.empty((0, data.n_rows)), axes[:0], rows)
    else:
        columns = data.values.to_columns()
        points = dense_points(np.where(np.isnan(columns), means[:, None], columns), axes, rows)
    groups = rows if data.groups is None else np.unique(data.groups, return_inverse=True)[1]
    y = np.pad(data.y, (0, WIDTH))
    by_row = y, y.astype(np.float32), np.pad(groups, (0, WIDTH)).astype(np.float32), data.groups is not None
    class_mask = (1 << (data.n_classes - 1).bit_length()) - 1
    return Problem(data.values, axes, means, points, *by_row, min(k, data.n_rows), consensus, class_mask)


def make_workbench(problem: Problem, size: int) -> Workbench:
    n_rows = problem.values.n_rows
    columns, counting = np.zeros((size, n_rows)), np.arange(max(size, n_rows), dtype=np.uint32)
    points = dense_points(columns, problem.axes[:size].copy(), counting[:n_rows])

    def singles(count: int) -> Singles:
        return aligned(np.zeros(count + WIDTH, np.float32))

    return Workbench(
        columns=columns,
        points=points._replace(is_plain=bool(problem.axes["plain"].all())),
        counting=counting,
        nearest=singles((problem.k + 1) * WIDTH),
        extents=singles(WIDTH),
        estimates=singles(padded(n_rows) + WIDTH),
        found=new_shortlist(n_rows),
        labels=np.empty(problem.k, np.uint32),
        tally=np.zeros(problem.class_mask + 1, np.int64),
    )


@kernel
def count_right(problem: Problem, genes: Indices, bench: Workbench) -> int:
    """How many rows their nearest others classify rightly on these columns.

    A tile's rows look for their neighbours all at once, one in each lane, with no branch on any distance. Only a row
    whose neighbours the estimates cannot tell, or whose vote is split, is then looked at by itself.
    """
    points, axes, right = problem.points, genes, 0
    if problem.values.sparse:
        _spread_out(problem, genes, bench)
        points, axes = bench.points, bench.counting[: len(genes)]
    for tile in range(0, len(points.table), WIDTH):
        _keep_nearest(problem, points, axes, tile, bench.nearest)
        present = as_bits(load_until(problem.classes, tile, len(points.table), np.nan) < np.inf)
        certain = _certain_lanes(problem, points, axes, tile, bench) & present
        won, lost = _decided_lanes(problem, tile, bench.nearest)
        right += popcount(certain & won)
        left = present & ~(certain & (won | lost))
        while left:
            lane, count = trailing_zeros(left), problem.k
            if certain >> np.uint64(lane) & np.uint64(1):
                for near in range(count):
                    bench.labels[near] = bench.nearest.view(np.uint32)[near * WIDTH + lane] & problem.class_mask
            else:
                count = _find_exact_labels(problem, points, axes, tile + lane, bench)
            right += _is_right(problem, bench.labels[:count], bench.tally, problem.y[tile + lane])
            left &= left - np.uint64(1)
    return right


@helper
def _spread_out(problem: Problem, genes: Indices, bench: Workbench) -> None:
    n_rows, counting = problem.values.n_rows, bench.counting
    for number in range(len(genes)):
        mean, column = problem.means[genes[number]], bench.columns[number]
        expand_column(problem.values, genes[number], 0.0, column)
        for row in range(n_rows):
            column[row] = column[row] if column[row] == column[row] else mean
        bench.points.axes[number] = problem.axes[genes[number]]
    place(bench.columns, counting[: len(genes)], counting[:n_rows], 0, padded(n_rows) // WIDTH, bench.points)


@helper
def _keep_nearest(problem: Problem, points: DensePoints, axes: Indices, tile: int, nearest: Singles) -> None:
    """Put every row's estimates, tagged with its class, on a ladder of k + 1 rungs."""
    n_rows, y, mask = len(points.table), problem.y, problem.class_mask
    clear(nearest, problem.k + 1)
    for quarter in range((n_rows + 3) // 4):
        first = 4 * quarter
        a, b, c, d = add_axes(points, tile, locate_next_four(points, first), axes, True, four_zeros())
        a, b = with_low_bits(a, mask, y[first]), with_low_bits(b, mask, y[first + 1])
        c, d = with_low_bits(c, mask, y[first + 2]), with_low_bits(d, mask, y[first + 3])
        if problem.has_groups or tile <= first < tile + WIDTH or first + 4 > n_rows:
            a, b = _unless_barred(problem, a, tile, first), _unless_barred(problem, b, tile, first + 1)
            c, d = _unless_barred(problem, c, tile, first + 2), _unless_barred(problem, d, tile, first + 3)
        insert_four(nearest, problem.k + 1, (a, b, c, d))


@helper
def _unless_barred(problem: Problem, estimates: Lanes, tile: int, row: int) -> Lanes:
    """The estimates from a tile to a row, but for the lanes of its own group, and for a row that is only padding."""
    if row >= problem.values.n_rows:
        return spread(FAR)
    return choose(load(problem.groups, tile) == problem.groups[row], FAR, estimates)


@helper
def _certain_lanes(problem: Problem, points: DensePoints, axes: Indices, tile: int, bench: Workbench) -> np.uint64:
    """Those whose k nearest, and their order, are certain. Rows near the origin round less, which skewed data needs."""
    extents = spread(_LEAST_EXTENT)
    for axis in axes:
        extents = greater(abs(load(points.tiles, tile * len(points.axes) + axis * WIDTH)), extents)
    store(bench.extents, 0, extents)
    relative, root, absolute = rounding_slack(len(axes), extents, True)
    slack = Slack(relative + problem.class_mask * 2.0**-21, root, absolute)
    width, certain = blur(rung(bench.nearest, problem.k - 1), slack), ~np.uint64(0)
    for near in range(problem.k):
        certain &= as_bits(rung(bench.nearest, near) + width < rung(bench.nearest, near + 1))
    return certain


@helper
def _decided_lanes(problem: Problem, tile: int, nearest: Singles) -> tuple[np.uint64, np.uint64]:
    """Those that the number of neighbours in their own class shows to be right, and to be wrong."""
    own, agreeing, k = load(problem.classes, tile), spread(0.0), problem.k
    for near in range(k):
        agreeing = choose(low_bits(rung(nearest, near), problem.class_mask) == own, agreeing + 1, agreeing)
    if problem.consensus:
        return as_bits(agreeing == k), as_bits(agreeing < k)
    return as_bits(k / 2 < agreeing), as_bits(agreeing < k / (problem.class_mask + 1))


@helper
def _find_exact_labels(problem: Problem, points: DensePoints, axes: Indices, row: int, bench: Workbench) -> int:
    n_rows, found, slack = len(points.table), bench.found, rounding_slack(len(axes), bench.extents[row % WIDTH], True)
    for tile in range(0, n_rows, WIDTH):
        estimates = add_axes(points, tile, locate_four(points, row, row), axes, True, four_zeros())[0]
        store(bench.estimates, tile, choose(load(problem.groups, tile) == problem.groups[row], np.inf, estimates))
    count = shortlist(bench.estimates, 0, n_rows, problem.k, slack, found)
    count = put_nearest_first(points, row, axes, True, found, count, problem.k, slack)
    for near in range(count):
        bench.labels[near] = problem.y[found.points[near]]
    return count


@helper
def _is_right(problem: Problem, labels: Indices, tally: Ints, own: int) -> bool:
    """Of classes with equally many votes, that of the nearest neighbour wins."""
    for label in labels:
        tally[label] += 1
    winner, most = -1, 0
    for label in labels:
        if tally[label] > most:
            winner, most = int(label), tally[label]
        tally[label] = 0
    return winner == own and (most == len(labels) or not problem.consensus)
