import numpy as np
import pytest
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from tests.support import make_dataset, mixed_table
from winnowlab.core.errors import InputError
from winnowlab.core.subsets import Moves
from winnowlab.learners import scikit
from winnowlab.learners.estimator import Estimator
from winnowlab.learners.mlp import Mlp
from winnowlab.learners.svm import Svm
from winnowlab.objectives.wrapper import WrapperObjective
from winnowlab.validation.folds import make_splits
from winnowlab.validation.measures.curves import Auc

nan = np.nan


class Spy(ClassifierMixin, BaseEstimator):
    """Has only `predict`, and refuses three columns."""

    def __init__(self, report=None, allow_nan=False):
        self.report, self.allow_nan = report, allow_nan

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan, tags.input_tags.sparse = self.allow_nan, True
        return tags

    def fit(self, X, y):
        if X.shape[1] == 3:
            raise ZeroDivisionError("three is a crowd")
        self.report(X)
        return self

    def predict(self, X):
        return np.arange(X.shape[0]) % 2


def table_seen(data, **parameters):
    seen = []
    probabilities = Estimator(Spy(lambda X: seen.append(X), **parameters)).predict(data, data, 0)
    assert probabilities[:2].tolist() == [[1, 0], [0, 1]]
    return seen[0]


def predict(learner, data, seed=0):
    return learner.predict(data, data, seed)


@pytest.mark.parametrize(("allow_nan", "gap"), [(False, 4), (True, nan)])
def test_numbers_reach_it_as_they_are_and_labels_one_hot(allow_nan, gap):
    data = make_dataset([[2, 0], [nan, 1], [7, 2], [3, 2]], [0, 1, 0, 1], nominal=[1])
    np.testing.assert_equal(
        table_seen(data, allow_nan=allow_nan), [[2, 1, 0, 0], [gap, 0, 1, 0], [7, 0, 0, 1], [3, 0, 0, 1]]
    )


def test_a_large_table_of_mostly_zeros_stays_sparse_or_is_refused(monkeypatch):
    monkeypatch.setattr(scikit, "_FEW_CELLS", 100)
    monkeypatch.setattr(scikit, "_MOST_DENSE_CELLS", 1000)
    X, y = np.eye(40) * 3, np.arange(40) % 2
    data = make_dataset(X, y, sparse=True)
    seen = table_seen(data)
    assert issparse(seen)
    np.testing.assert_equal(seen.toarray(), X)
    for learner in (Svm(), Mlp()):
        assert predict(learner, data).argmax(axis=1).tolist() == y.tolist()
    with pytest.raises(InputError, match="takes no sparse data, and 40 columns"):
        predict(Estimator(GaussianNB()), data)


@pytest.mark.parametrize("wrap", [lambda e: e, make_pipeline, lambda e: GridSearchCV(e, {"C": [1.0]}, cv=2)])
def test_it_gives_the_estimators_own_probabilities_with_weights_and_a_lacking_class(wrap):
    X, y, _ = mixed_table(0, n_classes=3, missing=0)
    weights, rows = 1.0 + np.arange(len(y)) % 3, np.flatnonzero(y != 1)
    data = make_dataset(X, y, weights=weights)
    expected = LogisticRegression().fit(X[rows], y[rows], weights[rows]).predict_proba(X)
    found = Estimator(wrap(LogisticRegression())).predict(data.take_rows(rows), data, 0)
    np.testing.assert_allclose(found, np.insert(expected, 1, 0, axis=1), atol=1e-9)


@pytest.mark.parametrize("labels", [("no", "yes"), (-1, 1), (1.0, 2.0), (False, True)])
def test_class_weights_are_keyed_by_the_users_labels(labels):
    X, y, _ = mixed_table(0, missing=0)
    model, y = LogisticRegression(class_weight={labels[1]: 5}), np.array(labels)[y]
    np.testing.assert_allclose(predict(Estimator(model), make_dataset(X, y)), model.fit(X, y).predict_proba(X))


def test_weights_that_it_cannot_take_are_refused_beforehand():
    data = make_dataset([[0], [1]], [0, 1], weights=[1, 2])
    with pytest.raises(InputError, match="row weights"):
        data.check_taken_by(Estimator(make_pipeline(KNeighborsClassifier())))


def test_it_is_seeded_unless_it_has_a_seed_and_is_left_unfitted():
    data = make_dataset(*mixed_table(0)[:2])
    forest = RandomForestClassifier(3)
    unseeded, seeded = Estimator(make_pipeline(forest)), Estimator(RandomForestClassifier(3, random_state=5))
    np.testing.assert_equal(predict(unseeded, data, 1), predict(unseeded, data, 1))
    assert not np.array_equal(predict(unseeded, data, 1), predict(unseeded, data, 2))
    np.testing.assert_equal(predict(seeded, data, 1), predict(seeded, data, 2))
    assert forest.random_state is None
    assert not hasattr(forest, "estimators_")


@pytest.mark.parametrize("n_classes", [2, 3])
def test_margins_keep_their_order_however_large(n_classes):
    X, y, _ = mixed_table(0, n_classes=n_classes, missing=0)
    model = RidgeClassifier().fit(X, y)
    found = Estimator(model).predict(make_dataset(X, y), make_dataset(X * 1000, y), 0)
    assert found.argmax(axis=1).tolist() == model.predict(X * 1000).tolist()
    if n_classes == 2:
        assert found[:, 1].argsort().tolist() == model.decision_function(X * 1000).argsort().tolist()


def test_an_error_inside_reaches_the_user_with_its_subset():
    data = make_dataset(*mixed_table(0)[:2])
    objective = WrapperObjective(data, Estimator(Spy(len)), Auc(), make_splits(data, 2), 0)
    with pytest.raises(ZeroDivisionError, match=r"(?s)three is a crowd.*Spy.* on the columns c1, c2, c5$"):
        objective.score(Moves.single([0, 1], [0, 4]))


def test_svm_is_scikit_learns_on_standardised_columns():
    X, y, _ = mixed_table(0, missing=0)
    Z = StandardScaler().fit_transform(X) * np.sqrt(1 - 1 / len(X))
    margins = SVC(C=2, gamma="auto").fit(Z, y).decision_function(Z)
    found = predict(Svm(c=2), make_dataset(X * [1, 10, 100, 1, 1, 1e6], y))[:, 1]
    np.testing.assert_allclose(found, 0.5 + 0.5 * margins / (1 + abs(margins)), atol=2e-3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("learner", [Svm(), Mlp(iterations=20)])
def test_svm_and_mlp_learn_xor_whatever_the_storage_and_the_classes_names(learner):
    X = np.random.default_rng(0).normal(size=(120, 2))
    y = X[:, 0] * X[:, 1] > 0
    found = predict(learner, make_dataset(X, y))
    assert np.mean(found.argmax(axis=1) == y) > 0.9
    np.testing.assert_equal(predict(learner, make_dataset(X, ~y, sparse=True))[:, ::-1], found)
