import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from tests.support import make_dataset, mixed_table
from winnowlab.core.subsets import Moves
from winnowlab.data.views.encoding import Encoding
from winnowlab.learners.linear import by_size
from winnowlab.learners.logistic import blocks, large, newton
from winnowlab.learners.logistic import learner as logistic
from winnowlab.learners.logistic.learner import Logistic
from winnowlab.learners.logistic.loss import SCORES, Rows, new_state, row_losses


def obvious_logistic(train, test):
    encoding = Encoding.fit(train).varying()
    X, asked = (np.column_stack([np.ones(d.n_rows), encoding.columns(d.values, True).T]) for d in (train, test))
    targets = np.eye(train.n_classes)[train.y] * train.weights[:, np.newaxis]

    def scores(rows, flat):
        return np.column_stack([rows @ flat.reshape(X.shape[1], -1), np.zeros(len(rows))])

    def objective(flat):
        logs, slopes = log_softmax(scores(X, flat), axis=1), flat * (np.arange(len(flat)) >= train.n_classes - 1)
        gradient = X.T @ (np.exp(logs) * train.weights[:, np.newaxis] - targets)[:, :-1]
        return -(targets * logs).sum() + 1e-8 * slopes @ slopes, gradient.ravel() + 2e-8 * slopes

    start = np.zeros(X.shape[1] * (train.n_classes - 1))
    return softmax(scores(asked, minimize(objective, start, jac=True, tol=1e-10).x), axis=1)


def newton_in_the_span(train, test):
    """Plain Newton steps on the principal components: slow, but exact where the classes are separable too."""
    encoding, n_fits = Encoding.fit(train).varying(), train.n_classes - 1
    known, asked = (encoding.columns(data.values, True).T for data in (train, test))
    _, sizes, turn = np.linalg.svd(known, full_matrices=False)
    X, asked = (np.column_stack([np.ones(len(rows)), rows @ turn[sizes > 1e-9].T]) for rows in (known, asked))
    targets, ridge = np.eye(n_fits + 1)[train.y, :-1], 2e-8 * (np.arange(X.shape[1]) > 0).repeat(n_fits)
    flat = np.zeros(len(ridge))

    def shares(rows):
        return softmax(np.column_stack([rows @ flat.reshape(-1, n_fits), np.zeros(len(rows))]), axis=1)

    for count in range(150):
        found = shares(X)[:, :-1]
        downhill = (X.T * train.weights) @ (targets - found)
        bends = found[:, :, np.newaxis] * (np.eye(n_fits) - found[:, np.newaxis])
        hessian = np.einsum("r,ri,rj,rab->iajb", train.weights, X, X, bends, optimize=True).reshape(len(flat), -1)
        flat += np.linalg.solve(hessian + np.diag(ridge), downhill.ravel() - ridge * flat) / (2 if count < 130 else 1)
    return shares(asked)


def overlapping_table(seed, n_classes):
    X, y, nominal = mixed_table(seed, n_rows=240, n_classes=n_classes)
    y[::3] = y[::3][::-1]
    return X, y, nominal


def halves(data):
    return data.take_rows(np.arange(data.n_rows - 30)), data.take_rows(np.arange(data.n_rows - 30, data.n_rows))


@pytest.fixture(params=["newton", "from a sample", "few columns at once", "conjugate gradients"])
def solver(request, monkeypatch):
    if request.param == "few columns at once":
        monkeypatch.setattr(by_size, "_FEW_CELLS", 1500)
        monkeypatch.setattr(by_size, "_MOST_GROWTH", 0)
    if request.param == "from a sample":
        monkeypatch.setattr(newton, "_MANY_ROWS", 0)
        monkeypatch.setattr(newton, "_SAMPLE_STEP", 2)
    if request.param == "conjugate gradients":
        monkeypatch.setattr(logistic, "_newton_limits", lambda *_: (0, 0))


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("seed", range(2))
def test_it_finds_the_minimum_for_either_storage(seed, n_classes, solver):
    X, y, nominal = overlapping_table(seed, n_classes)
    weights = np.random.default_rng(seed).random(len(y)) * 3 + 0.1
    dense, sparse = (halves(make_dataset(X, y, nominal=nominal, weights=weights, sparse=s)) for s in (False, True))
    probabilities = Logistic().predict(*dense, 0)
    np.testing.assert_allclose(probabilities, obvious_logistic(*dense), atol=1e-6)
    np.testing.assert_equal(Logistic().predict(*sparse, 0), probabilities)


