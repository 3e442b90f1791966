"""Numeric targets from end to end: searches, steps, inspection, saved selections and studies."""

import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.datasets import load_diabetes
from sklearn.feature_selection import SelectKBest, SequentialFeatureSelector, f_regression
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import winnowlab as wl
from tests.support import make_context, make_numeric_dataset, mixed_numbers
from winnowlab.api.prepare import prepare
from winnowlab.catalog.names import of_kind
from winnowlab.catalog.resolve import resolve
from winnowlab.cli.app import run
from winnowlab.core.method import Method, Takes
from winnowlab.searches.base import Search
from winnowlab.selectors.base import SelectionMethod
from winnowlab.validation.folds import make_splits
from winnowlab.validation.measures.base import Measure, Truth

FRAME = load_diabetes(as_frame=True).frame
X, Y = FRAME.drop(columns="target").to_numpy(), FRAME["target"].to_numpy()
DATA = wl.read(FRAME, target="target")
RIDGE = make_pipeline(StandardScaler(), Ridge())


@pytest.mark.parametrize(
    ("name", "reference"),
    [("r2", metrics.r2_score), ("mae", metrics.mean_absolute_error), ("rmse", metrics.root_mean_squared_error)],
)
def test_measures_equal_scikit_learn(name, reference):
    rng = np.random.default_rng(0)
    predictions, weights = Y + rng.normal(size=(3, len(Y))) * [[1], [50], [500]], rng.random(len(Y))
    found = resolve(name, Measure).score_each(Truth(Y, weights, 0), predictions[..., None])
    np.testing.assert_allclose(found, [reference(Y, one, sample_weight=weights) for one in predictions])


def test_folds_spread_the_numbers_evenly():
    means = [Y[split.test].mean() for split in make_splits(DATA, 10, repeats=3)]
    assert np.std(means) < 0.3 * Y.std() / np.sqrt(len(Y) / 10)


def test_an_estimate_equals_scikit_learns():
    found = wl.evaluate(DATA, "top(fisher, k=4)", learner="ridge", folds=KFold(5))
    wanted = cross_val_score(make_pipeline(SelectKBest(f_regression, k=4), RIDGE), X, Y, cv=KFold(5))
    assert found.mean == pytest.approx(wanted.mean())


def test_r2_is_pooled_over_folds_too_small_for_it():
    y = X[:24, 2] + np.random.default_rng(0).normal(scale=0.01, size=24)
    found = wl.compare([(X[:24, 2:3], y)], ["all"], learner="ridge")
    rows = found.predictions()
    assert found.to_frame()["r2"][0] == pytest.approx(metrics.r2_score(rows["actual"], rows["predicted"]))


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_a_wrapper_equals_the_sequential_selector(direction):
    wanted = SequentialFeatureSelector(RIDGE, n_features_to_select=6, direction=direction, cv=KFold(3)).fit(X, Y)
    wrapper = resolve(f"wrapper(search={direction}, pool=False, k=6)", SelectionMethod)
    assert (
        wrapper.choose(DATA, make_context("ridge", "r2", folds=KFold(3))).columns.tolist()
        == wanted.get_support(indices=True).tolist()
    )


@pytest.mark.parametrize("search", of_kind(Search))
@pytest.mark.parametrize("measure", ["r2", "mae"])
def test_every_search_finds_the_planted_columns(search, measure):
    table = np.random.default_rng(0).normal(size=(100, 6))
    y = 1000 * (table[:, 1] - table[:, 3] + table[:, 5] / 10)
    found = wl.select(table[:, :5], f"wrapper(search={search})", target=y, learner="ridge", measure=measure, k=2)
    assert list(found.indices) == [1, 3]


def test_cfs_finds_the_subset_of_the_highest_merit_by_correlations():
    alike = np.abs(np.corrcoef(FRAME.to_numpy().T))
    subsets = [list(one) for size in range(1, 11) for one in itertools.combinations(range(10), size)]
    best = max(subsets, key=lambda one: alike[-1, one].sum() / np.sqrt(alike[np.ix_(one, one)].sum()))
    assert list(wl.select(DATA, "cfs(search=exhaustive, locally_predictive=False)").indices) == best


@pytest.mark.parametrize("method", ["cfs", "decorrelate", "michac", "chain(top(kendall, k=4), cfs)", "pca"])
def test_selectors_take_labels_and_gaps_dense_or_sparse(method):
    table, y, nominal = mixed_numbers(0)
    dense, sparse = (wl.select(make_numeric_dataset(table, y, nominal=nominal, sparse=s), method) for s in (0, 1))
    assert dense.names == sparse.names
    assert dense.names[0] == ("PC1" if method == "pca" else "c1")


def test_an_outside_selector_gets_the_numbers():
    wanted = SelectKBest(f_regression, k=3).fit(X, Y).get_support(indices=True)
    assert list(wl.select(DATA, SelectKBest(f_regression, k=3)).indices) == wanted.tolist()


