"""Distances among dense rows. Estimates are made for a tile of 32 rows and four queries at a time, in registers."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from winnowlab.core.arrays import Floats, Indices
from winnowlab.core.jit import helper, kernel
from winnowlab.core.lanes import WIDTH, Lanes, Singles, aligned, load, load_one, multiply_add, padded, spread, store
from winnowlab.core.pool import parallel_blocks
from winnowlab.learners.nearest.axes import Axes, difference, position, term

Four = tuple[Any, Any, Any, Any]


class DensePoints(NamedTuple):
    axes: Axes
    table: Floats  # scaled values, with shape (points, axes)
    tiles: NDArray[Any]  # the same, flat, in the order tile, axis, lane; float32 for estimates
    is_plain: bool  # whether every axis is known to be


def dense_points(columns: Floats, axes: Axes, rows: Indices) -> DensePoints:
    """The given rows of values with shape (columns, rows)."""
    n_tiles = padded(len(rows)) // WIDTH
    tiles = aligned(np.empty((n_tiles * len(axes) + 1) * WIDTH, np.float32))
    points = DensePoints(axes, np.empty((len(rows), len(axes))), tiles, bool(axes["plain"].all()))
    every = np.arange(len(axes), dtype=np.uint32)
    parallel_blocks(lambda start, stop: place(columns, every, rows, start, stop, points), n_tiles, WIDTH * len(axes))
    return points


@kernel
def place(columns: Floats, chosen: Indices, rows: Indices, start: int, stop: int, points: DensePoints) -> None:
    """Fill some tiles, and their rows of the table. Axis i comes from the column `chosen[i]`.

    A tile keeps an axis of its 32 rows side by side, so that one load serves them all.
    """
    for tile in range(start, stop):
        members = rows[tile * WIDTH : (tile + 1) * WIDTH]
        table = points.table[tile * WIDTH :]
        for axis in range(len(chosen)):
            values, origin, scale = columns[chosen[axis]], points.axes[axis]["origin"], points.axes[axis]["scale"]
            lanes = points.tiles[(tile * len(chosen) + axis) * WIDTH :]
            store(lanes, 0, spread(0.0))
            for lane in range(len(members)):
                table[lane, axis] = lanes[lane] = position(values[members[lane]], origin, scale)


@helper
def exact_dense(points: DensePoints, a: int, b: int, axes: Indices, squared: bool) -> float:
    """The distance that counts: a float64 sum in the order of the columns."""
    total = 0.0
    for axis in axes:
        total += term(points.table[a, axis], points.table[b, axis], points.axes[axis], squared)
    return total


@helper
def locate_four(points: DensePoints, first: int, last: int) -> Four:
    """Where four points from `first` on begin in the tiles. Those past `last` repeat it."""
    a, b, c, d = first, min(first + 1, last), min(first + 2, last), min(first + 3, last)
    return locate(points, a), locate(points, b), locate(points, c), locate(points, d)


@helper
def locate_next_four(points: DensePoints, first: int) -> Four:
    """For a multiple of four. Those past the last point are a tile's padding."""
    at = locate(points, first)
    return at, at + np.uint64(1), at + np.uint64(2), at + np.uint64(3)


@helper
def locate(points: DensePoints, point: int) -> np.uint64:
    return np.uint64(point // WIDTH * WIDTH * len(points.axes) + point % WIDTH)


@helper
def add_axes(points: DensePoints, first: int, queries: Four, axes: Indices, squared: bool, sums: Four) -> Four:
    """`sums` plus the distances, along some axes, from four located points to the tile that begins at `first`."""
    # Multiplying by a 1 that the compiler cannot see hands the additions to units that would be idle.
    tiles, one = points.tiles, np.float32(len(points.tiles) > 0)
    a, b, c, d = sums
    for axis in axes:
        at = np.uint64(axis) * np.uint64(WIDTH)
        tile = load(tiles, first * len(points.axes) + np.int64(at))
        p, q = load_one(tiles, queries[0] + at), load_one(tiles, queries[1] + at)
        r, s = load_one(tiles, queries[2] + at), load_one(tiles, queries[3] + at)
        about = points.axes[axis]
        if points.is_plain or about["plain"]:
            a, b = _plus(a, tile - p, squared, one), _plus(b, tile - q, squared, one)
            c, d = _plus(c, tile - r, squared, one), _plus(d, tile - s, squared, one)
        else:
            a = _plus(a, difference(tile, p, about), squared, one)
            b = _plus(b, difference(tile, q, about), squared, one)
            c = _plus(c, difference(tile, r, about), squared, one)
            d = _plus(d, difference(tile, s, about), squared, one)
    return a, b, c, d


@helper
def _plus(total: Lanes, apart: Lanes, squared: bool, one: np.float32) -> Lanes:
    return multiply_add(apart, apart, total) if squared else multiply_add(abs(apart), one, total)


@helper
def four_zeros() -> Four:
    return spread(0.0), spread(0.0), spread(0.0), spread(0.0)


@helper
def load_four(estimates: Singles | Floats, start: int, stride: int) -> Four:
    a, b = load(estimates, start), load(estimates, start + stride)
    return a, b, load(estimates, start + 2 * stride), load(estimates, start + 3 * stride)


@helper
def store_four(estimates: Singles | Floats, start: int, stride: int, sums: Four) -> None:
    store(estimates, start, sums[0])
    store(estimates, start + stride, sums[1])
    store(estimates, start + 2 * stride, sums[2])
    store(estimates, start + 3 * stride, sums[3])
