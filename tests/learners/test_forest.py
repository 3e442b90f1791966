import numpy as np
import pytest
from sklearn.datasets import make_friedman1
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeRegressor

import winnowlab as wl
from tests.support import SHARED, make_dataset, make_numeric_dataset, mixed_table, needs_shared
from winnowlab.learners.forest.learner import Forest
from winnowlab.validation.folds import make_splits


def split_mix(seed, draw):
    word = (seed + (draw + 1) * 0x9E3779B97F4A7C15) % 2**64
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    word = (word ^ word >> 27) * 0x94D049BB133111EB % 2**64
    return word ^ word >> 31


def slow_tree(x, by_class, queries):
    """A whole tree on one column: every cut is tried, with the missing values on the right and then on the left."""
    total, known = by_class.sum(axis=0), np.unique(x[~np.isnan(x)])
    cuts = [(cut, False) for cut in (known[1:] + known[:-1]) / 2]
    if np.isnan(x).any() and len(known):
        cuts += [(np.inf, False), *((cut, True) for cut, _ in cuts)]
    if not cuts or np.count_nonzero(total) == 1 or len(queries) == 0:
        return np.tile(total / total.sum(), (len(queries), 1))

    def sides(values, cut, missing_left):
        return np.where(np.isnan(values), missing_left, values <= cut)

    def purity(cut):
        left = by_class[sides(x, *cut)].sum(axis=0)
        return round(sum(part @ part / part.sum() for part in (left, total - left)), 9)

    cut, missing_left = max(cuts, key=purity)
    left = sides(x, cut, missing_left)
    if not np.isnan(x).any():
        missing_left = 2 * by_class[left].sum() > total.sum()
    asked_left, out = sides(queries, cut, missing_left), np.empty((len(queries), len(total)))
    for rows, asked in ((left, asked_left), (~left, ~asked_left)):
        out[asked] = slow_tree(x[rows], by_class[rows], queries[asked])
    return out


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize(("n_classes", "decimals"), [(2, 0), (2, 3), (4, 1), (3, 3), (20, 3)])
def test_a_tree_is_the_one_that_trying_every_cut_grows(n_classes, decimals, sparse):
    rng = np.random.default_rng(n_classes + decimals)
    y, weights = rng.integers(n_classes, size=260), rng.integers(1, 4, size=260)
    x = np.where(rng.random(260) < 0.1, np.nan, (rng.normal(size=260) + y).round(decimals) * (rng.random(260) < 0.8))
    data = make_dataset(x[:, None], y, weights=weights, sparse=sparse)
    draws = np.bincount([(split_mix(split_mix(7, 0), draw) >> 32) * 200 >> 32 for draw in range(200)], minlength=200)
    by_class = np.eye(n_classes)[y[:200]] * (weights[:200] * draws)[:, None]
    expected = slow_tree(x[:200][draws > 0], by_class[draws > 0], x[200:])
    found = Forest(trees=1).predict(data.take_rows(range(200)), data.take_rows(range(200, 260)), 7)
    np.testing.assert_allclose(found, expected, atol=1e-9)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("n_classes", [3, 12])
def test_walking_dense_rows_breaks_ties_as_the_buckets_of_sparse_ones_do(n_classes, weighted):
    rng = np.random.default_rng(n_classes)
    X = np.where(rng.random((300, 9)) < 0.2, np.nan, rng.normal(size=(300, 9)) * (rng.random((300, 9)) < 0.7))
    y, weights = rng.integers(n_classes, size=300), rng.choice([0.1, 0.7], 300) if weighted else None
    dense, sparse = (make_dataset(X, y, weights=weights, sparse=s) for s in (False, True))
    np.testing.assert_array_equal(
        Forest(trees=30).predict(dense, dense, 0), Forest(trees=30).predict(sparse, sparse, 0)
    )


@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_prediction_does_not_depend_on_the_other_test_rows(n_classes):
    X, y, nominal = mixed_table(0, n_rows=150, n_classes=n_classes)
    data = make_dataset(X, y, nominal=nominal)
    train, forest = data.take_rows(range(100)), Forest(trees=20)
    together = forest.predict(train, data.take_rows(range(100, 150)), 3)
    alone = [forest.predict(train, data.take_rows([row]), 3)[0] for row in range(100, 150)]
    np.testing.assert_array_equal(alone, together)


