"""Whether a target holds classes or numbers, and what it must not be."""

from typing import Any, Literal

import numpy as np

from winnowlab.core.arrays import Floats, Ints, are_whole
from winnowlab.core.errors import InputError, counted, listing, unknown
from winnowlab.data.dataset import Dataset, Target
from winnowlab.data.loading.aside import is_named_as_id
from winnowlab.data.loading.column import Column
from winnowlab.data.loading.roles import check_finite, trusted
from winnowlab.data.loading.text.labels import label_numbers
from winnowlab.data.schema import NUMERIC
from winnowlab.files.table import number_text

Task = Literal["classes", "numbers", "classification", "regression"]

MOST_CLASSES = 999
_FEW_VALUES = 20
_MOST_NUMBERED_CLASSES = 100
_LARGEST = 1e100  # Within it and its inverse, squares and their sums neither overflow nor vanish.
_IS_NUMERIC = {"classes": False, "numbers": True, "classification": False, "regression": True}


def is_numeric_task(task: Any) -> bool:
    if not isinstance(task, str) or task not in _IS_NUMERIC:
        raise unknown("task", task, _IS_NUMERIC)
    return _IS_NUMERIC[task]


def target_column(column: Column, task: Task | None) -> Column:
    """The target as labels or as numbers. Without a `task`, its values decide."""
    if trusted(column).type.kind == "date":
        raise InputError(f"the target {column.name!r} holds dates; choose a column of classes or numbers")
    check_finite(column)
    values, counts = column.levels_and_counts
    what = f"the target {column.name!r} has {len(counts):,} different values in {counted(len(column.known), 'row')}"
    if task is None and _is_id(column, values, counts):
        raise InputError(f"{what}, and looks like an id; choose another column, or say what it holds with --task")
    if _is_quantity(column, values, counts) if task is None else is_numeric_task(task):
        return _as_numbers(column)
    if _is_thin(counts):
        cure = "so it is an id or free text; choose a column of classes or numbers"
        raise InputError(f"{what}, {cure if column.has_labels else 'too many for classes; give --task numbers'}")
    return column.as_nominal()


def target_of(column: Column) -> Target:
    return Target(column.name, column.type.labels, 0) if column.has_labels else Target.of_numbers(column.name)


def settle_target(data: Dataset, positive: Any) -> Dataset:
    """Check that the rows that are left differ in the target, and fix its classes."""
    if not data.target.numeric:
        return _with_classes(data, positive)
    name = data.target.name
    if positive is not None:
        raise InputError(f"the target {name!r} holds numbers, so no class is positive; leave that out, or give --task")
    if data.outcome.min() == data.outcome.max():
        raise InputError(f"the target {name!r} is {data.outcome[0]:g} in every row; choose a column that varies")
    if np.ptp(data.outcome) < 1 / _LARGEST:
        raise InputError(f"the target {name!r} varies by less than {1 / _LARGEST:g}; scale it up")
    return data


def _is_thin(counts: Ints) -> bool:
    """Whether there are too many values, or too few rows of each, for classes."""
    return len(counts) > MOST_CLASSES or bool(counts.sum() > _FEW_VALUES and 2 * len(counts) > counts.sum())


def _is_numbering(values: Floats, counts: Ints) -> bool:
    """Whether whole numbers follow each other without a gap, each about as often as any other."""
    return bool(values[-1] - values[0] == len(values) - 1 and counts.max() <= 1.5 * counts.min())


def _is_id(column: Column, values: Floats, counts: Ints) -> bool:
    never_repeats = len(values) > 2 and counts.max() == 1
    if len(values) <= _FEW_VALUES and not never_repeats:
        return False
    if column.has_labels:
        return is_named_as_id(column) and len(values) > _MOST_NUMBERED_CLASSES
    if not are_whole(values):
        return False
    is_too_fine = len(values) > _MOST_NUMBERED_CLASSES or (never_repeats and len(values) >= 10)
    return is_named_as_id(column) or (is_too_fine and _is_numbering(values, counts))


def _is_quantity(column: Column, values: Floats, counts: Ints) -> bool:
    if column.has_labels or len(values) <= 2:
        return False
    if not are_whole(values) or _is_thin(counts):
        return True
    if len(values) > _FEW_VALUES:
        return not (values[0] in (0, 1) and _is_numbering(values, counts))
    return bool(counts.max() == 1 and values[-1] - values[0] >= 2 * len(values))


def _as_numbers(column: Column) -> Column:
    if column.has_labels:
        try:
            numbers = [float(label) for label in column.type.labels]
        except ValueError:
            labels = listing(map(repr, column.type.labels), 3)
            raise InputError(f"the target {column.name!r} holds {labels}, not numbers; give --task classes") from None
        column = column.relabelled(numbers, ()).replace(type=NUMERIC)
    if np.abs(column.known).max(initial=0) > _LARGEST:
        raise InputError(f"the target {column.name!r} has values beyond {_LARGEST:g}; scale it down")
    return column


def _with_classes(data: Dataset, positive: Any) -> Dataset:
    """Fix the classes that have rows, and the positive one among them."""
    name, present = data.target.name, np.flatnonzero(data.class_weights)
    classes = tuple(data.target.classes[number] for number in present)
    if len(classes) < 2:
        raise InputError(f"the target {name!r} has only one class, {classes[0]!r}; choose a column with two or more")
    y, notices = data.y, data.notices
    if len(classes) < data.n_classes:
        y = np.searchsorted(present, y).astype(np.uint32)
        absent = [label for label in data.target.classes if label not in classes]
        notices = (*notices, f"No row has the class {listing(map(repr, absent))}.")
    if positive is None:
        number = len(classes) - 1 - int(data.class_weights[present][::-1].argmin())
    else:
        number = class_number(positive, classes)
    return data.replace(
        target=Target(name, classes, number, positive_is_given=positive is not None), y=y, notices=notices
    )


def class_number(label: Any, classes: tuple[str, ...]) -> int:
    text = number_text(float(label)) if isinstance(label, float | np.floating) else str(label)
    number = label_numbers([text], classes, exact=False)[0]
    if np.isnan(number):
        raise unknown("positive class", text, classes)
    return int(number)
