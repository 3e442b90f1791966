"""Distances and pulled differences between tiles of 32 dense rows.

They are float64: a limit comes from all of a row's distances, so no shortlist could spare the exact ones.
On a plain axis, |a - b| is a + b - 2 min(a, b), and only the last part needs a step for each pair.
"""

import mmap
from typing import Any, NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.core.jit import helper, kernel
from winnowlab.core.lanes import WIDTH, Lanes, aligned, lesser, load, multiply_add, padded, prefetch, store
from winnowlab.learners.nearest.axes import Axes, difference, position
from winnowlab.learners.nearest.dense import Four, load_four, store_four

# So many axes of two tiles stay in the first cache.
_AXES_AT_ONCE = 32
_HUGE = 1 << 19


def scratch(count: int) -> Floats:
    """Aligned, and not in the huge pages that NumPy asks for: in a virtual machine, those cost as much as the work."""
    if count < _HUGE:
        return aligned(np.empty(count + WIDTH))[:count]
    return np.frombuffer(mmap.mmap(-1, 8 * count, access=mmap.ACCESS_COPY), np.float64)


class Tiles(NamedTuple):
    axes: Axes
    values: Floats  # scaled, flat, in the order tile, axis, lane
    row_sums: Floats  # over the plain axes

    @classmethod
    def of(cls, columns: Floats, axes: Axes) -> "Tiles":
        n_rows = padded(columns.shape[1])
        tiles = cls(axes, scratch(n_rows * len(axes)), np.zeros(n_rows))
        _fill(columns, tiles)
        return tiles

    def measure(self, first: int, lines: Floats) -> None:
        """Write the distances from a tile's rows: a line for each, with a place for every row."""
        _measure(self, first, lines.reshape(-1), lines.shape[1])

    def add_pairs(self, first: int, lines: Floats, sums: Floats) -> None:
        """Add each axis's differences times the pulls in the lines, but for the part that `add_rows` adds."""
        by_lane = aligned(np.zeros((_AXES_AT_ONCE + 1) * WIDTH))
        _add_pairs(self, first, lines.reshape(-1), lines.shape[1], by_lane, sums)

    def add_rows(self, pulls: Floats, sums: Floats) -> None:
        """Add the part of the differences that each row of a pair gives alone, times the pulls of all its pairs."""
        by_tile = np.append(pulls, np.zeros(len(self.row_sums) - len(pulls))).reshape(-1, WIDTH)
        values = self.values.reshape(len(by_tile), len(sums), WIDTH)
        sums += np.where(self.axes["plain"], np.einsum("tal,tl->a", values, by_tile), 0.0)


@kernel
def _fill(columns: Floats, tiles: Tiles) -> None:
    """Scale the columns into tiles, and sum each row over the plain axes once, so that a pair needs only its minima."""
    for number, axis in enumerate(tiles.axes):
        origin, scale, is_plain = axis["origin"], axis["scale"], axis["plain"]
        for first in range(0, columns.shape[1], WIDTH):
            cells, lanes = columns[number][first : first + WIDTH], tiles.values[first * len(columns) + number * WIDTH :]
            for lane in range(len(cells)):
                lanes[lane] = position(cells[lane], origin, scale)
            for lane in range(len(cells), WIDTH):
                lanes[lane] = 0.0
            if is_plain:
                store(tiles.row_sums, first, load(tiles.row_sums, first) + load(lanes, 0))


@helper
def _four_values(values: Floats, at: int) -> tuple[float, float, float, float]:
    place = np.uint64(at)
    return values[place], values[place + np.uint64(1)], values[place + np.uint64(2)], values[place + np.uint64(3)]


@helper
def _are_plain(axes: Axes, start: int, end: int) -> bool:
    are_plain = True
    for axis in axes[start:end]:
        are_plain &= axis["plain"]
    return are_plain


