"""Rank codes without a sort, for dense tables of small whole numbers: labels, flags, counts and genotypes."""

import numpy as np

from winnowlab.core.arrays import Floats, Indices
from winnowlab.core.jit import helper, kernel
from winnowlab.core.pool import parallel_blocks
from winnowlab.data.codes import Codes, blank_codes, join_levels
from winnowlab.data.matrix import Matrix, stored_cells

# Values lie from 0 to just below this. It is also the code of a missing one, until the levels are known.
_LIMIT = 256
_GLANCED_ROWS, _GLANCED_COLUMNS = 4, 2000


def looks_countable(values: Matrix) -> bool:
    """By the first rows."""
    if values.sparse or not len(values.cells):
        return False
    glanced = values.to_columns()[:_GLANCED_COLUMNS, :_GLANCED_ROWS]
    return not (np.abs(glanced - np.clip(glanced, 0, _LIMIT - 1).round()) > 0).any()


def count_codes(values: Matrix) -> Codes | None:
    """The same as `encode` gives, or None if the table is not of this kind."""
    if not looks_countable(values):
        return None
    codes = blank_codes(values._replace(cells=np.empty(len(values.cells), np.uint32)), 0)

    def count(start: int, stop: int) -> Floats | None:
        levels = np.empty((stop - start) * min(_LIMIT, values.n_rows))
        total = _count_columns(values, start, stop, np.empty(_LIMIT + 1, np.uint32), codes, levels)
        return None if total < 0 else levels[:total]

    parts = parallel_blocks(count, values.n_columns, 2 * values.n_rows)
    counted = [part for part in parts if part is not None]
    return join_levels(codes, counted) if len(counted) == len(parts) else None


@kernel
def _count_columns(values: Matrix, start: int, stop: int, code_of: Indices, codes: Codes, levels: Floats) -> int:
    """Mark the values that occur, and number them. Leaves counts in `level_starts`; returns their total, or -1."""
    total = 0
    for column in range(start, stop):
        numbered = stored_cells(codes.matrix, column)
        if not _as_whole_numbers(stored_cells(values, column), numbered):
            return -1
        highest = np.uint32(0)
        for value in range(_LIMIT + 1):
            code_of[value] = 0
        for row in range(len(numbered)):
            highest = max(highest, np.uint32(numbered[row] % np.uint32(_LIMIT)))
        for row in range(len(numbered)):
            code_of[numbered[row]] = 1
        count, has_missing = 0, code_of[_LIMIT] > 0
        for value in range(highest + 1):
            if code_of[value]:
                code_of[value], levels[total + count] = count, value
                count += 1
        code_of[_LIMIT] = count
        if has_missing or count <= highest:
            for row in range(len(numbered)):
                numbered[row] = code_of[numbered[row]]
        codes.level_starts[column + 1], codes.has_missing[column] = count, has_missing
        total += count
    return total


@helper
def _as_whole_numbers(cells: Floats, out: Indices) -> bool:
    is_wrong = False
    for row in range(len(cells)):
        value = cells[row]
        whole = np.int32(value if (value >= 0) & (value < _LIMIT) else float(_LIMIT))
        is_wrong |= (value == value) & ((whole != value) | (whole == _LIMIT))
        out[row] = whole
    return not is_wrong
