"""What a ranker supplies: a score for each column. Order, ties and constant columns are derived here."""

import dataclasses
import functools
from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from winnowlab.core.arrays import Flags, Floats, Ints, rising_order
from winnowlab.core.method import Method, param
from winnowlab.core.ties import rounded
from winnowlab.data.dataset import Dataset
from winnowlab.data.forecast import Quadratic, forecast
from winnowlab.rankers.evidence import Evidence, Hypothesis, Verdict
from winnowlab.validation.context import Context

USUAL_DEPTH = 100
_LARGEST = float(np.finfo(np.float64).max)


class Ranking(NamedTuple):
    scores: Floats  # in column order
    order: Ints  # the best column first
    constant: Flags
    evidence: Evidence | None = None  # where the ranker has a test

    @classmethod
    def of(cls, scores: Floats, constant: Flags, evidence: Evidence | None = None) -> "Ranking":
        """Ties go to the lower column. Constant columns score 0, and come after all others."""
        scores = np.where(constant, 0.0, scores)
        keys = np.where(constant, np.inf, -np.fmax(rounded(scores), -_LARGEST))
        return cls(scores, rising_order(keys), constant, evidence)


class Ranker(Method, ABC, kind="ranker"):
    stand_in: ClassVar[str] = "correlation, mic or forest_importance"
    uses_target: ClassVar[bool] = True
    # Whether a column's score is the same whatever the other columns are.
    univariate: ClassVar[bool] = True
    hypothesis: ClassVar[Hypothesis | None] = None

    @abstractmethod
    def scores(self, data: Dataset, context: Context) -> Floats:
        """Higher is better. Infinity is allowed; NaN is not, except for a constant column."""

    def cost(self, data: Dataset) -> Quadratic | None:
        """Only for a ranker that compares pairs of rows, so that a long run is foretold."""
        return None

    def for_trial(self) -> tuple["Ranker", float]:
        """What a forecast tries out, and how many times as long this ranker takes."""
        return self, 1.0

    def rank(self, data: Dataset, context: Context) -> Ranking:
        if data.n_features and (cost := self.cost(data)):
            tried, times = self.for_trial()
            forecast(self, cost, data, lambda rows: tried.scores(rows, context.within("forecast")), times)
        scores = self.scores(data, context) if data.n_features else np.zeros(0)
        evidence = Evidence(functools.partial(_run_test, self.hypothesis, data)) if self.hypothesis else None
        return Ranking.of(scores, data.constant, evidence)

    @property
    def may_test(self) -> bool:
        """Whether its rankings can have p-values."""
        return self.hypothesis is not None

    def to_depth(self, count: int) -> "Ranker":
        """The ranker for a caller that needs only the best `count` columns in order. Most do the same work anyway."""
        return self


class DeepeningRanker(Ranker):
    """A ranker that finds columns one after another, and can stop early."""

    univariate: ClassVar[bool] = False

    depth: int | None = param(
        default=None,
        at_least=1,
        doc=f"How many columns are found one by one: by default as many as `top` needs, or else {USUAL_DEPTH}. "
        "The rest follow by how near each was to coming next.",
    )

    def to_depth(self, count: int) -> Ranker:
        return self if self.depth else dataclasses.replace(self, depth=max(count, 1))

    def depth_for(self, data: Dataset, context: Context) -> int:
        n_varying = int((~data.constant).sum())
        if self.depth is None and n_varying > USUAL_DEPTH:
            context.notices.append(
                f"{self} found its first {USUAL_DEPTH} columns one by one, and the rest follow by how near each was "
                "to coming next; its depth sets that number."
            )
        return min(self.depth or USUAL_DEPTH, n_varying)


def _run_test(hypothesis: Hypothesis, data: Dataset) -> Verdict:
    from winnowlab.rankers.hypotheses.run import run_test

    return run_test(hypothesis, data)
