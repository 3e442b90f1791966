"""scikit-learn's SVC and SVR, with their kernels worked out by matrix products and not a pair of rows at a time."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.svm import SVC, SVR

from winnowlab.core.arrays import Floats
from winnowlab.core.jit import kernel
from winnowlab.core.pool import parallel_map

# The solver is handed the kernel of up to this many rows, which takes 288 MB. Of more, it works out what it needs.
_MOST_TABULATED = 6000
# Enough for a quick product, and few enough to be in the cache for the steps after it.
_ROWS_AT_ONCE, _MOST_MARGINS = 128, 1 << 20


class KernelMachine(BaseEstimator):  # type: ignore[misc]
    """Takes finite rows, dense or CSR, and gives what the solver's own methods would."""

    def __init__(self, kernel: str, c: float, gamma: float | None, regresses: bool) -> None:
        self.kernel, self.c, self.gamma, self.regresses = kernel, c, gamma, regresses

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Floats | None = None) -> Self:
        is_tabulated, gamma = X.shape[0] <= _MOST_TABULATED, self.gamma or 1 / X.shape[1]
        is_wide = X.shape[0] < X.shape[1] and not _is_sparse(X)  # Then copying rows costs as much as multiplying them.
        if not (self.regresses or is_wide):  # The solver takes a class at a time, and then reads the table in runs.
            order = y.argsort(kind="stable")
            X, y, sample_weight = X[order], y[order], None if sample_weight is None else sample_weight[order]
        of_all = _Kernel(X, gamma if self.kernel == "rbf" else None)
        kind = SVR if self.regresses else SVC
        solver = kind(C=self.c, kernel="precomputed" if is_tabulated else self.kernel, gamma=gamma)
        with config_context(assume_finite=True, skip_parameter_validation=True):
            solver.fit(of_all.table() if is_tabulated else X, y, sample_weight)
        self.kernel_ = of_all if is_wide else _Kernel(X[solver.support_], of_all.gamma)
        self.support_, self.intercepts_ = solver.support_ if is_wide else slice(None), solver.intercept_
        self.duals_ = solver.dual_coef_.toarray() if _is_sparse(solver.dual_coef_) else solver.dual_coef_
        self.class_ends_ = solver.n_support_.cumsum()
        return self

    @property
    def coef_(self) -> Floats:
        """Of a linear kernel, with a row for each pair of classes."""
        return self._sum_by_pair(self.kernel_.vectors[self.support_])

    def predict(self, X: Any) -> Floats:
        """Of numbers."""
        return self._from_margins(X, lambda margins: margins[0])

    def decision_function(self, X: Any) -> Floats:
        """Of several classes: the contests that each one wins, and less than a third for its margins in them all."""
        n_classes = len(self.duals_) + 1
        if n_classes == 2:
            return self.predict(X)
        firsts, seconds = np.triu_indices(n_classes, 1)

        def standings(margins: Floats) -> Floats:
            square = np.zeros((n_classes, n_classes, margins.shape[1]))
            square[firsts, seconds] = margins
            sums, losses = square.sum(axis=1) - square.sum(axis=0), square < 0
            wins = np.arange(n_classes)[::-1, None] - losses.sum(axis=1) + losses.sum(axis=0)
            return np.asarray(wins + sums / (3 * (abs(sums) + 1))).T

        return self._from_margins(X, standings)

    def _from_margins(self, X: Any, answer: Callable[[Floats], Floats]) -> Floats:
        """`answer` is handed the margins of a block of rows, with shape (pairs, rows)."""
        step = max(1, min(_ROWS_AT_ONCE, _MOST_MARGINS // len(self.intercepts_)))

        def of_block(block: slice) -> Floats:
            by_vector = self.kernel_.of(X[block]).T[self.support_]
            return answer(self._sum_by_pair(by_vector) + self.intercepts_[:, None])

        return np.concatenate(_map_blocks(of_block, X.shape[0], step))

    def _sum_by_pair(self, by_vector: Any) -> Floats:
        """From a line for each support vector to one for each pair of classes.

        The vectors lie class by class, and each has a coefficient for every class but its own.
        """
        if len(self.duals_) == 1:
            return np.asarray(self.duals_ @ by_vector)
        classes = map(slice, [0, *self.class_ends_], self.class_ends_)
        sums = np.array([self.duals_[:, own] @ by_vector[own] for own in classes])
        firsts, seconds = np.triu_indices(len(sums), 1)
        return np.asarray(sums[firsts, seconds - 1] + sums[seconds, firsts])


class _Kernel:
    """Of rows with some vectors: their products or, given a gamma, a Gaussian by |a - b|^2 = |a|^2 + |b|^2 - 2ab."""

    def __init__(self, vectors: Any, gamma: float | None) -> None:
        self.vectors, self.gamma, self._halves = vectors, gamma, _half_squares(vectors)
        self._turned = vectors.T.tocsr() if _is_sparse(vectors) else vectors.T

    def of(self, rows: Any) -> Floats:
        return self._fill(rows, _half_squares(rows), np.empty((rows.shape[0], len(self._halves))))

    def table(self) -> Floats:
        """Of the vectors themselves."""
        table = np.empty((len(self._halves),) * 2)
        _map_blocks(lambda block: self._fill(self.vectors[block], self._halves[block], table[block]), len(table))
        if self.gamma:  # The solver breaks ties by these, so rounding would send it another way.
            np.fill_diagonal(table, 1.0)
        return table

    def _fill(self, rows: Any, halves: Floats, out: Floats) -> Floats:
        if _is_sparse(rows):
            (rows @ self._turned).toarray(out=out)
        else:
            np.matmul(rows, self._turned, out=out)
        if self.gamma:
            _to_exponents(out, halves, self._halves, 2.0 * self.gamma)
            np.exp(out, out=out)
        return out


@kernel
def _to_exponents(products: Floats, of_rows: Floats, of_vectors: Floats, factor: float) -> None:
    """From products and half squares, in one pass where NumPy would take four."""
    for row in range(len(of_rows)):
        line = products[row]
        for vector in range(len(of_vectors)):
            line[vector] = factor * min(line[vector] - (of_rows[row] + of_vectors[vector]), 0.0)


def _map_blocks(function: Callable[[slice], Floats], n_rows: int, step: int = _ROWS_AT_ONCE) -> list[Floats]:
    return parallel_map(function, [slice(first, first + step) for first in range(0, n_rows, step)])


def _is_sparse(table: Any) -> bool:
    return not isinstance(table, np.ndarray)


def _half_squares(rows: Any) -> Floats:
    return np.asarray(((rows * rows).sum(axis=1) if _is_sparse(rows) else np.einsum("ij,ij->i", rows, rows)) / 2)
