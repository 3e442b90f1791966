"""Scoring subsets until the evaluations or the seconds run out."""

import math
import time
from collections.abc import Iterator

from winnowlab.core.arrays import Floats
from winnowlab.core.pool import thread_count
from winnowlab.core.progress import Advance
from winnowlab.core.subsets import Moves, Objective

# The most work that Ctrl-C throws away. Shorter slices would share less work among a parent's moves.
_SLICE_SECONDS = 1.0
# The last slice may have been of cheaper subsets, so its pace is trusted only so far.
_MOST_GROWTH = 4


class BudgetSpent(Exception):
    """Ends a search from wherever it asks for a score."""


class Budget:
    """Where time matters, moves go to the objective in slices, between which the search can end."""

    def __init__(
        self, objective: Objective, evaluations: int | None, seconds: float | None, sliced: bool, advance: Advance
    ) -> None:
        self._objective, self._advance = objective, advance
        self._evaluations = evaluations or math.inf
        self._deadline = time.monotonic() + (seconds or math.inf)
        self._has_scored = False
        self._slice = thread_count() if sliced or seconds else math.inf

    def check_time(self) -> None:
        """The first subset is scored however short the time, so that there is an answer."""
        if self._has_scored and time.monotonic() >= self._deadline:
            raise BudgetSpent

    def score(self, moves: Moves) -> Iterator[Floats]:
        done = 0
        while done < moves.n_moves:
            self.check_time()
            if self._evaluations == 0:
                raise BudgetSpent
            started, self._has_scored = time.monotonic(), True
            count = int(min(moves.n_moves - done, self._evaluations, self._slice))
            yield self._objective.score(moves.between(done, done + count)).overall
            done += count
            self._evaluations -= count
            self._advance(count)
            if self._slice < math.inf:
                self._set_pace(count, started)

    def _set_pace(self, count: int, started: float) -> None:
        now = time.monotonic()
        fitting = count * min(_SLICE_SECONDS, self._deadline - now) / max(now - started, 1e-9)
        self._slice = max(thread_count(), min(fitting, max(self._slice, _MOST_GROWTH * count)))
