"""Sending each move to the solver that suits its size."""

import functools
from collections.abc import Callable
from typing import Protocol

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.subsets import Moves
from winnowlab.data.dataset import Dataset
from winnowlab.data.views.encoding import Encoding

# Columns are made dense if they then have this many cells at most, or this many for each that is not 0.
_FEW_CELLS = 1 << 22
_MOST_GROWTH = 8
_COUNTED_AT_ONCE = 1 << 16


class Held(Protocol):
    """Encoded columns that are held dense, for fitting many small subsets of them."""

    def predict(self, moves: Moves, reach: int, /) -> Floats:
        """No parent, with what a move adds, has more than `reach` outputs."""


class BySize:
    """Subsets of up to `most_solved` outputs are fitted on what `hold` gives, and each other one by `predict_large`.

    Moves without a parent have less to share, and their limit is `most_alone`.
    """

    def __init__(
        self,
        train: Dataset,
        encoding: Encoding,
        most_solved: int,
        most_alone: int,
        hold: Callable[[Encoding], Held],
        predict_large: Callable[[Encoding], Floats],
    ) -> None:
        self._encoding, self._hold, self._predict_large = encoding, hold, predict_large
        self._widths = np.bincount(encoding.sources, minlength=train.n_features)
        self._most_held = _room(train.values.cells, len(encoding.sources) * train.n_rows) // train.n_rows
        self._most_solved, self._most_alone = most_solved, min(most_solved, most_alone)
        self._hold_all = functools.cache(functools.partial(hold, encoding))

    def predict(self, moves: Moves) -> Floats:
        """Shape (fits, moves, test rows). Moves are halved until their columns can be held, and each be solved."""
        n_outputs = len(self._encoding.sources)
        most_solved = min(self._most_held, self._most_solved if len(moves.parent) else self._most_alone)
        if n_outputs <= most_solved:
            return self._hold_all().predict(moves, n_outputs)
        reach = int(self._widths[moves.parent].sum() + self._changes(moves, 0).max(initial=0))
        if reach <= most_solved and n_outputs <= self._most_held:
            return self._hold_all().predict(moves, reach)
        is_used = np.zeros(len(self._widths), np.bool_)
        is_used[moves.parent] = is_used[moves.flips] = True
        used = self._encoding.take(np.flatnonzero(is_used[self._encoding.sources]))
        if reach <= most_solved and len(used.sources) <= self._most_held:
            return self._hold(used).predict(moves, reach)
        if moves.n_moves > 1:
            halves = moves.between(0, moves.n_moves // 2), moves.between(moves.n_moves // 2, moves.n_moves)
            return np.concatenate([self.predict(half) for half in halves], axis=1)
        if len(moves.parent):
            return self.predict(Moves.of([], [moves.subset(0)]))
        return self._predict_large(used)[:, np.newaxis]

    def sizes(self, moves: Moves) -> Ints:
        """How many outputs each move's subset has."""
        return np.asarray(self._widths[moves.parent].sum() + self._changes(moves, -1))

    def _changes(self, moves: Moves, if_removed: int) -> Ints:
        """For each move, the outputs that it adds, plus those that it removes times `if_removed`."""
        signed = self._widths.copy()
        signed[moves.parent] *= if_removed
        return np.diff(np.concatenate(([0], signed[moves.flips].cumsum()))[moves.starts])


def _room(cells: Floats, wanted: int) -> int:
    """How many cells may be made dense. Counting stops as soon as there is room for those wanted."""
    room = 0
    for start in range(0, len(cells), _COUNTED_AT_ONCE):
        if max(room, _FEW_CELLS) >= wanted:
            break
        room += _MOST_GROWTH * int(np.count_nonzero(cells[start : start + _COUNTED_AT_ONCE]))
    return max(room, _FEW_CELLS)
