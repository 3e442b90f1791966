"""Choosing columns by how well a learner does with them."""

from winnowlab.core.method import Takes, param
from winnowlab.data.dataset import Dataset
from winnowlab.learners.base import Learner
from winnowlab.objectives.wrapper import WrapperObjective
from winnowlab.searches.walk import Goal
from winnowlab.selectors.base import Choice
from winnowlab.selectors.searching import SearchingSelector
from winnowlab.validation.context import Context
from winnowlab.validation.folds import make_splits, ratio_of_rows
from winnowlab.validation.measures.base import Measure


class Wrapper(SearchingSelector, name="wrapper"):
    """Search for the subset with which a learner cross-validates best."""

    takes = Takes.ANY_TARGET

    learner: Learner | None = param(default=None, doc="By default, the one that the selection is for.")
    measure: Measure | None = param(default=None, doc="By default, the one that the selection is for.")
    folds: int = param(default=5, at_least=2, doc="Inner folds. Every subset is scored on the same ones.")
    repeats: int = param(default=1, at_least=1, doc="How many times the rows are dealt into folds.")
    pool: bool = param(default=True, doc="Measure all held-out predictions together, or else average over the folds.")

    def goal(self, context: Context) -> Goal:
        measure = self.measure or context.measure
        name = f"the inner {measure} of {self.learner or context.learner}"
        return Goal(name, measure.sign, ceiling=float(measure.higher_is_better), has_folds=True)

    def check(self, data: Dataset, context: Context) -> None:
        data.check_taken_by(self.learner or context.learner)
        data.check_taken_by(self.measure or context.measure)
        super().check(data, context)

    def choose(self, data: Dataset, context: Context) -> Choice:
        splits = make_splits(data, context.folds or self.folds, self.repeats, context.seed)
        learner, measure = self.learner or context.learner, self.measure or context.measure
        learner.foretell(data, len(splits[0].test))
        objective = WrapperObjective(data, learner, measure, splits, context.seed, self.pool, self.search.reads_folds())
        task = self.task(objective, data, context, data.constant)._replace(test_to_train=ratio_of_rows(splits))
        outcome = self.search.run(task)
        return self.choice(context, outcome, self.explain(data, context, task, outcome), outcome.gains)
