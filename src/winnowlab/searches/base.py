"""What a search supplies: a way through subsets. Sizes, blocks, budgets and Ctrl-C are dealt with here."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable
from typing import ClassVar, Literal, NamedTuple

from winnowlab.core.arrays import Flags, Floats, Ints
from winnowlab.core.errors import InputError
from winnowlab.core.method import Method, Takes, param
from winnowlab.core.progress import track
from winnowlab.searches.budget import Budget, BudgetSpent
from winnowlab.searches.space import Space
from winnowlab.searches.trace import Trace
from winnowlab.searches.walk import Goal, Point, Task, Walk

Ending = Literal["finished", "budget", "interrupted"]
# An objective's own last stage, which goes on from the subset that the search found.
Sequel = Callable[[Walk, Point], Point]


class Outcome(NamedTuple):
    columns: Ints
    added: Ints  # those of the columns that the sequel brought
    score: float | None  # None if the search ended before it reached the size limit
    gains: Floats | None
    trace: Trace
    ending: Ending

    def left_out(self, among: Flags) -> Ints:
        """Which of the marked columns are not in the result."""
        marked = among.copy()
        marked[self.columns] = False
        return marked.nonzero()[0]


class Search(Method, ABC, kind="search"):
    takes: ClassVar[Takes] = Takes.ANY_TARGET
    # Whether `k` is the exact size, and not the most.
    exact_size: ClassVar[bool] = False

    k: int | None = param(default=None, at_least=1, doc="The size, unless the selector is given a `k` of its own.")
    blocks: tuple[tuple[str, ...], ...] = param(
        default=(), doc="Lists of column names. The columns of each list go in or out together."
    )
    evaluations: int | None = param(default=None, at_least=1, doc="End after scoring this many subsets.")
    seconds: float | None = param(default=None, above=0, doc="End after this long. Results may then vary.")

    def check_parameters(self) -> None:
        for name, count in Counter(name for block in self.blocks for name in block).items():
            if count > 1:
                raise InputError(f"{self.name}: the blocks name {name!r} {count} times; put it in one block, once")

    def check(self, space: Space, goal: Goal) -> None:
        """Raise `InputError` if the search cannot be made."""
        if (fewest := self.fewest_columns()) > space.most > 0:
            raise InputError(f"{self.name}: fewest is {fewest}, but at most {space.most} can be kept; lower it")

    @abstractmethod
    def explore(self, walk: Walk) -> Point:
        """The chosen subset. It tells `walk.accept` of each answer on the way."""

    def fewest_columns(self) -> int:
        """The least size of an answer."""
        return 0

    def reads_folds(self) -> bool:
        """Whether it asks for the scores of single folds."""
        return False

    def run(self, task: Task, sequel: Sequel | None = None) -> Outcome:
        self.check(task.space, task.goal)
        with track("searching subsets", self.evaluations) as advance:
            walk = Walk(task, Budget(task.objective, self.evaluations, self.seconds, task.interruptible, advance))
            ending: Ending = "finished"
            try:
                found = walk.accept(self.explore(walk))
                result: Point | None = sequel(walk, found) if sequel and not task.space.exact else found
            except BudgetSpent:
                ending = "budget"
            except KeyboardInterrupt:
                if not task.interruptible:
                    raise
                ending = "interrupted"
        if ending != "finished":
            result = walk.best(self.fewest_columns())
        held = walk.accept(result).held if result else walk.guess(self.fewest_columns())
        walk.trace.close()
        columns, score = task.space.columns(held), task.goal.sign * result.score if result else None
        added = task.space.unit_columns(held & ~found.held) if ending == "finished" else columns[:0]
        return Outcome(columns, added, score, walk.column_gains(), walk.trace, ending)
