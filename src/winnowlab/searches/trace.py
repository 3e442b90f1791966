"""The log of evaluated subsets."""

import bisect
from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.errors import counted, unknown
from winnowlab.core.subsets import Moves
from winnowlab.core.ties import rounded
from winnowlab.searches.index import SubsetIndex

# Scores moves a part at a time, higher being better. It may end early by raising.
Scorer = Callable[[Moves], Iterator[Floats]]

_SPARE_ROOM = 1024


class _Batch(NamedTuple):
    """Moves that were scored together, in the narrowest integers that hold them."""

    first: int
    stop: int
    parent: NDArray[Any]
    flips: NDArray[Any]
    starts: NDArray[Any] | None  # None if each move flips one column

    def moves(self) -> Moves:
        starts = np.arange(len(self.flips) + 1) if self.starts is None else self.starts
        return Moves(*(part.astype(np.int64) for part in (self.parent, self.flips, starts)))


class Trace:
    """Every subset that a search evaluated, once each and in order; `len` counts them. Its place is its entry.

    The scores are those that the search maximised on its own rows. They are no estimate of performance.
    """

    def __init__(self, names: tuple[str, ...], objective: str, sign: float = 1.0) -> None:
        self.names = names
        self.objective = objective
        self.sign = sign  # -1 where a lower score is better
        self._batches: list[_Batch] = []
        self._merits = np.empty(0)  # higher is better; with room to grow
        self._column_type = np.min_scalar_type(len(names))
        self._path: list[int] = []
        self._index: SubsetIndex | None = SubsetIndex()

    def __len__(self) -> int:
        return self._batches[-1].stop if self._batches else 0

    @property
    def scores(self) -> Floats:
        """For each entry, in the objective's own units; NaN where it is undefined."""
        return self.sign * self._merits[: len(self)]

    @property
    def sizes(self) -> Ints:
        """Each entry's number of columns."""
        sizes = np.empty(len(self), np.int64)
        for batch in self._batches:
            parent, flips, starts = batch.moves()
            change = np.ones(len(self.names), np.int64)
            change[parent] = -1
            changes = np.concatenate(([0], change[flips].cumsum()))
            sizes[batch.first : batch.stop] = len(parent) + np.diff(changes[starts])
        return sizes

    @property
    def path(self) -> Ints:
        """The entries that the search took as its answer, one after another. The last is its result."""
        return np.array(self._path, np.int64)

    @property
    def pareto_front(self) -> Ints:
        """By rising size, the entries that score better than every smaller subset and are the best of their size."""
        sizes, merits = self.sizes, self.merits(np.arange(len(self)))
        best = np.full(sizes.max(initial=0) + 1, -np.inf)
        np.maximum.at(best, sizes, merits)
        gains = best > np.maximum.accumulate(np.concatenate(([-np.inf], best[:-1])))
        entries = np.flatnonzero(gains[sizes] & (merits == best[sizes]))
        return np.array([self._lowest(entries[sizes[entries] == size]) for size in np.flatnonzero(gains)], np.int64)

    def subset(self, entry: int) -> Ints:
        """An entry's columns, as rising positions in `names`."""
        entry = range(len(self))[entry]
        batch = self._batches[bisect.bisect(self._batches, entry, key=lambda batch: batch.stop)]
        move = entry - batch.first
        start, stop = (move, move + 1) if batch.starts is None else batch.starts[move : move + 2]
        return np.setxor1d(batch.parent, batch.flips[start:stop], True).astype(np.int64)

    def to_frame(self, rows: Literal["all", "path", "pareto_front"] = "all") -> Any:
        """A row for each entry, or for those of the path or of the front."""
        from winnowlab.core.frames import make_frame

        parts = {"all": np.arange(len(self)), "path": self.path, "pareto_front": self.pareto_front}
        if rows not in parts:
            raise unknown("part of a trace", rows, parts)
        entries = parts[rows]
        return make_frame(
            {
                "entry": entries,
                "size": self.sizes[entries],
                "search_score": self.scores[entries],
                "on_path": np.isin(entries, parts["path"]),
                "on_pareto_front": np.isin(entries, parts["pareto_front"]),
                "columns": [[self.names[column] for column in self.subset(entry).tolist()] for entry in entries],
            }
        )

    def __repr__(self) -> str:
        return f"<Trace of {counted(len(self), 'subset')} scored by {self.objective}>"

    def enter(self, moves: Moves, scorer: Scorer) -> Ints:
        """Each move's entry. Only subsets that are not here yet go to the scorer."""
        assert self._index is not None
        entries, new = self._index.number(moves)
        if len(new):
            fresh = moves if len(new) == moves.n_moves else moves.take(new)
            done = 0
            for merits in scorer(fresh):
                self._record(fresh.between(done, done + len(merits)), merits)
                done += len(merits)
        return entries

    def merits(self, entries: Ints) -> Floats:
        """Scores to compare: higher is better, an undefined one is worst, and rounding errors are gone."""
        return rounded(np.fmax(self._merits[entries], -np.inf))

    def best(self, fewest: int, most: int) -> int | None:
        """The best entry within these sizes. Ties go to the smaller subset, and then to the lower columns."""
        sizes = self.sizes
        entries = np.flatnonzero((sizes >= fewest) & (sizes <= most))
        if len(entries) == 0:
            return None
        merits = self.merits(entries)
        entries = entries[merits == merits.max()]
        return self._lowest(entries[sizes[entries] == sizes[entries].min()])

    def extend_path(self, entry: int) -> None:
        if self._path[-1:] != [entry]:
            self._path.append(entry)

    def close(self) -> None:
        """Let go of all that only a running search needs."""
        self._index, self._merits = None, self._merits[: len(self)].copy()

    def _lowest(self, entries: Ints) -> int:
        return min(map(int, entries), key=lambda entry: self.subset(entry).tolist())

    def _record(self, moves: Moves, merits: Floats) -> None:
        first, stop = len(self), len(self) + len(merits)
        if stop > len(self._merits):
            self._merits = np.concatenate((self._merits, np.empty(stop + _SPARE_ROOM)))
        self._merits[first:stop] = merits
        narrow = self._column_type
        starts = None if moves.is_single else moves.starts.astype(np.min_scalar_type(len(moves.flips)))
        # This one step makes the entries exist, so Ctrl-C cannot leave half a record.
        self._batches.append(_Batch(first, stop, moves.parent.astype(narrow), moves.flips.astype(narrow), starts))
