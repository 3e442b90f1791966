"""Each column's differences within listed pairs of rows, weighted and summed: the last step of every Relief.

Dense and sparse rows add the same terms in the order of the list, and so give the same bits.
"""

from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Indices
from winnowlab.core.jit import helper, kernel
from winnowlab.core.lanes import WIDTH, aligned, choose, load, padded, store
from winnowlab.core.pool import parallel_blocks
from winnowlab.learners.nearest.axes import Axes, label_difference, number_difference, position
from winnowlab.learners.nearest.sparse import SparsePoints, next_difference


class Pairs(NamedTuple):
    firsts: Indices
    seconds: Indices
    pulls: Floats  # what the pair's differences count for

    @classmethod
    def empty(cls, count: int) -> "Pairs":
        return cls(np.empty(count, np.uint32), np.empty(count, np.uint32), np.empty(count))

    def head(self, count: int) -> "Pairs":
        return Pairs(self.firsts[:count], self.seconds[:count], self.pulls[:count])


def dense_differences(columns: Floats, axes: Axes, rows: Indices, pairs: Pairs) -> Floats:
    """Of values with shape (columns, rows). The pairs hold places in `rows`."""
    sums = np.zeros(padded(len(axes)))

    def add(start: int, stop: int) -> None:
        room = aligned(np.zeros((len(rows) + 4) * WIDTH))
        _add_dense(columns, axes, rows, pairs, start * WIDTH, min(stop * WIDTH, len(axes)), room, sums)

    parallel_blocks(add, len(sums) // WIDTH, len(rows) * WIDTH + 2 * len(pairs.pulls))
    return sums[: len(axes)]


def sparse_differences(points: SparsePoints, pairs: Pairs) -> Floats:
    sums = np.zeros(len(points.axes))
    _add_sparse(points, pairs, sums)
    return sums


@kernel
def _add_dense(
    columns: Floats, axes: Axes, rows: Indices, pairs: Pairs, start: int, stop: int, room: Floats, sums: Floats
) -> None:
    """32 columns at a time are turned into a line of lanes for each row. Their sums stay in registers for all pairs."""
    about, lines = room, room[3 * WIDTH :]
    for first in range(start, stop, WIDTH):
        is_plain = _turn(columns[first:stop], axes[first:stop], rows, about, lines)
        total = load(sums, first)
        if is_plain:
            for pair in range(len(pairs.pulls)):
                a, b = load(lines, pairs.firsts[pair] * WIDTH), load(lines, pairs.seconds[pair] * WIDTH)
                total = total + abs(a - b) * pairs.pulls[pair]
        else:
            is_numeric, gaps, middles = load(about, 0) == 0, load(about, WIDTH), load(about, 2 * WIDTH)
            for pair in range(len(pairs.pulls)):
                a, b = load(lines, pairs.firsts[pair] * WIDTH), load(lines, pairs.seconds[pair] * WIDTH)
                apart = choose(is_numeric, number_difference(a, b, middles), label_difference(a, b, gaps))
                total = total + apart * pairs.pulls[pair]
        store(sums, first, total)


@helper
def _turn(columns: Floats, axes: Axes, rows: Indices, about: Floats, lines: Floats) -> bool:
    """Scale the first 32 columns into `lines`, and lay their axes side by side. Returns whether all are plain."""
    is_plain = True
    for lane in range(min(len(axes), WIDTH)):
        axis, cells, turned = axes[lane], columns[lane], lines[lane:]
        about[lane], about[WIDTH + lane], about[2 * WIDTH + lane] = axis["nominal"], axis["gap"], axis["middle"]
        origin, scale, is_plain = axis["origin"], axis["scale"], is_plain & axis["plain"]
        for place in range(len(rows)):
            turned[place * WIDTH] = position(cells[rows[place]], origin, scale)
    return is_plain


@kernel
def _add_sparse(points: SparsePoints, pairs: Pairs, sums: Floats) -> None:
    """Merging a pair's cells visits only the columns in which either has one."""
    starts = points.by_point.starts
    for pair in range(len(pairs.pulls)):
        a, b = pairs.firsts[pair] + 0, pairs.seconds[pair] + 0
        at_a, at_b = starts[a], starts[b]
        while at_a < starts[a + 1] or at_b < starts[b + 1]:
            axis, apart, at_a, at_b = next_difference(points, a, b, at_a, at_b)
            sums[axis] += apart * pairs.pulls[pair]
