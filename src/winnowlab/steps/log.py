"""Taking logarithms of numeric columns."""

from typing import Any, Self

import numpy as np

from winnowlab.core.errors import counted
from winnowlab.data.dataset import Dataset
from winnowlab.steps.base import Step, Transform
from winnowlab.steps.edits import noted, with_cells


class Logarithm(Transform):
    def apply(self, data: Dataset) -> Dataset:
        n_numeric = data.n_features - len(data.labels)
        if n_numeric == 0:
            return data
        values = data.values
        cells = np.abs(values.cells)
        np.copysign(np.log1p(cells, out=cells), values.cells, out=cells)
        for column in data.labels:
            span = slice(*values.starts[column : column + 2])
            cells[span] = values.cells[span]
        return noted(with_cells(data, cells), f"log changed {counted(n_numeric, 'numeric column')}.")

    def state(self) -> dict[str, Any]:
        return {}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls()


class Log(Step, name="log"):
    """Replace each number x by ln(1 + x), mirrored below zero, so that every value has a result and 0 stays 0."""

    def fit(self, train: Dataset, seed: int) -> tuple[Dataset, Transform]:
        return Logarithm().apply(train), Logarithm()
