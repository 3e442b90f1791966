"""MultiSURF's sums over all pairs of rows, a tile of queries at a time."""

import functools
import itertools
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.core.jit import kernel
from winnowlab.core.lanes import WIDTH, padded
from winnowlab.core.pool import parallel_map
from winnowlab.data.dataset import Dataset
from winnowlab.learners.nearest.axes import relief_axes
from winnowlab.learners.nearest.sparse import sparse_points
from winnowlab.rankers.multisurf.dense import Run, Tiles, scratch
from winnowlab.rankers.multisurf.pulls import Rows, turn_to_pulls
from winnowlab.rankers.multisurf.sparse import SparseRows

# A table of all pairs pays if it fits the cache, or if the rows are long. The largest takes 135 MB.
_FEW_ROWS, _MOST_TABULATED, _LONG_ROW = 512, 4096, 96
# The parts that are summed apart depend on the data's shape alone, so any number of threads gives the same bits.
_MOST_PARTS, _LEAST_PART_WORK = 64, 1 << 23
# Scores are differences of sums of about 1; beyond this they hold only the order of summing.
_DECIMALS = 13


class _Sums(NamedTuple):
    by_column: Floats  # of pulled differences
    by_row: Floats  # of pulls


def mean_differences(data: Dataset, n_queries: int, label: str) -> Floats:
    """Each column's mean difference to near misses less that to near hits, averaged over the first rows."""
    axes, rows = relief_axes(data), Rows.of(data)
    points: Tiles | SparseRows
    if data.sparse:
        points = SparseRows(sparse_points(data.values, axes, False))
    else:
        points = Tiles.of(data.values.to_columns(), axes)
    most_tabulated = _MOST_TABULATED if data.n_features > _LONG_ROW else _FEW_ROWS
    if isinstance(points, Tiles) and n_queries == data.n_rows <= most_tabulated:
        sums = _by_table(points, rows, label)
    else:
        sums = _by_tiles(points, rows, n_queries, data.n_features, label)
    points.add_rows(sums.by_row, sums.by_column)
    return (sums.by_column / float(data.weights[:n_queries].sum())).round(_DECIMALS)


def _by_tiles(points: Tiles | SparseRows, rows: Rows, n_queries: int, n_columns: int, label: str) -> _Sums:
    n_rows = len(rows.weights)

    def sum_part(part: range) -> _Sums:
        lines, sums = _room_for_lines(WIDTH, n_rows), _Sums(np.zeros(n_columns), np.zeros(n_rows))
        for first in part:
            points.measure(run := Run(first, first + WIDTH), lines)
            _keep_pulls(rows, run, n_queries, lines, sums.by_row)
            points.add_pairs(run, lines, sums.by_column)
        return sums

    return _Sums(*map(_total, zip(*parallel_map(sum_part, _parts(n_queries, n_rows * n_columns), label), strict=True)))


def _by_table(tiles: Tiles, rows: Rows, label: str) -> _Sums:
    """With a table of all pairs, each is measured once and weighed once."""
    n_rows = len(rows.weights)
    table = _room_for_lines(padded(n_rows), n_rows)
    runs = [Run(part.start, part.stop, True) for part in reversed(_parts(n_rows, n_rows * len(tiles.axes)))]

    def measure(run: Run) -> None:
        tiles.measure(run, table[run.first :])
        _mirror(table, run.first, run.last)

    def pull(run: Run) -> Floats:
        by_row = np.zeros(n_rows)
        _keep_pulls(rows, run, n_rows, table[run.first : run.last], by_row)
        return by_row

    def add(run: Run) -> Floats:
        by_column = np.zeros(len(tiles.axes))
        _fold(table, run.first, run.last)
        tiles.add_pairs(run, table[run.first :], by_column)
        return by_column

    parallel_map(measure, runs, label)
    by_row = _total(parallel_map(pull, runs))
    return _Sums(_total(parallel_map(add, runs, label)), by_row)


def _parts(n_queries: int, work_each: int) -> list[range]:
    """The first rows of each part's tiles."""
    n_tiles = padded(n_queries) // WIDTH
    n_parts = max(1, min(n_tiles, _MOST_PARTS, n_queries * work_each // _LEAST_PART_WORK))
    edges = [n_tiles * part // n_parts * WIDTH for part in range(n_parts + 1)]
    return [range(first, last, WIDTH) for first, last in itertools.pairwise(edges)]


def _total(parts: Iterable[Floats]) -> Floats:
    return functools.reduce(np.add, parts)


def _room_for_lines(n_lines: int, n_rows: int) -> Floats:
    """Lines of an odd number of cache lines, which do not push each other out of the cache."""
    stride = padded(n_rows) + 8
    return scratch(n_lines * stride).reshape(n_lines, stride)


def _keep_pulls(rows: Rows, run: Run, n_queries: int, lines: Floats, by_row: Floats) -> None:
    """The padding of a tile, and rows that are no queries, pull nothing."""
    turn_to_pulls(rows, run.first, min(run.last, n_queries), rows.weights.copy(), lines, by_row)
    lines[n_queries - run.first :], lines[:, len(by_row) :] = 0.0, 0.0


@kernel
def _mirror(table: Floats, first: int, last: int) -> None:
    """Copy some tiles' lines, left of the diagonal, to above it: 32 at a time, which stay in the cache."""
    for own in range(first, last, WIDTH):
        for row in range(own):
            mirrored = table[row][own : own + WIDTH]
            for lane in range(WIDTH):
                mirrored[lane] = table[np.uint64(own + lane), row]


@kernel
def _fold(table: Floats, first: int, last: int) -> None:
    """Add what lies above the diagonal to some tiles' lines, so that each pair is weighed once and not twice."""
    for own in range(first, last, WIDTH):
        for row in range(own):
            mirrored = table[row][own : own + WIDTH]
            for lane in range(WIDTH):
                table[np.uint64(own + lane), row] += mirrored[lane]
