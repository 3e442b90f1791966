"""The training rows as the kernels see them, made once for a fold."""

from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Indices, Ints
from winnowlab.core.jit import kernel, slicing_helper
from winnowlab.data.codes import Codes
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import expand_column, stored_cells
from winnowlab.learners.symbolic.weights import Scale, to_fixed_point


class Training(NamedTuple):
    codes: Codes
    y: Indices
    weights: Ints
    scale: Scale
    label_counts: Ints  # 0 for a numeric column
    # Beside `codes.levels`: where each label is first seen. It settles ties, so that labels' names play no part.
    first_rows: Indices

    @classmethod
    def of(cls, data: Dataset) -> "Training":
        first_rows = np.zeros(len(data.codes.levels), np.uint32)
        if data.labels:
            _find_first_rows(data.codes, np.flatnonzero(data.label_counts), np.empty_like(data.y), first_rows)
        return cls(data.codes, data.y, *to_fixed_point(data.weights), data.label_counts, first_rows)


@slicing_helper
def whole_column(codes: Codes, column: int, spare: Indices) -> Indices:
    """Every row's code. A sparse column is written out to `spare`."""
    if not codes.matrix.sparse:
        return stored_cells(codes.matrix, column)
    expand_column(codes.matrix, column, codes.zero_codes[column], spare)
    return spare


@kernel
def _find_first_rows(codes: Codes, columns: Ints, spare: Indices, first_rows: Indices) -> None:
    """The first row of each label. Walking backwards, the last write wins, so nothing is compared."""
    for column in columns:
        cells = whole_column(codes, column, spare)
        for row in range(len(cells) - 1, -1, -1):
            level = codes.level_starts[column] + cells[row]
            if level < codes.level_starts[column + 1]:
                first_rows[level] = row
