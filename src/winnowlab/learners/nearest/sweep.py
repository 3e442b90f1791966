"""Points in order along one direction. No distance is shorter than its shadow on that line, so a query's neighbours
lie in a window around it: about a tenth of the rows, where a few columns grow together.
"""

from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Indices
from winnowlab.core.jit import allocating_kernel, helper
from winnowlab.core.lanes import WIDTH, greater, lesser, padded
from winnowlab.learners.nearest.axes import Axes, position

Window = tuple[int, int]  # a range of tiles

_SAMPLED_ROWS = 64
# Shadows are sorted by their leading bits: 128 bins for each doubling, as skewed columns need, and 16 doublings.
_DROPPED_BITS, _BINS, _BIN_OF_ONE = 16, 2048, 127 << 7


class Sweep(NamedTuple):
    shadows: Floats  # each point's place on the line
    most_before: Floats  # for each border between tiles of voters, the greatest shadow before it
    least_after: Floats  # and the least after it


@allocating_kernel
def sort_along_line(
    columns: Floats, axes: Axes, shared: Indices, rows: Indices, n_voters: int, moved_to: Indices, sweep: Sweep
) -> None:
    """Roughly sort the voters among `rows`, then the rest, along a line within the `shared` numeric columns.

    A counting sort, since the windows' borders are exact whatever the order is.
    """
    shadows, unsorted = np.zeros(len(rows)), np.empty(len(rows), np.uint32)
    _cast_shadows(columns, axes, shared, rows, np.empty((len(shared), _SAMPLED_ROWS)), np.empty(len(shared)), shadows)
    low, high = np.inf, -np.inf
    for point in range(n_voters):
        low, high = lesser(shadows[point], low), greater(shadows[point], high)
    keys, counts = np.empty(len(rows), np.float32), np.zeros(2 * _BINS + 1, np.uint32)
    scale, bins = 2.0**16 / (high - low) if high - low > 1e-30 else 0.0, keys.view(np.uint32)
    for point in range(len(rows)):
        keys[point], unsorted[point] = (
            lesser(greater((shadows[point] - low) * scale, 0.0) + 1, 2.0**16 - 1),
            rows[point],
        )
    for point in range(len(rows)):
        bins[point] = (bins[point] >> _DROPPED_BITS) - _BIN_OF_ONE + _BINS * (point >= n_voters)
        counts[bins[point] + 1] += 1
    for number in range(2 * _BINS):
        counts[number + 1] += counts[number]
    for point in range(len(rows)):
        moved_to[point] = place = counts[bins[point]]
        counts[bins[point]] += 1
        rows[place], sweep.shadows[place] = unsorted[point], shadows[point]
    _find_borders(sweep, n_voters)


@helper
def _cast_shadows(
    columns: Floats, axes: Axes, shared: Indices, rows: Indices, sample: Floats, direction: Floats, shadows: Floats
) -> None:
    """The line follows the most scattered column, and each other one as far as it goes along with that."""
    lead, most = 0, 0.0
    for number in range(len(shared)):
        mean = scatter = 0.0
        for draw in range(_SAMPLED_ROWS):
            sample[number, draw] = _known(columns, axes, shared[number], rows[draw * len(rows) // _SAMPLED_ROWS])
            mean += sample[number, draw] / _SAMPLED_ROWS
        for draw in range(_SAMPLED_ROWS):
            sample[number, draw] -= mean
            scatter += abs(sample[number, draw])
        if scatter > most:
            lead, most = number, scatter
    squares = 1e-300
    for number in range(len(shared)):
        along = 0.0
        for draw in range(_SAMPLED_ROWS):
            along += sample[number, draw] if sample[lead, draw] > 0 else -sample[number, draw]
        direction[number], squares = along, squares + along * along
    for number in range(len(shared)):
        share = direction[number] / np.sqrt(squares)
        for point in range(len(rows)):
            shadows[point] += share * _known(columns, axes, shared[number], rows[point])


@helper
def _known(columns: Floats, axes: Axes, column: int, row: int) -> float:
    """A scaled value. A missing one is at least as far from any other as the middle of the range is."""
    value = position(columns[column, row], axes[column]["origin"], axes[column]["scale"])
    return value if value == value else float(axes[column]["middle"])


@helper
def _find_borders(sweep: Sweep, n_voters: int) -> None:
    n_tiles = padded(n_voters) // WIDTH
    sweep.most_before[0], sweep.least_after[n_tiles] = -np.inf, np.inf
    for tile in range(n_tiles):
        low, high = np.inf, -np.inf
        for shadow in sweep.shadows[tile * WIDTH : min((tile + 1) * WIDTH, n_voters)]:
            low, high = lesser(shadow, low), greater(shadow, high)
        sweep.least_after[tile], sweep.most_before[tile + 1] = low, greater(high, sweep.most_before[tile])
    for tile in range(n_tiles - 1, -1, -1):
        sweep.least_after[tile] = lesser(sweep.least_after[tile], sweep.least_after[tile + 1])


@helper
def widen(sweep: Sweep, start: int, stop: int, low: float, high: float) -> Window:
    """Grow a window of tiles until it holds every voter whose shadow is between two finite limits."""
    while sweep.most_before[np.uint64(start)] >= low:
        start -= 1
    while sweep.least_after[np.uint64(stop)] <= high:
        stop += 1
    return start, stop
