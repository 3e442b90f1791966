"""Sharing a time limit between a selection and the folds of its estimate."""

import dataclasses
import math
import numbers
import time

from winnowlab.catalog.resolve import parameter_types, with_parameters
from winnowlab.core.errors import InputError
from winnowlab.core.pool import thread_count
from winnowlab.selectors.base import SelectionMethod

# The selection that the user keeps gets this much of the time, where an estimate follows.
_SHARE_OF_SELECTION = 0.4
# Of a fold's time, the rest is for fitting the learner, on the selection and on all columns.
_SHARE_WITHIN_FOLD = 0.6
_LEAST_SECONDS = 1e-3


@dataclasses.dataclass
class TimeBudget:
    deadline: float = math.inf
    longest_fold: float = 0.0

    @classmethod
    def of(cls, seconds: float | None, selector: SelectionMethod) -> "TimeBudget":
        if seconds is None:
            return cls()
        if not isinstance(seconds, numbers.Real) or not 0 < seconds < math.inf:
            raise InputError(f"budget is {seconds!r}; give a number of seconds above 0")
        _limited(selector, seconds)
        return cls(time.monotonic() + seconds)

    @property
    def left(self) -> float:
        return self.deadline - time.monotonic()

    def for_selection(self, selector: SelectionMethod, estimates: bool) -> SelectionMethod:
        return _limited(selector, self.left * (_SHARE_OF_SELECTION if estimates else 1))

    def for_fold(self, selector: SelectionMethod, folds_left: int) -> SelectionMethod | None:
        """None if the fold would not end in time."""
        if self.left <= self.longest_fold:
            return None
        return _limited(selector, self.left * _SHARE_WITHIN_FOLD / math.ceil(folds_left / thread_count()))

    def note_fold(self, seconds: float) -> None:
        self.longest_fold = max(self.longest_fold, seconds)


def _limited(selector: SelectionMethod, seconds: float) -> SelectionMethod:
    if seconds == math.inf:
        return selector
    for parameter, path in (("budget", "budget"), ("search", "search__seconds")):
        if parameter in parameter_types(type(selector)):
            return with_parameters(selector, {path: max(seconds, _LEAST_SECONDS)})
    raise InputError(f"{selector} cannot stop early, so it takes no budget; leave that out, or use auto or a search")
