import numpy as np
import pytest
from sklearn.feature_selection import f_classif

import winnowlab as wl


def table():
    """The first column numbers the rows; the others tell ever less of the class."""
    rng, y = np.random.default_rng(0), np.arange(80) % 4 == 0
    X = rng.normal(size=(80, 30)) + np.outer(y, 2 / np.arange(1, 31))
    X[:, 0] = np.arange(80) + rng.random(80)
    return X, y


def run(groups=None, **parameters):
    """The selection, and the rows of each half."""
    (X, y), halves = table(), []

    def f_values(X, y):
        halves.append(X[:, 0].astype(int))
        return f_classif(X, y)[0]

    method = wl.methods.Stability(wl.methods.Top(f_values, k=3), pairs=10, **parameters)
    return wl.select(X, method, target=y, groups=groups, jobs=1), halves


def test_a_score_is_the_share_of_complementary_halves_that_chose_the_column():
    (X, y), (selection, halves) = table(), run()
    assert len({tuple(half) for half in halves}) == 20
    for first, second in zip(halves[::2], halves[1::2], strict=True):
        assert sorted([*first, *second]) == list(range(80))
        assert (len(first), y[first].sum()) == (40, 10)
    chosen = [np.argsort(-f_classif(X[half], y[half])[0])[:3] for half in halves]
    shares = np.bincount(np.concatenate(chosen), minlength=30) / 20
    np.testing.assert_array_equal(selection.scores, shares)
    assert 0 < len(selection.names) < np.count_nonzero(shares)
    assert selection.indices.tolist() == np.flatnonzero(shares >= 0.6).tolist()
    assert run(threshold=0.1)[0].indices.tolist() == np.flatnonzero(shares >= 0.1).tolist()
    assert run(k=5)[0].indices.tolist() == sorted(np.argsort(-shares, kind="stable")[:5])


def test_the_bound_is_that_of_meinshausen_and_buehlmann():
    assert f"at most {3**2 / ((2 * 0.75 - 1) * 30):.2g} of them" in run(threshold=0.75)[0].choice.summary
    assert "at most" not in run(threshold=0.5)[0].choice.summary


def test_a_group_is_in_one_half():
    _, halves = run(groups=np.arange(80) // 4)
    assert all(set(np.bincount(half // 4)) <= {0, 4} for half in halves)


def test_a_method_that_chooses_no_columns_is_refused():
    X, y = table()
    with pytest.raises(wl.InputError, match="pca makes new columns"):
        wl.select(X, "stability(pca)", target=y)
