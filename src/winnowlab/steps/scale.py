"""Putting numeric columns on one scale."""

import dataclasses
from typing import Any, Literal, Self

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.core.errors import InputError, counted
from winnowlab.core.jit import kernel
from winnowlab.core.method import Takes, param
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import Matrix, stored_cells
from winnowlab.data.views.means import inverse_size, means_and_deviations
from winnowlab.steps.base import Step, Transform
from winnowlab.steps.by_column import ByColumn
from winnowlab.steps.edits import dense, names_of, noted, numeric_columns, positions_of, with_cells
from winnowlab.steps.summaries import ranges

_LARGEST = float(np.finfo(np.float64).max)


@dataclasses.dataclass(frozen=True, eq=False)
class Scaling(ByColumn):
    shift: Floats
    divisor: Floats

    def apply(self, data: Dataset) -> Dataset:
        if not self.names:
            return data
        if self.shift.any():
            data = dense(data)
        shifts, divisors = np.zeros(data.n_features), np.ones(data.n_features)
        columns = positions_of(data, self.names)
        shifts[columns], divisors[columns] = self.shift, self.divisor
        scaled = data.values._replace(cells=np.empty(len(data.values.cells)))
        _scale(data.values, shifts, divisors, scaled)
        return noted(with_cells(data, scaled.cells), f"scale changed {counted(len(columns), 'numeric column')}.")

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        scaling = super().from_state(state)
        if not (scaling.divisor > 0).all():
            raise ValueError("a divisor is not above 0")
        return scaling


class Scale(Step, name="scale"):
    """Scale numeric columns to mean 0 and standard deviation 1, or to the range from 0 to 1.

    With `shift=False` it only divides, so that zeros stay zeros, and then it takes sparse data too.
    """

    takes = Takes.ANY_TARGET & ~Takes.SPARSE

    to: Literal["standard", "range"] = param(doc="the scale", default="standard", kw_only=False)
    shift: bool = param(doc="subtract the mean, or the minimum, before dividing", default=True)

    def check(self, data: Dataset) -> None:
        if data.sparse and self.shift:
            raise InputError(f"scale cannot take {data.source}, which has sparse columns; write scale(shift=False)")

    def fit(self, train: Dataset, seed: int) -> tuple[Dataset, Transform]:
        columns = numeric_columns(train)
        if self.to == "standard":
            shifts, spreads = means_and_deviations(train)
        else:
            shifts, highs = ranges(train)
            spreads = 2 * np.minimum(highs / 2 - shifts / 2, _LARGEST / 2)
        shifts, spreads = shifts[columns] if self.shift else np.zeros(len(columns)), spreads[columns]
        scaling = Scaling(names_of(train, columns), shifts, np.where(spreads > 0, spreads, 1.0))
        return scaling.apply(train), scaling


@kernel
def _scale(values: Matrix, shifts: Floats, divisors: Floats, scaled: Matrix) -> None:
    """Shift and divide in one pass. A new row far out of range stays finite, as all data must."""
    for column in range(len(shifts)):
        cells, out = stored_cells(values, column), stored_cells(scaled, column)
        shrink = min(inverse_size(divisors[column]), 1.0)  # The distance of two huge values may be no float.
        shift, divisor = shifts[column] * shrink, divisors[column] * shrink
        for place in range(len(cells)):
            value = (cells[place] * shrink - shift) / divisor
            out[place] = _LARGEST if value > _LARGEST else -_LARGEST if value < -_LARGEST else value
