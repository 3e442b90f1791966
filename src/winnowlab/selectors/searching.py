"""What the selectors that search an objective have in common."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from winnowlab.core.arrays import Flags, Floats, Ints
from winnowlab.core.errors import counted
from winnowlab.core.method import param
from winnowlab.core.seeds import derive
from winnowlab.core.subsets import Objective
from winnowlab.data.dataset import Dataset
from winnowlab.searches.base import Outcome, Search
from winnowlab.searches.best_first import BestFirst
from winnowlab.searches.space import Space
from winnowlab.searches.walk import Goal, Task
from winnowlab.selectors.base import FORCED, Choice, SelectionMethod, forced_columns
from winnowlab.selectors.sizes import Size, count_of, note_if_too_many
from winnowlab.validation.context import Context

_ENDINGS = {
    "budget": "The search's budget ran out, so this is its best subset until then.",
    "interrupted": "The search was interrupted, so this result is partial: its best subset until then.",
}
_GUESSED = " It had scored no subset of the right size, so the last steps follow the columns' latest gains."


class SearchingSelector(SelectionMethod):
    # Why a column that the search was free to take is not in the result.
    passed_over: ClassVar[str] = "not in the best subset found"

    search: Search = param(default=BestFirst(), doc="The way through the subsets.")
    k: Size | None = param(
        default=None,
        above=0,
        or_share=True,
        doc="A count, a share or `log2`: the exact size with `forward` and `backward`, and else the most.",
    )

    @abstractmethod
    def goal(self, context: Context) -> Goal: ...

    def check(self, data: Dataset, context: Context) -> None:
        data.positions(name for block in self.search.blocks for name in block)
        self.search.check(self._space(data, context, data.constant), self.goal(context))

    def task(self, objective: Objective, data: Dataset, context: Context, idle: Flags) -> Task:
        """`idle` marks the columns that can be of no use to the objective."""
        k = self.k or self.search.k
        note_if_too_many(k, data, context)
        space, seed = self._space(data, context, idle), derive(context.seed, "search")
        return Task(objective, self.goal(context), space, data.names, seed, context.interruptible)

    def explain(
        self, data: Dataset, context: Context, task: Task, outcome: Outcome, special: dict[str, Ints] | None = None
    ) -> list[str]:
        """A reason for every column. `special` has the objective's own reasons, and the columns of each."""
        reasons = np.full(data.n_features, self.passed_over, object)
        reasons[outcome.columns] = "in the best subset found"
        for reason, columns in (special or {}).items():
            reasons[columns] = reason
        reasons[outcome.left_out(data.constant)] = "constant"
        reasons[task.space.padding] = "of no use, but needed to make up k"
        reasons[task.space.forced] = "in a block with a column that is forced in"
        reasons[forced_columns(data, context)] = FORCED
        return list(reasons)

    def choice(
        self, context: Context, outcome: Outcome, reasons: list[str], scores: Floats | None, remark: str = ""
    ) -> Choice:
        trace, n_kept = outcome.trace, len(outcome.columns)
        found_none = n_kept == 0 and outcome.ending == "finished"
        kept = "found no column that helps" if found_none else f"kept {counted(n_kept, 'column')}"
        summary = f"Scored {counted(len(trace), 'subset')} by {trace.objective} with {self.search.name}, and {kept}"
        summary += f"; {remark}." if remark else "."
        if outcome.ending in _ENDINGS:
            context.notices.append(_ENDINGS[outcome.ending] + (_GUESSED if outcome.score is None else ""))
        return Choice(outcome.columns, reasons, scores, summary, trace, partial=outcome.ending == "interrupted")

    def _space(self, data: Dataset, context: Context, idle: Flags) -> Space:
        k = self.k or self.search.k
        # An earlier stage of a chain may have dropped some of a block's columns.
        present = set(data.names) if self.search.blocks else set()
        blocks = [data.positions(name for name in block if name in present) for block in self.search.blocks]
        count = None if k is None else count_of(k, data.n_features)
        return Space(idle, forced_columns(data, context), [b for b in blocks if len(b)], count, self.search.exact_size)
