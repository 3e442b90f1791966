"""Stability selection (Meinshausen and Bühlmann 2010), on complementary halves (Shah and Samworth 2013)."""

from typing import ClassVar

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.errors import InputError, counted
from winnowlab.core.method import Takes, param
from winnowlab.core.pool import parallel_map
from winnowlab.data.dataset import Dataset
from winnowlab.rankers.forest_importance import ForestImportance
from winnowlab.selectors.base import FORCED, Choice, SelectionMethod, forced_columns, forced_first
from winnowlab.selectors.sizes import Size, check_room, count_of
from winnowlab.selectors.top import Top
from winnowlab.validation.context import Context
from winnowlab.validation.folds import Split, make_splits


class Stability(SelectionMethod, name="stability"):
    """Run a method on many halves of the rows, and keep the columns that it chooses often."""

    takes: ClassVar[Takes] = Takes.ANY_TARGET

    method: SelectionMethod = param(
        default=Top(ForestImportance(), k="log2"), kw_only=False, doc="What chooses columns from each half."
    )
    pairs: int = param(
        default=50, at_least=1, at_most=100_000, doc="How many times the rows are dealt into two halves."
    )
    threshold: float = param(default=0.6, above=0, at_most=1, doc="The share of halves that must choose a column.")
    k: Size | None = param(
        default=None, above=0, or_share=True, doc="Keep this many of the most often chosen, whatever the threshold."
    )

    @property
    def uses_target(self) -> bool:
        return self.method.uses_target

    def check_parameters(self) -> None:
        if any(part.name == "pca" for part in self.method.parts()):
            raise InputError("stability: pca makes new columns, and chooses none; give another method")

    def check(self, data: Dataset, context: Context) -> None:
        self.method.check(data, context)
        check_room(self, self.k, data, context)

    def choose(self, data: Dataset, context: Context) -> Choice:
        def choose_from(half: Split) -> Ints:
            inner = context.within("half", half.repeat, half.fold)
            return self.method.choose(data.take_rows(half.train), inner).columns

        # No half tests another, so time has no say in the dealing. Each half keeps its times.
        halves = make_splits(data.replace(time=None), 2, self.pairs, context.seed)
        chosen = np.concatenate(parallel_map(choose_from, halves, "choosing from halves"))
        shares = np.bincount(chosen, minlength=data.n_features) / len(halves)
        forced = forced_columns(data, context)
        order = forced_first(np.lexsort((-shares, data.constant)), forced)
        if self.k is None:
            count = len(np.union1d(forced, np.flatnonzero((shares >= self.threshold) & ~data.constant)))
            rule = f"{counted(count, 'column')} that at least {self.threshold:.0%} of them chose"
            rule = rule + self._bound(shares) if count else f"none, as no column was chosen by {self.threshold:.0%}"
        else:
            count = count_of(self.k, data.n_features)
            rule = f"the {count} chosen most often"
        reasons = np.array([f"chosen by {share:.0%} of the halves" for share in shares.tolist()], object)
        reasons[data.constant] = "constant"
        reasons[forced] = FORCED
        summary = f"Ran {self.method} on {len(halves)} halves of the rows, and kept {rule}."
        return Choice(np.sort(order[:count]), reasons.tolist(), shares, summary)

    def _bound(self, shares: Floats) -> str:
        """The first paper's Theorem 1, where it says anything."""
        if self.threshold <= 0.5:
            return ""
        expected = shares.sum() ** 2 / ((2 * self.threshold - 1) * len(shares))
        if expected >= (shares >= self.threshold).sum():
            return ""
        return f"; if the noise columns are alike, at most {expected:.2g} of them are expected to pass"
