import dataclasses
import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.rankers import univariate_oracles as slow
from tests.support import (
    SHARED,
    WEKA_SETS,
    cuts_of,
    make_context,
    make_dataset,
    mixed_table,
    needs_shared,
    weka_reference,
)
from winnowlab.catalog.resolve import resolve
from winnowlab.core.errors import InputError
from winnowlab.data.loading.load import load
from winnowlab.data.views.bins import mdl_bins
from winnowlab.rankers.base import Ranker
from winnowlab.validation.folds import make_splits

NAMES = [*slow.OF_NUMBERS, *slow.OF_TABLES, "one_r", "mic"]


def scores_of(method, data, **context):
    return resolve(method, Ranker).rank(data, make_context(**context)).scores


@pytest.fixture(params=range(4))
def case(request):
    """A dense and a sparse Dataset with whole weights, and the same table with its rows repeated instead."""
    X, y, nominal = mixed_table(request.param, n_rows=50, n_classes=2 + request.param)
    copies = np.random.default_rng(request.param).integers(1, 2 + request.param, len(X))
    both = [make_dataset(X, y, nominal=nominal, weights=copies, sparse=sparse) for sparse in (False, True)]
    return both, X.repeat(copies, axis=0), y.repeat(copies)


def binned_columns(data):
    bins = data.view(mdl_bins)
    for column, x in enumerate(data.values.to_columns()):
        yield np.where(np.isnan(x), np.nan, np.searchsorted(cuts_of(bins, column), x))


@pytest.mark.parametrize("name", slow.OF_NUMBERS)
def test_moment_and_rank_scores_equal_the_obvious_versions(name, case):
    both, X, y = case
    expected = [slow.score_of_numbers(name, x, y, column in both[0].labels) for column, x in enumerate(X.T)]
    for data in both:
        assert_allclose(scores_of(name, data), expected, rtol=1e-10)


@pytest.mark.parametrize("missing", ["spread", "separate", "skip"])
@pytest.mark.parametrize("name", slow.OF_TABLES)
def test_table_scores_equal_the_obvious_versions(name, missing, case):
    both, X, y = case
    tables = [slow.class_table(x, y, missing) for x in binned_columns(make_dataset(X, y, nominal=both[0].labels))]
    expected = [slow.OF_TABLES[name](table) if len(table) > 1 else 0 for table in tables]
    for data in both:
        assert_allclose(scores_of(f"{name}(missing={missing})", data), expected, atol=1e-12)


@pytest.mark.parametrize(("alpha", "clumps"), [(0.6, 15), (0.7, 2)])
def test_mic_equals_the_plain_algorithm(alpha, clumps, case):
    both, X, y = case
    expected = [slow.mic(x, y, alpha, clumps) for x in X.T]
    for data in both:
        assert_allclose(scores_of(f"mic(alpha={alpha}, clumps={clumps})", data), expected, atol=1e-12)


@pytest.mark.parametrize("sparse", [False, True])
def test_mic_takes_labels_and_classes_in_sorted_order(sparse):
    X, y, _ = mixed_table(0, n_classes=5)
    X = np.clip(np.round(X[:, :1]), 0, 7)
    names, classes = np.random.default_rng(0).permutation(8), np.array([10, 2, 33, 4, 5])
    data = make_dataset(X, y, nominal=[0], sparse=sparse)
    target = dataclasses.replace(data.target, classes=tuple(map(str, classes)))
    renamed = data.replace(labels={0: tuple(f"v{name}" for name in names)}, target=target)
    known = ~np.isnan(X[:, 0])
    expected = slow.mic(names[X[known, 0].astype(int)], classes[y[known]], 0.6, 15)
    assert_allclose(scores_of("mic", renamed), expected, atol=1e-12)


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("order", ["folds", "time"])
@pytest.mark.parametrize("seed", range(3))
def test_one_r_equals_a_rule_fitted_on_each_fold(seed, order, sparse):
    X, y, nominal = mixed_table(seed, n_classes=2 + seed)
    X[:, 3] = np.round(X[:, 3] * 8)
    data = make_dataset(X, y, nominal=nominal, sparse=sparse, **{order: np.arange(len(X)) % 5})
    folds = "given" if order == "folds" else 4
    expected = [
        np.concatenate(
            [
                slow.one_r_predictions(x[train], y[train], x[test], column in nominal, 3) == y[test]
                for train, test, *_ in make_splits(data, folds)
            ]
        ).mean()
        for column, x in enumerate(X.T)
    ]
    assert_allclose(scores_of("one_r(bucket=3, ties=first)", data, folds=folds), expected)