@helper
def _fetch_ahead(values: Floats, start: int, lane: int, n_axes: int) -> None:
    """Each four lanes fetch an eighth of the run of axes that comes next, which the processor would wait for."""
    for line in range(n_axes // 2):
        prefetch(values, start + lane * n_axes + 8 * line)


@helper
def _plus_pair(total: Lanes, factor: Lanes, tile: Lanes, value: float, axis: Any, is_plain: bool) -> Lanes:
    """Add the factor times the minimum, or on another axis times minus half of the whole difference."""
    part = lesser(tile, value) if is_plain or axis["plain"] else difference(tile, value, axis) * -0.5
    return multiply_add(part, factor, total)


@helper
def _add_distances(tiles: Tiles, own: int, other: int, start: int, end: int, sums: Four, plain: bool) -> Four:
    a, b, c, d = sums
    for number in range(start, end):
        tile, axis = load(tiles.values, other + number * WIDTH), tiles.axes[np.uint64(number)]
        p, q, r, s = _four_values(tiles.values, own + number * WIDTH)
        a, b = _plus_pair(a, -2.0, tile, p, axis, plain), _plus_pair(b, -2.0, tile, q, axis, plain)
        c, d = _plus_pair(c, -2.0, tile, r, axis, plain), _plus_pair(d, -2.0, tile, s, axis, plain)
    return a, b, c, d


@kernel
def _measure(tiles: Tiles, own: int, lines: Floats, stride: int) -> None:
    """Distances from a tile's rows to all others.

    Four rows' distances to a tile stay in registers. Runs of plain axes get a loop without branches.
    """
    for other in range(0, len(tiles.row_sums), WIDTH):
        _measure_tiles(tiles, own, other, lines[other:], stride)


@helper
def _measure_tiles(tiles: Tiles, own: int, other: int, block: Floats, stride: int) -> None:
    n_axes = len(tiles.axes)
    for start in range(0, n_axes, _AXES_AT_ONCE):
        end = min(start + _AXES_AT_ONCE, n_axes)
        are_plain = _are_plain(tiles.axes, start, end)
        for lane in range(0, WIDTH, 4):
            _fetch_ahead(tiles.values, other * n_axes + end * WIDTH, lane, end - start)
            if start:
                sums = load_four(block, lane * stride, stride)
            else:
                theirs, (p, q, r, s) = load(tiles.row_sums, other), _four_values(tiles.row_sums, own + lane)
                sums = theirs + p, theirs + q, theirs + r, theirs + s
            if are_plain:
                sums = _add_distances(tiles, own * n_axes + lane, other * n_axes, start, end, sums, True)
            else:
                sums = _add_distances(tiles, own * n_axes + lane, other * n_axes, start, end, sums, False)
            store_four(block, lane * stride, stride, sums)


@helper
def _add_pulled(
    tiles: Tiles, own: int, other: int, start: int, end: int, pulls: Four, out: Floats, plain: bool
) -> None:
    a, b, c, d = pulls
    for number in range(start, end):
        tile, axis = load(tiles.values, other + number * WIDTH), tiles.axes[np.uint64(number)]
        p, q, r, s = _four_values(tiles.values, own + number * WIDTH)
        total = load(out, (number - start) * WIDTH)
        total = _plus_pair(_plus_pair(total, a, tile, p, axis, plain), b, tile, q, axis, plain)
        total = _plus_pair(_plus_pair(total, c, tile, r, axis, plain), d, tile, s, axis, plain)
        store(out, (number - start) * WIDTH, total)


@kernel
def _add_pairs(tiles: Tiles, own: int, lines: Floats, stride: int, by_lane: Floats, sums: Floats) -> None:
    """Add each axis's pulled differences over a tile's pairs.

    A third of all pairs are near, so it is quicker to weigh every pair, in registers, than to list those.
    """
    for start in range(0, len(sums), _AXES_AT_ONCE):
        end = min(start + _AXES_AT_ONCE, len(sums))
        for other in range(0, len(tiles.row_sums), WIDTH):
            _pull_tiles(tiles, own, other, start, end, lines[other:], stride, by_lane)
        for number in range(start, end):
            total, lanes = 0.0, by_lane[(number - start) * WIDTH :]
            for lane in range(WIDTH):
                total, lanes[lane] = total + lanes[lane], 0.0
            sums[number] -= 2 * total


@helper
def _pull_tiles(
    tiles: Tiles, own: int, other: int, start: int, end: int, block: Floats, stride: int, by_lane: Floats
) -> None:
    n_axes, are_plain = len(tiles.axes), _are_plain(tiles.axes, start, end)
    for lane in range(0, WIDTH, 4):
        _fetch_ahead(tiles.values, (other + WIDTH) * n_axes + start * WIDTH, lane, end - start)
        pulls = load_four(block, lane * stride, stride)
        if are_plain:
            _add_pulled(tiles, own * n_axes + lane, other * n_axes, start, end, pulls, by_lane, True)
        else:
            _add_pulled(tiles, own * n_axes + lane, other * n_axes, start, end, pulls, by_lane, False)
