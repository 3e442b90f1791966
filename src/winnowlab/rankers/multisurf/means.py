"""MultiSURF's sums over all pairs of rows, a tile of queries at a time."""

import functools

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.core.jit import kernel
from winnowlab.core.lanes import WIDTH, aligned, padded
from winnowlab.core.pool import parallel_map
from winnowlab.data.dataset import Dataset
from winnowlab.learners.nearest.axes import relief_axes
from winnowlab.learners.nearest.sparse import sparse_points
from winnowlab.rankers.multisurf.dense import Tiles
from winnowlab.rankers.multisurf.pulls import Rows, turn_to_pulls
from winnowlab.rankers.multisurf.sparse import SparseRows

_MOST_TABULATED = 4096  # 135 MB
_LONG_ROW = 96
# The parts that are summed apart depend on the data's shape alone, so any number of threads gives the same bits.
_MOST_PARTS, _LEAST_PART_WORK = 64, 1 << 23
# Scores are differences of sums of about 1; beyond this they hold only the order of summing.
_DECIMALS = 13


def mean_differences(data: Dataset, n_queries: int, label: str) -> Floats:
    """Each column's mean difference to near misses less that to near hits, averaged over the first rows."""
    axes, rows = relief_axes(data), Rows.of(data)
    if data.sparse:
        parts = _by_tiles(SparseRows(sparse_points(data.values, axes, False)), rows, n_queries, len(axes), label)
    elif n_queries == data.n_rows <= _MOST_TABULATED and data.n_features > _LONG_ROW:
        parts = _by_table(Tiles.of(data.values.to_columns(), axes), rows, label)
    else:
        parts = _by_tiles(Tiles.of(data.values.to_columns(), axes), rows, n_queries, len(axes), label)
    return np.round(functools.reduce(np.add, parts) / data.weights[:n_queries].sum(), _DECIMALS)


def _by_tiles(points: Tiles | SparseRows, rows: Rows, n_queries: int, n_columns: int, label: str) -> list[Floats]:
    n_rows, firsts = len(rows.weights), range(0, n_queries, WIDTH)
    n_parts = max(1, min(len(firsts), _MOST_PARTS, n_queries * n_rows * n_columns // _LEAST_PART_WORK))

    def sum_part(part: int) -> Floats:
        lines, others, sums = _room_for_lines(WIDTH, n_rows), rows.weights.copy(), np.zeros(n_columns)
        for first in firsts[part::n_parts]:
            points.measure(first, n_rows, lines)
            _keep_pulls(rows, first, n_queries, others, lines)
            points.add_differences(first, n_rows, lines, sums)
        return sums

    return parallel_map(sum_part, range(n_parts), label)


def _by_table(tiles: Tiles, rows: Rows, label: str) -> list[Floats]:
    """For few, long rows: with a table of all pairs, each is measured once and weighed once."""
    n_rows = len(rows.weights)
    table, firsts = _room_for_lines(padded(n_rows), n_rows), range(0, n_rows, WIDTH)[::-1]

    def measure(first: int) -> None:
        tiles.measure(first, first + WIDTH, table[first : first + WIDTH])
        _mirror(table, first)

    def pull(first: int) -> None:
        _keep_pulls(rows, first, n_rows, rows.weights.copy(), table[first : first + WIDTH])

    def add(first: int) -> Floats:
        sums = np.zeros(len(tiles.axes))
        _fold(table, first)
        tiles.add_differences(first, first + WIDTH, table[first : first + WIDTH], sums)
        return sums

    parallel_map(measure, firsts, label)
    parallel_map(pull, firsts)
    return parallel_map(add, firsts, label)


def _room_for_lines(n_lines: int, n_rows: int) -> Floats:
    """Lines of an odd number of cache lines, which do not push each other out of the cache."""
    stride = padded(n_rows) + 8
    return aligned(np.empty(n_lines * stride + WIDTH))[: n_lines * stride].reshape(n_lines, stride)


def _keep_pulls(rows: Rows, first: int, n_queries: int, others: Floats, lines: Floats) -> None:
    """The padding of a tile, and rows that are no queries, pull nothing."""
    turn_to_pulls(rows, first, min(first + WIDTH, n_queries), others, lines)
    lines[n_queries - first :], lines[:, len(others) :] = 0.0, 0.0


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
