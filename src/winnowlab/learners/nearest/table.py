"""Distances among few, long rows, as a table of all pairs.

Long rows are all about equally far apart, so float32 would leave many close calls. These are exact, and the columns
are scaled a run at a time, in the cache, so the data is read once and never copied.
"""

import itertools
from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Indices, Ints
from winnowlab.core.jit import helper, kernel
from winnowlab.core.lanes import (
    WIDTH,
    Lanes,
    Singles,
    add_bits,
    aligned,
    lesser,
    load,
    load_one,
    multiply_add,
    padded,
    store,
    subtract_bits,
    value_of_bits,
)
from winnowlab.core.pool import parallel_map, thread_count
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import stored_cells
from winnowlab.learners.nearest.axes import AXIS, Axes, Source, position
from winnowlab.learners.nearest.dense import DensePoints, add_axes, load_four, locate_next_four, store_four
from winnowlab.learners.nearest.shortlist import Slack, rounding_slack

MOST_TABULATED = 4096  # rows; 135 MB
# A tile's run of axes stays in the first cache, and a band's in the second. Threads share narrower bands.
_RUN, _BAND, _SHARED_BAND = 96, 512, 128
# If the table is small, they share spans of columns too. The shape alone decides, so any threads give the same bits.
_LEAST_SPAN, _MOST_SPANS, _MOST_PARTIAL_SUMS = 2048, 16, 1 << 17
# Moved to between 2 and 4, a scaled value's bits count steps of this size.
_SHIFT, _STEP = 3.0, 2.0**-51


class TabulatedPoints(NamedTuple):
    lines: Floats  # of a table
    rows: Indices  # each point's line, and its place in a line


class _Band(NamedTuple):
    first: int  # of the queries
    last: int
    is_manhattan: bool  # then the queries are the points, and meet only the tiles up to their own


class _Room(NamedTuple):
    run: DensePoints  # tiles without a table: the band's, and a spare one
    counting: Indices
    bit_sums: Floats  # of each point's values in the run


def manhattan_table(data: Dataset, axes: Axes, label: str) -> Floats:
    """Among dense rows that lie within the axes' ranges."""
    source = Source.of(data)
    return _tabulate(source, source, np.arange(len(axes)), axes, True, label)


def euclidean_table(queries: Dataset, points: Dataset, columns: Ints, axes: Axes) -> Floats:
    """Squared, on some dense columns."""
    return _tabulate(Source.of(queries), Source.of(points), columns, axes, False, None)


