"""Many columns of a few rows, turned into no more columns than there are rows.

A penalised model's slopes lie in the span of the rows. Turning that space changes no length, and so not the model.
"""

from collections.abc import Callable

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.core.lanes import padded
from winnowlab.data.matrix import Matrix
from winnowlab.learners.linear.algebra import aligned_zeros, factorise_each, solve_each
from winnowlab.learners.linear.design import Columns, Design, add_combinations, products_of

# A row with only this share of its square outside the span of the earlier rows lies in it, but for rounding.
_DEPENDENT = 1e-12


def fit_in_span(columns: Columns, values: Matrix, fit: Callable[[Design], Floats]) -> Floats:
    """What `fit` would give for the design of these columns. Dense ones are read twice, but never held all at once."""
    n_rows, rests = values.n_rows, [columns.sparse.sparse(values, scaled=True)] if len(columns.sparse.sources) else []
    products = aligned_zeros(n_rows, padded(n_rows))
    for table in columns.dense_parts(values):
        add_combinations(table, table, True, products)
    for rest in rests:
        products[:, :n_rows] += (rest @ rest.T).toarray()
    # Cholesky's factor has the same products of rows.
    factor = products[:, :n_rows].copy()
    factorise_each(factor[np.newaxis])
    basis = np.flatnonzero(factor.diagonal() ** -2 > _DEPENDENT * products.diagonal())
    turned = aligned_zeros(1 + len(basis), padded(n_rows))
    turned[0, :n_rows], turned[1:, :n_rows] = 1, (np.tril(factor, -1) + np.diag(1 / factor.diagonal())).T[basis]
    found = fit(Design(turned))
    # The slopes are the sum of rows that gives the same scores.
    scores = Design(turned).scores(np.vstack([np.zeros_like(found[0]), found[1:]])).take(basis, axis=1)
    solve_each(factor[np.ix_(basis, basis)][np.newaxis], scores, scores)
    factors = aligned_zeros(len(scores), padded(n_rows))
    factors[:, basis] = scores
    slopes = [products_of(table, factors, turned[0]) for table in columns.dense_parts(values)]
    return np.vstack([found[0], *slopes, *(np.asarray(rest.T @ factors[:, :n_rows].T) for rest in rests)])
