"""Any method as a scikit-learn transformer."""

import contextlib
import dataclasses
import numbers
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from narwhals.dependencies import is_into_dataframe
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from winnowlab.api.evaluate import DEFAULT_SELECTOR
from winnowlab.api.job import start_job, whole_number
from winnowlab.api.select import make_selection
from winnowlab.catalog.resolve import resolve, resolve_selector, with_parameters
from winnowlab.core.arrays import Flags
from winnowlab.core.errors import InputError, counted
from winnowlab.core.method import Method
from winnowlab.core.pool import threads
from winnowlab.learners.base import Learner
from winnowlab.rankers.base import Ranking
from winnowlab.selectors.base import SelectionMethod
from winnowlab.selectors.pipeline import FittedPipeline, fit_pipeline
from winnowlab.selectors.top import Top
from winnowlab.validation.measures.base import Measure

_NESTING: dict[str, type[Method]] = {"method": SelectionMethod, "learner": Learner, "measure": Measure}
_ARRAYS = {"accept_sparse": ("csr", "csc"), "ensure_all_finite": False}


class Selector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Select columns inside a scikit-learn pipeline.

    Args:
        method: As in `wl.select`. Its parameters can be tuned as `method__neighbors` or `method__search__patience`.
        k: The method's size: a count, a share or "log2".
        learner: The model that the selection is for.
        measure: What that model is judged by; by default AUC, or R2 for numbers.
        task: "classes" or "numbers"; by default it is inferred from `y`.
        positive: The class of interest; by default the rarer.
        keep: Columns to force in, by name or by position.
        drop: Columns to leave out, likewise.
        use: Columns that compete though they look like identifiers, dates or text.
        steps: Steps to fit before the selection; `transform` replays them.
        folds: The inner folds: a number, or a splitter.
        min_features: Keep at least this many columns, so that a pipeline can go on.
        random_state: The seed; None is 0.
        n_jobs: Threads; None is one for each core.

    Attributes:
        selection_: The `Selection`, with the reason for every column.
        scores_: A score for each input column, or each column that the steps made; NaN where there is none.
    """

    def __init__(
        self,
        method: Any = DEFAULT_SELECTOR,
        *,
        k: Any = None,
        learner: Any = "forest",
        measure: Any = None,
        task: Any = None,
        positive: Any = None,
        keep: Any = (),
        drop: Any = (),
        use: Any = (),
        steps: Any = None,
        folds: Any = None,
        min_features: int = 1,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.method = method
        self.k = k
        self.learner = learner
        self.measure = measure
        self.task = task
        self.positive = positive
        self.keep = keep
        self.drop = drop
        self.use = use
        self.steps = steps
        self.folds = folds
        self.min_features = min_features
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None, groups: Any = None, sample_weight: Any = None) -> Self:
        selector = resolve_selector(self.method, self.k)
        if is_into_dataframe(X):
            validate_data(self, X, y, skip_check_array=True)
        elif y is None:
            X = validate_data(self, X, None, ensure_min_samples=2, **_ARRAYS)
        else:
            X, y = validate_data(self, X, y, ensure_min_samples=2, **_ARRAYS)
        y = y if y is None or np.ndim(y) == 1 else column_or_1d(y, warn=True)
        if isinstance(sample_weight, numbers.Real):
            sample_weight = np.full(np.shape(X)[0], sample_weight)
        options = {name: self._names(getattr(self, name), X) for name in ("keep", "drop", "use")}
        options |= {name: getattr(self, name) for name in ("learner", "measure", "task", "positive", "steps", "folds")}
        roles = {"target": y, "groups": groups, "weights": sample_weight}
        with threads(self.n_jobs):
            job = start_job(X, None, y is not None, **roles, seed=self._seed(), **options)  # type: ignore[arg-type]
            job = job._replace(context=dataclasses.replace(job.context, folds=job.folds))
            fitted = fit_pipeline(job.steps, selector, job.data, job.context)
        fitted = _at_least(whole_number("min_features", self.min_features), fitted, job.context.notices)
        self.selection_ = make_selection(X, job, selector, fitted)
        assert job.loaded.schema is not None
        self._inputs = job.loaded.schema.names[: self.n_features_in_]
        self.scores_, candidates = self.selection_.scores.copy(), self.selection_.candidates
        if candidates != self._inputs and set(self._inputs).issuperset(candidates):
            by_name = dict(zip(candidates, self.scores_.tolist(), strict=True))
            self.scores_ = np.array([by_name.get(name, np.nan) for name in self._inputs])
        return self

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        return self.selection_.transform(
            validate_data(self, X, reset=False, skip_check_array=is_into_dataframe(X), **_ARRAYS)
        )

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        picked = super().get_feature_names_out(input_features)
        renamed = dict(zip(np.array(self._inputs, object)[self.get_support()], picked, strict=True))
        return np.array([renamed.get(name, name) for name in self.selection_.names], object)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        parameters: dict[str, Any] = super().get_params(deep)
        for owner in _NESTING if deep else ():
            if isinstance(parameters[owner], str | Method):
                with contextlib.suppress(InputError):  # `fit` reports it.
                    parameters |= dict(_nested_parameters(resolve(parameters[owner], _NESTING[owner]), f"{owner}__"))
        return parameters

    def set_params(self, **parameters: Any) -> Self:
        nested: dict[str, dict[str, Any]] = {}
        for path in list(parameters):
            owner, _, rest = path.partition("__")
            if rest and owner in _NESTING and isinstance(parameters.get(owner, getattr(self, owner)), str | Method):
                nested.setdefault(owner, {})[rest] = parameters.pop(path)
        super().set_params(**parameters)
        for owner, changes in nested.items():
            setattr(self, owner, with_parameters(resolve(getattr(self, owner), _NESTING[owner]), changes))
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        with contextlib.suppress(InputError):  # `fit` reports it.
            tags.target_tags.required = resolve_selector(self.method, self.k).uses_target
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags

    def _get_support_mask(self) -> Flags:
        """The input columns that the output is made from."""
        check_is_fitted(self)
        needed = set(self.selection_.recipe.needs)
        return np.array([name in needed for name in self._inputs])

    def _seed(self) -> int:
        if isinstance(self.random_state, numbers.Integral | None):
            return int(self.random_state or 0)
        return int(check_random_state(self.random_state).randint(2**31))

    def _names(self, columns: Any, X: Any) -> list[str]:
        def name(column: Any) -> str:
            if not isinstance(column, numbers.Integral):
                return str(column)
            if not -self.n_features_in_ <= column < self.n_features_in_:
                raise InputError(f"X has no column {column}; give a position below {self.n_features_in_}")
            return str(X.columns[column]) if is_into_dataframe(X) else f"c{column % self.n_features_in_ + 1}"

        return [name(column) for column in ([] if columns is None else np.atleast_1d(np.array(columns, object)))]


def _nested_parameters(method: Method, prefix: str) -> Iterator[tuple[str, object]]:
    if isinstance(method, Top):
        yield from _nested_parameters(method.ranker, prefix)
    for field in dataclasses.fields(method):
        value = getattr(method, field.name)
        yield prefix + field.name, value
        if isinstance(value, Method):
            yield from _nested_parameters(value, f"{prefix}{field.name}__")


def _at_least(count: int, fitted: FittedPipeline, notices: list[str]) -> FittedPipeline:
    """Fill the choice up with the columns that scored best."""
    choice, data = fitted.choice, fitted.prepared
    if len(choice.columns) >= min(count, data.n_features) or choice.projection:
        return fitted
    scores = np.zeros(data.n_features) if choice.scores is None else np.fmax(choice.scores, -np.inf)
    order = Ranking.of(scores, data.constant).order
    added = order[~np.isin(order, choice.columns)][: count - len(choice.columns)]
    reasons = np.array(choice.reasons, object)
    reasons[added] = "needed to make up min_features"
    notices.append(f"The method kept {counted(len(choice.columns), 'column')}; min_features added {len(added)}.")
    columns = np.union1d(choice.columns, added)
    return fitted._replace(choice=dataclasses.replace(choice, columns=columns, reasons=reasons.tolist()))
