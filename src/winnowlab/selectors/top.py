"""Cutting a ranking."""

from typing import Literal

import numpy as np

from winnowlab.core.arrays import Flags, Floats, Ints
from winnowlab.core.errors import InputError
from winnowlab.core.method import Takes, param
from winnowlab.core.ties import rounded
from winnowlab.data.dataset import Dataset
from winnowlab.rankers.base import Ranker, Ranking
from winnowlab.selectors.base import FORCED, Choice, SelectionMethod, SizeCurve, forced_columns, forced_first
from winnowlab.selectors.cv_size import cross_validated_size
from winnowlab.selectors.sizes import Size, check_room, count_of, note_if_too_many
from winnowlab.validation.context import Context

# Larger sizes are tried in such wide steps that the exact order of their columns matters little.
_VALIDATED_DEPTH = 128


class Top(SelectionMethod, name="top"):
    """Keep the best columns of a ranking."""

    takes = Takes.ANY_TARGET

    ranker: Ranker = param(kw_only=False, doc="Scores the columns.")
    k: Size | Literal["cv"] = param(
        default="cv",
        above=0,
        or_share=True,
        doc="A count, a share, `log2`, or `cv`: the fewest that cross-validate as well as the best count.",
    )
    threshold: float | Literal["mean", "split"] | None = param(
        default=None,
        doc="Keep scores above this number, above their mean, or above their best split in two. "
        "It takes the place of `cv`; with another `k`, both limits hold.",
    )
    fdr: float | None = param(
        default=None,
        above=0,
        at_most=1,
        doc="Keep the columns whose Benjamini-Hochberg q is at most this, for a ranker that has a test. "
        "It goes with `k` as `threshold` does.",
    )
    folds: int = param(default=5, at_least=2, doc="Inner folds, for `k=cv`.")

    @property
    def validates_size(self) -> bool:
        return self.k == "cv" and self.threshold is None and self.fdr is None

    @property
    def uses_target(self) -> bool:
        return self.ranker.uses_target or self.validates_size

    def check_parameters(self) -> None:
        if self.fdr is not None and not self.ranker.may_test:
            raise InputError(
                f"top: fdr needs p-values, and {self.ranker} has no test; use one such as correlation or info_gain"
            )

    def check(self, data: Dataset, context: Context) -> None:
        if self.k != "cv":
            check_room(self, self.k, data, context)
        elif self.validates_size:
            data.check_taken_by(context.learner)

    def choose(self, data: Dataset, context: Context) -> Choice:
        forced = forced_columns(data, context)
        curve: SizeCurve | None = None
        if self.validates_size:
            count, curve, why = self._validated_size(data, forced, context)
            ranking = self.ranker.to_depth(min(count, _VALIDATED_DEPTH)).rank(data, context)
        else:
            note_if_too_many(self.k, data, context)
            count, why = data.n_features if self.k == "cv" else count_of(self.k, data.n_features), f"k is {self.k}"
            ranking = (self.ranker if self.k == "cv" else self.ranker.to_depth(count)).rank(data, context)
        hurdles, order = self._hurdles(ranking), ranking.order
        for passes in hurdles.values():
            order = order[passes[order]]
        order = forced_first(order, forced)
        if hurdles:
            why = f"{'the best of ' if count < len(order) else ''}those with {' and '.join(hurdles)}"
            count = min(count, len(order))
        reasons = np.full(data.n_features, f"not among the best {count}" if count else "does not help", object)
        for words, passes in hurdles.items():
            reasons[~passes] = f"does not have {words}"
        reasons[ranking.constant] = "constant"
        reasons[order[:count]] = f"among the best {count}"
        reasons[forced] = FORCED
        summary = f"Ranked the columns by {self.ranker} and kept {count or 'none'}: {why}."
        return Choice(np.sort(order[:count]), reasons.tolist(), ranking.scores, summary, curve=curve)

    def _validated_size(self, data: Dataset, forced: Ints, context: Context) -> tuple[int, SizeCurve | None, str]:
        ranker = self.ranker.to_depth(_VALIDATED_DEPTH)

        def order_in_fold(train: Dataset, inner: Context) -> Ints:
            return forced_first(ranker.rank(train, inner).order, forced)

        context.learner.foretell(data, data.n_rows // self.folds)
        n_useful = len(np.union1d(forced, np.flatnonzero(~data.constant)))
        return cross_validated_size(data, order_in_fold, len(forced), n_useful, self.folds, context)

    def _hurdles(self, ranking: Ranking) -> dict[str, Flags]:
        """Each limit in words, and the columns that pass it."""
        hurdles = {}
        if self.threshold is not None:
            limit = _limit(self.threshold, ranking.scores)
            hurdles[f"a score above {limit:.4g}"] = rounded(ranking.scores) > rounded(np.array([limit]))
        if self.fdr is not None:
            if ranking.evidence is None:
                raise InputError(f"top: fdr needs p-values, and {self.ranker} gave none; return scores and p-values")
            hurdles[f"a q of at most {self.fdr:g}"] = ranking.evidence.q <= self.fdr
        return {words: passes & ~ranking.constant for words, passes in hurdles.items()}


def _limit(threshold: float | Literal["mean", "split"], scores: Floats) -> float:
    if not isinstance(threshold, str):
        return threshold
    finite = np.sort(rounded(scores[np.isfinite(scores)]))
    if len(finite) == 0 or finite[0] == finite[-1]:
        return -np.inf  # Nothing tells the columns apart, so all stay.
    if threshold == "mean":
        return float(finite.mean())
    # The two parts' squared error is least where the spread between their means is greatest.
    lower_sizes = np.arange(1, len(finite))
    between = np.cumsum(finite - finite.mean())[:-1] ** 2 / (lower_sizes * (len(finite) - lower_sizes))
    return float(finite[between.argmax()])
