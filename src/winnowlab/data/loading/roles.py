"""The columns that are not features: the target, and what groups, orders or weighs the rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from winnowlab.core.arrays import Flags, Floats, Ints
from winnowlab.core.errors import InputError, counted, unknown
from winnowlab.data.dataset import Dataset, exact_weights
from winnowlab.data.loading.column import Column

ROLES = ("target", "groups", "time", "weights", "folds")
_HEAVIEST = 1e12
_MANY_COPIES = 2


def position_of(name: str, names: tuple[str, ...], what: str = "column") -> int:
    if name in names:
        return names.index(name)
    if name in ("first", "last"):
        return 0 if name == "first" else len(names) - 1
    raise unknown(what, name, names)


def trusted(column: Column) -> Column:
    if column.doubt:
        raise InputError(column.doubt)
    return column


def check_finite(column: Column) -> None:
    _refuse(column, np.isinf(column.values), "the value is infinite; give a number, or leave it missing")


def with_roles(data: Dataset, roles: Mapping[str, Column]) -> Dataset:
    """Attach these columns to the rows, and leave out the rows that have no target or no weight."""
    changes: dict[str, Any] = {role: _VECTORS[role](column) for role, column in roles.items() if role != "target"}
    left_out: dict[str, Flags] = {}
    if "target" in roles:
        values, numeric = roles["target"].values, data.target.numeric
        left_out["without a target" if numeric else "without a class"] = is_missing = np.isnan(values)
        changes["y"] = np.where(is_missing | numeric, 0, values).astype(np.uint32)
        changes["outcome"] = np.array(values if numeric else (), np.float64)
    if "weights" in changes:
        changes["weights"] = changes["weights"] * data.weights
        left_out["of weight zero"] = changes["weights"] == 0
    is_kept, notices = np.ones(data.n_rows, np.bool_), list(data.notices)
    for why, is_out in left_out.items():
        if count := np.count_nonzero(is_out & is_kept):
            notices.append(f"Left out {counted(int(count), 'row')} {why}.")
            is_kept &= ~is_out
    if not is_kept.any():
        raise InputError(f"every row of {data.source} is {why}; check the target and the weights")
    for role in roles.keys() & {"time", "folds"}:
        _refuse(
            roles[role], np.isnan(roles[role].values) & is_kept, f"the {role} is missing; fill it in, or remove the row"
        )
    data = data.replace(**changes, notices=tuple(notices))
    data = data if is_kept.all() else data.take_rows(np.flatnonzero(is_kept))
    if data.folds is not None and "folds" in roles and data.folds.min() == data.folds.max():
        raise InputError(f"the folds {roles['folds'].name!r} are all the same; give a column with two or more")
    return _with_counting_weights(data) if "weights" in changes else data


def _with_counting_weights(data: Dataset) -> Dataset:
    """A weight counts copies of a row, so weights that are shares would leave next to no data."""
    weights, notices, mean = data.weights, list(data.notices), float(data.weights.mean())
    if mean < 1:
        weights = weights / mean
        notices.append(f"Scaled the weights to a mean of 1, from {mean:.3g}, as a weight counts copies of a row.")
    elif mean >= _MANY_COPIES:  # Nothing in the numbers tells a summed-up table's counts from a survey's weights.
        notices.append(
            f"A weight counts copies of a row, so {counted(data.n_rows, 'row')} are taken for {weights.sum():,.0f}. "
            "If these are a survey's weights, divide them by their mean, or noise will pass for signal."
        )
    return data.replace(weights=exact_weights(weights), notices=tuple(notices))


def _groups(column: Column) -> Ints:
    """A number for each group. A row without one is a group by itself."""
    values = column.values.copy()
    values[~np.isnan(values)] = column.identities
    return np.unique(values, return_inverse=True, equal_nan=False)[1].astype(np.int64)


def _time(column: Column) -> Floats:
    if column.has_labels and column.position not in column.table.labels:
        raise InputError(
            f"the time {column.name!r} holds neither numbers nor dates; give --date-format, or another column"
        )
    check_finite(column)
    return trusted(column).values


def _weights(column: Column) -> Floats:
    if column.type.kind != "numeric":
        raise InputError(f"the weights {column.name!r} are not numbers; choose a column of numbers")
    weights = trusted(column).values
    _refuse(column, ~(weights >= 0) | np.isinf(weights), "the weight is negative, infinite or missing; give 0 or more")
    _refuse(column, weights > _HEAVIEST, f"the weight is above {_HEAVIEST:g} copies of a row; scale the weights down")
    return weights


def _refuse(column: Column, is_wrong: Flags, complaint: str) -> None:
    if is_wrong.any():
        raise InputError(f"{column.table.place(int(is_wrong.argmax()), column.position)}: {complaint}")


_VECTORS = {"groups": _groups, "time": _time, "weights": _weights, "folds": _groups}
