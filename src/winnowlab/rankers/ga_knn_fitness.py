"""The fitness of a GA/KNN chromosome: how many rows their nearest other rows classify rightly on its columns."""

from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Indices, Ints
from winnowlab.core.jit import helper, kernel
from winnowlab.core.lanes import (
    WIDTH,
    Lanes,
    Singles,
    aligned,
    choose,
    greater,
    farther,
    nearer,
    load,
    padded,
    spread,
    store,
    with_low_bits,
)
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import Matrix, expand_column
from winnowlab.learners.nearest.axes import Axes, range_axes
from winnowlab.learners.nearest.dense import DensePoints, add_axes, four_zeros, locate, locate_four, place
from winnowlab.learners.nearest.order import put_nearest_first
from winnowlab.learners.nearest.shortlist import Shortlist, Slack, blur, new_shortlist, rounding_slack, shortlist

# Stands for the distance to a row that may not be a neighbour. Unlike infinity, it stays a number when tagged.
_BARRED = 2.0**126
# Keeps the slack above the width of a tie.
_LEAST_EXTENT = 1e-5


class Problem(NamedTuple):
    values: Matrix
    axes: Axes  # standardising
    means: Floats  # NaN for a nominal column
    y: Indices
    groups: Singles  # a row without a group is its own
    k: int
    consensus: bool
    class_mask: int  # the low bits that hold any class's number


class Workbench(NamedTuple):
    """One thread's arrays, for chromosomes of one size."""

    columns: Floats
    counting: Indices  # 0, 1, 2, ...
    points: DensePoints
    nearest: Singles  # for each of a tile's rows its k + 1 least estimates, tagged with their classes
    extents: Singles
    estimates: Singles
    found: Shortlist
    labels: Indices
    tally: Ints


def make_problem(data: Dataset, k: int, consensus: bool) -> Problem:
    axes, means = range_axes(data), np.full(data.n_features, np.nan)
    _standardise(data.values, axes, np.empty(data.n_rows), means)
    numbers = np.arange(data.n_rows) if data.groups is None else np.unique(data.groups, return_inverse=True)[1]
    groups = np.append(numbers, np.zeros(WIDTH)).astype(np.float32)
    class_mask = (1 << (data.n_classes - 1).bit_length()) - 1
    return Problem(data.values, axes, means, data.y, groups, min(k, data.n_rows), consensus, class_mask)


def make_workbench(problem: Problem, size: int) -> Workbench:
    n_rows = len(problem.y)

    def singles(count: int) -> Singles:
        return aligned(np.zeros(count + WIDTH, np.float32))

    return Workbench(
        columns=np.empty((size, n_rows)),
        counting=np.arange(max(size, n_rows), dtype=np.uint32),
        points=DensePoints(
            np.empty(size, problem.axes.dtype), np.empty((n_rows, size)), singles(padded(n_rows) * size)
        ),
        nearest=singles((problem.k + 1) * WIDTH),
        extents=singles(WIDTH),
        estimates=singles(padded(n_rows) + WIDTH),
        found=new_shortlist(n_rows),
        labels=np.empty(problem.k, np.uint32),
        tally=np.zeros(problem.class_mask + 1, np.int64),
    )


@kernel
def _standardise(values: Matrix, axes: Axes, column: Floats, means: Floats) -> None:
    """Rescale range axes to a variance of 1. Starting from them, no sum overflows or cancels."""
    for number in range(len(axes)):
        axis = axes[number]
        if axis["nominal"]:
            continue
        expand_column(values, number, 0.0, column)
        count, total, squares = 0, 0.0, 0.0
        for value in column:
            if value == value:
                count, total = count + 1, total + (value - axis["origin"]) * axis["scale"]
        mean = total / max(count, 1)
        for value in column:
            if value == value:
                squares += ((value - axis["origin"]) * axis["scale"] - mean) ** 2
        means[number], axis["plain"] = axis["origin"], True
        if squares > 0:
            means[number] += mean / axis["scale"]
            axis["scale"] /= np.sqrt(squares / count)


@kernel
def count_right(problem: Problem, genes: Indices, bench: Workbench) -> int:
    """A tile's rows look for their neighbours all at once, one in each lane, with no branch on any distance."""
    n_rows, axes = len(problem.y), bench.counting[: len(genes)]
    _lay_out(problem, genes, bench)
    right = 0
    for tile in range(0, n_rows, WIDTH):
        _keep_nearest(problem, bench, tile)
        _find_extents(bench, tile)
        for row in range(tile, min(tile + WIDTH, n_rows)):
            relative, root, absolute = rounding_slack(len(genes), bench.extents[row - tile], True)
            slack = Slack(relative + problem.class_mask * 2.0**-21, root, absolute)
            count = _read_clear_labels(problem, bench, row - tile, slack)
            if count == 0:
                count = _find_exact_labels(problem, bench, row, axes, slack)
            right += _is_right(problem, bench, count, problem.y[row])
    return right


