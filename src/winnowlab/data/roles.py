"""The columns that are not features: the target, and what groups, orders or weighs the rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from winnowlab.core.arrays import Flags, Floats, Ints
from winnowlab.core.errors import InputError, counted, listing, unknown
from winnowlab.data.column import Column
from winnowlab.data.dataset import Dataset, Target, exact_weights
from winnowlab.data.label_spellings import label_numbers
from winnowlab.files.table import number_text

ROLES = ("target", "groups", "time", "weights", "folds")
MOST_CLASSES = 999
_FEW_CLASSES = 20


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


def class_column(column: Column) -> Column:
    """The target with its classes as labels, unless it is a quantity or an identifier."""
    n_known, count = len(trusted(column).known), len(column.levels)
    if column.type.kind == "date":
        raise InputError(f"the target {column.name!r} holds dates; choose a column of classes")
    check_finite(column)
    is_thin = count > MOST_CLASSES or (count > 2 and n_known > 20 and count > n_known / 2)
    if is_thin or (count > 2 and not column.has_labels and _is_quantity(column)):
        what = f"the target {column.name!r} has {count:,} different values in {counted(n_known, 'row')}"
        if column.has_labels:
            raise InputError(f"{what}, so it is an id or free text; choose a column of classes")
        raise InputError(f"{what}, so it is a quantity or an id; cut it into classes, or name it with --nominal")
    return column.as_nominal()


def _is_quantity(column: Column) -> bool:
    """Whether numbers are fine-grained, or never repeat, or have the long tail of a count."""
    levels, counts = np.unique(column.known, return_counts=True)
    has_fractions = bool((levels != np.floor(levels)).any())
    if counts.max() == 1 and (has_fractions or np.ptp(levels) > 10 * len(levels)):
        return True
    has_tail = len(levels) > _FEW_CLASSES and counts.min() * 10 < counts.max()
    return bool(has_tail) or (has_fractions and len(levels) > 10)


def check_finite(column: Column) -> None:
    _refuse(column, np.isinf(column.values), "the value is infinite; give a number, or leave it missing")


def with_classes(data: Dataset, positive: Any) -> Dataset:
    """Fix the classes that have rows, and the positive one among them."""
    name, present = data.target.name, np.flatnonzero(np.bincount(data.y))
    classes = tuple(data.target.classes[number] for number in present)
    if len(classes) < 2:
        raise InputError(f"the target {name!r} has only one class, {classes[0]!r}; choose a column with two or more")
    y, notices = data.y, data.notices
    if len(classes) < data.n_classes:
        y = np.searchsorted(present, y).astype(np.uint32)
        absent = [label for label in data.target.classes if label not in classes]
        notices = (*notices, f"No row has the class {listing(map(repr, absent))}.")
    if positive is None:
        number = len(classes) - 1 - int(np.bincount(y, data.weights)[::-1].argmin())
    else:
        number = class_number(positive, classes)
    return data.replace(target=Target(name, classes, number), y=y, notices=notices)


def class_number(label: Any, classes: tuple[str, ...]) -> int:
    text = number_text(float(label)) if isinstance(label, float | np.floating) else str(label)
    number = label_numbers([text], classes, exact=False)[0]
    if np.isnan(number):
        raise unknown("positive class", text, classes)
    return int(number)


def with_roles(data: Dataset, roles: Mapping[str, Column]) -> Dataset:
    """Attach these columns to the rows, and leave out the rows that have no class or no weight."""
    changes: dict[str, Any] = {role: _VECTORS[role](column) for role, column in roles.items() if role != "target"}
    left_out: dict[str, Flags] = {}
    if "target" in roles:
        left_out["without a class"] = np.isnan(roles["target"].values)
        changes["y"] = np.where(left_out["without a class"], 0, roles["target"].values).astype(np.uint32)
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
    mean = float(data.weights.mean())
    if mean >= 1:
        return data.replace(weights=exact_weights(data.weights))
    notice = f"Scaled the weights to a mean of 1, from {mean:.3g}, as a weight counts copies of a row."
    return data.replace(weights=exact_weights(data.weights / mean), notices=(*data.notices, notice))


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
    return weights


def _refuse(column: Column, is_wrong: Flags, complaint: str) -> None:
    if is_wrong.any():
        raise InputError(f"{column.table.place(int(is_wrong.argmax()), column.position)}: {complaint}")


_VECTORS = {"groups": _groups, "time": _time, "weights": _weights, "folds": _groups}
