"""How a search asks for scores: a parent subset and all its moves at once, so that work can be shared."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.runs import take_runs


class Moves(NamedTuple):
    """Subsets near one parent. Move i flips `flips[starts[i]:starts[i + 1]]`: in if out, and out if in.

    Unrelated subsets are moves from the empty parent, and a move that flips nothing is the parent itself.
    """

    parent: Ints  # rising
    flips: Ints
    starts: Ints

    @classmethod
    def single(cls, parent: Sequence[int] | Ints, columns: Sequence[int] | Ints) -> "Moves":
        """One move for each of `columns`."""
        return cls(_ints(parent), _ints(columns), np.arange(len(columns) + 1))

    @classmethod
    def of(cls, parent: Sequence[int] | Ints, flips: Sequence[Sequence[int] | Ints]) -> "Moves":
        """One move for each list of columns."""
        starts = _ints([0, *itertools.accumulate(map(len, flips))])
        return cls(_ints(parent), np.concatenate([_ints([]), *map(_ints, flips)]), starts)

    @property
    def n_moves(self) -> int:
        return len(self.starts) - 1

    @property
    def is_single(self) -> bool:
        """Whether each move flips exactly one column."""
        return len(self.flips) == self.n_moves == np.count_nonzero(self.starts[1:] - self.starts[:-1])

    def subset(self, move: int) -> Ints:
        """The columns that a move leads to, rising."""
        return np.setxor1d(self.parent, self.flips[self.starts[move] : self.starts[move + 1]], True)

    def between(self, start: int, stop: int) -> "Moves":
        if stop - start == len(self.starts) - 1:
            return self
        starts = self.starts[start : stop + 1]
        return Moves(self.parent, self.flips[starts[0] : starts[-1]], starts - starts[0])

    def take(self, chosen: Ints) -> "Moves":
        positions, starts = take_runs(self.starts, chosen)
        return Moves(self.parent, self.flips[positions], starts)


class Scores(NamedTuple):
    """Higher is better: a measure such as an error is negated."""

    overall: Floats  # one for each move
    by_fold: Floats  # moves x folds; no folds where the objective has none; NaN where undefined


class Objective(Protocol):
    def score(self, moves: Moves) -> Scores: ...


def _ints(columns: Sequence[int] | Ints) -> Ints:
    return np.array(columns, dtype=np.int64)
