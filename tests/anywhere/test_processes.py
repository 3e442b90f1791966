import multiprocessing

import joblib
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

import winnowlab as wl
from tests.support import ROOT, mixed_table

CHURN = ROOT / "examples" / "churn.csv"
OPTIONS = {"target": "left", "drop": "exit_survey", "jobs": 2}


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_joblib_gives_the_same_scores(backend):
    X, y, _ = mixed_table(0, missing=0)
    model = make_pipeline(wl.Selector("forest_importance", k=2, n_jobs=2), GaussianNB())
    with joblib.parallel_config(backend):
        scores = cross_val_score(model, X, y, cv=4, n_jobs=2, error_score="raise")
    assert scores.tolist() == cross_val_score(model, X, y, cv=4).tolist()


def from_a_file_and_a_frame(folder):
    selection = wl.select(CHURN, "forest_importance", k=3, **OPTIONS)
    selection.recipe.write(CHURN, folder / "small.csv")
    frame = pd.read_csv(CHURN)
    selector = wl.Selector("info_gain", k=2, drop="exit_survey").fit(frame.drop(columns="left"), frame["left"])
    comparison = wl.compare(CHURN, ["all", "fisher"], k=2, learner="naive_bayes", folds=2, **OPTIONS)
    with pytest.raises(wl.InputError, match="did you mean 'left'"):
        wl.read(CHURN, target="lefft")
    return (
        selection.scores.tolist(),
        (folder / "small.csv").read_bytes(),
        selector.transform(frame.drop(columns="left")).to_dict(),
        comparison.to_frame()["auc"].tolist(),
        repr(wl.inspect(CHURN)),
    )


def prepare_a_file():
    wl.prepare(CHURN, ["impute"])


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="this system cannot fork")
def test_a_fork_that_follows_the_same_work_gives_the_same_results(tmp_path):
    expected = from_a_file_and_a_frame(tmp_path)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(from_a_file_and_a_frame, [tmp_path]).get(timeout=200) == expected
        with pytest.raises(wl.InputError, match="spawn"):
            pool.apply_async(prepare_a_file).get(timeout=200)
