import numpy as np
import pytest
from scipy.sparse import csr_array, issparse
from sklearn.svm import SVC, SVR

from tests.support import make_dataset
from winnowlab.core.pool import threads
from winnowlab.learners import kernel_machine, scikit
from winnowlab.learners.kernel_machine import KernelMachine
from winnowlab.learners.svm import Svm


def problem(n_rows, n_columns, n_classes):
    """Training rows, their targets and weights, and test rows. No classes means numbers."""
    rng = np.random.default_rng(n_rows)
    X = rng.normal(size=(n_rows + 150, n_columns)) * (rng.random((n_rows + 150, n_columns)) < 0.7)
    y = X[:n_rows, :3].sum(axis=1) + rng.normal(size=n_rows)
    y = y.argsort().argsort() * n_classes // n_rows if n_classes else y
    return X[:n_rows], y, rng.choice([0.5, 1, 2], n_rows), X[n_rows:]


@pytest.mark.parametrize("most_tabulated", [10, 1000])
@pytest.mark.parametrize("form", [np.asfortranarray, csr_array])
@pytest.mark.parametrize("shape", [(140, 4), (30, 50)])
@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize("n_classes", [0, 2, 5])
def test_gives_what_scikit_learn_does(n_classes, kernel, shape, form, most_tabulated, monkeypatch):
    monkeypatch.setattr(kernel_machine, "_MOST_TABULATED", most_tabulated)
    X, y, weights, asked = problem(*shape, n_classes)
    ours = KernelMachine(kernel, 0.7, None, regresses=not n_classes).fit(form(X), y, weights)
    theirs = (SVC if n_classes else SVR)(kernel=kernel, C=0.7, gamma="auto").fit(X, y, weights)
    answer = "decision_function" if n_classes else "predict"
    np.testing.assert_allclose(getattr(ours, answer)(form(asked)), getattr(theirs, answer)(asked), rtol=0, atol=1e-9)
    if kernel == "linear":
        np.testing.assert_allclose(ours.coef_, theirs.coef_, rtol=0, atol=1e-9)


@pytest.mark.parametrize("shape", [(700, 30), (150, 3000)])
def test_threads_give_the_same_bits(shape):
    X, y, weights, asked = problem(*shape, 3)
    found = []
    for jobs in (1, 4):
        with threads(jobs):
            found.append(KernelMachine("rbf", 1.0, None, regresses=False).fit(X, y, weights).decision_function(asked))
    np.testing.assert_array_equal(*found)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_a_table_that_goes_as_a_sparse_one_gives_the_same_scores(kernel, monkeypatch):
    X, y, weights, asked = problem(60, 40, 3)
    train, test = make_dataset(X, y, weights=weights), make_dataset(asked, np.arange(150) % 3)
    dense = Svm(kernel=kernel).predict(train, test, 0)
    monkeypatch.setattr(scikit, "_FEW_CELLS", 0)
    monkeypatch.setattr(scikit, "_SPARSE_SHARE", 1.0)
    assert issparse(Svm(kernel=kernel).fitted(train, 0)[0].kernel_.vectors)
    # Sparse columns are not centred, and the solver keeps its kernel in float32.
    np.testing.assert_allclose(Svm(kernel=kernel).predict(train, test, 0), dense, atol=1e-5)
