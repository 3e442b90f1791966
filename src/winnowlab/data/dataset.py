"""The table that every method sees, wherever it came from."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from winnowlab.core.arrays import Flags, Floats, Indices, Ints
from winnowlab.core.errors import InputError, counted, unknown
from winnowlab.core.frozen import Replaceable
from winnowlab.core.method import Method, Takes
from winnowlab.data.cells import Cells
from winnowlab.data.codes import Codes
from winnowlab.data.matrix import Matrix

if TYPE_CHECKING:
    from winnowlab.data.schema import Schema

View = TypeVar("View")

# Of a float's 53 bits, 7 are left for sums that count a row many times, as a bootstrap does.
_EXACT_BITS = 46
# Most columns show in this many rows that they vary.
_GLANCED_ROWS = 32
_MOST_STRATA = 10


@dataclasses.dataclass(frozen=True)
class Target:
    name: str
    classes: tuple[str, ...]  # a set of rows need not hold them all
    positive: int  # fixed once for a data set, and the same in all its folds
    numeric: bool = False
    positive_is_given: bool = False

    @classmethod
    def of_numbers(cls, name: str) -> Target:
        """All rows are of one nameless class, so predictions have one column, where classes have one each."""
        return cls(name, ("",), 0, numeric=True)

    @property
    def task(self) -> str:
        return "numbers" if self.numeric else "classes"

    @property
    def positive_class(self) -> str | None:
        """None where no class is singled out: of three or more, only the user does that."""
        return self.classes[self.positive] if len(self.classes) == 2 or self.positive_is_given else None


class Bystander(NamedTuple):
    """A column of the input that is not a feature: the target, the groups, an identifier, a dropped one."""

    name: str
    position: int  # among the input's columns
    reason: str


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Dataset(Replaceable):
    """Features and a target. It never changes: `take_rows`, `take_columns` and `replace` give new ones."""

    cells: Cells
    names: tuple[str, ...]
    target: Target
    y: Indices  # each row's class; all 0 for a numeric target
    weights: Floats  # above 0, and made by `exact_weights`
    labels: Mapping[int, tuple[str, ...]] = dataclasses.field(default_factory=dict)  # of nominal columns
    outcome: Floats = dataclasses.field(default_factory=lambda: np.empty(0))  # a numeric target's values
    groups: Ints | None = None
    rows_are_independent: bool = False  # the user said `groups="none"`
    time: Floats | None = None
    folds: Ints | None = None  # the user's own test fold for each row
    texts: Mapping[str, NDArray[np.object_]] = dataclasses.field(default_factory=dict)  # for `words`
    bystanders: tuple[Bystander, ...] = ()
    notices: tuple[str, ...] = ()
    source: str = "data"
    schema: Schema | None = None  # how the source was read; steps and `take_columns` leave it as it is
    source_rows: Ints | None = None  # None while the rows are those of the source
    reweighted: bool = False  # a step changed the weights, so that they no longer count observations

    @property
    def n_rows(self) -> int:
        return len(self.y)

    @property
    def n_features(self) -> int:
        return len(self.names)

    @property
    def n_classes(self) -> int:
        return len(self.target.classes)

    @property
    def actual(self) -> NDArray[Any]:
        """What is to be predicted: each row's number, or else its class."""
        return self.outcome if self.target.numeric else self.y

    @property
    def strata(self) -> Indices:
        """What a fair split spreads evenly: the classes, or up to ten ranges of the numbers, of like size."""
        return self.view(_quantile_ranges) if self.target.numeric else self.y

    @property
    def row_numbers(self) -> Ints:
        """Each row's position in the source, from 0."""
        return np.arange(self.n_rows) if self.source_rows is None else self.source_rows

    @property
    def source_positions(self) -> Ints:
        """Each feature's position in the source: they fill the places that the bystanders leave."""
        taken = [bystander.position for bystander in self.bystanders]
        return np.setdiff1d(np.arange(self.n_features + len(taken)), taken, assume_unique=True)[: self.n_features]

    @property
    def sparse(self) -> bool:
        return self.cells.sparse

    @property
    def values(self) -> Matrix:
        return self.cells.values

    @property
    def codes(self) -> Codes:
        return self.cells.codes

    @functools.cached_property
    def label_counts(self) -> Ints:
        """How many labels each column has: 0 for a numeric one."""
        counts = np.zeros(self.n_features, np.int64)
        counts[list(self.labels)] = [len(labels) for labels in self.labels.values()]
        return counts

    @functools.cached_property
    def class_weights(self) -> Floats:
        if self.n_classes == 2 and (self.weights == 1).all():  # Many times quicker than a tally.
            return np.array([self.n_rows - (n_second := np.count_nonzero(self.y)), n_second], np.float64)
        return np.bincount(self.y, self.weights, self.n_classes).astype(np.float64)

    @property
    def gap_counts(self) -> Ints:
        """How many values each column lacks."""
        return np.diff(np.flatnonzero(np.isnan(self.values.cells)).searchsorted(self.values.starts))

    @property
    def constant(self) -> Flags:
        """Which columns have fewer than two distinct known values."""
        return self.view(_constant_columns)

    def view(self, make: Callable[[Dataset], View]) -> View:
        """`make(self)`, computed once for this set of rows, so that methods share bins and the like."""
        views: dict[object, View] = self.__dict__.setdefault("_views", {})
        if make not in views:
            views[make] = make(self)
        return views[make]

    def positions(self, names: Iterable[str]) -> Ints:
        wanted = tuple(names)
        by_name = self.view(_positions_by_name) if wanted else {}
        try:
            return np.array([by_name[name] for name in wanted], np.int64)
        except KeyError as missing:
            raise unknown("column", missing.args[0], self.names) from None

    def column(self, position: int) -> Floats:
        """Every row's value in one column, however it is stored."""
        return np.asarray(self.values.take_columns(np.array([position])).to_columns()[0])

    def take_rows(self, rows: Sequence[int] | Ints) -> Dataset:
        """These rows, in this order; a row may come several times."""
        rows = np.asarray(rows, np.int64)
        by_row = {name: getattr(self, name) for name in ("y", "weights", "groups", "time", "folds")}
        return self.replace(
            cells=self.cells.take_rows(rows),
            outcome=self.outcome[rows] if self.target.numeric else self.outcome,
            source_rows=rows if self.source_rows is None else self.source_rows[rows],
            texts={name: texts[rows] for name, texts in self.texts.items()},
            **{name: vector[rows] for name, vector in by_row.items() if vector is not None},
        )

    def take_columns(self, columns: Sequence[int] | Ints) -> Dataset:
        columns = np.asarray(columns, np.int64)
        listed = columns.tolist()
        return self.replace(
            cells=self.cells.take_columns(columns),
            names=tuple([self.names[column] for column in listed]),
            labels={new: self.labels[old] for new, old in enumerate(listed) if old in self.labels},
        )

    def check_taken_by(self, method: Method) -> None:
        """The one place where data meets what a method, and each method in it, declares that it takes."""
        for part in method.parts():
            if (Takes.NUMERIC_TARGET if self.target.numeric else Takes.CLASSES) not in part.takes:
                raise self._wrong_task(part)
            for trait in ~part.takes & ~(Takes.CLASSES | Takes.NUMERIC_TARGET):
                has_trait, complaint = _TRAITS[trait]
                if has_trait(self):
                    raise InputError(f"{part.name} cannot take {self.source}, which has {complaint}")

    def _wrong_task(self, method: Method) -> InputError:
        other = "classes" if self.target.numeric else "numbers"
        cure = f"use {method.stand_in}" if method.stand_in else "leave it out"
        may_switch = self.target.numeric and len(np.unique(self.outcome)) <= self.n_rows / 5
        return InputError(
            f"{method.name} is for {other} only, and the target {self.target.name!r} holds {self.target.task}; "
            + (f"{cure}, or give --task classes if its numbers stand for classes" if may_switch else cure)
        )

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def __repr__(self) -> str:
        shape = f"{counted(self.n_rows, 'row')}, {counted(self.n_features, 'feature')}"
        return f"<Dataset {self.source!r}: {shape}, target {self.target.name!r}>"