def test_one_r_cannot_learn_a_class_from_other_rows_of_its_group():
    groups = np.arange(400) // 10
    data = make_dataset(groups[:, np.newaxis], groups % 2, nominal=[0])
    assert scores_of("one_r", data) == 1
    assert scores_of("one_r", data.replace(groups=groups)) == 0.5


def test_mic_refuses_grids_that_would_not_fit_in_memory():
    with pytest.raises(InputError, match="lower alpha"):
        scores_of("mic(alpha=1)", make_dataset(np.arange(20_000)[:, np.newaxis], np.arange(20_000) % 2))


def test_one_r_refuses_one_fold():
    with pytest.raises(InputError, match="folds cannot be 1"):
        resolve("one_r(folds=1)", Ranker)


@pytest.mark.parametrize("name", NAMES)
def test_names_of_classes_and_labels_do_not_matter(name):
    X, y, nominal = mixed_table(3, n_rows=40, n_columns=30, n_classes=2 if name == "mic" else 3, missing=0.3)
    nominal = [] if name == "mic" else nominal
    renamed = X.copy()
    renamed[:, nominal] = 2 - X[:, nominal]
    expected = scores_of(name, make_dataset(X, y, nominal=nominal))
    assert_allclose(scores_of(name, make_dataset(renamed, -y, nominal=nominal)), expected, rtol=1e-11)


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("name", NAMES)
def test_degenerate_columns_and_an_absent_class(name, sparse):
    X, y, nominal = mixed_table(1, n_rows=90, n_classes=3)
    lone = np.where(y == 1, X[:, 0], np.nan)
    X = np.column_stack([X, y * 0.1 + 0.1, lone, np.full(len(X), 0.1), np.full((len(X), 2), np.nan)])
    rows, nominal = np.flatnonzero(y), [*nominal, 10]
    ranking = resolve(name, Ranker).rank(
        make_dataset(X, y, nominal=nominal, sparse=sparse).take_rows(rows), make_context()
    )
    assert_allclose(ranking.scores, scores_of(name, make_dataset(X[rows], y[rows], nominal=nominal)), rtol=1e-12)
    assert not np.isnan(ranking.scores).any()
    assert ranking.order[-3:].tolist() == [8, 9, 10]
    assert not ranking.scores[-3:].any()
    assert ranking.order[0] == 6 or name in ("variance", "variation")


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("name", sorted(set(NAMES) - {"variance", "variation"}))
def test_scores_survive_huge_tiny_and_far_off_values(name, sparse):
    X, y, _ = mixed_table(2, n_classes=3)
    x = np.round(X[:, 0] * 16)
    columns = np.column_stack([x, x * 2.0**1016, x * 2.0**-1070, 2.0**40 + x / 1024, x / 1024 - 2.0**40])
    scores = scores_of(name, make_dataset(columns, y, sparse=sparse))
    assert scores[0] > 0
    assert_allclose(scores, scores[0], rtol=1e-12)


def test_variances_neither_cancel_nor_overflow():
    steps = np.arange(100) / 1024
    data = make_dataset(np.column_stack([2.0**40 + steps, steps * 1e155, steps * 1e300]), np.arange(100) % 2)
    variance = steps.var(ddof=1)
    assert_allclose(scores_of("variance", data), [variance, variance * 1e155 * 1e155, np.inf], rtol=1e-12)
    assert_allclose(scores_of("variation", data)[1:], steps.std(ddof=1) / steps.mean(), rtol=1e-12)


