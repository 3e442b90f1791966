"""Points in order along one direction. No distance is shorter than its shadow on that line, so a query's neighbours
lie in a window around it: a small share of the rows, where a few columns grow together.
"""

from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Indices, Ints
from winnowlab.core.jit import allocating_kernel, helper
from winnowlab.core.lanes import WIDTH, Singles, greater, largest, lesser, load, padded
from winnowlab.learners.nearest.axes import Axes, position

Window = tuple[int, int]  # a range of tiles

_SAMPLED_ROWS = 64
# Shadows are sorted by their leading bits: 128 bins for each doubling, as skewed columns need, and 16 doublings.
_DROPPED_BITS, _BINS, _BIN_OF_ONE = 16, 2048, 127 << 7


class Sweep(NamedTuple):
    shadows: Singles  # each point's place on the line
    most_before: Singles  # for each border between tiles of voters, the greatest shadow before it
    least_after: Singles  # and the least after it
    homes: Ints  # for each tile of queries, a tile of voters beside it


def new_sweep(n_points: int) -> Sweep:
    n_tiles = n_points // WIDTH + 3
    shadows, *borders = (np.empty(count, np.float32) for count in (n_tiles * WIDTH, n_tiles, n_tiles))
    return Sweep(shadows, borders[0], borders[1], np.empty(n_tiles, np.int64))


@allocating_kernel
def sort_along_line(
    columns: Floats,
    axes: Axes,
    chosen: Indices,
    rows: Indices,
    n_voters: int,
    moved_to: Indices,
    order: Indices,
    sweep: Sweep,
) -> None:
    """Roughly sort the voters among `rows`, then the queries, along a line within the `chosen` numeric columns.

    A counting sort, since the windows' borders are exact whatever the order is. In `order`, the voters and the
    queries are each padded to whole tiles with copies of their last.
    """
    shadows = np.zeros(len(rows))
    _cast_shadows(columns, axes, chosen, rows, np.empty((len(chosen), _SAMPLED_ROWS)), np.empty(len(chosen)), shadows)
    bins, counts = np.empty(len(rows), np.float32), np.zeros(2 * _BINS + 1, np.uint32)
    _find_bins(shadows, n_voters, bins)
    numbers = bins.view(np.uint32)
    for own in numbers:
        counts[own + 1] += 1
    counts[_BINS] += padded(n_voters) - n_voters
    for number in range(2 * _BINS):
        counts[number + 1] += counts[number]
    for point in range(len(rows)):
        moved_to[point] = place = counts[numbers[point]]
        counts[numbers[point]] += 1
        order[place], sweep.shadows[place] = rows[point], shadows[point]
    n_points = padded(n_voters) + len(rows) - n_voters
    for end in (n_voters, n_points):
        for place in range(end, padded(end)):
            order[place], sweep.shadows[place] = order[end - 1], sweep.shadows[end - 1]
    _find_borders(sweep, padded(n_voters) // WIDTH, padded(n_points) // WIDTH)


@helper
def _find_bins(shadows: Floats, n_voters: int, bins: Singles) -> None:
    """Leaves whole numbers in the bits of `bins`. The queries' bins come after the voters'."""
    low, high = np.inf, -np.inf
    for point in range(n_voters):
        low, high = lesser(shadows[point], low), greater(shadows[point], high)
    scale, numbers = 2.0**16 / (high - low) if high - low > 1e-30 else 0.0, bins.view(np.uint32)
    for point in range(len(shadows)):
        bins[point] = lesser(greater((shadows[point] - low) * scale, 0.0) + 1, 2.0**16 - 1)
    for point in range(len(shadows)):
        numbers[point] = (numbers[point] >> _DROPPED_BITS) - _BIN_OF_ONE + _BINS * (point >= n_voters)


@helper
def _cast_shadows(
    columns: Floats, axes: Axes, chosen: Indices, rows: Indices, sample: Floats, direction: Floats, shadows: Floats
) -> None:
    """The line follows the most scattered column, and each other one as far as it goes along with that."""
    lead, most = 0, 0.0
    for number in range(len(chosen)):
        mean = scatter = 0.0
        for draw in range(_SAMPLED_ROWS):
            sample[number, draw] = _known(columns, axes, chosen[number], rows[draw * len(rows) // _SAMPLED_ROWS])
            mean += sample[number, draw] / _SAMPLED_ROWS
        for draw in range(_SAMPLED_ROWS):
            sample[number, draw] -= mean
            scatter += abs(sample[number, draw])
        if scatter > most:
            lead, most = number, scatter
    squares = 1e-300
    for number in range(len(chosen)):
        along = 0.0
        for draw in range(_SAMPLED_ROWS):
            along += sample[number, draw] if sample[lead, draw] > 0 else -sample[number, draw]
        direction[number], squares = along, squares + along * along
    for number in range(len(chosen)):
        share = direction[number] / np.sqrt(squares)
        for point in range(len(rows)):
            shadows[point] += share * _known(columns, axes, chosen[number], rows[point])


@helper
def _known(columns: Floats, axes: Axes, column: int, row: int) -> float:
    """A scaled value. A missing one is at least as far from any other as the middle of the range is."""
    value = position(columns[column, row], axes[column]["origin"], axes[column]["scale"])
    return value if value == value else float(axes[column]["middle"])


@helper
def _find_borders(sweep: Sweep, n_voter_tiles: int, n_tiles: int) -> None:
    sweep.most_before[0], sweep.least_after[n_voter_tiles] = -np.inf, np.inf
    for tile in range(n_voter_tiles):
        sweep.most_before[tile + 1] = greater(largest(load(sweep.shadows, tile * WIDTH)), sweep.most_before[tile])
    for tile in range(n_voter_tiles - 1, -1, -1):
        sweep.least_after[tile] = lesser(-largest(0 - load(sweep.shadows, tile * WIDTH)), sweep.least_after[tile + 1])
    home = 0
    for tile in range(n_voter_tiles, n_tiles):
        while home + 1 < n_voter_tiles and sweep.most_before[home + 1] < sweep.shadows[tile * WIDTH + WIDTH // 2]:
            home += 1
        sweep.homes[tile] = home
