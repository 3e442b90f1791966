"""Running a kernel that fits one model after another, each on its own columns."""

import collections
from abc import abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.subsets import Moves
from winnowlab.data.dataset import Dataset
from winnowlab.learners.base import SubsetLearner, SubsetPredictor, baseline
from winnowlab.learners.symbolic.memo import Memo, blank_memo

# What a step of a kernel returns in place of its result when the model has outgrown its arrays.
NO_ROOM = -1
_ROOM_GROWTH = 4
# Cells for one call of a kernel, which is some tenths of a second: Ctrl-C is seen only between calls.
_MOST_CELLS = 1 << 23


class Subsets(NamedTuple):
    columns: Ints  # rising in each subset
    starts: Ints

    @classmethod
    def of(cls, moves: Moves, n_columns: int) -> "Subsets":
        offsets = np.arange(moves.n_moves + 1) * n_columns
        parents = np.add.outer(offsets[:-1], moves.parent).reshape(-1)
        keys = np.setxor1d(parents, np.repeat(offsets[:-1], np.diff(moves.starts)) + moves.flips, True)
        return cls(keys % n_columns, np.searchsorted(keys, offsets))


# (subsets, memo, room, probabilities): fills in the probabilities, and returns for how many subsets. It stops at a
# model that outgrows its arrays, whose sizes are proportional to `room`.
Fitter = Callable[[Subsets, Memo, int, Floats], int]


class SymbolicLearner(SubsetLearner):
    answer_type: ClassVar[np.dtype[Any]]  # of its memo

    @abstractmethod
    def fitter(self, train: Dataset, test: Dataset, seed: int) -> Fitter:
        """Do the work that all subsets share."""

    def subset_predictor(self, train: Dataset, test: Dataset, seed: int) -> SubsetPredictor:
        fit = self.fitter(train, test, seed)
        n_rows, n_columns, cells_per_column = test.n_rows, train.n_features, train.codes.matrix.cells_per_column
        shares = baseline(train, 1)[0]
        idle_memos: collections.deque[Memo] = collections.deque()

        def predict(moves: Moves) -> Floats:
            try:  # Threads that call at the same time need a memo each.
                memo = idle_memos.pop()
            except IndexError:
                memo = blank_memo(self.answer_type, int(n_columns * cells_per_column))
            probabilities = np.empty((moves.n_moves, n_rows, len(shares)))
            most_columns = len(moves.parent) + np.diff(moves.starts).max(initial=1)
            step = max(1, int(_MOST_CELLS / (most_columns * cells_per_column)))
            start, room = 0, 1
            while start < moves.n_moves:
                stop = min(start + step, moves.n_moves)
                subsets = Subsets.of(moves.between(start, stop), n_columns)
                n_fitted = fit(subsets, memo, room, probabilities[start:stop])
                probabilities[start + np.flatnonzero(np.diff(subsets.starts) == 0)] = shares
                start += n_fitted
                if start < stop:
                    room *= _ROOM_GROWTH
            idle_memos.append(memo)
            return probabilities

        return predict
