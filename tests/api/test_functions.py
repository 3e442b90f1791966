import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.metrics import accuracy_score, confusion_matrix, roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

import winnowlab as wl


@pytest.fixture
def customers():
    rng = np.random.default_rng(0)
    left, spend = rng.integers(2, size=120), rng.normal(size=120)
    columns = {"customer_id": [f"C{n:04}" for n in range(120)], "left": left, "spend": spend + 2 * left}
    return pd.DataFrame(columns | {"flat": 1, "spend_again": spend + 1.5 * left, "age": rng.normal(size=120)})


def test_the_frame_says_what_became_of_every_column(customers):
    selection = wl.select(customers, "correlation", target="left", k=1)
    frame = selection.to_frame().set_index("column")
    assert list(customers.columns[selection.indices]) == selection.names == ["spend"]
    assert list(frame.index) == ["spend", "spend_again", "age", "flat", "customer_id", "left"]
    assert list(frame.status) == ["kept", "dropped", "dropped", "dropped", "set aside", "set aside"]
    assert list(frame.reason[["flat", "customer_id", "left"]]) == ["constant", "identifier", "target"]
    assert frame.most_like["spend_again"] == "spend"
    assert frame.correlation["spend_again"] == pytest.approx(customers.spend.corr(customers.spend_again))


def test_a_column_that_gives_the_target_away_is_pointed_out(customers):
    selection = wl.select(customers.assign(refund=customers.left * 9.5), "correlation", target="left", k=1)
    assert any("refund" in notice for notice in selection.notices)


@pytest.mark.parametrize("method", [SelectKBest(k=3), wl.methods.Top(f_classif, k=3), "top(fisher, k=3)"], ids=str)
def test_evaluate_gives_the_numbers_of_a_scikit_learn_pipeline(method):
    X, y = load_wine(return_X_y=True)
    folds, pipeline = StratifiedKFold(5, shuffle=True, random_state=0), make_pipeline(SelectKBest(k=3), GaussianNB())
    found = wl.evaluate(X, method, target=y, learner=GaussianNB(), measure="accuracy", folds=folds)
    expected = cross_val_score(pipeline, X, y, cv=folds)
    np.testing.assert_allclose(found.scores, expected)
    assert (found.mean, found.std) == pytest.approx((expected.mean(), expected.std(ddof=1)))
    np.testing.assert_array_equal(found.confusion, confusion_matrix(y, cross_val_predict(pipeline, X, y, cv=folds)))
    recalls = cross_val_score(pipeline, X, y, cv=folds, scoring=lambda m, X, y: np.mean(m.predict(X[y == 2]) == 2))
    assert found.by_class()["recall"]["2"] == pytest.approx(recalls.mean())


def test_a_test_set_is_scored_once_and_has_a_spread():
    X, y = load_wine(return_X_y=True)
    model = make_pipeline(SelectKBest(k=2), GaussianNB()).fit(X[::2], y[::2])
    found = wl.evaluate(X[::2], "fisher", k=2, target=y[::2], test=(X[1::2], y[1::2]), learner=GaussianNB())
    assert found.mean == pytest.approx(
        roc_auc_score(y[1::2], model.predict_proba(X[1::2]), multi_class="ovr", average="weighted")
    )
    assert found.score("accuracy") == pytest.approx(accuracy_score(y[1::2], model.predict(X[1::2])))
    assert 0 < found.std < 0.05


def test_leaving_one_out_pools_and_an_empty_selection_is_at_chance(customers):
    assert wl.evaluate(customers, "correlation", k=1, target="left", folds="loo", learner="logistic").mean > 0.85
    assert wl.evaluate(customers, "top(correlation, threshold=2)", target="left", folds="loo").mean == 0.5


def test_folds_without_the_rare_class_are_left_out_of_the_mean():
    X = np.random.default_rng(0).normal(size=(200, 2))
    found = wl.evaluate(X, "all", target=np.arange(200) < 4)
    assert found.mean == pytest.approx(np.nanmean(found.scores))
    assert "undefined in 6 folds" in found.notices[-1]
    assert "too few rows" in repr(found)


def test_the_default_selection_on_wide_noise_is_estimated_at_chance():
    rng = np.random.default_rng(0)
    assert abs(wl.evaluate(rng.normal(size=(60, 2000)), target=np.arange(60) % 2, folds=5).mean - 0.5) < 0.15


