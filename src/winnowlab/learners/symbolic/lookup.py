"""Finding one cell or one level, by bisection."""

from typing import Any

from numpy.typing import NDArray

from winnowlab.core.jit import helper
from winnowlab.data.matrix import Matrix, stored_rows


@helper
def last_at_most(rising: NDArray[Any], value: float) -> int:
    """The position of the last item that is not above `value`, or 0 if all are."""
    position, size = 0, len(rising)
    while size > 1:
        half = size >> 1
        position += half if rising[position + half] <= value else 0
        size -= half
    return position


@helper
def cell_at(matrix: Matrix, column: int, row: int) -> Any:
    if not matrix.sparse:
        return matrix.cells[matrix.starts[column] + row]
    rows = stored_rows(matrix, column)
    position = last_at_most(rows, row)
    return matrix.cells[matrix.starts[column] + position] if len(rows) and rows[position] == row else 0.0
