"""Adding noise, to see what a method makes of it."""

from collections.abc import Collection, Sequence

import numpy as np

from winnowlab.core.arrays import in_order_of_appearance
from winnowlab.core.errors import InputError, counted, listing
from winnowlab.core.method import param
from winnowlab.core.seeds import generator
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import Matrix
from winnowlab.steps.base import DatasetStep
from winnowlab.steps.edits import noted, numeric_columns, taken_names, unused_names, with_cells, with_more_columns

_LARGEST_NOISE = 1e100
_MOST_NEW_CELLS = 1_000_000_000


class AddNoise(DatasetStep, name="add_noise"):
    """Add random columns, and noise to the target and to features; once, before any split.

    The new columns are `noise1`, `noise2` and so on. Noise in features cannot be added to sparse data.
    """

    columns: int = param(doc="how many random columns to add", default=0, at_least=0, at_most=1_000_000)
    offset: float = param(doc="their mean", default=0.0, at_least=-_LARGEST_NOISE, at_most=_LARGEST_NOISE)
    factor: float = param(doc="their standard deviation", default=1.0, at_least=0, at_most=_LARGEST_NOISE)
    labels: float = param(
        doc="the chance that a row gets another class; for numbers, the noise's deviation as a share of their range",
        default=0.05,
        at_least=0,
        at_most=1,
    )
    features: float | tuple[float, ...] = param(
        doc="the noise's standard deviation, in a feature's own units; or one for each column of `on`", default=0.0
    )
    on: tuple[str, ...] = param(doc="the columns that get that noise; by default every numeric one", default=())

    def check_parameters(self) -> None:
        if isinstance(self.features, tuple) and (not self.on or len(self.features) != len(self.on)):
            raise InputError("add_noise: features and on differ in length; write features=[1, 2], on=[a, b]")
        if not all(0 <= deviation <= _LARGEST_NOISE for deviation in np.ravel(self.features)):
            raise InputError(f"add_noise: features cannot be {self.features}; give 0 to {_LARGEST_NOISE:g}")

    def check(self, data: Dataset) -> None:
        if data.sparse and np.any(self.features):
            raise InputError(f"noise in its features would make {data.source} dense; give add_noise no features=")
        if nominal := [data.names[column] for column in data.positions(self.on) if column in data.labels]:
            raise InputError(f"add_noise cannot add numbers to the labels of {listing(nominal)}; name numeric columns")
        if self.columns * data.n_rows > _MOST_NEW_CELLS:
            raise InputError(f"add_noise would add over {_MOST_NEW_CELLS:,} values; ask for fewer columns")

    def prepare(self, data: Dataset, seed: int, keep: Collection[str] = ()) -> Dataset:
        wanted = (f"noise{number + 1}" for number in range(self.columns))
        return self._noisy(data, unused_names(wanted, taken_names(data), "added_"), seed)

    def prepare_test(self, test: Dataset, prepared: Dataset, seed: int) -> Dataset:
        return self._noisy(test, prepared.names[test.n_features :], seed)

    def _noisy(self, data: Dataset, new_names: Sequence[str], seed: int) -> Dataset:
        with_noisy_target = self._with_noisy_numbers if data.target.numeric else self._with_noisy_classes
        data = with_noisy_target(data, generator(seed, "labels"))
        if np.any(self.features):
            data = self._with_noisy_features(data, generator(seed, "features"))
        if not new_names:
            return data
        columns = generator(seed, "columns").normal(self.offset, self.factor, (len(new_names), data.n_rows))
        data = with_more_columns(data, Matrix.from_columns(columns), new_names)
        return noted(data, f"add_noise added {counted(len(new_names), 'random column')}.")

    def _with_noisy_numbers(self, data: Dataset, rng: np.random.Generator) -> Dataset:
        deviation = self.labels * np.ptp(data.outcome)
        if deviation == 0:
            return data
        data = data.replace(outcome=data.outcome + rng.normal(0, deviation, data.n_rows))
        return noted(data, f"add_noise added noise of standard deviation {deviation:.3g} to the target.")

    def _with_noisy_classes(self, data: Dataset, rng: np.random.Generator) -> Dataset:
        classes, rows = in_order_of_appearance(data.y), np.flatnonzero(rng.random(data.n_rows) < self.labels)
        if len(classes) < 2 or len(rows) == 0:
            return data
        places, y = np.zeros(data.n_classes, np.int64), data.y.copy()
        places[classes] = np.arange(len(classes))
        y[rows] = classes[(places[y[rows]] + rng.integers(1, len(classes), len(rows))) % len(classes)]
        return noted(data.replace(y=y), f"add_noise changed the class of {counted(len(rows), 'row')}.")

    def _with_noisy_features(self, data: Dataset, rng: np.random.Generator) -> Dataset:
        columns = data.positions(self.on) if self.on else numeric_columns(data)
        values = data.values.to_columns().copy()
        values[columns] += np.reshape(self.features, (-1, 1)) * rng.normal(size=(len(columns), data.n_rows))
        notice = f"add_noise changed {counted(len(columns), 'numeric column')}."
        return noted(with_cells(data, values.reshape(-1)), notice)
