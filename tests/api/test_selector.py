import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, make_scorer
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import winnowlab as wl


@parametrize_with_checks([wl.Selector(), wl.Selector("info_gain", k=2)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_a_grid_search_tunes_nested_parameters():
    X, y = load_wine(return_X_y=True)
    grid = {"selector__k": [1, 6], "selector__method__neighbors": [3, 10]}
    search = GridSearchCV(make_pipeline(wl.Selector("relieff"), GaussianNB()), grid, cv=3).fit(X, y)
    best = search.best_estimator_["selector"]
    assert best.k == 6
    assert best.get_params()["method__neighbors"] == search.best_params_["selector__method__neighbors"]
    np.testing.assert_array_equal(best.scores_, wl.rank(X, best.method.ranker, target=y).scores)
    np.testing.assert_array_equal(best.transform(X), X[:, np.sort(np.argsort(-best.scores_)[:6])])


def test_parameters_of_the_cut_the_learner_and_an_outside_estimator_can_be_set():
    selector = wl.Selector("relieff").set_params(method__k=3, learner__trees=7)
    assert (str(selector.method), str(selector.learner)) == ("top(relieff, k=3)", "forest(trees=7)")
    selector = wl.Selector(wl.methods.Wrapper(learner=LogisticRegression())).set_params(method__learner__C=5)
    assert selector.method.learner.estimator.C == 5


def test_a_frame_keeps_its_names_types_and_index_and_a_new_label_is_no_error():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=80)
    frame = pd.DataFrame(
        {"noise": rng.normal(size=80), "colour": pd.Categorical(np.where(y, "red", "blue")), "count": y * 3},
        index=np.arange(80) + 100,
    )
    selector = wl.Selector("info_gain", k=2).set_output(transform="pandas").fit(frame, y)
    later = frame.assign(colour=pd.Categorical(["green"] * 80))
    pd.testing.assert_frame_equal(selector.transform(later), later[["colour", "count"]])
    assert list(selector.get_feature_names_out()) == ["colour", "count"]


@pytest.mark.parametrize(("library", "kind"), [("pandas", pd.DataFrame), ("polars", pl.DataFrame)])
def test_set_output_names_the_columns_of_an_array(library, kind):
    X, y = load_wine(return_X_y=True)
    out = wl.Selector("info_gain", k=2, keep=[0]).set_output(transform=library).fit_transform(X, y)
    assert isinstance(out, kind)
    assert list(out.columns) == ["x0", "x6"]


def test_groups_and_weights_arrive_by_metadata_routing():
    X, y = load_wine(return_X_y=True)
    groups, weights = np.arange(len(y)) % 9, 1.0 + 5 * (y == 2)
    with sklearn.config_context(enable_metadata_routing=True):
        selector = wl.Selector("info_gain", k=3).set_fit_request(groups=True, sample_weight=True)
        pipeline = make_pipeline(selector, GaussianNB().set_fit_request(sample_weight=False))
        scorer = make_scorer(accuracy_score).set_score_request(sample_weight=False)
        params = {"groups": groups, "sample_weight": weights}
        found = cross_validate(
            pipeline, X, y, cv=GroupKFold(3), params=params, scoring=scorer, return_estimator=True, return_indices=True
        )
    train = found["indices"]["train"][0]
    expected = wl.rank(X[train], "info_gain", target=y[train], weights=weights[train]).scores
    np.testing.assert_array_equal(found["estimator"][0][0].scores_, expected)


def test_it_pickles_without_its_rows():
    X = np.random.default_rng(0).normal(size=(20_000, 5))
    selector = wl.Selector("correlation", k=2).fit(X, X[:, 3] > 0)
    stored = pickle.dumps(selector)
    assert len(stored) < 10_000
    assert pickle.loads(stored).selection_.verdicts() == selector.selection_.verdicts()


def test_a_pipeline_goes_on_when_no_column_helps():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200, 6)), rng.integers(2, size=200)
    assert make_pipeline(wl.Selector(), LogisticRegression()).fit(X, y)[0].transform(X).shape == (200, 1)
    assert wl.Selector(min_features=0).fit_transform(X, y).shape == (200, 0)


def test_steps_are_replayed_and_new_columns_are_named():
    X, y = load_wine(return_X_y=True)
    scaled = wl.Selector("info_gain", k=2, steps=["scale"]).fit_transform(X, y)
    np.testing.assert_allclose(scaled.mean(axis=0), 0, atol=1e-9)
    assert list(wl.Selector("pca", k=2).fit(X, y).get_feature_names_out()) == ["PC1", "PC2"]


@pytest.mark.parametrize(
    "method", ["pca(k=2)", "top(variance, k=2)", "decorrelate(by=variation, k=2)", "chain(all, variance, k=2)"]
)
def test_a_method_that_ignores_the_target_needs_none(method, tmp_path):
    X, y = load_wine(return_X_y=True, as_frame=True)
    expected = wl.Selector(method).fit_transform(X.to_numpy(), y)
    np.testing.assert_array_equal(wl.Selector(method).fit_transform(X.to_numpy()), expected)
    selection = wl.select(X, method)
    assert "no target" in repr(selection)
    selection.save(tmp_path / "saved.json")
    np.testing.assert_allclose(wl.load(tmp_path / "saved.json").transform(X), expected)


def test_only_ranking_by_variance_needs_no_target_but_judging_it_does():
    X = load_wine(as_frame=True).data
    assert wl.rank(X, "variance").ranked[0] == "proline"
    for options in ({}, {"k": 2, "folds": 3}):
        with pytest.raises(wl.InputError, match="which column is the target"):
            wl.select(X, "variance", **options)
    with pytest.raises(ValueError, match="requires y"):
        wl.Selector("variance").fit(X)
