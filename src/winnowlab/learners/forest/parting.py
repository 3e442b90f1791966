"""Sending a node's rows to the two sides of its cut."""

import numpy as np

from winnowlab.core.arrays import Indices
from winnowlab.core.jit import helper
from winnowlab.data.codes import column_levels, midpoint
from winnowlab.data.matrix import Matrix, stored_cells
from winnowlab.learners.forest.buckets import find_stored, mark_places
from winnowlab.learners.forest.state import Cut, Training, Work


@helper
def part_node(
    training: Training, queried: Matrix, cut: Cut, rows: Indices, queries: Indices, work: Work
) -> tuple[int, int]:
    """Move the training rows, and the queries, that go left to the front. Returns how many of each do."""
    if training.values.sparse or training.label_counts[cut.column]:
        _flag_by_value(training, training.values, cut, rows, work)
    else:  # The codes are still in the cache.
        cells, missing = stored_cells(training.codes.matrix, cut.column), len(column_levels(training.codes, cut.column))
        for place in range(len(rows)):
            code = cells[rows[place]]
            work.goes_left[place] = (code <= cut.below) | (cut.missing_left & (code == missing))
    n_left = _move_left(rows, work)
    _flag_by_value(training, queried, cut, queries, work)
    return n_left, _move_left(queries, work)


@helper
def _flag_by_value(training: Training, matrix: Matrix, cut: Cut, rows: Indices, work: Work) -> None:
    cells, is_nominal = stored_cells(matrix, cut.column), training.label_counts[cut.column] > 0
    threshold = np.nan if is_nominal else _threshold(training, cut)
    if matrix.sparse:
        zero_left = _goes_left(0.0, threshold, cut, work)
        for place in range(len(rows)):
            work.goes_left[place] = zero_left
        mark_places(rows, work)
        for entry in range(find_stored(matrix, cut.column, rows, work)):
            work.goes_left[work.entry_places[entry]] = _goes_left(cells[work.entry_cells[entry]], threshold, cut, work)
    else:
        for place in range(len(rows)):
            work.goes_left[place] = _goes_left(cells[rows[place]], threshold, cut, work)


@helper
def _threshold(training: Training, cut: Cut) -> float:
    """Midway between two training values of the node, or infinity where only missing values go right."""
    levels = column_levels(training.codes, cut.column)
    if cut.above == len(levels):
        return np.inf
    return midpoint(float(levels[cut.below]), float(levels[cut.above]))


@helper
def _goes_left(value: float, threshold: float, cut: Cut, work: Work) -> bool:
    """A nominal column has NaN for its threshold."""
    if np.isnan(value):
        return cut.missing_left
    if not np.isnan(threshold):
        return value <= threshold
    side: int = work.label_sides[int(value)] - cut.below
    return side == 1 if side >= 0 else cut.unseen_left


@helper
def _move_left(rows: Indices, work: Work) -> int:
    """Both sides keep their order, and no branch depends on the data."""
    n_left = 0
    for place in range(len(rows)):
        row, is_left = rows[place], work.goes_left[place]
        rows[np.uint64(n_left)] = work.spare_rows[np.uint64(place - n_left)] = row
        n_left += is_left
    for moved in range(len(rows) - n_left):
        rows[np.uint64(n_left + moved)] = work.spare_rows[moved]
    return n_left