def test_each_refusal_names_methods_of_its_kind_that_fit():
    everything = of_kind(Method)
    for method in everything.values():
        for lacking in ~method.takes & (Takes.CLASSES | Takes.NUMERIC_TARGET):
            others = [everything[name] for name in method.stand_in.replace(" or ", ", ").split(", ") if name]
            assert others or method.kind == "step"
            kinds = {"selector", "ranker"} if method.kind == "selector" else {method.kind}
            assert all(other.kind in kinds and lacking in other.takes for other in others), method


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("info_gain", {}, "info_gain is for classes only, and the target 'target' holds numbers; use .*mic"),
        ("consistency", {}, "use .*cfs"),
        ("wrapper", {"learner": "logistic"}, "use ridge"),
        ("wrapper(measure=auc)", {}, "use r2"),
        ("cfs", {"steps": "balance"}, "balance is for classes only.*leave it out"),
    ],
)
def test_methods_for_classes_refuse(method, options, message):
    with pytest.raises(wl.InputError, match=message):
        wl.select(DATA, method, **options)


def test_label_noise_is_a_share_of_the_range():
    noise = prepare(DATA, "add_noise(labels=0.1)").data.outcome - Y
    assert noise.std() == pytest.approx(0.1 * np.ptp(Y), rel=0.1)


def test_clean_drops_repeats_and_keeps_other_numbers_of_equal_rows():
    frame = pd.DataFrame({"x": [1, 1, 1, 2], "y": [0.5, 0.5, 0.7, 0.9]})
    assert prepare(frame, "clean", target="y").data.outcome.tolist() == [0.5, 0.7, 0.9]
    found = wl.inspect(frame, target="y")
    assert (found.repeated_rows, found.conflicting_rows, found.task, found.classes) == (1, 0, "numbers", {})
    assert found.numbers["median"] == pytest.approx(0.6)


def test_words_predict_numbers():
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice([f"w{number}" for number in range(30)], 8)) for _ in range(100)]
    frame = pd.DataFrame({"note": texts, "y": [("w7" in text) + rng.normal(scale=0.1) for text in texts]})
    assert wl.select(frame, "correlation", target="y", k=1, steps="words", text=["note"]).names == ["w7"]


def test_a_column_made_from_the_target_gives_it_away():
    rng = np.random.default_rng(0)
    frame = FRAME.assign(
        inverse=1 / Y,
        band=pd.qcut(Y, 20).astype(str),
        related=Y + rng.normal(scale=30, size=len(Y)),
        city=rng.choice(list("abc"), len(Y)),
    )
    assert wl.inspect(frame, target="target").giveaways == ("inverse", "band")


def test_a_saved_selection_keeps_the_task_and_writes_the_numbers(tmp_path):
    frame = FRAME.assign(target=Y / 8)
    frame.to_csv(tmp_path / "new.csv", index=False)
    chosen = wl.select(frame, "cfs", target="target")
    chosen.save(tmp_path / "chosen.json")
    for ending in ("csv", "arff", "parquet"):
        run(["apply", str(tmp_path / "chosen.json"), str(tmp_path / "new.csv"), "--out", str(tmp_path / f"a.{ending}")])
        written = wl.read(tmp_path / f"a.{ending}", target="target")
        assert (list(written.names), written.outcome.tolist()) == (chosen.names, (Y / 8).tolist())


@pytest.mark.parametrize(
    "options", [{"folds": 3}, {"holdout": 0.3, "repeats": 2}, {"bootstrap": 3}, {"test": FRAME[:99]}]
)
def test_a_study_scores_its_own_predictions_by_r2(options):
    found = wl.compare(DATA, ["top(random, k=1)", "cfs"], learner="ridge", **options)
    rows = pd.DataFrame(found.predictions()).query("method == 'cfs'")
    assert (rows["actual"] == Y[rows["row"]]).all()
    by_fold = [metrics.r2_score(fold["actual"], fold["predicted"]) for _, fold in rows.groupby(["repeat", "fold"])]
    best = found.summary.collections[0].standings[0].places[0]
    assert (best.method, best.score) == ("cfs", pytest.approx(np.mean(by_fold)))
    assert "(numbers)" in str(found)


def test_the_store_tells_targets_apart(tmp_path):
    def reused(y):
        return wl.compare([(X, y)], ["cfs"], learner="ridge", folds=2, out=tmp_path, predictions=True).summary.n_reused

    assert [reused(Y), reused(Y), reused(2 * Y)] == [0, 2, 0]


def test_a_study_has_one_task():
    with pytest.raises(wl.InputError, match=r"holds classes, and that of .* numbers"):
        wl.compare([DATA, "builtin:wine"], ["all"])


@pytest.mark.parametrize(("unit", "form"), [(1e-9, "#.4g"), (1e3, ",.0f")])
def test_an_error_keeps_its_digits_in_any_unit(unit, form):
    options = {"target": Y * unit, "learner": "ridge", "measure": "rmse", "folds": 3}
    found = wl.evaluate(X, "top(fisher, k=1)", baseline=True, **options)
    assert f" {found.mean:{form}} " in repr(found)
    assert f"columns: {found.difference.difference:+{form}} (" in repr(found)
    assert f"rmse {found.mean:{form}}." in repr(wl.compare(X, "top(fisher, k=1)", **options))
