"""All that a study does on one data set. It is what travels to a worker."""

import dataclasses
from collections.abc import Mapping
from typing import NamedTuple

from winnowlab.data.dataset import Dataset
from winnowlab.learners.base import Learner
from winnowlab.rankers.base import Ranker
from winnowlab.steps.base import Step
from winnowlab.studies.diagnosis import Sizes
from winnowlab.studies.digests import digest
from winnowlab.studies.resampling import Resampling
from winnowlab.studies.variants import Variant
from winnowlab.validation.context import Context
from winnowlab.validation.folds import Split
from winnowlab.validation.measures.base import Measure


class NamedSplit(NamedTuple):
    digest: str
    rows: Split


@dataclasses.dataclass(frozen=True, eq=False)
class Experiment:
    collection: str
    name: str
    data: Dataset  # after the steps that run once
    test: Dataset | None
    data_digest: str  # of both, as they were read
    steps: tuple[Step, ...]  # those that each fold fits
    step_texts: tuple[str, ...]  # of all steps
    resampling: Resampling
    variants: tuple[Variant, ...]
    learners: tuple[Learner, ...]
    measures: tuple[Measure, ...]
    keep: tuple[str, ...]
    seed: int
    cells: Mapping[tuple[int, int], str]  # by the numbers of the variant and the learner
    context_digest: str  # of all that a result depends on, but the split, the method and the learner
    diagnosed_by: Ranker | None
    sizes: Sizes  # of the diagnosis

    @property
    def title(self) -> str:
        return f"{self.collection}/{self.name}" if self.collection else self.name

    @property
    def tested(self) -> Dataset:
        """The data whose rows a split's `test` numbers."""
        return self.test or self.data

    @property
    def context(self) -> Context:
        return Context(self.learners[0], self.measures[0], self.seed, keep=self.keep)

    def splits(self) -> list[NamedSplit]:
        """They are made anew each time, so that a study holds those of one data set only."""
        splits = self.resampling.splits(self.data, self.test, self.seed)
        return [NamedSplit(digest(self.data_digest, *split), split) for split in splits]
