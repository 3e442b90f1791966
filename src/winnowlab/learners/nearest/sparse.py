"""Distances among sparse rows. Two rows' distances from the all-zero row add up, but for the columns they share."""

from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Indices, Ints
from winnowlab.core.jit import helper, kernel
from winnowlab.core.lanes import Singles
from winnowlab.data.matrix import Matrix, stored_cells, stored_rows
from winnowlab.learners.nearest.axes import Axes, position, term
from winnowlab.learners.nearest.shortlist import Slack, rounding_slack

# A column with this share of its cells stored is quicker to go through whole, many cells at a step.
_CROWDED = 0.125


class SparsePoints(NamedTuple):
    axes: Axes
    by_axis: Matrix  # scaled values, of the points that can be neighbours
    by_point: Matrix  # transposed, and of the queries too
    from_zero: Floats  # each point's distance from the all-zero row
    crowded: Floats  # some plain axes of `by_axis`, spread out
    crowded_lines: Ints  # where each axis is among those, or -1


def sparse_points(values: Matrix, axes: Axes, squared: bool, queries: Matrix | None = None) -> SparsePoints:
    """Rows that are only `queries` are numbered after the others."""
    from scipy.sparse import vstack

    parts, from_zero = zip(*(_scaled(part, axes, squared) for part in (values, queries) if part), strict=True)
    by_row = vstack([part.to_sparse().tocsr() for part in parts], format="csr")
    by_point = Matrix(by_row.data, by_row.indices.astype(np.uint32), by_row.indptr.astype(np.int64), len(axes), True)
    is_crowded = axes["plain"] & (np.diff(parts[0].starts) > _CROWDED * values.n_rows)
    crowded, lines = (
        parts[0].take_columns(np.flatnonzero(is_crowded)),
        np.where(is_crowded, is_crowded.cumsum() - 1, -1),
    )
    return SparsePoints(axes, parts[0], by_point, np.concatenate(from_zero), crowded.to_columns(), lines)


def _scaled(values: Matrix, axes: Axes, squared: bool) -> tuple[Matrix, Floats]:
    from scipy.sparse import csc_array

    if axes["origin"].any():  # Only columns without a zero in the training rows are moved.
        origins = csc_array(np.ones((values.n_rows, 1))) @ csc_array(axes["origin"][None])
        values = Matrix.from_sparse(values.to_sparse() - origins)
    scaled, from_zero = values._replace(cells=values.cells.copy()), np.zeros(values.n_rows)
    _scale(scaled, axes, squared, from_zero)
    return scaled, from_zero


@kernel
def _scale(values: Matrix, axes: Axes, squared: bool, from_zero: Floats) -> None:
    """Scale the stored cells, and sum each row's distance from zero, so that pairs need only the columns they share."""
    for axis in range(len(axes)):
        cells, rows = stored_cells(values, axis), stored_rows(values, axis)
        for place in range(len(cells)):
            cells[place] = position(cells[place], 0.0, axes[axis]["scale"])
            from_zero[rows[place]] += term(cells[place], 0.0, axes[axis], squared)


@helper
def estimate_sparse(points: SparsePoints, query: int, squared: bool, sums: Floats, estimates: Singles) -> Slack:
    """Write the distances to the first `len(sums)` points, visiting only the columns in which the query has a cell."""
    own, from_zero = points.from_zero[query], points.from_zero
    for point in range(len(sums)):
        sums[point] = own + from_zero[point]
    values, axes = stored_cells(points.by_point, query), stored_rows(points.by_point, query)
    for place in range(len(axes)):
        value, axis = values[place], axes[place]
        cells, rows = stored_cells(points.by_axis, axis), stored_rows(points.by_axis, axis)
        if points.crowded_lines[axis] >= 0:
            line = points.crowded[points.crowded_lines[axis]]
            for point in range(len(sums)):
                sums[point] += _shared(line[point], value, squared)
        elif points.axes[axis]["plain"]:
            for cell in range(len(cells)):
                sums[rows[cell]] += _shared(cells[cell], value, squared)
        else:
            about = points.axes[axis]
            alone = term(value, 0.0, about, squared)
            for cell in range(len(cells)):
                counted = alone + term(cells[cell], 0.0, about, squared)
                sums[rows[cell]] += term(cells[cell], value, about, squared) - counted
    for point in range(len(sums)):
        estimates[point] = abs(sums[point])
    relative, root, absolute = rounding_slack(1, 1.0, squared)
    cancelled = len(points.axes) * 2.0**-47
    return Slack(relative + cancelled, root, absolute + cancelled * own)


@helper
def _shared(a: float, b: float, squared: bool) -> float:
    """What two values of a plain axis add to a distance, less what each would add against a zero."""
    return -2 * b * a if squared else abs(a - b) - (abs(a) + abs(b))


@helper
def exact_sparse(points: SparsePoints, a: int, b: int, _axes: Indices, squared: bool) -> float:
    """On all axes, with the same bits as for dense rows: the terms left out are zeros."""
    total, at_a, at_b = 0.0, points.by_point.starts[a], points.by_point.starts[b]
    while at_a < points.by_point.starts[a + 1] or at_b < points.by_point.starts[b + 1]:
        _, apart, at_a, at_b = next_difference(points, a, b, at_a, at_b)
        total += apart * apart if squared else apart
    return total


@helper
def next_difference(points: SparsePoints, a: int, b: int, at_a: int, at_b: int) -> tuple[int, float, int, int]:
    """One step of merging two points' cells: the axis, the difference on it, and where each point goes on."""
    cells, axes, starts = points.by_point.cells, points.by_point.rows, points.by_point.starts
    axis_a = np.int64(axes[at_a]) if at_a < starts[a + 1] else len(points.axes)
    axis_b = np.int64(axes[at_b]) if at_b < starts[b + 1] else len(points.axes)
    axis = min(axis_a, axis_b)
    # Reading in any case, and choosing after, spares a branch that cannot be predicted.
    value_a, value_b = cells[np.uint64(min(at_a, len(cells) - 1))], cells[np.uint64(min(at_b, len(cells) - 1))]
    apart = term(value_a if axis_a == axis else 0.0, value_b if axis_b == axis else 0.0, points.axes[axis], False)
    return int(axis), apart, at_a + (axis_a == axis), at_b + (axis_b == axis)
