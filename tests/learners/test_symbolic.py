"""What C4.5 and RIPPER both promise."""

import numpy as np
import pytest

from tests.support import make_dataset, mixed_table
from winnowlab.core.pool import parallel_map, threads
from winnowlab.core.subsets import Moves
from winnowlab.learners.base import Learner
from winnowlab.learners.c45.learner import C45
from winnowlab.learners.ripper.learner import Ripper

pytestmark = pytest.mark.parametrize("learner", [C45(), C45(pruned=False), Ripper()], ids=repr)


def halves(data):
    return data.take_rows(range(0, data.n_rows, 2)), data.take_rows(range(1, data.n_rows, 2))


def random_case(seed):
    X, y, nominal = mixed_table(seed, 300, 9, 2 + seed % 3, 0.1 * (seed % 2))
    X[:, 7], X[:, 6] = 1, np.nan if seed % 2 else 0
    return (
        X,
        y,
        {"nominal": nominal, "weights": np.random.default_rng(seed).uniform(0.5, 3, 300) if seed % 4 > 1 else None},
    )


@pytest.mark.parametrize("seed", range(12))
def test_subsets_equal_refitting_and_sparse_equals_dense(learner, seed):
    X, y, options = random_case(seed)
    rng = np.random.default_rng(seed)
    parent = np.flatnonzero(rng.random(9) < 0.4)
    moves = Moves.of(parent, [[], parent, *(rng.permutation(9)[: rng.integers(1, 5)] for _ in range(10))])
    refitted = Learner.subset_predictor(learner, *halves(make_dataset(X, y, **options)), seed)(moves)
    for sparse in (False, True):
        predictor = learner.subset_predictor(*halves(make_dataset(X, y, sparse=sparse, **options)), seed)
        np.testing.assert_array_equal(predictor(moves), refitted)
    np.testing.assert_allclose(refitted.sum(axis=2), 1)


@pytest.mark.parametrize("seed", range(12))
def test_names_of_labels_and_classes_play_no_part(learner, seed):
    X, y, options = random_case(seed)
    before = learner.predict(*halves(make_dataset(X, y, **options)), seed)
    X[:, options["nominal"]] = (X[:, options["nominal"]] + 1) % 3
    after = learner.predict(*halves(make_dataset(X, -y, **options)), seed)
    np.testing.assert_allclose(after[:, ::-1], before, atol=1e-9)


@pytest.mark.parametrize("weight", [1e-9, 1 / 300, 0.3])
def test_weights_that_are_shares_still_count_as_rows(learner, weight):
    X, y, nominal = mixed_table(0, 300)
    plain, weighted = (make_dataset(X, y, nominal=nominal, weights=weights) for weights in (None, np.full(300, weight)))
    np.testing.assert_allclose(learner.predict(*halves(weighted), 0), learner.predict(*halves(plain), 0), atol=1e-9)


@pytest.mark.parametrize("n_rows", [1, 2, 3, 40])
def test_training_rows_of_one_class(learner, n_rows):
    X, y, nominal = mixed_table(0, 120, n_classes=3)
    data = make_dataset(X, y, nominal=nominal)
    assert learner.predict(data.take_rows(np.flatnonzero(y == 1)[:n_rows]), data, 0).tolist() == [[0, 1, 0]] * 120


@pytest.mark.parametrize("seed", range(4))
def test_earlier_calls_and_other_threads_change_nothing(learner, seed):
    X, y, options = random_case(seed)
    train, test = halves(make_dataset(X, y, **options))
    order = np.random.default_rng(seed).permutation(9)
    steps = [Moves.single(np.sort(order[:size]), np.arange(9)) for size in range(9)]
    with threads(3):
        shared = parallel_map(learner.subset_predictor(train, test, seed), steps * 2)
    np.testing.assert_array_equal(shared, list(map(Learner.subset_predictor(learner, train, test, seed), steps)) * 2)
