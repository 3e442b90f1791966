import numpy as np

import winnowlab as wl

X = np.arange(2000.0).reshape(1000, 2) / 7


def test_classes_keep_their_shares_and_a_rare_one_a_row():
    y = np.random.default_rng(0).permutation(np.repeat([0, 1, 2], [799, 200, 1]))
    data = wl.prepare(X, "sample(100)", target=y).data
    assert np.bincount(data.y).tolist() == [79, 20, 1]
    assert (np.diff(data.row_numbers) > 0).all()
    assert "sample dropped 900 rows." in data.notices


def test_the_seed_decides_and_a_small_table_stays_whole():
    rows = [wl.prepare(X, "sample(50)", target=X[:, 0], seed=seed).data.row_numbers.tolist() for seed in (0, 0, 1)]
    assert rows[0] == rows[1] != rows[2]
    assert wl.prepare(X, "sample", target=X[:, 0]).data.n_rows == 1000


def test_every_test_row_is_still_predicted():
    folds = wl.evaluate(X, "all", target=np.arange(1000) % 2, steps="sample(50)", folds=2, learner="naive_bayes").folds
    assert [len(fold.held_out.probabilities) for fold in folds] == [500, 500]
