import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import eye_array

from tests.rankers.univariate_oracles import imputed
from tests.selectors.test_redundancy_selectors import choose
from tests.support import WEKA_SETS, make_dataset, mixed_table, needs_shared, weka_reference
from winnowlab.core.errors import InputError
from winnowlab.data.loading.load import load
from winnowlab.selectors.projection import Projection


def standardised(X, nominal):
    columns = []
    for column, x in enumerate(X.T):
        x = imputed(x, column in nominal)
        columns += [x == label for label in np.unique(x)] if column in nominal and len(set(x)) > 2 else [x]
    encoded = np.array(columns, float).T
    return (encoded - encoded.mean(axis=0)) / encoded.std(axis=0, ddof=1)


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize(("shape", "k"), [((80, 9), None), ((30, 60), None), ((260, 130), 2), ((210, 150), 2)])
def test_components_equal_the_svd_of_the_repeated_rows(shape, k, sparse):
    X, y, nominal = mixed_table(0, *shape)
    X[:, 0] += 1000
    copies = np.random.default_rng(0).integers(1, 4, len(X))
    left, singular, _ = np.linalg.svd(standardised(X.repeat(copies, axis=0), nominal), full_matrices=False)
    count = k or np.searchsorted((singular**2).cumsum() / (singular**2).sum(), 0.95) + 1
    data = make_dataset(X, y, nominal=nominal, weights=copies, sparse=sparse)
    choice = choose(f"pca(k={k})", data)
    made = choice.apply(data).values.to_columns().T.repeat(copies, axis=0)
    assert_allclose(choice.projection.eigenvalues[:count], singular[:count] ** 2 / (copies.sum() - 1), atol=1e-9)
    assert_allclose(made * np.sign(made[0] * left[0, :count]), (left * singular)[:, :count], atol=1e-8)
    assert "new columns" in choice.summary


def test_new_rows_and_a_saved_state_give_the_same_components():
    X, y, nominal = mixed_table(1)
    data, sparse = (make_dataset(X, y, nominal=nominal, sparse=sparse) for sparse in (False, True))
    choice = choose("pca(k=4)", data, keep=("c3",))
    whole = choice.apply(data)
    assert (whole.names, list(whole.labels)) == (("c3", "PC1", "PC2", "PC3"), [0])
    assert_array_equal(whole.values.to_columns()[0], X[:, 2])
    restored = Projection.from_state(json.loads(json.dumps(choice.projection.state(), allow_nan=False)))
    for projection in (restored, choose("pca(k=4)", sparse, keep=("c3",)).projection):
        assert_allclose(
            projection.apply(sparse.take_rows([5, 2])).values.to_columns(), whole.values.to_columns()[:, [5, 2]]
        )


def test_a_state_that_points_past_its_columns_is_refused():
    state = choose("pca", make_dataset(*mixed_table(0)[:2])).projection.state()
    state["encoding"]["sources"][0] = 99
    with pytest.raises(ValueError, match="do not fit"):
        Projection.from_state(state)


def test_a_matrix_too_large_to_decompose_is_refused():
    with pytest.raises(InputError, match="give k"):
        choose("pca", load(eye_array(9000, format="csr"), target=np.arange(9000) % 2))


@needs_shared
@pytest.mark.parametrize("name", WEKA_SETS)
def test_eigenvalues_equal_wekas(name):
    reference, data = weka_reference(name)
    choice = choose("pca", data)
    assert_allclose(choice.projection.eigenvalues, reference["pca"]["eigenvalues"], rtol=0, atol=1e-9)
    assert choice.apply(data).n_features == reference["pca"]["n_components"]
