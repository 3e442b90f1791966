import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import contingency

from tests.rankers.univariate_oracles import imputed
from tests.support import make_dataset, mixed_table
from winnowlab.data.views import correlations as module
from winnowlab.data.views.correlations import correlations, most_alike


def slow_correlation(first, second, first_is_nominal, second_is_nominal):
    if np.ptp(first) == 0 or np.ptp(second) == 0:
        return 0.0
    if first_is_nominal and second_is_nominal:
        return contingency.association(contingency.crosstab(first, second).count, method="tschuprow")
    if not first_is_nominal and not second_is_nominal:
        return abs(np.corrcoef(first, second)[0, 1])
    labels, x = (first, second) if first_is_nominal else (second, first)
    explained = np.var([x[labels == label].mean() for label in labels]) / x.var()
    return np.sqrt(explained / np.sqrt(len(set(labels)) - 1))


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_correlations_equal_the_textbook_measures_on_repeated_rows(seed, sparse, monkeypatch):
    monkeypatch.setattr(module, "_CELLS_AT_ONCE", 50)
    rng = np.random.default_rng(seed)
    X, y, nominal = mixed_table(seed)
    X = np.column_stack([X, np.ones(len(X)), rng.integers(40, size=len(X)), y, 2 * (X[:, 1] > 0), X[:, 0] + 1e4])
    nominal, copies = [*nominal, 7, 8, 9], rng.integers(1, 4, len(X))
    filled = [(imputed(x, column in nominal), column in nominal) for column, x in enumerate(X.repeat(copies, 0).T)]
    expected = np.array([[slow_correlation(a, b, p, q) for b, q in filled] for a, p in filled])
    data = make_dataset(X, y, nominal=nominal, weights=copies, sparse=sparse)
    every, kept = data.view(correlations), np.array([7, 1, 6, 3])
    assert_allclose(every.against(every), expected, atol=1e-10)
    assert_allclose(every.take(kept).against(every), expected[kept], atol=1e-10)
    np.fill_diagonal(expected, 0)
    columns, strengths = most_alike(data, kept)
    assert_allclose(strengths, expected[:, kept].max(axis=1), atol=1e-10)
    assert columns.tolist() == np.where(strengths > 0, kept[expected[:, kept].argmax(axis=1)], -1).tolist()


@pytest.mark.parametrize("kept", [[], [0], [0, 1]])
def test_nothing_is_like_a_constant_column(kept):
    columns, strengths = most_alike(make_dataset(np.ones((4, 2)), [0, 1, 0, 1]), np.array(kept, np.int64))
    assert columns.tolist() == [-1, -1]
    assert not strengths.any()
