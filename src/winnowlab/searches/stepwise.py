"""Greedy searches: forward selection and backward elimination, with their stopping rules."""

import itertools
from abc import abstractmethod
from typing import ClassVar, Literal

from winnowlab.core.errors import InputError
from winnowlab.core.method import param
from winnowlab.searches.base import Search
from winnowlab.searches.significance import p_value
from winnowlab.searches.space import Space
from winnowlab.searches.walk import Goal, Point, Walk

_MARGIN_RULES = ("small_increase", "large_decrease")
_TEST_RULES = ("insignificant_increase", "significant_decrease")


class Stepwise(Search):
    """With `k`, it takes the best step until it has exactly that many columns, and no stopping rule applies."""

    exact_size = True
    adding: ClassVar[bool]

    stop: str = param(default="", doc="The stopping rule.")
    delta: float | None = param(default=None, at_least=0, doc="The margin of `small_increase` or `large_decrease`.")
    relative: bool = param(default=True, doc="Whether `delta` is a share of the last score.")
    alpha: float = param(default=0.05, above=0, at_most=1, doc="The level of significance.")
    test: Literal["anova", "corrected"] = param(
        default="anova", doc="Compares the folds' scores: unpaired, or by Nadeau and Bengio's corrected paired t-test."
    )
    speculative_rounds: int = param(
        default=0, at_least=0, doc="Failed rounds in a row that are made all the same, and undone if none then passes."
    )
    rounds: int | None = param(default=None, at_least=1, doc="The most steps.")
    fewest: int = param(default=0, at_least=0, doc="Keep at least this many columns, whatever the rule says.")

    @abstractmethod
    def passes(self, walk: Walk, new: Point, last: Point) -> bool: ...

    def check_parameters(self) -> None:
        super().check_parameters()
        rule = _MARGIN_RULES[not self.adding]
        if (self.stop == rule) != (self.delta is not None):
            raise InputError(f"{self.name}: stop={rule} and delta go together; give both or neither")

    def check(self, space: Space, goal: Goal) -> None:
        super().check(space, goal)
        if space.exact and self.rounds:
            raise InputError(f"{self.name} is given both rounds and an exact size k; give one of them")
        if self.reads_folds() and not goal.has_folds:
            raise InputError(f"stop={self.stop} tests the scores of folds, and {goal.name} has none; use a wrapper")

    def fewest_columns(self) -> int:
        return self.fewest

    def reads_folds(self) -> bool:
        return self.stop in _TEST_RULES

    def explore(self, walk: Walk) -> Point:
        space = walk.space
        answer = last = here = walk.accept(walk.point(space.nothing() if self.adding else ~space.nothing()))
        failed: list[Point] = []
        for _ in range(self.rounds) if self.rounds else itertools.count():
            new = walk.best_step(here, self.adding)
            if new is None or (not self.adding and space.size(new.held) < self.fewest):
                break
            if space.exact or space.size(here.held) < self.fewest or self.passes(walk, new, last):
                for step in (*failed, new):
                    answer = last = walk.accept(step)
                failed = []
            elif len(failed) < self.speculative_rounds:
                failed.append(new)
                last = new if new.score > last.score else last
            else:
                break
            here = new
        return answer

    def margin(self, last: Point) -> float:
        is_scaled = self.relative and last.score > -float("inf")
        return (self.delta or 0.0) * (abs(last.score) if is_scaled else 1.0)

    def differ(self, walk: Walk, new: Point, last: Point) -> bool:
        return p_value(self.test, walk.fold_scores(new), walk.fold_scores(last), walk.task.test_to_train) < self.alpha


class Forward(Stepwise, name="forward"):
    """Start with no column, and add the best one while that helps."""

    adding = True

    stop: Literal["no_increase", "small_increase", "insignificant_increase"] = param(
        default="no_increase", doc="A round fails if the score does not rise, rises by `delta` or less, or by chance."
    )

    def passes(self, walk: Walk, new: Point, last: Point) -> bool:
        rises = new.score > last.score + self.margin(last)
        return rises and (self.stop != "insignificant_increase" or self.differ(walk, new, last))


class Backward(Stepwise, name="backward"):
    """Start with every column, and remove the least useful one while that does no harm."""

    adding = False

    stop: Literal["decrease", "large_decrease", "significant_decrease"] = param(
        default="decrease", doc="A round fails if the score falls, falls by more than `delta`, or significantly."
    )
    stop_at_tie: bool = param(default=False, doc="Whether a round also fails if the score stays the same.")

    def passes(self, walk: Walk, new: Point, last: Point) -> bool:
        if new.score == last.score:
            return not self.stop_at_tie
        holds = new.score >= last.score - self.margin(last)
        return holds or (self.stop == "significant_decrease" and not self.differ(walk, new, last))
