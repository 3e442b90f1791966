"""Dropping rows and columns that add nothing, or that cannot be true."""

from collections.abc import Collection
from typing import Literal

import numpy as np

from winnowlab.core.arrays import Flags
from winnowlab.core.errors import InputError, counted, listing
from winnowlab.core.method import param
from winnowlab.data.dataset import Bystander, Dataset
from winnowlab.data.repeats import conflicting_rows, first_equal_columns, first_equal_rows, repeated_rows
from winnowlab.steps.base import DatasetStep
from winnowlab.steps.edits import incomplete_rows, names_of, noted, without_rows
from winnowlab.steps.nasa import implausible_rows, inconsistent_rows


class Clean(DatasetStep, name="clean"):
    """Drop repeated, conflicting and incomplete rows, then constant and identical columns; once, before any split.

    `clean(nasa)` first drops the rows that break Shepperd's rules for NASA's metrics, and gives his D''.
    """

    rules: Literal["nasa"] | None = param(doc="rules for a kind of data, checked first", default=None, kw_only=False)
    repeated: bool = param(doc="of rows with equal features and target, keep the first", default=True)
    conflicting: bool = param(doc="drop all rows with equal features and different classes", default=True)
    missing: bool = param(doc="drop rows with a missing value", default=True)
    constant: bool = param(doc="drop constant columns", default=True)
    identical: bool = param(doc="of identical columns, keep the first", default=True)

    def prepare(self, data: Dataset, seed: int, keep: Collection[str] = ()) -> Dataset:
        data = self._clean_rows(data)
        if self.constant:
            data = _without_columns(data, data.constant, keep, "constant")
        if self.identical:
            data = _without_columns(data, first_equal_columns(data) != np.arange(data.n_features), keep, "repeated")
        return data

    def prepare_test(self, test: Dataset, prepared: Dataset, seed: int) -> Dataset:
        return self._clean_rows(test).take_columns(test.positions(prepared.names))

    def _clean_rows(self, data: Dataset) -> Dataset:
        if self.rules == "nasa":
            data = without_rows(data, implausible_rows(data), "clean", "with an implausible value")
            data = without_rows(data, inconsistent_rows(data), "clean", "whose metrics contradict each other")
        if self.repeated or self.conflicting:
            first = first_equal_rows(data)
            is_repeat = self.repeated & repeated_rows(data, first)
            in_conflict = self.conflicting & conflicting_rows(data, first)[~is_repeat]
            data = without_rows(data, is_repeat, "clean", "equal to an earlier one")
            data = without_rows(data, in_conflict, "clean", "with an equal of another class")
        if self.missing:
            data = without_rows(data, incomplete_rows(data), "clean", "with a missing value")
        return data


def _without_columns(data: Dataset, found: Flags, keep: Collection[str], kind: str) -> Dataset:
    dropped = found.copy()
    dropped[found] = [name not in keep for name in names_of(data, np.flatnonzero(found))]
    if not dropped.any():
        return data
    if dropped.all() and not data.texts:
        raise InputError(f"clean would drop every column of {data.source} as {kind}; give data that varies")
    names = names_of(data, np.flatnonzero(dropped))
    notice = f"clean dropped {counted(len(names), f'{kind} column')}: {listing(names)}."
    positions = data.source_positions[dropped].tolist()
    gone = [Bystander(name, at, f"{kind}; dropped by clean") for name, at in zip(names, positions, strict=True)]
    return noted(data.take_columns(np.flatnonzero(~dropped)).replace(bystanders=(*data.bystanders, *gone)), notice)