def _tabulate(
    queries: Source, points: Source, columns: Ints, axes: Axes, is_manhattan: bool, label: str | None
) -> Floats:
    """A line for each query, with padding after both ends."""
    assert not any(source.values.sparse for source in (queries, points))
    n_queries, stride = len(queries.places), padded(len(points.places)) + 8  # Such lines do not push each other out.
    size = padded(n_queries) * stride
    n_spans = max(1, min(len(columns) // _LEAST_SPAN, _MOST_SPANS, _MOST_PARTIAL_SUMS // size))
    tables = aligned(np.zeros(n_spans * size + WIDTH))[: n_spans * size].reshape(n_spans, -1, stride)
    chosen, step = columns.astype(np.uint32), _BAND if thread_count() == 1 else _SHARED_BAND

    def measure(part: tuple[int, int]) -> None:
        span, first = part
        band = _Band(first, min(first + step, n_queries), is_manhattan)
        spanned = chosen[len(chosen) * span // n_spans : len(chosen) * (span + 1) // n_spans]
        _measure(queries, points, spanned, axes, band, _room(band), tables[span, first:].reshape(-1), stride)
        if is_manhattan:
            _mirror(tables[span], first, band.last)

    parallel_map(measure, list(itertools.product(range(n_spans), range(0, n_queries, step)[::-1])), label)
    return np.asarray(tables.sum(axis=0) if n_spans > 1 else tables[0])


def _room(band: _Band) -> _Room:
    n_points = padded(band.last - band.first) + WIDTH
    run = DensePoints(np.empty(_RUN, AXIS), np.empty((0, 0)), aligned(np.empty(n_points * _RUN + WIDTH)), False)
    return _Room(run, np.arange(_RUN, dtype=np.uint32), np.empty(n_points))


@kernel
def _measure(
    queries: Source, points: Source, columns: Indices, axes: Axes, band: _Band, room: _Room, lines: Floats, stride: int
) -> None:
    """Add to a band's lines. Four queries' distances to a tile of points stay in registers for a run of axes."""
    n_own = band.last - band.first
    for start in range(0, len(columns), _RUN):
        chosen, is_plain = columns[start : start + _RUN], True
        for axis in range(len(chosen)):
            room.run.axes[axis] = axes[chosen[axis]]
            is_plain &= axes[chosen[axis]]["plain"]
        run = DensePoints(room.run.axes[: len(chosen)], room.run.table, room.run.tiles, is_plain)
        every, by_minima = room.counting[: len(chosen)], band.is_manhattan and is_plain
        _lay(queries, chosen, band.first, band.last, by_minima, run, room.bit_sums, 0)
        for first in range(0, band.last if band.is_manhattan else len(points.places), WIDTH):
            is_own = band.is_manhattan and first >= band.first
            tile = first - band.first if is_own else padded(n_own)
            if not is_own:
                _lay(points, chosen, first, min(first + WIDTH, len(points.places)), by_minima, run, room.bit_sums, tile)
            for query in range(tile if is_own else 0, n_own, 4):
                own = lines[query * stride + first :]
                if by_minima:
                    _add_by_minima(run, room.bit_sums, tile, query, own, stride)
                elif is_plain:
                    _add_run(DensePoints(run.axes, run.table, run.tiles, True), tile, query, every, True, own, stride)
                else:
                    _add_mixed_run(run, tile, query, every, not band.is_manhattan, own, stride)


@helper
def _add_run(run: DensePoints, tile: int, query: int, axes: Indices, squared: bool, lines: Floats, stride: int) -> None:
    sums = add_axes(run, tile, locate_next_four(run, query), axes, squared, load_four(lines, 0, stride))
    store_four(lines, 0, stride, sums)


@kernel
def _add_mixed_run(
    run: DensePoints, tile: int, query: int, axes: Indices, squared: bool, lines: Floats, stride: int
) -> None:
    """With labels or gaps. Compiled apart, it does not crowd the plain loops' sums out of the registers."""
    if squared:
        _add_run(run, tile, query, axes, True, lines, stride)
    else:
        _add_run(run, tile, query, axes, False, lines, stride)


@helper
def _lay(
    source: Source, chosen: Indices, start: int, stop: int, by_minima: bool, run: DensePoints, bit_sums: Floats, to: int
) -> None:
    """Gather a stretch of rows into the run's tiles, from the point `to` on, and then scale them in lanes."""
    for axis in range(len(chosen)):
        cells = stored_cells(source.values, chosen[axis] + 0)
        for first in range(start, stop, WIDTH):
            places, lanes = source.places[first:stop], run.tiles[(to + first - start) * len(chosen) + axis * WIDTH :]
            store(lanes, 0, load_one(cells, places[0]))  # Any number will do for padding.
            for lane in range(min(len(places), WIDTH)):
                lanes[lane] = cells[places[lane]]
    for tile in range(to, to + stop - start, WIDTH):
        lanes = run.tiles[tile * len(chosen) :]
        total = subtract_bits(load(lanes, 0), load(lanes, 0))
        for axis in range(len(chosen)):
            scaled = position(load(lanes, axis * WIDTH), run.axes[axis]["origin"], run.axes[axis]["scale"])
            store(lanes, axis * WIDTH, scaled := scaled + _SHIFT * by_minima)
            total = add_bits(total, scaled)
        store(bit_sums, tile, total)


@helper
def _add_by_minima(run: DensePoints, bit_sums: Floats, tile: int, query: int, lines: Floats, stride: int) -> None:
    """|a - b| is a + b - 2 min(a, b), a step less for each pair. In whole numbers, nothing is lost as they cancel."""
    tiles, own, theirs = run.tiles, locate_next_four(run, query), load(bit_sums, tile)
    a = b = c = d = subtract_bits(theirs, theirs)
    for axis in range(len(run.axes)):
        values, at = load(tiles, tile * len(run.axes) + axis * WIDTH), np.uint64(axis * WIDTH)
        a = add_bits(a, lesser(values, load_one(tiles, own[0] + at)))
        b = add_bits(b, lesser(values, load_one(tiles, own[1] + at)))
        c = add_bits(c, lesser(values, load_one(tiles, own[2] + at)))
        d = add_bits(d, lesser(values, load_one(tiles, own[3] + at)))
    _add_steps(lines, 0, theirs, bit_sums[query], a)
    _add_steps(lines, stride, theirs, bit_sums[query + 1], b)
    _add_steps(lines, 2 * stride, theirs, bit_sums[query + 2], c)
    _add_steps(lines, 3 * stride, theirs, bit_sums[query + 3], d)


@helper
def _add_steps(lines: Floats, at: int, theirs: Lanes, own: float, minima: Lanes) -> None:
    steps = subtract_bits(add_bits(theirs, own), add_bits(minima, minima))
    store(lines, at, multiply_add(value_of_bits(steps), _STEP, load(lines, at)))


@kernel
def _mirror(table: Floats, first: int, last: int) -> None:
    """Copy some tiles' lines, left of the diagonal, to above it: 32 at a time, which stay in the cache."""
    for own in range(first, last, WIDTH):
        for row in range(own):
            mirrored = table[row][own : own + WIDTH]
            for lane in range(WIDTH):
                mirrored[lane] = table[np.uint64(own + lane), row]


@helper
def estimate_tabulated(points: TabulatedPoints, query: int, squared: bool, sums: Floats, estimates: Singles) -> Slack:
    """Write the distances to the first `len(sums)` points."""
    line = points.lines[points.rows[query]]
    for point in range(len(sums)):
        estimates[point] = line[points.rows[point]]
    return rounding_slack(1, 1.0, squared)


@helper
def exact_tabulated(points: TabulatedPoints, a: int, b: int, _axes: Indices, _squared: bool) -> float:
    distance: float = points.lines[points.rows[a], points.rows[b]]
    return distance
