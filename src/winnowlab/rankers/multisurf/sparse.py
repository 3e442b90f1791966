"""Distances and pulled differences between sparse rows, visiting only the cells in columns that a query has."""

from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.core.jit import kernel
from winnowlab.core.lanes import Singles
from winnowlab.data.matrix import stored_cells, stored_rows
from winnowlab.learners.nearest.axes import term
from winnowlab.learners.nearest.sparse import SparsePoints, estimate_sparse


class SparseRows(NamedTuple):
    """It does what `Tiles` does."""

    points: SparsePoints

    def measure(self, first: int, lines: Floats) -> None:
        n_rows = len(self.points.from_zero)
        _measure(self.points, first, lines[: n_rows - first], np.empty(n_rows, np.float32))

    def add_pairs(self, first: int, lines: Floats, sums: Floats) -> None:
        _add_pairs(self.points, first, lines[: len(self.points.from_zero) - first], sums)

    def add_rows(self, pulls: Floats, sums: Floats) -> None:
        _add_rows(self.points, pulls, sums)


@kernel
def _measure(points: SparsePoints, first: int, lines: Floats, unused: Singles) -> None:
    """Each query's distances to all rows, from only the columns in which it has a cell."""
    for place in range(len(lines)):
        estimate_sparse(points, first + place, False, lines[place][: len(unused)], unused)


@kernel
def _add_rows(points: SparsePoints, pulls: Floats, sums: Floats) -> None:
    """Count each cell as if the other row of each of its pairs had a zero there."""
    for number, axis in enumerate(points.axes):
        cells, rows = stored_cells(points.by_axis, number), stored_rows(points.by_axis, number)
        for cell in range(len(cells)):
            sums[number] += pulls[rows[cell]] * term(cells[cell], 0.0, axis, False)


@kernel
def _add_pairs(points: SparsePoints, first: int, lines: Floats, sums: Floats) -> None:
    """Correct `_add_rows` where both rows of a pair have a cell."""
    for place in range(len(lines)):
        values, numbers = stored_cells(points.by_point, first + place), stored_rows(points.by_point, first + place)
        for own in range(len(numbers)):
            value, axis, correction = values[own], points.axes[numbers[own]], 0.0
            cells, rows = stored_cells(points.by_axis, numbers[own]), stored_rows(points.by_axis, numbers[own])
            alone = term(value, 0.0, axis, False)
            for cell in range(len(cells)):
                counted = alone + term(cells[cell], 0.0, axis, False)
                correction += lines[place, rows[cell]] * (term(cells[cell], value, axis, False) - counted)
            sums[numbers[own]] += correction
