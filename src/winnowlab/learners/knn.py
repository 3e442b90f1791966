"""k nearest neighbours, for one subset of the columns or for many."""

from winnowlab.core.method import Takes, param
from winnowlab.data.dataset import Dataset
from winnowlab.data.forecast import Quadratic
from winnowlab.learners.base import SubsetLearner, SubsetPredictor


class Knn(SubsetLearner, name="knn"):
    """The k nearest training rows vote, by Euclidean distance on range-scaled columns (Weka's IBk).

    Rows tied with the k-th all vote. A row votes with its weight, and fills as many places as its weight rounds to,
    but at least one. Of numbers, the voters' weighted mean is predicted.
    """

    takes = Takes.ANY_TARGET

    k: int = param(default=1, at_least=1, doc="How many neighbours vote.")

    def cost(self, train: Dataset) -> Quadratic:
        return Quadratic.of_distances(train, effort=0.25)

    def subset_predictor(self, train: Dataset, test: Dataset, seed: int) -> SubsetPredictor:
        from winnowlab.learners.nearest.poll import Poll

        return Poll(self.k, train, test).probabilities
