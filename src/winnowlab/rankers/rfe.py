"""Recursive feature elimination (Guyon, Weston, Barnhill and Vapnik 2002)."""

from typing import ClassVar

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.errors import InputError
from winnowlab.core.method import Takes, param
from winnowlab.core.seeds import derive
from winnowlab.data.dataset import Dataset
from winnowlab.learners.base import Learner
from winnowlab.learners.forest.learner import Forest
from winnowlab.learners.importances import importances, may_give_importances
from winnowlab.rankers.base import Ranker
from winnowlab.rankers.elimination import elimination_order, scores_by_place
from winnowlab.validation.context import Context


class Rfe(Ranker, name="rfe"):
    """Recursive elimination: fit a learner, drop its least important columns, and again. The last to go scores 1."""

    takes: ClassVar[Takes] = Takes.ANY_TARGET
    univariate: ClassVar[bool] = False

    learner: Learner | None = param(
        default=None,
        kw_only=False,
        doc="`forest`, `logistic`, `ridge`, `svm(kernel=linear)`, or an estimator with importances or coefficients. "
        "By default the one that the selection is for, if that has any, and else `forest`.",
    )
    step: int | float = param(
        default=0.1, above=0, or_share=True, doc="Columns dropped in a round: a count, or a share of those left."
    )

    def check_parameters(self) -> None:
        if isinstance(self.step, float) and self.step == 1:
            raise InputError(f"rfe: step cannot be {self.step}; give a whole count, or a share below 1.0")
        if self.learner and not may_give_importances(self.learner):
            raise InputError(f"rfe: {self.learner} gives no importances; use forest, logistic, ridge or a linear svm")

    def scores(self, data: Dataset, context: Context) -> Floats:
        learner = self.learner or (context.learner if may_give_importances(context.learner) else Forest())
        data.check_taken_by(learner)

        def weigh(columns: Ints) -> Floats:
            return importances(learner, data.take_columns(columns), derive(context.seed, "rfe", len(columns)))

        def to_drop(n_left: int) -> int:
            return self.step if isinstance(self.step, int) else int(self.step * n_left)

        order = elimination_order(np.flatnonzero(~data.constant), weigh, to_drop, data.positions(context.keep))
        return scores_by_place(order, data.n_features)
