"""Small changes to a Dataset that several steps make."""

from collections.abc import Iterable, Sequence

import numpy as np

from winnowlab.core.arrays import Flags, Floats, Ints
from winnowlab.core.errors import InputError, counted
from winnowlab.data.cells import Cells
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import Matrix


def noted(data: Dataset, *notices: str) -> Dataset:
    return data.replace(notices=(*data.notices, *notices))


def numeric_columns(data: Dataset) -> Ints:
    return np.delete(np.arange(data.n_features), list(data.labels))


def positions_of(data: Dataset, names: tuple[str, ...]) -> Ints:
    return np.arange(len(names)) if names == data.names else data.positions(names)


def names_of(data: Dataset, columns: Ints) -> tuple[str, ...]:
    """Of rising columns."""
    return data.names if len(columns) == data.n_features else tuple([data.names[at] for at in columns.tolist()])


def incomplete_rows(data: Dataset) -> Flags:
    values = data.values
    if not data.sparse:
        return np.asarray(np.isnan(values.to_columns()).any(axis=0))
    return np.bincount(values.rows[np.isnan(values.cells)], minlength=data.n_rows) > 0


def without_rows(data: Dataset, dropped: Flags, step: str, reason: str) -> Dataset:
    """Drop rows and say so, unless that leaves nothing to learn from."""
    if not dropped.any():
        return data
    left = data.take_rows(np.flatnonzero(~dropped))
    count = f"{counted(int(dropped.sum()), 'row')} {reason}"
    if left.n_rows == 0 or np.ptp(left.actual) == 0 < np.ptp(data.actual):
        remains = f"only one {'value of the target' if data.target.numeric else 'class'}" if left.n_rows else "no rows"
        raise InputError(f"{step} would drop {count}, and leave {remains} of {data.source}; change that step")
    return noted(left, f"{step} dropped {count}.")


def with_cells(data: Dataset, cells: Floats) -> Dataset:
    """The same columns, with other values in the stored cells."""
    return data.replace(cells=Cells(without_stored_zeros(data.values._replace(cells=cells))))


def dense(data: Dataset) -> Dataset:
    """For a transform that was fitted on dense rows and moves zeros, when new rows come sparse."""
    return data.replace(cells=Cells(Matrix.from_columns(data.values.to_columns()))) if data.sparse else data


def without_stored_zeros(values: Matrix) -> Matrix:
    return Matrix.from_sparse(values.to_sparse()) if values.sparse and not values.cells.all() else values


def with_more_columns(data: Dataset, more: Matrix, names: Sequence[str]) -> Dataset:
    """The result is sparse if either part is."""
    left, right = data.values, more
    if left.sparse != right.sparse:
        left, right = _sparse(left), _sparse(right)
    joined = left._replace(
        cells=np.concatenate([left.cells, right.cells]),
        rows=np.concatenate([left.rows, right.rows]) if left.sparse else left.rows,
        starts=np.concatenate([left.starts[:-1], left.starts[-1] + right.starts]),
    )
    return data.replace(cells=Cells(joined), names=(*data.names, *names))


def taken_names(data: Dataset) -> set[str]:
    return {*data.names, *data.texts, data.target.name, *(bystander.name for bystander in data.bystanders)}


def unused_names(wanted: Iterable[str], taken: set[str], prefix: str) -> list[str]:
    """Names for new columns, which join `taken`. One that is in use gets the prefix."""
    names = []
    for name in wanted:
        while name in taken:
            name = prefix + name
        taken.add(name)
        names.append(name)
    return names


def _sparse(values: Matrix) -> Matrix:
    if values.sparse:
        return values
    columns = values.to_columns()
    stored = columns != 0
    starts = np.concatenate([[0], stored.sum(axis=1).cumsum()])
    return Matrix(columns[stored], stored.nonzero()[1].astype(np.uint32), starts, values.n_rows, True)
