"""Greedy rankers that judge a column in a pair with each one taken before, and so see interactions."""

import numpy as np

from winnowlab.core.arrays import Flags, Floats
from winnowlab.data.dataset import Dataset
from winnowlab.data.views.information import Information
from winnowlab.rankers.greedy import GreedyRanker, Merits

_FIRST_WOKEN, _GROWTH = 1000, 4
_WIDER_THAN_A_TIE = 1e-8


class Jmi(GreedyRanker, name="jmi"):
    """Takes the column whose pairs with those taken so far tell the most about the target in sum (Yang and Moody)."""

    def merits(self, data: Dataset) -> Merits:
        information = Information(data, self.bins)
        merits = information.jointly_with((yield information.relevance))
        while True:
            merits = merits + information.jointly_with((yield merits))


class Jmim(GreedyRanker, name="jmim"):
    """Takes the column whose worst pair with one taken so far tells the most about the target (Bennasar et al.)."""

    def merits(self, data: Dataset) -> Merits:
        information = Information(data, self.bins)
        merits = information.jointly_with((yield information.relevance))
        while True:
            merits = np.minimum(merits, information.jointly_with((yield merits)))


class Cmim(GreedyRanker, name="cmim"):
    """Takes the column that adds the most to whichever one taken so far it adds least to (Fleuret).

    What a column tells alone is no bound on its merit, as in the paper's criterion; its fast algorithm makes it one.
    """

    def merits(self, data: Dataset) -> Merits:
        information = Information(data, self.bins)
        bounds, taken = _Bounds(information, ~data.constant), (yield information.relevance)
        while True:
            taken = yield bounds.after(taken)


class _Bounds:
    """A merit of `Cmim` can only fall. So a column below a floor waits, and its merit so far stands for it."""

    def __init__(self, information: Information, is_open: Flags) -> None:
        self._information, self._is_open = information, is_open
        self._merits, self._n_met = np.where(is_open, np.inf, -np.inf), np.zeros(len(is_open), np.int64)
        self._taken: list[int] = []
        self._floor, self._n_to_wake = np.inf, _FIRST_WOKEN

    def after(self, taken: int) -> Floats:
        """The merits, of which the best are exact."""
        self._taken.append(taken)
        self._merits[taken], self._is_open[taken] = -np.inf, False
        self._catch_up()
        while self._floor > -np.inf and self._merits.max() < self._floor + _WIDER_THAN_A_TIE:
            waiting, count = self._merits[self._is_open], self._n_to_wake
            last = np.partition(waiting, -count)[-count] if count < len(waiting) else -np.inf
            self._floor = min(last, self._floor) - 2 * _WIDER_THAN_A_TIE
            self._n_to_wake = max(count, min(count * _GROWTH, len(waiting) // _GROWTH))
            self._catch_up()
        return self._merits

    def _catch_up(self) -> None:
        """Columns at or above the floor meet the taken ones that they have missed, until they fall below it."""
        merits, n_met, information = self._merits, self._n_met, self._information
        due = np.flatnonzero((merits >= self._floor) & self._is_open)
        for age in range(n_met[due].min(initial=len(self._taken)), len(self._taken)):
            some, taken = due[n_met[due] == age], self._taken[age]
            added = information.jointly_with(taken, some) - information.relevance[taken]
            merits[some], n_met[some] = np.minimum(merits[some], added), age + 1
            due = due[merits[due] >= self._floor]