def test_variation_is_infinite_about_a_mean_of_zero_and_says_so():
    context = make_context()
    data = make_dataset([[-0.1], [-0.2], [0.3]], [0, 1, 1])
    assert resolve("variation", Ranker).rank(data, context).scores == np.inf
    assert "negative" in context.notices[0]


def test_weights_that_sum_to_one_give_the_plain_sample_variance():
    X, y, _ = mixed_table(0, missing=0)
    assert_allclose(scores_of("variance", make_dataset(X, y, weights=np.full(len(X), 1 / len(X)))), X.var(0, ddof=1))


@pytest.mark.parametrize("name", sorted(set(NAMES) - {"one_r"}))
def test_words_with_equal_counts_tie_exactly(name):
    rng, y = np.random.default_rng(0), np.arange(300) >= 100
    X = np.vstack([rng.permuted(np.tile(np.arange(rows)[:, np.newaxis] < 37, 20), axis=0) for rows in (100, 200)])
    scores = [scores_of(name, make_dataset(X, y, sparse=sparse)) for sparse in (False, True)]
    assert_array_equal(scores, scores[0][0])


@needs_shared
@pytest.mark.parametrize("name", WEKA_SETS)
def test_scores_equal_wekas(name):
    reference, data = weka_reference(name)
    expected = {ranker: np.array(list(scores.values())) for ranker, scores in reference["rankers"].items()}
    for ranker in ("info_gain", "gain_ratio", "symmetrical_uncertainty", "chi_squared", "correlation"):
        assert_allclose(scores_of(ranker, data), expected[ranker], rtol=0, atol=1e-9, err_msg=ranker)
    with_folds = data.replace(folds=np.array(reference["cv_folds_seed1"]))
    for key, ranker in [("oner_train", "one_r(folds=0, ties=first)"), ("oner_cv_seed1", "one_r(ties=first)")]:
        percentages = np.where(data.constant, 0, expected[key])
        assert_allclose(100 * scores_of(ranker, with_folds, folds="given"), percentages, rtol=0, atol=1e-9, err_msg=key)


@needs_shared
@pytest.mark.parametrize("name", WEKA_SETS)
def test_significance_is_the_published_mean_of_wekas_two_sums(name):
    reference, data = weka_reference(name)
    scores, wekas = scores_of("significance", data), list(reference["rankers"]["significance"].values())
    for column, x in enumerate(binned_columns(data)):
        table = slow.class_table(x, data.y, "spread")
        if len(table) == 1:
            assert scores[column] == 0
            continue
        by_bin, by_class = slow.total_variations(table), slow.total_variations(table.T)
        assert scores[column] == pytest.approx((np.mean(by_bin) + np.mean(by_class)) / 2, abs=1e-9)
        if not np.isnan(x).any():
            as_weka = sum(by_bin) / (len(by_bin) + 1) + sum(by_class) / (2 * len(by_class) + 2)
            assert as_weka == pytest.approx(wekas[column], abs=1e-9)


@needs_shared
@pytest.mark.parametrize("name", ["CM1", "KC1", "sonar", "wine"])
def test_mic_equals_minepys(name):
    reference = json.loads((SHARED / "reference" / "mic" / f"{name}.json").read_text())
    data = load(SHARED / reference["file"], target="first" if name == "wine" else "last")
    assert_allclose(scores_of("mic", data), reference["mic"], rtol=0, atol=1e-9)


@needs_shared
def test_mic_of_two_numeric_columns_equals_minepys():
    for pair in json.loads((SHARED / "reference" / "mic" / "pairs.json").read_text())["pairs"]:
        data = make_dataset(np.array(pair["x"])[:, np.newaxis], pair["y"])
        assert scores_of("mic", data)[0] == pytest.approx(pair["mic"], abs=1e-9), pair["name"]
