import numpy as np
import pytest
from sklearn.feature_selection import RFE
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor

import winnowlab as wl
from tests.support import make_context, make_dataset, make_numeric_dataset
from winnowlab.learners.forest.learner import Forest


def related(n_classes=None):
    """Columns that share much, so that each one's going changes the weights of the rest."""
    rng = np.random.default_rng(0)
    X = scale(rng.normal(size=(90, 4)) @ rng.normal(size=(4, 12)) + 0.4 * rng.normal(size=(90, 12)))
    y = X @ rng.normal(size=12) + rng.normal(size=90)
    return X, y.argsort().argsort() * n_classes // 90 if n_classes else y


def places(X, y, method, **options):
    return (-wl.rank(X, method, target=y, **options).scores).argsort().argsort() + 1


@pytest.mark.parametrize(
    ("ours", "theirs", "n_classes"),
    [
        ("ridge", Ridge(), None),
        ("ridge", RidgeClassifier(), 2),
        ("ridge", RidgeClassifier(), 3),
        ("svm(kernel=linear)", SVC(kernel="linear"), 2),
        (None, DecisionTreeRegressor(random_state=0, max_depth=6), None),
    ],
)
def test_the_order_is_scikit_learns(ours, theirs, n_classes):
    X, y = related(n_classes)
    expected = RFE(theirs, n_features_to_select=1).fit(X, y).ranking_
    assert places(X, y, wl.methods.Rfe(ours or theirs, step=1)).tolist() == expected.tolist()
    assert places(X, y, wl.methods.Rfe(ours or theirs, step=11)).tolist() != expected.tolist()


def test_a_round_drops_as_many_as_scikit_learns():
    X, y = related()
    rounds = RFE(Ridge(), n_features_to_select=1, step=4).fit(X, y).ranking_
    assert rounds[places(X, y, "rfe(ridge, step=4)").argsort()].tolist() == sorted(rounds)


def test_a_share_is_of_the_columns_left_and_a_forced_column_is_weighed_to_the_end(monkeypatch):
    seen = []

    def by_position(_, data, seed):
        seen.append(data.names)
        return np.array([float(name[1:]) for name in data.names])

    monkeypatch.setattr(Forest, "importances", by_position)
    data = make_numeric_dataset(*related())
    order = wl.methods.Rfe(Forest(), step=0.5).rank(data, make_context(keep=("c2",))).order
    assert [len(names) for names in seen] == [12, 6, 3, 2]
    assert seen[-1] == ("c2", "c12")
    assert order.tolist() == [1, *range(11, 1, -1), 0]


def test_a_forest_finds_an_interaction_and_a_nominal_column_counts_as_one():
    rng = np.random.default_rng(0)
    X = rng.integers(4, size=(400, 10))
    data = make_dataset(X, (X[:, 3] > 1) ^ (X[:, 7] % 2 == 1), nominal=[7])
    assert wl.select(data, "rfe(forest(trees=30))", k=2).names == ["c4", "c8"]
    assert wl.select(make_dataset(X, X[:, 7] % 2, nominal=[7]), "rfe(logistic)", k=1).names == ["c8"]


def test_it_uses_the_selections_learner_if_that_has_importances():
    X, y = related()
    assert places(X, y, "rfe", learner="ridge").tolist() == places(X, y, "rfe(ridge)").tolist()
    assert places(X, y, "rfe", learner="knn").tolist() == places(X, y, "rfe(forest)").tolist()


@pytest.mark.parametrize(
    ("learner", "cause"),
    [("knn", "gives no importances"), ("svm(kernel=rbf)", "gives no"), (KNeighborsClassifier(), "neither coef_")],
)
def test_a_learner_without_importances_is_refused(learner, cause):
    with pytest.raises(wl.InputError, match=cause):
        places(*related(2), wl.methods.Rfe(learner))


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_of_two_columns_in_proportion_the_higher_goes_first(seed, sparse):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(400, 10)) * (rng.random((400, 10)) < 0.3)
    data = make_dataset(np.hstack([X, X * 0.37]), X[:, 0] + rng.normal(size=400) > 0, sparse=sparse)
    scores = wl.rank(data, "rfe(ridge, step=1)").scores
    assert (scores[:10] > scores[10:]).all()
