"""What only `auto` promises. test_top.py holds what it shares with `top(k=cv)`."""

import numpy as np
from scipy.sparse import csr_array
from sklearn.datasets import load_diabetes, make_friedman1

import winnowlab as wl
from benchmarks.quality_tasks import MADELON_RELEVANT, judge, task
from tests.support import make_dataset, needs_shared
from winnowlab.selectors.auto.sample import sampled


def kept(X, y, *method, **options):
    return set(wl.select(X, *method, target=y, **options).indices.tolist())


def test_it_finds_columns_that_matter_only_together_and_scores_them_far_above_noise():
    X = np.random.default_rng(0).normal(size=(500, 20))
    selection = wl.select(X, target=X[:, 3] * X[:, 11] > 0)
    assert list(selection.indices) == [3, 11]
    assert selection.scores[[3, 11]].min() > 5 * np.delete(selection.scores, [3, 11]).max()


def test_of_equal_columns_one_stays():
    X = np.random.default_rng(0).normal(size=(120, 6))
    selection = wl.select(np.hstack((X, X[:, :2])), target=X[:, 0] + X[:, 1] > 0)
    assert sorted(selection.indices % 6) == [0, 1]


def test_on_few_rows_columns_that_beat_every_shadow_stay_although_a_few_would_score_as_well():
    rng, y = np.random.default_rng(0), np.arange(60) % 2
    X = rng.normal(size=(60, 200)) + np.outer(3.0 * y, np.arange(200) < 12)
    columns = kept(X, y)
    assert columns <= set(range(12))
    assert len(columns) >= 10  # The last two might have beaten them by luck.


def test_it_screens_a_wide_sparse_table():
    rng = np.random.default_rng(0)
    X = rng.random((240, 3000)) < 0.02
    X[:, [5, 1500, 2999]] = rng.random((240, 3)) < 0.25
    assert kept(csr_array(X), X[:, [5, 1500, 2999]].any(axis=1)) == {5, 1500, 2999}


def test_k_is_the_exact_size_and_counts_forced_columns():
    X = np.random.default_rng(0).normal(size=(200, 8))
    assert kept(X, X[:, 1] + X[:, 6] > 0, k=3, keep=["c1"]) == {0, 1, 6}


def test_a_spent_budget_still_gives_an_answer_and_says_so():
    X = np.random.default_rng(0).normal(size=(300, 10))
    selection = wl.select(X, "auto(budget=1e-9)", target=X[:, 4] > 0)
    assert 4 in selection.indices
    assert "budget" in selection.choice.summary


def test_a_sample_of_many_rows_keeps_a_rare_class_whole():
    y = np.arange(60_000) % 600 == 0
    sample = sampled(make_dataset(np.arange(60_000.0)[:, np.newaxis], y), None, 0)
    assert sample.n_rows < 21_000
    assert sample.y.sum() == y.sum()


def test_on_friedmans_problem_it_keeps_the_real_columns_and_little_noise():
    columns = kept(*make_friedman1(500, 100, noise=1.0, random_state=0))
    assert columns >= set(range(5))
    assert len(columns) <= 5 + 2


def test_on_diabetes_it_keeps_little_of_the_added_noise():
    X, y = load_diabetes(return_X_y=True)
    columns = kept(np.hstack((X, np.random.default_rng(0).normal(size=(len(X), 100)))), y)
    assert columns >= {2, 8}  # body mass and triglycerides
    assert len(columns - set(range(10))) <= 2


@needs_shared
def test_on_madelon_it_keeps_no_probe_and_loses_nothing():
    rows = task("Madelon")
    columns = kept(rows.X, rows.y)
    assert columns <= MADELON_RELEVANT
    assert judge(rows, sorted(columns), 0) >= 0.955
