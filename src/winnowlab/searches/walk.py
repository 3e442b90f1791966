"""What a running search has in hand: its space, its trace, and scores for the subsets that it asks about."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Flags, Floats, Ints
from winnowlab.core.subsets import Moves, Objective
from winnowlab.searches.budget import Budget
from winnowlab.searches.space import Space
from winnowlab.searches.trace import Trace


class Goal(NamedTuple):
    """What a search knows of its objective before it starts."""

    name: str
    sign: float = 1.0  # -1 if the objective negates a measure such as an error
    ceiling: float = np.inf  # no subset can score higher
    has_folds: bool = False


class Task(NamedTuple):
    objective: Objective
    goal: Goal
    space: Space
    names: tuple[str, ...]
    seed: int = 0
    interruptible: bool = False
    test_to_train: float = np.nan  # the ratio of a fold's test rows to its training rows


class Point(NamedTuple):
    """A scored subset."""

    held: Flags  # which units
    score: float  # higher is better
    entry: int  # in the trace


class Neighbours(NamedTuple):
    """The subsets that differ from a parent by one unit each."""

    parent: Point
    units: Ints
    scores: Floats
    entries: Ints

    def point(self, place: int | np.integer) -> Point:
        held = self.parent.held.copy()
        held[self.units[place]] ^= True
        return Point(held, float(self.scores[place]), int(self.entries[place]))


class Walk:
    def __init__(self, task: Task, budget: Budget) -> None:
        self.task, self.space = task, task.space
        self.trace = Trace(task.names, task.goal.name, task.goal.sign)
        self._budget = budget
        self._answer = self.space.nothing()
        self._gains = np.full(self.space.n_units, np.nan)

    def enter(self, flips: Ints, starts: Ints) -> Ints:
        """Score subsets given as runs of units, and give their entries."""
        self._budget.check_time()  # A random search can go on for ever among subsets that need no scoring.
        return self.trace.enter(self.space.moves(self.space.nothing(), flips, starts), self._budget.score)

    def points(self, subsets: Sequence[Flags]) -> list[Point]:
        _, flips, starts = Moves.of([], [np.flatnonzero(held) for held in subsets])
        entries = self.enter(flips, starts)
        return list(map(Point, subsets, self.trace.merits(entries).tolist(), entries.tolist()))

    def point(self, held: Flags) -> Point:
        entries = self.trace.enter(self.space.alone(held), self._budget.score)
        return Point(held, float(self.trace.merits(entries)[0]), int(entries[0]))

    def neighbours(self, parent: Point, units: Ints) -> Neighbours:
        entries = self.trace.enter(self.space.moves(parent.held, units, np.arange(len(units) + 1)), self._budget.score)
        scores = self.trace.merits(entries)
        if parent.score > -np.inf:
            gains = np.where(parent.held[units], parent.score - scores, scores - parent.score)
            # Side trips do not speak for the columns of the answer.
            told = slice(None) if parent.held is self._answer else ~self._answer[units]
            self._gains[units[told]] = gains[told]
        return Neighbours(parent, units, scores, entries)

    def best_step(self, parent: Point, adding: bool) -> Point | None:
        """The best subset with a unit more, or less. Ties go to the smaller subset, and then the lower columns."""
        units = self.space.additions(parent.held) if adding else self.space.removals(parent.held)
        if len(units) == 0:
            return None
        near = self.neighbours(parent, units)
        tied = np.flatnonzero(near.scores == near.scores.max())
        if adding:
            return near.point(tied[self.space.sizes[units[tied]].argmin()])
        return near.point(tied[::-1][self.space.sizes[units[tied[::-1]]].argmax()])

    def fold_scores(self, point: Point) -> Floats:
        """Few searches need these, so they are computed again and not kept for every entry."""
        return np.asarray(self.task.objective.score(self.space.alone(point.held)).by_fold[0])

    def accept(self, point: Point) -> Point:
        """Take a subset as the answer so far."""
        self.trace.extend_path(point.entry)
        self._answer = point.held
        return point

    def beats(self, point: Point, other: Point) -> bool:
        """A higher score, or the same score with fewer columns."""
        if point.score != other.score:
            return point.score > other.score
        return self.space.size(point.held) < self.space.size(other.held)

    def best(self, fewest: int = 0) -> Point | None:
        """The best subset so far among those that keep the size limits."""
        entry = self.trace.best(self.space.most if self.space.exact else fewest, self.space.most)
        if entry is None:
            return None
        score = float(self.trace.merits(np.array([entry]))[0])
        return Point(self.space.units_in(self.trace.subset(entry)), score, entry)

    def guess(self, fewest: int) -> Flags:
        """The answer so far, brought within the size limits with no more scoring: by the units' latest gains."""
        order = np.lexsort((-self._gains, ~self._answer))
        return self.space.fill(order, int(self._answer.sum()), fewest)

    def column_gains(self) -> Floats | None:
        """How much better the score was with each column than without it, when it was last flipped."""
        gains = np.concatenate((self._gains, [np.nan]))[self.space.unit_of]
        known = np.isfinite(gains)
        return np.where(known, gains, np.nan) if known.any() else None