@pytest.mark.parametrize("seed", range(6))
def test_moves_give_the_probabilities_of_refitting(seed, solver):
    X, y, nominal = overlapping_table(seed, 2 + seed % 3)
    X[:, 4] = X[:, 0] if seed % 2 else 1.0
    train, test = halves(make_dataset(X, y, nominal=nominal, sparse=seed > 2))
    rng = np.random.default_rng(seed)
    parent = np.flatnonzero(rng.random(6) < 0.5)
    moves = Moves.of(parent, [[], parent, *np.arange(6)[:, np.newaxis], *(rng.permutation(6)[:3] for _ in range(3))])
    predictor = Logistic().subset_predictor(train, test, 0)
    for move, shared in enumerate(predictor(moves)):
        subset = moves.subset(move)
        refitted = Logistic().predict(train.take_columns(subset), test.take_columns(subset), 0)
        np.testing.assert_allclose(shared, refitted, atol=1e-6)
        np.testing.assert_equal(shared, predictor(moves.between(move, move + 1))[0])


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("weight", [1e-3, 1, 1e9])
def test_it_converges_on_separable_and_collinear_columns(n_classes, weight, solver):
    rng = np.random.default_rng(0)
    y = np.arange(90) % n_classes
    telling, noise = y + rng.random(90) * 0.8, rng.normal(size=90)
    data = make_dataset(np.column_stack([telling, telling, noise, telling + noise]), y, weights=np.full(90, weight))
    probabilities = Logistic().subset_predictor(data, data, 0)(Moves.of([0, 1, 2, 3], [[], [0], [0, 1], [0, 1, 3]]))
    assert probabilities[:3, np.arange(90), y].min() > 0.99
    only_noise = data.take_columns([2])
    np.testing.assert_allclose(probabilities[3], Logistic().predict(only_noise, only_noise, 0), atol=1e-6)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("density", [0.1, 0.3, 1])
@pytest.mark.parametrize("twin", [None, "alike", "of another class"])
def test_more_columns_than_rows(n_classes, density, twin):
    rng = np.random.default_rng(0)
    y = np.arange(54) % n_classes
    X = (rng.normal(size=(54, 1500)) + y[:, np.newaxis] * (np.arange(1500) < 30)) * (rng.random((54, 1500)) < density)
    if twin:
        X[6 if twin == "alike" else 7] = X[0]
    dense, sparse = (halves(make_dataset(X, y, weights=np.arange(54) % 4 + 1, sparse=s)) for s in (False, True))
    probabilities = Logistic().predict(*dense, 0)
    np.testing.assert_allclose(probabilities, newton_in_the_span(*dense), atol=1e-5)
    np.testing.assert_equal(Logistic().predict(*sparse, 0), probabilities)


@pytest.mark.parametrize("n_classes", [2, 7])
def test_separated_classes_of_any_size_are_solved_by_their_rows_alone(n_classes, monkeypatch):
    monkeypatch.setattr(large, "_Descent", None)
    rng = np.random.default_rng(0)
    y = np.minimum(np.arange(54) % 9, n_classes - 1)
    X = rng.normal(size=(54, 400)) + 3 * np.eye(400)[y]
    data = halves(make_dataset(X, y, weights=np.arange(54) % 4 + 1))
    np.testing.assert_allclose(Logistic().predict(*data, 0), newton_in_the_span(*data), atol=1e-5)