def test_a_cut_lies_midway_between_training_values_whatever_the_test_rows_hold():
    data = make_dataset(np.array([[0.0] * 20 + [10.0] * 20 + [1, 4.9, 5.1, 6]]).T, [0] * 20 + [1] * 20 + [1, 1, 0, 0])
    predicted = Forest().predict(data.take_rows(range(40)), data.take_rows(range(40, 44)), 0)
    np.testing.assert_array_equal(predicted[:, 1], [0, 0, 1, 1])


def test_one_split_parts_labels_that_no_threshold_could():
    labels = np.tile(np.arange(12), 20)
    data = make_dataset(labels[:, None], labels % 2, nominal=[0])
    np.testing.assert_array_equal(Forest(trees=5, depth=1).predict(data, data, 0)[:, 1], labels % 2)


def test_a_column_of_very_many_levels_is_learnt_row_by_row():
    rng = np.random.default_rng(0)
    x, y = rng.permutation(150_000), rng.integers(2, size=150_000)
    data = make_dataset(np.column_stack([x, rng.permutation(x)]), y)
    draws = {(split_mix(split_mix(1, 0), draw) >> 32) * len(y) >> 32 for draw in range(20)}
    predicted = Forest(trees=1).predict(data, data.take_rows(sorted(draws)), 1)
    np.testing.assert_array_equal(predicted[:, 1], y[sorted(draws)])


def test_importance_does_not_favour_columns_with_many_values():
    rng = np.random.default_rng(0)
    totals = np.zeros(3)
    for seed in range(60):
        X = np.column_stack([rng.integers(2, size=150), rng.normal(size=150), rng.integers(40, size=150)])
        totals += Forest(trees=30).importances(make_dataset(X, rng.integers(2, size=150), nominal=[2]), seed)
    assert np.abs(totals / 60).max() < 0.004  # Plain impurity gives the last two about 0.25 each.


def test_importance_is_not_earned_by_recognising_a_group():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(100), 8)
    X, y = rng.normal(size=(100, 5))[groups], rng.integers(2, size=100)[groups]
    assert Forest().importances(make_dataset(X, y), 0).sum() > 0.4
    assert Forest().importances(make_dataset(X, y, groups=groups), 0).sum() < 0.1


@needs_shared
def test_auc_is_that_of_scikit_learn_over_the_clean_nasa_sets():
    differences = []
    for path in sorted((SHARED / "data" / "nasa-clean").glob("*.arff")):
        data = wl.read(path)
        X, y, theirs = data.values.to_columns().T, data.y, []
        for train, test, _, fold in make_splits(data, 10):
            forest = RandomForestClassifier(random_state=fold).fit(X[train], y[train])
            theirs.append(roc_auc_score(y[test], forest.predict_proba(X[test])[:, 1]))
        differences.append(wl.evaluate(data, "all").mean - np.mean(theirs))
    assert len(differences) == 11
    assert abs(np.mean(differences)) < 0.01


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-9, 1.0), (1e200, 0)])
def test_a_regression_tree_is_the_one_that_scikit_learn_grows(scale, shift):
    rng = np.random.default_rng(0)
    x, weights = rng.permutation(260).astype(float), rng.integers(1, 4, size=260)
    y = np.sin(x / 20) + rng.normal(size=260)
    draws = np.bincount([(split_mix(split_mix(7, 0), draw) >> 32) * 200 >> 32 for draw in range(200)], minlength=200)
    tree = DecisionTreeRegressor(max_depth=4).fit(x[:200, None], y[:200], weights[:200] * draws)
    data = make_numeric_dataset(x[:, None], y * scale + shift, weights=weights)
    found = Forest(trees=1, depth=4).predict(data.take_rows(range(200)), data.take_rows(range(200, 260)), 7)
    np.testing.assert_allclose((found[:, 0] - shift) / scale, tree.predict(x[200:, None]), atol=1e-5)


def test_regression_is_as_good_as_scikit_learns_and_finds_the_columns_that_matter():
    X, y = make_friedman1(600, 15, noise=1, random_state=0)
    theirs = RandomForestRegressor(max_features=5, random_state=0).fit(X[:400], y[:400]).score(X[400:], y[400:])
    assert wl.evaluate(X[:400], "all", target=y[:400], test=(X[400:], y[400:])).mean == pytest.approx(theirs, abs=0.02)
    assert set(wl.rank(X, target=y).ranked[:5]) == {"c1", "c2", "c3", "c4", "c5"}
