import numpy as np
import pytest
from sklearn.compose import TransformedTargetRegressor
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVR

from tests.learners.nearest_oracle import awkward_table, differences
from tests.support import make_dataset, make_numeric_dataset
from winnowlab.catalog.resolve import resolve
from winnowlab.core.errors import InputError
from winnowlab.core.subsets import Moves
from winnowlab.learners.base import Learner
from winnowlab.learners.knn import Knn

X, Y = load_diabetes(return_X_y=True)


def ours(learner, y=Y):
    train, test = make_numeric_dataset(X[:300], y[:300]), make_numeric_dataset(X[300:], np.zeros(len(y) - 300))
    return resolve(learner, Learner).predict(train, test, 0)[:, 0]


def theirs(model):
    return model.fit(X[:300], Y[:300]).predict(X[300:])


def test_knn_and_outside_regressors_equal_scikit_learn():
    np.testing.assert_allclose(ours("knn(k=7)"), theirs(make_pipeline(MinMaxScaler(), KNeighborsRegressor(7))))
    np.testing.assert_allclose(ours(LinearRegression()), theirs(LinearRegression()))


def test_svm_equals_svr_on_standardised_columns_and_numbers():
    # Our deviations are taken with n - 1.
    model = make_pipeline(StandardScaler(), SVR(gamma=0.1 * 299 / 300))
    np.testing.assert_allclose(
        ours("svm"), theirs(TransformedTargetRegressor(model, transformer=StandardScaler())), 1e-3
    )


def test_mlp_learns_in_any_unit():
    predicted = ours("mlp(penalty=10)")
    assert np.mean((predicted - Y[300:]) ** 2) < 0.6 * Y[300:].var()
    np.testing.assert_allclose(ours("mlp(penalty=10)", Y * 1024), predicted * 1024)


@pytest.mark.parametrize("seed", range(10))
def test_knn_averages_all_rows_tied_with_the_kth(seed):
    table, _, nominal = awkward_table(seed, 90, 30 if seed == 9 else 5)
    y = np.random.default_rng(seed).lognormal(0, 2, 60)
    train = make_numeric_dataset(table[:60], y, nominal=nominal, sparse=seed > 6)
    test = make_numeric_dataset(table[60:], np.zeros(30), nominal=nominal, sparse=seed > 6)
    apart = differences(table[:60], table[60:], table[:60], nominal)
    moves = Moves.of(range(1, train.n_features), [[0], [1], [2, 0], range(1, train.n_features)])
    for move, found in enumerate(Knn(k=3).subset_predictor(train, test, 0)(moves)):
        distances = np.sqrt((apart[..., moves.subset(move)] ** 2).sum(axis=2))
        kth = np.sort(distances)[:, 2:3]
        votes = distances <= kth + 2e-13 * (1 + kth)
        np.testing.assert_allclose(found[:, 0], votes @ y / votes.sum(axis=1), rtol=1e-9)


def test_an_estimator_for_the_other_task_is_refused():
    with pytest.raises(InputError, match=r"for classes only.*use ridge"):
        make_numeric_dataset(X, Y).check_taken_by(resolve(LogisticRegression(), Learner))
    with pytest.raises(InputError, match="for numbers only"):
        make_dataset(X, Y > 140).check_taken_by(resolve(make_pipeline(StandardScaler(), SVR()), Learner))
