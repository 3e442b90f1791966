"""Distances and pulled differences between tiles of 32 dense rows.

They are float64: a limit comes from all of a row's distances, so no shortlist could spare the exact ones.
"""

from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.core.jit import helper, kernel
from winnowlab.core.lanes import WIDTH, aligned, lesser, load, multiply_add, padded, store
from winnowlab.learners.nearest.axes import Axes, difference, position
from winnowlab.learners.nearest.dense import load_four, store_four

# So many axes of two tiles stay in the first cache.
_AXES_AT_ONCE = 32


class Tiles(NamedTuple):
    """Lines are arrays with a line for each of a tile's rows, and a place in it for each row up to `stop`."""

    axes: Axes
    values: Floats  # scaled, flat, in the order tile, axis, lane
    halves: Floats  # half of each row's sum over the plain axes

    @classmethod
    def of(cls, columns: Floats, axes: Axes) -> "Tiles":
        n_rows = padded(columns.shape[1])
        tiles = cls(axes, aligned(np.zeros(n_rows * len(axes) + WIDTH)), np.zeros(n_rows))
        _fill(columns, tiles)
        return tiles

    def measure(self, first: int, stop: int, lines: Floats) -> None:
        """Write the distances from the rows of the tile that begins at `first`."""
        _measure(self, first, stop, lines.reshape(-1), lines.shape[1])

    def add_differences(self, first: int, stop: int, lines: Floats, sums: Floats) -> None:
        """Add each axis's differences, times the pulls in the lines."""
        by_lane = aligned(np.zeros((_AXES_AT_ONCE + 1) * WIDTH))
        _add_differences(self, first, stop, lines.reshape(-1), lines.shape[1], by_lane, sums)


@kernel
def _fill(columns: Floats, tiles: Tiles) -> None:
    for first in range(0, columns.shape[1], WIDTH):
        halves = tiles.halves[first:]
        for number, axis in enumerate(tiles.axes):
            cells, lanes = columns[number][first : first + WIDTH], tiles.values[first * len(columns) + number * WIDTH :]
            origin, scale, is_plain = axis["origin"], axis["scale"], axis["plain"]
            for lane in range(len(cells)):
                lanes[lane] = value = position(cells[lane], origin, scale)
                halves[lane] += value / 2 if is_plain else 0.0


@helper
def _four_values(values: Floats, at: int) -> tuple[float, float, float, float]:
    place = np.uint64(at)
    return values[place], values[place + np.uint64(1)], values[place + np.uint64(2)], values[place + np.uint64(3)]


@kernel
def _measure(tiles: Tiles, first: int, stop: int, lines: Floats, stride: int) -> None:
    """Half of |a - b| is (a + b) / 2 - min(a, b), which takes an instruction less in the inner loop."""
    values, n_axes = tiles.values, len(tiles.axes)
    for other in range(0, stop, WIDTH):
        for start in range(0, n_axes, _AXES_AT_ONCE):
            end = min(start + _AXES_AT_ONCE, n_axes)
            for lane in range(0, WIDTH, 4):
                if start:
                    a, b, c, d = load_four(lines, lane * stride + other, stride)
                else:
                    theirs, (p, q, r, s) = load(tiles.halves, other), _four_values(tiles.halves, first + lane)
                    a, b, c, d = theirs + p, theirs + q, theirs + r, theirs + s
                for number in range(start, end):
                    tile, axis = load(values, other * n_axes + number * WIDTH), tiles.axes[np.uint64(number)]
                    p, q, r, s = _four_values(values, first * n_axes + number * WIDTH + lane)
                    if axis["plain"]:
                        a, b, c, d = a - lesser(tile, p), b - lesser(tile, q), c - lesser(tile, r), d - lesser(tile, s)
                    else:
                        a, b = a + difference(tile, p, axis) * 0.5, b + difference(tile, q, axis) * 0.5
                        c, d = c + difference(tile, r, axis) * 0.5, d + difference(tile, s, axis) * 0.5
                if end == n_axes:
                    a, b, c, d = a + a, b + b, c + c, d + d
                store_four(lines, lane * stride + other, stride, (a, b, c, d))


@kernel
def _add_differences(
    tiles: Tiles, first: int, stop: int, lines: Floats, stride: int, by_lane: Floats, sums: Floats
) -> None:
    """A third of all pairs are near, so it is quicker to weigh every pair, in registers, than to list those."""
    values, n_axes = tiles.values, len(tiles.axes)
    for start in range(0, n_axes, _AXES_AT_ONCE):
        end = min(start + _AXES_AT_ONCE, n_axes)
        for other in range(0, stop, WIDTH):
            for lane in range(0, WIDTH, 4):
                a, b, c, d = load_four(lines, lane * stride + other, stride)
                for number in range(start, end):
                    tile, axis = load(values, other * n_axes + number * WIDTH), tiles.axes[np.uint64(number)]
                    p, q, r, s = _four_values(values, first * n_axes + number * WIDTH + lane)
                    total = load(by_lane, (number - start) * WIDTH)
                    if axis["plain"]:
                        total = multiply_add(b, abs(tile - q), multiply_add(a, abs(tile - p), total))
                        total = multiply_add(d, abs(tile - s), multiply_add(c, abs(tile - r), total))
                    else:
                        total = total + a * difference(tile, p, axis) + b * difference(tile, q, axis)
                        total = total + c * difference(tile, r, axis) + d * difference(tile, s, axis)
                    store(by_lane, (number - start) * WIDTH, total)
        for place in range((end - start) * WIDTH):
            sums[start + place // WIDTH] += by_lane[place]
            by_lane[place] = 0.0
