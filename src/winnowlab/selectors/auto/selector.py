"""`auto`: order the columns, let the orders compete, and keep as many as earn their place."""

import contextlib
import math
import time
from typing import ClassVar, NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.errors import counted
from winnowlab.core.method import Takes, param
from winnowlab.data.copies import with_copies_grouped
from winnowlab.data.dataset import Dataset
from winnowlab.data.repeats import first_equal_columns
from winnowlab.searches.budget import BudgetSpent
from winnowlab.selectors.auto.orders import ORDERS, Orders
from winnowlab.selectors.auto.reach import Reach
from winnowlab.selectors.auto.sample import sampled
from winnowlab.selectors.auto.size import best_size
from winnowlab.selectors.base import FORCED, Choice, SelectionMethod, SizeCurve, forced_columns
from winnowlab.selectors.cv_size import TOO_FEW_ROWS, Tried, candidate_sizes, size_without_signal, standard_errors
from winnowlab.selectors.sizes import Size, check_room, count_of, note_if_too_many
from winnowlab.selectors.trials import Trials, thinned
from winnowlab.validation.context import Context

_USUAL_ORDER, *_RIVAL_ORDERS = ORDERS
_LEAD_OF_A_RIVAL = 0.5  # in standard errors over the folds
# Where every column beats the shadows, dropping fewer than this share of them is not worth a slip of the folds.
_LEAST_SAVING = 0.3
_FEWEST_SCORED = 64


class Auto(SelectionMethod, name="auto"):
    """Keep the few columns that matter: three rankings compete, and shuffled copies and inner folds set the size."""

    takes: ClassVar[Takes] = Takes.ANY_TARGET

    k: Size | None = param(default=None, above=0, or_share=True, doc="Keep this many: a count, a share or `log2`.")
    folds: int = param(default=5, at_least=2, doc="Inner folds. On many rows only some of them are tested.")
    budget: float | None = param(default=None, above=0, doc="Seconds for one selection. Results may then vary.")

    def check(self, data: Dataset, context: Context) -> None:
        data.check_taken_by(context.learner)
        check_room(self, self.k, data, context)

    def choose(self, data: Dataset, context: Context) -> Choice:
        deadline = time.monotonic() + (self.budget or math.inf)
        # The user's own folds may be tied to the rows as they are.
        rows = sampled(data, self.budget, context.seed) if isinstance(context.folds, int | None) else data
        run = _Run(rows, self.folds, context, deadline)
        order_name, count, why, curve = run.free() if self.k is None else run.fixed(count_of(self.k, data.n_features))
        note_if_too_many(self.k, data, context)
        order = run.orders.named(order_name)
        reasons = np.full(data.n_features, f"adds too little to the best {count}" if count else "does not help", object)
        reasons[rows.constant] = "constant" if rows is data else "constant in the sample"
        kept = np.sort(order[:count])
        reasons[kept] = f"among the best {count}"
        if self.k is None and count > 1 and why != TOO_FEW_ROWS:
            originals = kept[first_equal_columns(data.take_columns(kept))]
            is_copy = (originals != kept) & ~np.isin(kept, run.forced)
            reasons[kept[is_copy]] = [f"a copy of {data.names[column]}" for column in originals[is_copy]]
            kept = kept[~is_copy]
        reasons[run.forced] = FORCED
        sample = "" if rows is data else f", on a sample of {counted(rows.n_rows, 'row')}"
        summary = f"Ranked the columns by {ORDERS[order_name]}{sample}. Kept {len(kept) or 'none'}: {why}."
        scores = _importances(rows, order[: max(2 * count, _FEWEST_SCORED)], context.seed)
        return Choice(kept, reasons.tolist(), scores, summary, curve=curve)


def _importances(data: Dataset, leading: Ints, seed: int) -> Floats:
    """Of the leading columns in one forest, so that kept and dropped ones can be compared. The others have 0."""
    scores, leading = np.zeros(data.n_features), np.sort(leading)
    scores[leading] = np.maximum(thinned(data).importances(data.take_columns(leading), seed), 0)
    return scores


class _Decision(NamedTuple):
    order_name: str
    size: int
    why: str
    curve: SizeCurve | None = None