def exact_weights(weights: ArrayLike) -> Floats:
    """Round positive weights, in their last digits, to a grid on which every sum and difference is exact.

    Sums then do not depend on their order, so threads, and sparse kernels that get the zeros' share by
    subtraction, all give the same bits.
    """
    weights = np.asarray(weights, np.float64)
    step = 2.0 ** (np.frexp(weights.sum())[1] - _EXACT_BITS)
    return np.asarray(np.maximum(np.round(weights / step), 1.0) * step)


def _positions_by_name(data: Dataset) -> dict[str, int]:
    return {name: position for position, name in enumerate(data.names)}


def _quantile_ranges(data: Dataset) -> Indices:
    smaller_rows = np.searchsorted(np.sort(data.outcome), data.outcome)
    ranges = smaller_rows * min(_MOST_STRATA, max(2, data.n_rows // 10)) // data.n_rows
    return np.unique(ranges, return_inverse=True)[1].astype(np.uint32)


def _constant_columns(data: Dataset) -> Flags:
    if data.sparse or data.cells.is_sorted():
        return data.codes.level_counts < 2
    columns = data.values.to_columns()
    constant = _never_differ(np.asfortranarray(columns[:, :2]))
    for rows in (_GLANCED_ROWS, data.n_rows):
        if constant.any():
            constant[constant] = _never_differ(columns[constant, :rows])
    return constant


def _never_differ(columns: Floats) -> Flags:
    return np.asarray(~(np.fmin.reduce(columns, axis=1) < np.fmax.reduce(columns, axis=1)))


_TRAITS: dict[Takes, tuple[Callable[[Dataset], object], str]] = {
    Takes.NOMINAL: (lambda data: data.labels, "nominal columns; drop them, or choose another method"),
    Takes.MISSING: (lambda data: np.isnan(data.values.cells).any(), "missing values; add the step impute"),
    Takes.SPARSE: (lambda data: data.sparse, "sparse columns; choose a method that takes those"),
    Takes.WEIGHTS: (lambda data: np.any(data.weights != 1), "row weights; leave the weights out"),
    Takes.MANY_CLASSES: (lambda data: data.n_classes > 2, "more than two classes; choose another method"),
}
