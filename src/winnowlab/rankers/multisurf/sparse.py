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
    """It does what `Tiles` does, and always up to the last row."""

    points: SparsePoints

    def measure(self, first: int, stop: int, lines: Floats) -> None:
        n_rows = len(self.points.from_zero)
        _measure(self.points, first, lines[: n_rows - first], np.empty(n_rows, np.float32))

    def add_differences(self, first: int, stop: int, lines: Floats, sums: Floats) -> None:
        n_rows = len(self.points.from_zero)
        lines = lines[: n_rows - first]
        pulls = lines.sum(axis=0)
        pulls[first : first + len(lines)] += lines.sum(axis=1)
        _add_differences(self.points, first, lines, pulls, sums)


@kernel
def _measure(points: SparsePoints, first: int, lines: Floats, unused: Singles) -> None:
    for place in range(len(lines)):
        estimate_sparse(points, first + place, False, lines[place][: len(unused)], unused)


@kernel
def _add_differences(points: SparsePoints, first: int, lines: Floats, pulls: Floats, sums: Floats) -> None:
    """Count each cell against a zero, with all the pull on its row; then correct the pairs that both have a cell."""
    for number, axis in enumerate(points.axes):
        cells, rows = stored_cells(points.by_axis, number), stored_rows(points.by_axis, number)
        for cell in range(len(cells)):
            sums[number] += pulls[rows[cell]] * term(cells[cell], 0.0, axis, False)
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
