"""What a method is told beside its data."""

from __future__ import annotations

import dataclasses

from winnowlab.core.seeds import derive
from winnowlab.learners.base import Learner
from winnowlab.validation.folds import Folds
from winnowlab.validation.measures.base import Measure


@dataclasses.dataclass(frozen=True)
class Context:
    learner: Learner  # the model that the selection is for
    measure: Measure
    seed: int = 0
    folds: Folds | None = None  # inner folds, in place of each method's own number
    keep: tuple[str, ...] = ()  # columns that are forced in
    # Where Ctrl-C ends a search with its best subset so far; elsewhere it is raised as usual.
    interruptible: bool = False
    notices: list[str] = dataclasses.field(default_factory=list)

    def within(self, *task: str | int) -> Context:
        """For a part of the work, such as a fold: a seed of its own, and notices that stay there."""
        return dataclasses.replace(self, seed=derive(self.seed, *task), interruptible=False, notices=[])
