"""Putting a table's columns together as the features of a Dataset."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from winnowlab.core.arrays import Ints
from winnowlab.data.cells import Cells
from winnowlab.data.dataset import Dataset, Target
from winnowlab.data.loading.column import Column
from winnowlab.data.loading.roles import check_finite, trusted
from winnowlab.data.matrix import Matrix
from winnowlab.data.turning import turned
from winnowlab.files.table import Table


def assemble(table: Table, features: Ints, columns: Mapping[int, Column], target: Target) -> Dataset:
    """A Dataset of every row, with no classes yet. A feature that is not among `columns` is plain numbers."""
    is_whole = len(features) == len(table.names) and bool((features[1:] > features[:-1]).all())
    read = {new: trusted(columns[at]) for new, at in enumerate(features.tolist() if columns else ()) if at in columns}
    matrix, is_finite = _matrix(table, None if is_whole else features, read)
    if not is_finite and np.isinf(matrix.cells).any():
        new = int(np.searchsorted(matrix.starts, np.isinf(matrix.cells).argmax(), side="right")) - 1
        check_finite(read.get(new) or Column.as_declared(table, int(features[new])))
    return Dataset(
        Cells(matrix),
        table.names if is_whole else tuple([table.names[position] for position in features.tolist()]),
        target,
        y=np.zeros(table.n_rows, np.uint32),
        weights=np.ones(table.n_rows),
        labels={new: column.type.labels for new, column in read.items() if column.has_labels},
        source=table.source,
    )


def _matrix(table: Table, features: Ints | None, read: Mapping[int, Column]) -> tuple[Matrix, bool]:
    """Also whether copying has shown that no cell is infinite."""
    numbers, may_be_infinite = table.numbers, True
    if table.sparse:
        return Matrix.from_sparse(_with_columns(numbers if features is None else numbers[:, features], read)), False
    is_run = features is not None and len(features) > 0 and bool((np.diff(features) == 1).all())
    if features is None:
        columns, may_be_infinite = turned(numbers)
    elif is_run and table.textual and numbers.flags.f_contiguous and not read:
        # A reader made these numbers, and nobody changes them, so a large file needs no second copy.
        columns = numbers.T[features[0] : features[-1] + 1]
    elif numbers.flags.f_contiguous:
        columns = numbers.T.take(features, axis=0).astype(np.float64, copy=False)
    else:
        wanted = numbers[:, features[0] : features[-1] + 1] if is_run else numbers.take(features, axis=1)
        columns, may_be_infinite = turned(wanted)
    for new, column in read.items():
        columns[new] = column.values
    may_be_infinite = may_be_infinite or any(np.isinf(column.values).any() for column in read.values())
    return Matrix.from_columns(columns), not may_be_infinite


def _with_columns(numbers: Any, read: Mapping[int, Column]) -> Any:
    from scipy.sparse import csc_array, hstack

    if not read:
        return numbers
    order = np.arange(numbers.shape[1])
    order[list(read)] = len(order) + np.arange(len(read))
    blocks = [csc_array(column.values[:, None]) for column in read.values()]
    return hstack([numbers, *blocks], format="csc")[:, order]
