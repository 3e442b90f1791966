"""Many methods' choices on one set of training rows, with their steps, views and rankings made once."""

import dataclasses
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple, TypeVar

from winnowlab.core.arrays import Floats
from winnowlab.core.method import param
from winnowlab.data.dataset import Dataset
from winnowlab.learners.base import Learner
from winnowlab.rankers.base import Ranker, Ranking
from winnowlab.selectors.pipeline import FittedPipeline, check_method
from winnowlab.steps.base import Step, Transform
from winnowlab.steps.run import fit_steps
from winnowlab.studies.shared_work import SharedWork, sharing_views
from winnowlab.studies.variants import Variant, ranker_to_share
from winnowlab.validation.context import Context

Value = TypeVar("Value")


class Selected(NamedTuple):
    pipeline: FittedPipeline
    seconds: float
    notices: tuple[str, ...]


class Selections:
    def __init__(self, train: Dataset, steps: Sequence[Step], context: Context) -> None:
        self._train, self._steps, self._context = train.replace(notices=()), steps, context
        self._work = SharedWork()
        self._for_every_learner: dict[str, Hashable] = {}

    def prepared(self, variant: Variant) -> tuple[Dataset, tuple[Transform, ...]]:
        def fit() -> tuple[Dataset, tuple[Transform, ...]]:
            prepared, transforms = fit_steps((*self._steps, *variant.steps), self._train, self._context.seed)
            return sharing_views(prepared), transforms

        return self._work.get(variant.steps_digest, fit)

    def selected(self, variant: Variant, learner: Learner) -> Selected:
        """The pipeline that `fit_pipeline` gives."""
        prepared, transforms = self.prepared(variant)
        method: Any = variant.method
        context = dataclasses.replace(self._context, learner=learner, notices=[])
        check_method(method, prepared, context)
        if ranker := ranker_to_share(method):
            ranking, seconds = self._once(variant, context, lambda own: ranker.rank(prepared, own))
            choice = dataclasses.replace(method, ranker=_Ranked(ranking=ranking)).choose(prepared, context)
        else:
            choice, seconds = self._once(variant, context, lambda own: method.choose(prepared, own))
        return Selected(FittedPipeline(prepared, transforms, choice), seconds, (*prepared.notices, *context.notices))

    def _once(self, variant: Variant, context: Context, make: Callable[[Context], Value]) -> tuple[Value, float]:
        shared = variant.shared_digest
        key = self._for_every_learner.get(shared, (shared, id(context.learner)))
        watched = _WatchedContext(**vars(dataclasses.replace(context, notices=[])))
        value, used = self._work.get(key, lambda: (make(watched), watched))
        if not used.asked_for_learner:
            self._for_every_learner[shared] = key
        context.notices.extend(used.notices)
        return value, self._work.seconds(key)


class _WatchedContext(Context):
    """It notes whether a method asked which learner it selects for. What did not ask holds for every learner."""

    asked_for_learner = False

    def __getattribute__(self, name: str) -> Any:
        if name == "learner":
            object.__setattr__(self, "asked_for_learner", True)
        return super().__getattribute__(name)


class _Ranked(Ranker, name="ranked"):
    ranking: Ranking = param(doc="A ranking that is already made.")

    def scores(self, data: Dataset, context: Context) -> Floats:
        return self.ranking.scores

    def rank(self, data: Dataset, context: Context) -> Ranking:
        return self.ranking

    def __repr__(self) -> str:
        return self.name
