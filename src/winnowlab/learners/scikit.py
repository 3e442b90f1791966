"""What the learners that scikit-learn fits share: the table that an estimator sees, and what comes of its answer."""

import contextlib
import inspect
import math
from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.errors import InputError, counted, listing
from winnowlab.core.method import Takes
from winnowlab.data.dataset import Dataset
from winnowlab.data.export import by_row
from winnowlab.data.views.encoding import NUMERIC, Encoding
from winnowlab.learners.base import Learner, baseline
from winnowlab.learners.class_order import classes_by_first_row, renumbered
from winnowlab.learners.margins import shares_of_margins

# A table goes as a sparse matrix if it is large and mostly zeros, however it was stored.
_FEW_CELLS = 1 << 20
_SPARSE_SHARE = 0.1
# For an estimator that takes no sparse matrix, such a table is made dense up to this size: 512 MB.
_MOST_DENSE_CELLS = 1 << 26
_MOST_NAMED_COLUMNS = 100


class ScikitLearner(Learner):
    """Fits a new estimator to numeric columns as they are, and to nominal ones one-hot.

    Gaps are filled, unless the estimator takes NaN.
    """

    takes = Takes.ANY_TARGET
    standardises: ClassVar[bool] = False  # the columns, and a numeric target

    @abstractmethod
    def make(self, class_names: list[str]) -> Any:
        """An unfitted estimator, which will see the classes as their places in this list."""

    @abstractmethod
    def make_regressor(self) -> Any:
        """An unfitted estimator for a numeric target."""

    def classes(self, train: Dataset) -> Ints:
        """The classes that have rows, in the order in which the estimator sees them."""
        return classes_by_first_row(train)

    def probabilities(self, train: Dataset, test: Dataset, seed: int) -> Floats:
        estimator, encoding = self.fitted(train, seed)
        if estimator is None:
            return baseline(train, test.n_rows)
        asked = self._table(estimator, encoding, train, test)
        with self._naming_the_columns(train):
            if train.target.numeric:
                centre, unit = self._target_scale(train)
                predictions = centre + unit * np.asarray(estimator.predict(asked), np.float64).reshape(-1, 1)
            else:
                classes, predictions = self.classes(train), np.zeros((test.n_rows, train.n_classes))
                predictions[:, classes] = _class_shares(estimator, asked, len(classes))
            if not np.isfinite(predictions).all():
                raise InputError(
                    "the estimator's predictions are not all numbers; change its parameters, or choose another"
                )
        return predictions

    def fitted(self, train: Dataset, seed: int) -> tuple[Any, Encoding]:
        """The estimator, or None where there is nothing to learn, and the columns that it sees."""
        encoding = Encoding.fit(train).varying() if self.standardises else Encoding.fit(train)
        if train.actual.min() == train.actual.max() or len(encoding.sources) == 0:
            return None, encoding
        y: Floats | Ints
        if train.target.numeric:
            centre, unit = self._target_scale(train)
            estimator, y = self.make_regressor(), (train.outcome - centre) / unit
        else:
            classes = self.classes(train)
            estimator, y = self.make([train.target.classes[label] for label in classes]), renumbered(train, classes)
        known = self._table(seeded(estimator, seed), encoding, train, train)
        weights = {} if np.all(train.weights == 1) else {weights_keyword(estimator) or "sample_weight": train.weights}
        with self._naming_the_columns(train):
            estimator.fit(known, y, **weights)
        return estimator, encoding

    def _target_scale(self, train: Dataset) -> tuple[float, float]:
        if not self.standardises:
            return 0.0, 1.0
        mean = np.average(train.outcome, weights=train.weights)
        return float(mean), float(np.sqrt(np.average((train.outcome - mean) ** 2, weights=train.weights)))

    @contextlib.contextmanager
    def _naming_the_columns(self, train: Dataset) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            error.add_note(f"{self} raised this on the columns {listing(train.names, _MOST_NAMED_COLUMNS)}")
            raise

    def _table(self, estimator: Any, encoding: Encoding, train: Dataset, data: Dataset) -> Any:
        """The rows of `data`, in the form that suits the training rows."""
        from sklearn.utils import get_tags

        takes, n_cells = get_tags(estimator).input_tags, train.n_rows * len(encoding.sources)
        if n_cells > _FEW_CELLS and _has_fewer_nonzero(train.values.cells, math.ceil(_SPARSE_SHARE * n_cells)):
            if takes.sparse:
                return by_row(encoding.sparse(data.values, scaled=self.standardises))
            if n_cells > _MOST_DENSE_CELLS:
                size = counted(len(encoding.sources), "column")
                raise InputError(f"{self} takes no sparse data, and {size} are too many to make dense; use fewer")
        if takes.allow_nan:
            encoding = encoding._replace(fills=np.where(encoding.labels == NUMERIC, np.nan, encoding.fills))
        return encoding.columns(data.values, self.standardises).T


def _has_fewer_nonzero(cells: Floats, count: int) -> bool:
    """In a full table, the first few tell."""
    return all(np.count_nonzero(part != 0) < count for part in (cells[: 2 * count], cells))


def seeded(estimator: Any, seed: int) -> Any:
    unset = [name for name, value in estimator.get_params().items() if name.endswith("random_state") and value is None]
    return estimator.set_params(**dict.fromkeys(unset, seed % 2**31))


def weights_keyword(estimator: Any) -> str | None:
    """The keyword by which `fit` takes row weights, if it does."""
    if hasattr(estimator, "steps"):
        name, last = estimator.steps[-1]
        keyword = weights_keyword(last)
        return keyword and f"{name}__{keyword}"
    parameters = inspect.signature(estimator.fit).parameters
    if "sample_weight" in parameters:
        return "sample_weight"
    passes_on = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    return weights_keyword(estimator.estimator) if passes_on and hasattr(estimator, "estimator") else None


def _class_shares(estimator: Any, table: Any, n_classes: int) -> Any:
    if hasattr(estimator, "predict_proba"):
        return estimator.predict_proba(table)
    if hasattr(estimator, "decision_function"):
        return shares_of_margins(np.asarray(estimator.decision_function(table), np.float64).reshape(table.shape[0], -1))
    return np.eye(n_classes)[estimator.predict(table)]
