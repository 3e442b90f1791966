"""One fold of an honest estimate. `evaluate` and studies both go through here, and so give the same numbers."""

from typing import NamedTuple

from winnowlab.data.dataset import Dataset
from winnowlab.learners.base import Learner
from winnowlab.selectors.pipeline import FittedPipeline
from winnowlab.validation.context import Context
from winnowlab.validation.estimate import HeldOut
from winnowlab.validation.folds import Split
from winnowlab.validation.measures.base import Truth


class Fold(NamedTuple):
    train: Dataset
    test: Dataset
    context: Context  # its seed is the fold's, the same for every method

    @classmethod
    def of(cls, data: Dataset, split: Split, context: Context) -> "Fold":
        inner = context.within("fold", split.repeat, split.fold)
        return cls(data.take_rows(split.train), data.take_rows(split.test), inner)

    @classmethod
    def of_test_set(cls, data: Dataset, test: Dataset, context: Context, repeat: int = 0) -> "Fold":
        return cls(data, test, context.within("fold", repeat, 0))

    def predict(self, fitted: FittedPipeline, learner: Learner) -> HeldOut:
        """Train on the columns that were chosen from this fold's training rows, and predict its test rows."""
        train, test = fitted.choice.apply(fitted.prepared), fitted.choice.apply(fitted.prepare(self.test))
        train.check_taken_by(learner)
        learner.foretell(train, test.n_rows)
        return HeldOut(Truth.of(self.test), learner.predict(train, test, self.context.seed))