class _Run:
    """One selection. Its steps come cheapest first, and each leaves an answer, should time run out in the next."""

    def __init__(self, data: Dataset, n_folds: int, context: Context, deadline: float) -> None:
        self._data, self._context, self._deadline = with_copies_grouped(data), context, deadline
        self.forced = forced_columns(data, context)
        self._fewest, self._most = len(self.forced), len(np.union1d(self.forced, np.flatnonzero(~data.constant)))
        self.orders = self._orders(self._data, context)
        self._trials = Trials(data, n_folds, context, deadline)
        self._fold_orders: list[dict[str, Ints]] = []

    def fixed(self, count: int) -> _Decision:
        name = _USUAL_ORDER
        if self._fewest < count < self._most and self._trials.are_possible:
            self.orders.named(name)
            with contextlib.suppress(BudgetSpent):
                name = self._best_order(self._try(name, np.array([count])), [0])
        return _Decision(name, count, "as k asks")

    def free(self) -> _Decision:
        if self._most == self._fewest:
            return _Decision(_USUAL_ORDER, self._most, "no other column varies")
        if not self._trials.are_possible:
            return _Decision(_USUAL_ORDER, self._most, TOO_FEW_ROWS)
        decision = self._by_first_forest()
        with contextlib.suppress(BudgetSpent):
            reach = self._reach(_USUAL_ORDER)
            why = "those that beat shuffled copies of the columns, as the budget left no time to cross-validate"
            decision = _Decision(_USUAL_ORDER, max(reach.likely, self._fewest), why)
            tried = self._try(_USUAL_ORDER, self._sizes(reach))
            if verdict := size_without_signal(self._trials, tried, self._fewest, self._most, self._context.seed):
                return _Decision(_USUAL_ORDER, *verdict, tried.curve(self._trials.sign))
            decision = self._decide(_USUAL_ORDER, tried, reach)
            places = np.unique(tried.sizes.searchsorted([decision.size // 2, decision.size]))
            if (name := self._best_order(tried, places.tolist())) != _USUAL_ORDER:
                reach = self._reach(name)
                decision = self._decide(name, self._try(name, self._sizes(reach)), reach)
        return decision

    def _orders(self, data: Dataset, context: Context) -> Orders:
        return Orders(data, self.forced, context.seed, self._deadline)

    def _by_first_forest(self) -> _Decision:
        """Noise gains as often as it loses out of bag, so the worst importance shows how far luck reaches."""
        self.orders.named(_USUAL_ORDER)
        found = self.orders.first_importances
        count = self._most if found is None else int((found > max(-found.min(), 0)).sum())
        why = "those that stand out in one forest, as the budget left no time for more"
        return _Decision(_USUAL_ORDER, max(count, self._fewest), why)

    def _reach(self, name: str) -> Reach:
        self._trials.check_time()
        reach = Reach.of(self._data, name, self.forced, self._context.seed, self._deadline)
        self._trials.check_time()
        return reach

    def _sizes(self, reach: Reach) -> Ints:
        fewest = max(self._fewest, 1)
        sizes = np.union1d(candidate_sizes(fewest, self._most), np.clip(reach.sure, fewest, self._most))
        is_near_all = (sizes > (1 - _LEAST_SAVING) * self._most) & (sizes < self._most)
        return sizes[~is_near_all] if reach.sure >= self._most else sizes

    def _try(self, name: str, sizes: Ints) -> Tried:
        def every_order(train: Dataset, inner: Context) -> dict[str, Ints]:
            orders = self._orders(train, inner)
            return {name: orders.named(name) for name in ORDERS}

        self._fold_orders = self._fold_orders or self._trials.on_training_rows(every_order)
        return Tried.of(self._trials, [orders[name] for orders in self._fold_orders], sizes)

    def _best_order(self, usual: Tried, places: list[int]) -> str:
        """At a few sizes, a rival must clearly beat the best order so far."""
        best, best_scores = _USUAL_ORDER, usual.scores[places]
        for name in _RIVAL_ORDERS:
            scores = self._try(name, usual.sizes[places]).scores
            lead = (scores - best_scores).mean(axis=0)
            if lead.mean() > _LEAD_OF_A_RIVAL * standard_errors(lead):
                best, best_scores = name, scores
        return best

    def _decide(self, name: str, tried: Tried, reach: Reach) -> _Decision:
        return _Decision(name, *best_size(tried, reach, self._data.n_rows), tried.curve(self._trials.sign))
