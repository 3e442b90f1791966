"""What a selector supplies: its columns, and why each column was kept or dropped."""

from __future__ import annotations

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.method import Method
from winnowlab.data.dataset import Dataset
from winnowlab.searches.trace import Trace
from winnowlab.steps.base import Transform
from winnowlab.validation.context import Context

FORCED = "forced in"


class SizeCurve(NamedTuple):
    """Inner cross-validation of the best columns, by their number. It chose a size; it is no estimate."""

    sizes: Ints
    means: Floats
    errors: Floats  # standard errors of the means


@dataclasses.dataclass(frozen=True, eq=False)
class Choice:
    """It holds no rows, and pickles."""

    columns: Ints  # rising
    reasons: Sequence[str]  # for every column, in a few words
    scores: Floats | None = None  # for every column, where the method has them; NaN for one that it never saw
    summary: str = ""  # a sentence on what was done
    trace: Trace | None = None
    curve: SizeCurve | None = None
    partial: bool = False  # a search was interrupted
    projection: Transform | None = None  # makes new columns out of `columns`

    def apply(self, data: Dataset) -> Dataset:
        chosen = data if len(self.columns) == data.n_features else data.take_columns(self.columns)
        return self.projection.apply(chosen) if self.projection else chosen


class SelectionMethod(Method, ABC, kind="selector"):
    stand_in: ClassVar[str] = "auto, cfs or wrapper"

    @property
    def uses_target(self) -> bool:
        """If not, it also selects from data that has none."""
        return True

    def check(self, data: Dataset, context: Context) -> None:
        """Raise `InputError`, before any work, if the method cannot meet its limits on this data."""

    @abstractmethod
    def choose(self, data: Dataset, context: Context) -> Choice:
        """The choice holds every column of `context.keep`, and they count towards a size."""


def forced_columns(data: Dataset, context: Context) -> Ints:
    return np.unique(data.positions(context.keep))


def forced_first(order: Ints, forced: Ints) -> Ints:
    return np.concatenate((forced, order[~np.isin(order, forced)])) if len(forced) else order
