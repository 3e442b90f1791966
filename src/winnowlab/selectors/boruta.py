"""Boruta (Kursa and Rudnicki 2010): every column that is more important than shuffled columns ever are."""

import dataclasses
import math
from typing import ClassVar

import numpy as np

from winnowlab.core.arrays import Flags, Floats, Ints
from winnowlab.core.errors import counted
from winnowlab.core.method import Takes, param
from winnowlab.core.progress import track
from winnowlab.core.seeds import derive, generator
from winnowlab.data.dataset import Dataset
from winnowlab.data.shadows import with_shadows
from winnowlab.learners.forest.learner import Forest
from winnowlab.rankers.base import Ranking
from winnowlab.selectors.base import FORCED, Choice, SelectionMethod, forced_columns, forced_first
from winnowlab.selectors.cv_size import TOO_FEW_ROWS
from winnowlab.selectors.sizes import Size, check_room, count_of
from winnowlab.validation.chance import Chance
from winnowlab.validation.context import Context

_FEWEST_SHADOWS = 5
# The best column must top the best shadows' mean by this many of their deviations for the table to be more than noise.
_CLEAR_OF_SHADOWS = 3.0


@dataclasses.dataclass
class Contest:
    """The standing of each column after some rounds against the shadows."""

    alpha: float
    hits: Ints  # rounds in which it beat the best shadow, while undecided
    tries: Ints  # rounds while undecided
    confirmed: Flags
    rejected: Flags

    @classmethod
    def among(cls, n_columns: int, alpha: float) -> "Contest":
        return cls(alpha, *np.zeros((2, n_columns), np.int64), *np.zeros((2, n_columns), np.bool_))

    @property
    def undecided(self) -> Flags:
        return ~(self.confirmed | self.rejected)

    def record(self, hit: Flags) -> None:
        """Count a round, and decide by the binomial test with Bonferroni's correction for all the columns."""
        undecided = self.undecided
        self.hits += hit & undecided
        self.tries += undecided
        n_rounds = int(self.tries.max())
        at_most = np.cumsum([math.comb(n_rounds, hits) / 2**n_rounds for hits in range(n_rounds + 1)])
        is_unlikely = at_most < self.alpha / len(hit)
        self.rejected |= undecided & is_unlikely[self.hits]
        self.confirmed |= undecided & is_unlikely[n_rounds - self.hits]


class Boruta(SelectionMethod, name="boruta"):
    """Keep all relevant columns, redundant or not: those that keep beating the best of their shuffled copies."""

    takes: ClassVar[Takes] = Takes.ANY_TARGET

    forest: Forest = param(default=Forest(), kw_only=False, doc="The forest that is grown in each round.")
    rounds: int = param(default=100, at_least=1, at_most=1000, doc="The most rounds.")
    alpha: float = param(default=0.01, above=0, at_most=0.5, doc="The level of the tests, over all columns together.")
    undecided: bool = param(default=False, doc="Also keep the columns that are undecided after the last round.")
    k: Size | None = param(default=None, above=0, or_share=True, doc="Keep at most this many, the most important ones.")

    def check(self, data: Dataset, context: Context) -> None:
        check_room(self, self.k, data, context)

    def choose(self, data: Dataset, context: Context) -> Choice:
        varying, forced = np.flatnonzero(~data.constant), forced_columns(data, context)
        scores, passes = np.zeros(data.n_features), np.zeros(data.n_features, np.bool_)
        reasons = np.full(data.n_features, "constant", object)
        finding = "no column helps, as none varies"
        if len(varying):
            contest, scores[varying], has_signal = self._compete(data.take_columns(varying), context.seed)
            passes[varying], reasons[varying], finding = self._verdicts(contest, has_signal, data)
        order = Ranking.of(scores, data.constant).order
        passing = forced_first(order[passes[order]], forced)
        kept = passing if self.k is None else passing[: count_of(self.k, data.n_features)]
        reasons[passing[len(kept) :]] = f"not among the best {len(kept)}"
        reasons[forced] = FORCED
        summary = (
            f"Set the columns against shuffled copies of them in a forest, and kept {len(kept) or 'none'}: {finding}."
        )
        return Choice(np.sort(kept), reasons.tolist(), scores, summary)

    def _compete(self, data: Dataset, seed: int) -> tuple[Contest, Floats, bool]:
        """The contest, each column's mean importance over its rounds, and whether the table is more than noise.

        Among columns of noise the luckiest beats the shadows round after round, as its luck is never shuffled. So the
        rounds in which all columns still take part also test the best one against the best shadows' whole spread.
        """
        contest = Contest.among(data.n_features, self.alpha)
        totals, n_rounds = np.zeros((2, data.n_features))
        best_shadows: list[float] = []
        best_column = 0.0
        with track("setting columns against shadows", self.rounds) as advance:
            for turn in range(self.rounds):
                left = np.flatnonzero(~contest.rejected)
                importances, best_shadow = self._round(data.take_columns(left), derive(seed, "boruta", turn))
                totals[left] += importances
                n_rounds[left] += 1
                if len(left) == data.n_features:
                    best_shadows.append(best_shadow)
                    best_column = totals.max() / (turn + 1)
                contest.record(np.isin(np.arange(data.n_features), left[importances > best_shadow]))
                advance(1)
                if not contest.undecided.any():
                    break
        has_signal = best_column > np.mean(best_shadows) + _CLEAR_OF_SHADOWS * np.std(best_shadows)
        return contest, totals / n_rounds, bool(has_signal)

    def _round(self, data: Dataset, seed: int) -> tuple[Floats, float]:
        """The columns' importances, and the best shadow's."""
        copied = np.resize(np.arange(data.n_features), max(data.n_features, _FEWEST_SHADOWS))
        importances = self.forest.importances(with_shadows(data, copied, generator(seed, "shadows")), seed)
        return importances[: data.n_features], max(float(importances[data.n_features :].max()), 0.0)

    def _verdicts(self, contest: Contest, has_signal: bool, data: Dataset) -> tuple[Flags, list[str], str]:
        """Which columns pass, why, and the finding in words."""
        n_columns = len(contest.hits)
        passes = (contest.confirmed | contest.undecided & self.undecided) & has_signal
        if not passes.any() and not Chance.on([data]).is_telling:
            return ~passes, ["too few rows to tell"] * n_columns, TOO_FEW_ROWS
        if not has_signal:
            return passes, ["does not help"] * n_columns, "no column helps, as the best is no better than a lucky copy"
        words = np.select([contest.confirmed, contest.rejected], ["confirmed", "rejected"], "undecided")
        reasons = [
            f"{word}: beat the best copy in {hits} of {tries} rounds"
            for word, hits, tries in zip(words, contest.hits, contest.tries, strict=True)
        ]
        counts = f"{contest.confirmed.sum()} confirmed, {contest.rejected.sum()} rejected"
        rounds = counted(int(contest.tries.max()), "round")
        return passes, reasons, f"{counts} and {contest.undecided.sum()} undecided after {rounds}"
