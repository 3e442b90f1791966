"""Filling in missing values."""

import dataclasses
from collections.abc import Set
from typing import Any, Literal, Self

import numpy as np

from winnowlab.core.errors import InputError, counted
from winnowlab.core.method import param
from winnowlab.data.dataset import Dataset
from winnowlab.data.views.means import means_and_deviations
from winnowlab.data.views.tallies import level_weights
from winnowlab.steps.base import Step, Transform
from winnowlab.steps.by_column import finite
from winnowlab.steps.edits import incomplete_rows, noted, with_cells, without_rows
from winnowlab.steps.summaries import summarise


@dataclasses.dataclass(frozen=True)
class Filling(Transform):
    fills: dict[str, float | str]  # a number, or a label, for each column

    def apply(self, data: Dataset) -> Dataset:
        labels, fills = dict(data.labels), [self.fills[name] for name in data.names]
        for column in labels:
            labels[column] += () if fills[column] in labels[column] else (str(fills[column]),)
            fills[column] = labels[column].index(fills[column])
        values, data = data.values, data.replace(labels=labels)
        gaps = np.flatnonzero(np.isnan(values.cells))
        if len(gaps) == 0:
            return data
        cells = values.cells.copy()
        gaps_by_column = np.diff(gaps.searchsorted(values.starts))
        cells[gaps] = np.array(fills, np.float64).repeat(gaps_by_column)
        where = counted(int(np.count_nonzero(gaps_by_column)), "column")
        return noted(with_cells(data, cells), f"impute filled {counted(len(gaps), 'missing value')} in {where}.")

    def state(self) -> dict[str, Any]:
        return dict(self.fills)

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(
            {name: fill if isinstance(fill, str) else finite(float(fill)).item() for name, fill in state.items()}
        )

    def narrowed(self, outputs: Set[str]) -> tuple[Self, Set[str]]:
        return type(self)({name: fill for name, fill in self.fills.items() if name in outputs}), outputs


class Impute(Step, name="impute"):
    """Fill missing values with a column's mean, median or mode, or with a constant; or drop their rows.

    Under `mean` and `median`, a nominal column gets its mode. `drop` touches training rows only.
    """

    by: Literal["mean", "median", "mode", "constant", "drop"] = param(
        doc="what takes a missing value's place", default="median", kw_only=False
    )
    value: float = param(doc="the constant for numeric columns", default=0.0)
    label: str = param(doc="the constant for nominal columns", default="unknown")

    def check_parameters(self) -> None:
        if self.by != "constant" and self != Impute(self.by):
            raise InputError(f"impute({self.by}) uses no value or label; write impute(constant, value=...)")

    def fit(self, train: Dataset, seed: int) -> tuple[Dataset, Transform | None]:
        if self.by == "drop":
            return without_rows(train, incomplete_rows(train), "impute(drop)", "with a missing value"), None
        fills: dict[str, float | str] = dict(zip(train.names, self._numbers(train), strict=True))
        for column in train.labels:
            fills[train.names[column]] = self.label if self.by == "constant" else self._commonest(train, column)
        filling = Filling(fills)
        return filling.apply(train), filling

    def _numbers(self, train: Dataset) -> list[float]:
        """A column with no known value gets 0."""
        if self.by == "constant":
            return [self.value] * train.n_features
        if self.by == "mean":
            return list(means_and_deviations(train, deviations=False)[0].tolist())
        summary = summarise(train.codes.levels, level_weights(train.codes, train.weights), train.codes.level_starts)
        return list(np.nan_to_num(summary.medians if self.by == "median" else summary.modes).tolist())

    def _commonest(self, train: Dataset, column: int) -> str:
        """Of labels that are as common, the one that comes first in the rows, whatever it is called."""
        cells = train.column(column)
        known = ~np.isnan(cells)
        if not known.any():
            return self.label
        numbers = cells[known].astype(np.int64)
        return train.labels[column][int(numbers[np.bincount(numbers, train.weights[known])[numbers].argmax()])]