@pytest.mark.parametrize("seed", range(6))
def test_huge_weights_on_many_columns_with_a_conflict(seed):
    rng = np.random.default_rng(seed)
    X = (rng.normal(size=(70, 260)) + 3 * rng.normal(size=(70, 1))) * (rng.random((70, 260)) < [0.02, 0.2][seed % 2])
    X[1], y = X[0], np.arange(70) % 5
    X[2:, 2:70] += np.eye(68)
    data, expected = make_dataset(X, y, weights=np.full(70, 1e9)), np.eye(5)[y]
    expected[:2, :2] = 0.5
    np.testing.assert_allclose(Logistic().predict(data, data, 0), expected, atol=1e-4)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_rare_columns_of_many_rows(n_classes, monkeypatch):
    monkeypatch.setattr(logistic, "_newton_limits", lambda *_: (0, 0))
    monkeypatch.setattr(blocks, "_MOST_CELLS", 0 if n_classes == 2 else 10_000)
    rng = np.random.default_rng(0)
    X = (rng.random((630, 12)) < np.linspace(0.05, 0.3, 12)) * rng.random((630, 12))
    data = halves(make_dataset(X, (X[:, 0] + rng.random(630) * n_classes).astype(int) % n_classes))
    np.testing.assert_allclose(Logistic().predict(*data, 0), obvious_logistic(*data), atol=1e-6)
    _, slopes = Logistic().coefficients(data[0])
    logs = np.log(Logistic().predict(*data, 0))
    scores = Encoding.fit(data[0]).columns(data[1].values, True).T @ slopes
    assert np.ptp(logs - logs.mean(axis=1, keepdims=True) - scores, axis=0).max() < 1e-9


def test_many_classes_from_the_discriminant(monkeypatch):
    monkeypatch.setattr(logistic, "_newton_limits", lambda *_: (0, 0))
    rng = np.random.default_rng(0)
    X = rng.normal(size=(430, 4))
    y = (X[:, 0] + rng.normal(size=430)).argsort().argsort() * 9 // 430
    data = halves(make_dataset(X, y))
    np.testing.assert_allclose(Logistic().predict(*data, 0), obvious_logistic(*data), atol=1e-6)


def test_the_loss_of_sure_predictions_is_within_its_stated_rounding_error():
    y = np.arange(2000) % 3
    rows = Rows.of(y, np.ones(len(y)), 3)
    scores = np.random.default_rng(0).random((3, len(y))) + 999.9 * np.eye(3)[:, y]
    state = new_state(rows)
    state[1:, SCORES, : len(y)] = scores[1:] - scores[0]
    assert row_losses(rows, state, np.empty((2, len(rows.weights)))) == pytest.approx(0, abs=rows.noise)


def test_a_test_value_of_any_size_gives_probabilities():
    X, y, _ = mixed_table(0, n_columns=2, n_classes=3)
    far = make_dataset([[1e308, 1e308], [-1e308, 1e308], [0, 0]], [0, 1, 2])
    assert Logistic().predict(make_dataset(X / 100, y), far, 0).sum(axis=1) == pytest.approx(1)


def test_the_classes_names_change_no_bit():
    X, y, nominal = mixed_table(0, n_classes=3)
    renamed = np.array([2, 0, 1])
    first, second = (Logistic().predict(*halves(make_dataset(X, z, nominal=nominal)), 0) for z in (y, renamed[y]))
    np.testing.assert_equal(first, second[:, renamed])


@pytest.mark.parametrize("n_classes", [2, 3, 4])
def test_a_class_that_training_lacks_is_never_predicted(n_classes):
    X, y, nominal = mixed_table(0, n_classes=n_classes)
    data = make_dataset(X, y, nominal=nominal)
    probabilities = Logistic().predict(data.take_rows(np.flatnonzero(y != 1)), data, 0)
    assert not probabilities[:, 1].any()
    assert probabilities.sum(axis=1) == pytest.approx(1)


def test_a_column_that_names_the_rows_is_ignored():
    X, y, _ = overlapping_table(0, 2)
    data = make_dataset(np.column_stack([X[:, 0], np.arange(len(y))]), y, nominal=[1])
    without = data.take_columns([0])
    np.testing.assert_equal(Logistic().predict(data, data, 0), Logistic().predict(without, without, 0))
