"""MultiSURF's sums over all pairs of rows, a tile of queries at a time."""

import functools
import itertools

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.core.jit import kernel
from winnowlab.core.lanes import WIDTH, padded
from winnowlab.core.pool import parallel_blocks, parallel_map
from winnowlab.data.dataset import Dataset
from winnowlab.learners.nearest.axes import Axes, relief_axes
from winnowlab.learners.nearest.pairs import Pairs, dense_differences
from winnowlab.learners.nearest.sparse import sparse_points
from winnowlab.learners.nearest.table import MOST_TABULATED, manhattan_table
from winnowlab.rankers.multisurf.dense import Tiles, scratch
from winnowlab.rankers.multisurf.pulls import Rows, turn_to_pulls
from winnowlab.rankers.multisurf.sparse import SparseRows

# A table of all pairs pays if it fits the cache, or if the rows are long.
_FEW_ROWS, _LONG_ROW = 512, 96
# The parts that are summed apart depend on the data's shape alone, so any number of threads gives the same bits.
_MOST_PARTS, _LEAST_PART_WORK = 64, 1 << 23
# Scores are differences of sums of about 1; beyond this they hold only the order of summing.
_DECIMALS = 13


def mean_differences(data: Dataset, n_queries: int, label: str) -> Floats:
    """Each column's mean difference to near misses less that to near hits, averaged over the first rows."""
    axes, rows = relief_axes(data), Rows.of(data)
    if data.sparse:
        sums = _by_tiles(SparseRows(sparse_points(data.values, axes, False)), rows, n_queries, len(axes), label)
    elif n_queries == data.n_rows <= (MOST_TABULATED if data.n_features > _LONG_ROW else _FEW_ROWS):
        sums = _by_table(data, axes, rows, label)
    else:
        sums = _by_tiles(Tiles.of(data.values.to_columns(), axes), rows, n_queries, len(axes), label)
    return (sums / float(data.weights[:n_queries].sum())).round(_DECIMALS)


def _by_tiles(points: Tiles | SparseRows, rows: Rows, n_queries: int, n_columns: int, label: str) -> Floats:
    n_rows = len(rows.weights)
    stride = padded(n_rows) + 8  # Lines of an odd number of cache lines do not push each other out of the cache.

    def sum_part(part: range) -> tuple[Floats, Floats]:
        lines, by_column, by_row = scratch(WIDTH * stride).reshape(WIDTH, -1), np.zeros(n_columns), np.zeros(n_rows)
        for first in part:
            points.measure(first, lines)
            turn_to_pulls(rows, first, min(first + WIDTH, n_queries), rows.weights.copy(), lines, by_row)
            lines[n_queries - first :], lines[:, n_rows:] = 0.0, 0.0  # Padding, and rows that are no queries.
            points.add_pairs(first, lines, by_column)
        return by_column, by_row

    parts = parallel_map(sum_part, _parts(n_queries, n_rows * n_columns), label)
    by_column, by_row = (functools.reduce(np.add, sums) for sums in zip(*parts, strict=True))
    points.add_rows(by_row, by_column)
    return np.asarray(by_column)


def _by_table(data: Dataset, axes: Axes, rows: Rows, label: str) -> Floats:
    """With a table of all pairs, each is measured once, and each near one is weighed once."""
    n_rows = len(rows.weights)
    table = manhattan_table(data, axes, label)

    def pull(first: int, last: int) -> None:
        turn_to_pulls(rows, first, last, rows.weights.copy(), table[first:], np.zeros(n_rows))

    parallel_blocks(pull, n_rows, n_rows)
    pairs = Pairs.empty(n_rows * (n_rows + 1) // 2)
    near = pairs.head(_list_pulled(table, n_rows, pairs))
    return dense_differences(data.values.to_columns(), axes, np.arange(n_rows, dtype=np.uint32), near)


def _parts(n_queries: int, work_each: int) -> list[range]:
    """The first rows of each part's tiles."""
    n_tiles = padded(n_queries) // WIDTH
    n_parts = max(1, min(n_tiles, _MOST_PARTS, n_queries * work_each // _LEAST_PART_WORK))
    edges = [n_tiles * part // n_parts * WIDTH for part in range(n_parts + 1)]
    return [range(first, last, WIDTH) for first, last in itertools.pairwise(edges)]


@kernel
def _list_pulled(table: Floats, n_rows: int, pairs: Pairs) -> int:
    """List the pairs whose two pulls do not sum to 0, in squares that stay in the cache. Returns how many."""
    count = np.uint64(0)
    for own in range(0, n_rows, WIDTH):
        for other in range(0, own + 1, WIDTH):
            for a in range(np.uint64(own), np.uint64(min(own + WIDTH, n_rows))):
                for b in range(np.uint64(other), min(np.uint64(other + WIDTH), a + np.uint64(1))):
                    pull = table[a, b] + (table[b, a] if a != b else 0.0)  # A heavy row's gaps differ from its copies'.
                    pairs.firsts[count], pairs.seconds[count], pairs.pulls[count] = a, b, pull
                    count += np.uint64(pull != 0)
    return int(count)
