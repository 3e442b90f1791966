"""The forest as a learner, and as a source of importances."""

import math
from typing import ClassVar, Literal

import numpy as np

from winnowlab.core.arrays import Floats, Ints, by_first_appearance
from winnowlab.core.method import Takes, param
from winnowlab.core.pool import parallel_blocks
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import Matrix
from winnowlab.learners.base import Learner, baseline
from winnowlab.learners.class_order import classes_by_first_row
from winnowlab.learners.forest.amounts import Amounts
from winnowlab.learners.forest.state import Training, Work
from winnowlab.learners.forest.trees import grow_trees

# With fewer groups than this, too many trees would have none of them left out.
_FEWEST_DRAWN_GROUPS = 5
_STEPS_PER_CELL = 20
# Trees' results are summed as whole numbers of this many bits. That is exact, so threads may share them in any way.
_RESULT_BITS = 36


class Forest(Learner, name="forest"):
    """A random forest: unpruned two-way trees, split by the gain in Gini's index or in variance, and averaged."""

    takes: ClassVar[Takes] = Takes.ANY_TARGET

    trees: int = param(default=100, at_least=1, at_most=100_000, doc="How many trees.")
    features: int | float | Literal["auto", "sqrt"] = param(
        default="auto",
        above=0,
        or_share=True,
        doc="Columns tried at each node: a count, a share, or their square root. "
        "`auto` is the root for classes, and for numbers a third, up to five times the root.",
    )
    depth: int | None = param(default=None, at_least=1, doc="The most splits on the way to a leaf.")

    def probabilities(self, train: Dataset, test: Dataset, seed: int) -> Floats:
        if train.actual.min() == train.actual.max():
            return baseline(train, test.n_rows)
        rows = Amounts.of(train)
        means = self._grow(self._training(train, rows, np.arange(train.n_rows)), test.values, seed)
        if train.target.numeric:
            return rows.origin + rows.unit * means
        probabilities = np.zeros((test.n_rows, train.n_classes))
        probabilities[:, classes_by_first_row(train)] = np.hstack((means, 1 - means)) if means.shape[1] == 1 else means
        return probabilities

    def importances(self, data: Dataset, seed: int) -> Floats:
        """Each column's mean gain on the rows, or whole groups, that its tree did not see.

        The gain is in Gini's index or, for numbers, in shares of the target's variance.
        """
        if data.actual.min() == data.actual.max():
            return np.zeros(data.n_features)
        rows, units = Amounts.of(data), np.arange(data.n_rows)
        if data.groups is not None and len(np.unique(data.groups)) >= _FEWEST_DRAWN_GROUPS:
            units = by_first_appearance(data.groups)
        training = self._training(data, rows, units)
        gains = self._grow(training, None, seed)[:, 0]
        if data.target.numeric:
            return np.asarray(gains / np.cov((data.outcome - rows.origin) / rows.unit, aweights=data.weights, ddof=0))
        return gains * 2 if training.n_lanes == 1 else gains  # The other class gains as much.

    def _n_tried(self, data: Dataset) -> int:
        root = math.isqrt(data.n_features)
        if isinstance(self.features, str):
            return (
                max(root, min(data.n_features // 3, 5 * root))
                if self.features == "auto" and data.target.numeric
                else root
            )
        return self.features if isinstance(self.features, int) else int(self.features * data.n_features)

    def _training(self, data: Dataset, rows: Amounts, units: Ints) -> Training:
        return Training(
            values=data.values,
            codes=data.codes,
            label_counts=data.label_counts,
            amounts=rows.amounts,
            weight_bits=rows.weight_bits,
            lanes=rows.lanes,
            n_lanes=int(rows.lanes.max()) + 1,
            targets=rows.targets,
            units=units.astype(np.uint32),
            n_units=int(units.max()) + 1,
            n_tried=min(max(self._n_tried(data), 1), data.n_features),
            max_depth=self.depth or data.n_rows,
        )

    def _grow(self, training: Training, test: Matrix | None, seed: int) -> Floats:
        """The trees' mean: of the test rows' leaves or, without test rows, of the columns' gains."""
        queried, bits = test or training.values, training.weight_bits
        largest_mean = np.abs((training.amounts >> bits) / (training.amounts & ((1 << bits) - 1))).max()
        grid = 2.0 ** (_RESULT_BITS - np.frexp(largest_mean)[1] * (1 if test else 2))
        shape = (test.n_rows, training.n_lanes) if test else (len(training.label_counts), 1)

        def grow(first: int, stop: int) -> Floats:
            out, work = np.zeros(shape), Work.fresh(training, queried.n_rows)
            grow_trees(training, queried, test is None, np.uint64(seed % 2**64), first, stop, grid, work, out)
            return out

        work_each = len(training.amounts) * training.n_tried * _STEPS_PER_CELL
        return np.asarray(sum(parallel_blocks(grow, self.trees, work_each, "growing trees")) / (grid * self.trees))
