import numpy as np
import pytest
from sklearn.metrics import normalized_mutual_info_score as uncertainty

import winnowlab as wl
from tests.support import make_dataset, mixed_table


def slow_fcbf(X, y, threshold):
    relevance = [uncertainty(column, y) for column in X.T]
    kept = []
    for column in np.argsort(relevance, kind="stable")[::-1]:
        if relevance[column] > threshold and all(uncertainty(X[:, column], X[:, k]) < relevance[column] for k in kept):
            kept.append(column)
    return kept


@pytest.mark.parametrize(("seed", "threshold"), [(0, 0.0), (1, 0.0), (2, 0.06)])
def test_it_keeps_the_predominant_columns(seed, threshold):
    rng = np.random.default_rng(seed)
    sources = rng.integers(3, size=(300, 4))
    y = np.digitize(sources @ [3, 2, 2, 1], [6, 10])
    X = np.where(rng.random((300, 16)) < 0.3, rng.integers(3, size=(300, 16)), sources.repeat(4, axis=1))
    expected = slow_fcbf(X, y, threshold)
    assert 1 < len(expected) < 8
    for sparse in (False, True):
        data = make_dataset(X, y, nominal=range(16), sparse=sparse)
        assert wl.select(data, f"fcbf(threshold={threshold})").indices.tolist() == sorted(expected)
        assert wl.select(data, f"fcbf(threshold={threshold})", k=2).indices.tolist() == sorted(expected[:2])


def test_a_forced_column_stays_and_drops_its_copy():
    X, y, _ = mixed_table(0, 200, 2, missing=0)
    data = make_dataset(np.column_stack((X, X[:, 0])), y)
    assert "c3" not in wl.select(data, "fcbf").names
    selection = wl.select(data, "fcbf", keep=["c3"])
    assert "c3" in selection.names
    assert selection.choice.reasons[0] == "redundant beside c3"
    assert {"c1", "c3"} <= set(wl.select(data, "fcbf", keep=["c1", "c3"]).names)