def test_a_users_function_sees_only_training_rows_of_whole_groups():
    groups, seen = np.arange(120) // 4, []

    def spy(X, y):
        seen.append(np.bincount(X[:, 0].astype(int), minlength=30))
        return [1.0, 0.0]

    wl.evaluate(np.column_stack([groups, np.arange(120) % 3]), spy, target=groups % 2, groups=groups, folds=3)
    assert len(seen) == 3 * (1 + 5)
    assert all(set(counts) == {0, 4} for counts in seen)


def test_a_function_with_the_wrong_result_or_no_weights_is_refused(customers):
    with pytest.raises(wl.InputError, match="one number for each of 4 columns"):
        wl.rank(customers, lambda X, y: [1, 2], target="left")
    with pytest.raises(wl.InputError, match="takes no sample_weight"):
        wl.rank(customers, f_classif, target="left", weights=np.arange(120) + 1)


def test_a_spent_budget_still_gives_a_selection(customers):
    selection = wl.select(customers, "wrapper(learner=naive_bayes)", target="left", keep="age", folds=5, budget=1e-9)
    assert "age" in selection.names
    assert selection.estimate is None
    assert "The budget left no time for an estimate." in selection.notices
    assert len(wl.select(customers, "cfs", target="left", folds=5, repeats=1, budget=600).estimate.folds) == 5
    with pytest.raises(wl.InputError, match="takes no budget"):
        wl.select(customers, "gini", target="left", budget=5)


def test_copies_of_a_row_do_not_test_each_other():
    rng = np.random.default_rng(0)
    X, y = np.tile(rng.normal(size=(200, 6)), (2, 1)), np.tile(rng.integers(2, size=200), 2)
    found = wl.evaluate(X, "all", target=y)
    assert abs(found.mean - 0.5) < 0.1
    assert "200 repeated rows" in found.notices[0]
    assert wl.compare([(X, y)], ["all"]).to_frame()["auc"][0] == pytest.approx(found.mean)
    assert wl.evaluate(X, "all", target=y, groups="none").mean > 0.9
    assert not wl.evaluate(X[:, :3] > 0, "all", target=y).notices


def test_leaving_one_out_on_noise_is_at_chance():
    tables = np.random.default_rng(0).normal(size=(5, 60, 3))
    aucs = [wl.evaluate(X, "all", target=np.arange(60) % 2, folds="loo", learner="c45").mean for X in tables]
    assert abs(np.mean(aucs) - 0.5) < 0.1


@pytest.mark.parametrize("method", ["top(gini)", "one_r", "wrapper(learner=naive_bayes)"])
def test_a_few_distinct_times_are_enough(customers, method):
    assert len(wl.evaluate(customers, method, target="left", time=np.arange(120) // 30).folds) == 3


def test_a_given_positive_class_counts_among_three():
    options = {"learner": "naive_bayes", "measure": "recall", "k": 1}
    recalls = wl.evaluate("builtin:wine", "gini", **options).by_class()["recall"]
    for label in list(recalls)[:3]:
        assert wl.evaluate("builtin:wine", "gini", positive=label, **options).mean == recalls[label]


def test_a_test_set_may_not_share_groups_or_bring_new_classes(customers):
    monthly = pd.concat([customers] * 3)
    with pytest.raises(wl.InputError, match="shares 120 groups of 'customer_id'"):
        wl.evaluate(monthly, "all", target="left", test=customers)
    with pytest.raises(wl.InputError, match="has the class '2', and training has '0', '1'"):
        wl.evaluate(customers, "all", target="left", test=customers.assign(left=customers.left * 2))
    with pytest.raises(wl.InputError, match="one or the other"):
        wl.evaluate(customers, "all", target="left", test=customers, folds=3)


def test_names_stay_text_in_a_terminal_and_a_notebook():
    frame = pd.DataFrame({"<b>[red]\x1b[2J": np.arange(20) % 4, "y": np.arange(20) % 2})
    rankings = wl.rank(frame, "gini", target="y")
    assert "<b>[red]\\x1b[2J" in repr(rankings)
    assert "&lt;b&gt;[red]" in rankings._repr_html_()


def test_some_columns_of_a_dataset_can_be_selected_from():
    some = wl.read("builtin:wine").take_columns([2, 12])
    selection = wl.select(some, "variance", k=1)
    assert (selection.names, list(selection.indices)) == (["proline"], [1])
