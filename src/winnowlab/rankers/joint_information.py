"""Greedy rankers that judge a column in a pair with each one taken before, and so see interactions."""

import numpy as np

from winnowlab.data.dataset import Dataset
from winnowlab.data.views.information import Information
from winnowlab.rankers.greedy import GreedyRanker, Merits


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
        merits, taken = np.full(data.n_features, np.inf), (yield information.relevance)
        while True:
            merits = np.minimum(merits, information.jointly_with(taken) - information.relevance[taken])
            taken = yield merits
