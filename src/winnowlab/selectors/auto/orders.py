"""Three ways to order the columns, which fail on different data."""

import functools
import time

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.seeds import derive
from winnowlab.data.dataset import Dataset
from winnowlab.data.views.linear import LinearView
from winnowlab.rankers.elimination import elimination_order
from winnowlab.selectors.base import forced_first
from winnowlab.selectors.trials import thinned

# Each order's name, and the words for it.
ORDERS = {
    "by_forest": "elimination with a forest",
    "without_repeats": "elimination with a forest, putting back those that repeat a better one",
    "by_ridge": "elimination with a linear model",
}
SCREENED = 2048
_COMPARED = 512  # Work on every pair of columns is done for this many, each label counting as one.
_EFFORT, _SCREENING_EFFORT = 1.5, 4.5
_MEMORY = 0.5  # what a round's importances count for in the next
_LEAST_NOVELTY = 0.2  # so that a copy of a strong column still comes before noise
_RIDGE = 0.5  # on the matrix of correlations


class Orders:
    """Each lists every column, the forced ones first, and is made when first asked for.

    Past the deadline no further forest is grown, and the importances so far decide.
    """

    def __init__(self, data: Dataset, forced: Ints, seed: int, deadline: float) -> None:
        self._data, self._forced, self._seed, self._deadline = data, forced, seed, deadline
        self._importances = np.zeros(data.n_features)
        self._leading: tuple[Ints, Floats] | None = None
        self.first_importances: Floats | None = None

    def named(self, name: str) -> Ints:
        """Each of `ORDERS` is a property below."""
        return np.asarray(getattr(self, name))

    @functools.cached_property
    def by_forest(self) -> Ints:
        """It sees interactions, which show ever more clearly as the noise around them goes."""
        candidates = forced_first(self._screened(), self._forced)
        pool = candidates[: max(SCREENED, len(self._forced))]
        order = elimination_order(pool, self._weigh_by_forest, _to_drop, self._forced)
        return _followed_by(order, np.concatenate((candidates, np.flatnonzero(self._data.constant))))

    @functools.cached_property
    def without_repeats(self) -> Ints:
        """Each next column has the most importance that no earlier column's correlation with it accounts for."""
        by_forest = self.by_forest
        if self._leading is None:
            return by_forest
        columns, importances = self._leading
        is_useful = (importances > 0) | np.isin(columns, self._forced)
        columns, importances = columns[is_useful], importances[is_useful]
        compared = self._linear.columns.take(columns)
        shared, repeated = compared.against(compared) ** 2, np.zeros(len(columns))
        importances = np.where(np.isin(columns, self._forced), np.inf, importances)
        order = np.empty(len(columns), np.int64)
        for place in range(len(columns)):
            order[place] = best = (importances * (1 + _LEAST_NOVELTY - repeated)).argmax()
            importances[best] = -np.inf
            np.maximum(repeated, shared[best], out=repeated)
        return forced_first(_followed_by(columns[order], by_forest), self._forced)

    @functools.cached_property
    def by_ridge(self) -> Ints:
        """It needs the fewest rows, and finds columns that help only as a correction to others."""
        widths = np.diff(self._linear.columns.starts)
        strongest = forced_first(np.argsort(-self._linear.strengths(), kind="stable"), self._forced)
        strongest = strongest[(widths[strongest] > 0) & (widths[strongest] <= _COMPARED // 2)]
        pool = np.sort(strongest[widths[strongest].cumsum() <= _COMPARED])
        linear, sources = self._linear.take(pool), np.repeat(pool, widths[pool])
        links = linear.links()
        penalised = linear.columns.outputs.products(linear.columns.outputs) + _RIDGE * np.eye(len(sources))

        def weigh(columns: Ints) -> Floats:
            outputs, coefficients = np.flatnonzero(np.isin(sources, columns)), np.zeros_like(links)
            coefficients[outputs] = np.linalg.solve(penalised[np.ix_(outputs, outputs)], links[outputs])
            return linear.by_column(coefficients)[pool.searchsorted(columns)]

        order = elimination_order(pool, weigh, _to_drop, self._forced)
        return forced_first(_followed_by(order, self.by_forest), self._forced)

    @functools.cached_property
    def _linear(self) -> LinearView:
        return LinearView.of(self._data)

    def _screened(self) -> Ints:
        """The columns that vary. If they are very many, in order of their better place by a forest and by a line."""
        data = self._data
        varying = np.flatnonzero(~data.constant)
        if len(varying) <= SCREENED:
            return varying
        importances = thinned(data, _SCREENING_EFFORT).importances(data, derive(self._seed, "screen"))[varying]
        by_forest = np.where(importances > 0, _places(importances), len(varying))
        return varying[np.minimum(by_forest, _places(self._linear.strengths()[varying])).argsort(kind="stable")]

    def _weigh_by_forest(self, columns: Ints) -> Floats:
        if self.first_importances is None or time.monotonic() < self._deadline:
            data = self._data.take_columns(columns)
            found = thinned(data, _EFFORT).importances(data, derive(self._seed, "round", len(columns)))
            self._importances[columns] = _MEMORY * self._importances[columns] + found
            self.first_importances = found if self.first_importances is None else self.first_importances
        if self._leading is None and len(columns) <= _COMPARED:
            self._leading = columns, self._importances[columns]
        return self._importances[columns]


def _to_drop(n_left: int) -> int:
    return n_left // 2 if n_left > 32 else n_left // 3


def _places(scores: Floats) -> Ints:
    return np.argsort(-scores, kind="stable").argsort()


def _followed_by(first: Ints, others: Ints) -> Ints:
    return forced_first(others, first)
