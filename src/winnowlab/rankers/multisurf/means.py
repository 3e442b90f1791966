"""MultiSURF's sums over all pairs of rows, a tile of queries at a time."""

import functools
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
from winnowlab.rankers.multisurf.dense import Tiles, scratch
from winnowlab.rankers.multisurf.pulls import Rows, turn_to_pulls
from winnowlab.rankers.multisurf.sparse import SparseRows

_MOST_TABULATED = 4096  # 135 MB
_LONG_ROW = 96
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
    if isinstance(points, Tiles) and n_queries == data.n_rows <= _MOST_TABULATED and data.n_features > _LONG_ROW:
        sums = _by_table(points, rows, label)
    else:
        sums = _by_tiles(points, rows, n_queries, data.n_features, label)
    points.add_rows(sums.by_row, sums.by_column)
    return np.round(sums.by_column / data.weights[:n_queries].sum(), _DECIMALS)


def _by_tiles(points: Tiles | SparseRows, rows: Rows, n_queries: int, n_columns: int, label: str) -> _Sums:
    n_rows, firsts = len(rows.weights), range(0, n_queries, WIDTH)
    n_parts = max(1, min(len(firsts), _MOST_PARTS, n_queries * n_rows * n_columns // _LEAST_PART_WORK))

    def sum_part(part: int) -> _Sums:
        lines, sums = _room_for_lines(WIDTH, n_rows), _Sums(np.zeros(n_columns), np.zeros(n_rows))
        for first in firsts[part::n_parts]:
            points.measure(first, n_rows, lines)
            _keep_pulls(rows, first, n_queries, lines, sums.by_row)
            points.add_pairs(first, n_rows, lines, sums.by_column)
        return sums

    return _Sums(*map(_total, zip(*parallel_map(sum_part, range(n_parts), label), strict=True)))


def _by_table(tiles: Tiles, rows: Rows, label: str) -> _Sums:
    """For few, long rows: with a table of all pairs, each is measured once and weighed once."""
    n_rows = len(rows.weights)
    table, firsts = _room_for_lines(padded(n_rows), n_rows), range(0, n_rows, WIDTH)[::-1]

    def measure(first: int) -> None:
        tiles.measure(first, first + WIDTH, table[first : first + WIDTH])
        _mirror(table, first)

    def pull(first: int) -> Floats:
        by_row = np.zeros(n_rows)
        _keep_pulls(rows, first, n_rows, table[first : first + WIDTH], by_row)
        return by_row

    def add(first: int) -> Floats:
        by_column = np.zeros(len(tiles.axes))
        _fold(table, first)
        tiles.add_pairs(first, first + WIDTH, table[first : first + WIDTH], by_column)
        return by_column

    parallel_map(measure, firsts, label)
    by_row = _total(parallel_map(pull, firsts))
    return _Sums(_total(parallel_map(add, firsts, label)), by_row)


def _total(parts: Iterable[Floats]) -> Floats:
    return functools.reduce(np.add, parts)


def _room_for_lines(n_lines: int, n_rows: int) -> Floats:
    """Lines of an odd number of cache lines, which do not push each other out of the cache."""
    stride = padded(n_rows) + 8
    return scratch(n_lines * stride).reshape(n_lines, stride)


def _keep_pulls(rows: Rows, first: int, n_queries: int, lines: Floats, by_row: Floats) -> None:
    """The padding of a tile, and rows that are no queries, pull nothing."""
    turn_to_pulls(rows, first, min(first + WIDTH, n_queries), rows.weights.copy(), lines, by_row)
    lines[n_queries - first :], lines[:, len(by_row) :] = 0.0, 0.0


@kernel
def _mirror(table: Floats, first: int) -> None:
    """Copy a tile's lines, left of the diagonal, to above it."""
    for row in range(first):
        mirrored = table[row][first : first + WIDTH]
        for lane in range(WIDTH):
            mirrored[lane] = table[np.uint64(first + lane), row]


@kernel
def _fold(table: Floats, first: int) -> None:
    """Add what lies above the diagonal to a tile's lines."""
    for row in range(first):
        mirrored = table[row][first : first + WIDTH]
        for lane in range(WIDTH):
            table[np.uint64(first + lane), row] += mirrored[lane]