@helper
def _lay_out(problem: Problem, genes: Indices, bench: Workbench) -> None:
    """Make the chromosome's points, with a missing number at the mean."""
    n_rows, counting = len(problem.y), bench.counting
    for number in range(len(genes)):
        mean, column = problem.means[genes[number]], bench.columns[number]
        expand_column(problem.values, genes[number], 0.0, column)
        for row in range(n_rows):
            column[row] = column[row] if column[row] == column[row] else mean
        bench.points.axes[number] = problem.axes[genes[number]]
    place(bench.columns, counting[: len(genes)], counting[:n_rows], 0, padded(n_rows) // WIDTH, bench.points)


@helper
def _find_extents(bench: Workbench, tile: int) -> None:
    """How far each of a tile's rows lies from the origin. Rows near it round less, which skewed data needs."""
    n_axes, extents = len(bench.points.axes), spread(_LEAST_EXTENT)
    for axis in range(n_axes):
        extents = greater(abs(load(bench.points.tiles, tile * n_axes + axis * WIDTH)), extents)
    store(bench.extents, 0, extents)


@helper
def _keep_nearest(problem: Problem, bench: Workbench, tile: int) -> None:
    """Pass each row's estimates down a ladder of k + 1 rungs, each of which keeps the lesser and hands on the other."""
    points, n_rows, own_groups = bench.points, len(problem.y), load(problem.groups, tile)
    for rung in range(problem.k + 1):
        store(bench.nearest, rung * WIDTH, spread(_BARRED))
    for first in range(0, n_rows, 4):
        at = locate(points, first)
        rows = at, at + np.uint64(1), at + np.uint64(2), at + np.uint64(3)
        a, b, c, d = add_axes(points, tile, rows, range(len(points.axes)), True, four_zeros())
        a, b = _tagged(problem, a, first, own_groups), _tagged(problem, b, first + 1, own_groups)
        c, d = _tagged(problem, c, first + 2, own_groups), _tagged(problem, d, first + 3, own_groups)
        for rung in range(problem.k + 1):
            kept = load(bench.nearest, rung * WIDTH)
            kept, a = nearer(kept, a), farther(kept, a)
            kept, b = nearer(kept, b), farther(kept, b)
            kept, c = nearer(kept, c), farther(kept, c)
            kept, d = nearer(kept, d), farther(kept, d)
            store(bench.nearest, rung * WIDTH, kept)


@helper
def _tagged(problem: Problem, estimates: Lanes, row: int, own_groups: Lanes) -> Lanes:
    if row >= len(problem.y):
        return spread(_BARRED)
    tagged = with_low_bits(estimates, problem.class_mask, problem.y[np.uint64(row)])
    return choose(own_groups == problem.groups[np.uint64(row)], _BARRED, tagged)


@helper
def _read_clear_labels(problem: Problem, bench: Workbench, lane: int, slack: Slack) -> int:
    """The classes of a lane's k nearest, and k; or 0 if the estimates cannot tell which they are, or their order."""
    tags = bench.nearest.view(np.uint32)
    width, is_clear = blur(bench.nearest[(problem.k - 1) * WIDTH + lane], slack), True
    for rung in range(problem.k):
        at = np.uint64(rung * WIDTH + lane)
        bench.labels[rung] = tags[at] & problem.class_mask
        is_clear &= bench.nearest[at] + width < bench.nearest[at + np.uint64(WIDTH)]
    return problem.k * is_clear


@helper
def _find_exact_labels(problem: Problem, bench: Workbench, row: int, axes: Indices, slack: Slack) -> int:
    n_rows, points, found = len(problem.y), bench.points, bench.found
    for tile in range(0, n_rows, WIDTH):
        estimates = add_axes(points, tile, locate_four(points, row, row), axes, True, four_zeros())[0]
        store(bench.estimates, tile, choose(load(problem.groups, tile) == problem.groups[row], np.inf, estimates))
    count = shortlist(bench.estimates, 0, n_rows, problem.k, slack, found)
    count = put_nearest_first(points, row, axes, True, found, count, problem.k, slack)
    for near in range(count):
        bench.labels[near] = problem.y[found.points[near]]
    return count


@helper
def _is_right(problem: Problem, bench: Workbench, count: int, own: int) -> bool:
    """Of classes with equally many votes, that of the nearest neighbour wins."""
    labels, tally, agreeing = bench.labels[:count], bench.tally, 0
    for label in labels:
        agreeing += label == own
    if problem.consensus or count == 0:
        return 0 < agreeing == count
    if problem.class_mask == 1:
        return 2 * agreeing + (labels[0] == own) > count
    for label in labels:
        tally[label] += 1
    winner, most = labels[0], 0
    for label in labels:
        if tally[label] > most:
            winner, most = label, tally[label]
        tally[label] = 0
    is_right: bool = winner == own
    return is_right
