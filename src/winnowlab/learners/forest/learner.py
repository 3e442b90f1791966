"""The forest as a learner, and as a source of importances."""

import math
from typing import Literal

import numpy as np

from winnowlab.core.arrays import Floats, Ints, by_first_appearance
from winnowlab.core.errors import InputError
from winnowlab.core.method import param
from winnowlab.core.pool import parallel_blocks
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import Matrix
from winnowlab.learners.base import Learner, baseline
from winnowlab.learners.forest.state import MOST_DRAWS, Training, Work
from winnowlab.learners.forest.trees import GRID, grow_trees

# With fewer groups than this, too many trees would have none of them left out.
_FEWEST_DRAWN_GROUPS = 5
_STEPS_PER_CELL = 20
# The weights sum to less than 2 to this power. With 4 bits for repeated draws, two such sums fit one word.
_WEIGHT_BITS = 26


class Forest(Learner, name="forest"):
    """A random forest: unpruned two-way trees split by Gini's gain, with their probabilities averaged."""

    trees: int = param(default=100, at_least=1, at_most=100_000, doc="How many trees.")
    features: int | float | Literal["sqrt"] = param(
        default="sqrt", above=0, doc="Columns tried at each node: a count, a share, or the square root of all."
    )
    depth: int | None = param(default=None, at_least=1, doc="The most splits on the way to a leaf.")

    def check_parameters(self) -> None:
        if isinstance(self.features, float) and self.features > 1:
            raise InputError(f"forest: features cannot be {self.features}; give a whole count, or a share up to 1.0")

    def probabilities(self, train: Dataset, test: Dataset, seed: int) -> Floats:
        classes = _classes_in_order_of_appearance(train)
        if len(classes) == 1:
            return baseline(train, test.n_rows)
        training = self._training(train, classes, np.arange(train.n_rows))
        shares = self._grow(training, test.values, seed, (test.n_rows, training.n_lanes))
        probabilities = np.zeros((test.n_rows, train.n_classes))
        probabilities[:, classes] = np.hstack((shares, 1 - shares)) if len(classes) == 2 else shares
        return probabilities

    def importances(self, data: Dataset, seed: int) -> Floats:
        """Each column's mean gain in Gini's index on the rows, or whole groups, that its tree did not see."""
        classes = _classes_in_order_of_appearance(data)
        if len(classes) == 1:
            return np.zeros(data.n_features)
        units = np.arange(data.n_rows)
        if data.groups is not None and len(np.unique(data.groups)) >= _FEWEST_DRAWN_GROUPS:
            units = by_first_appearance(data.groups)
        return self._grow(self._training(data, classes, units), None, seed, (data.n_features, 1))[:, 0]

    def _training(self, data: Dataset, classes: Ints, units: Ints) -> Training:
        weights, lanes = _whole_weights(data.weights), np.zeros(data.n_classes, np.uint32)
        weight_bits = (MOST_DRAWS * int(weights.sum())).bit_length()
        if len(classes) > 2:
            lanes[classes] = np.arange(len(classes))
        targets = (data.y == classes[0]) | (len(classes) > 2)
        if self.features == "sqrt":
            n_tried = math.isqrt(data.n_features)
        else:
            n_tried = self.features if isinstance(self.features, int) else int(self.features * data.n_features)
        return Training(
            values=data.values,
            codes=data.codes,
            label_counts=data.label_counts,
            amounts=weights + ((weights * targets) << weight_bits),
            weight_bits=weight_bits,
            lanes=lanes[data.y],
            units=units.astype(np.uint32),
            n_units=int(units.max()) + 1,
            n_lanes=int(lanes.max()) + 1,
            n_tried=min(max(n_tried, 1), data.n_features),
            max_depth=self.depth or data.n_rows,
        )

    def _grow(self, training: Training, test: Matrix | None, seed: int, shape: tuple[int, int]) -> Floats:
        queried = test or training.values

        def grow(first: int, stop: int) -> Floats:
            out, work = np.zeros(shape), Work.fresh(training, queried.n_rows)
            grow_trees(training, queried, test is None, np.uint64(seed % 2**64), first, stop, work, out)
            return out

        work_each = len(training.amounts) * training.n_tried * _STEPS_PER_CELL
        return np.asarray(sum(parallel_blocks(grow, self.trees, work_each, "growing trees")) / (GRID * self.trees))


def _classes_in_order_of_appearance(data: Dataset) -> Ints:
    return data.y[np.sort(np.unique(data.y, return_index=True)[1])].astype(np.int64)


def _whole_weights(weights: Floats) -> Ints:
    """Weights in the same proportions, as the smallest whole numbers that a power of two gives."""
    whole = np.maximum(np.ldexp(weights, _WEIGHT_BITS - np.frexp(weights.sum())[1]), 1).astype(np.int64)
    every_bit = np.bitwise_or.reduce(whole)
    return np.asarray(whole // (every_bit & -every_bit))
