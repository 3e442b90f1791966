"""The promises that every method keeps. The catalog supplies the methods, so a new one joins without an edit."""

import dataclasses
import os
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

import winnowlab as wl
from tests.contract.examples import LEARNERS, RANKERS, SELECTORS, STEPS, example
from tests.support import make_dataset, make_numeric_dataset, mixed_numbers, mixed_table
from winnowlab.catalog.names import catalog
from winnowlab.catalog.resolve import resolve
from winnowlab.core import pool
from winnowlab.core.method import Method, Takes

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def each(methods, where=lambda method: True):
    return pytest.mark.parametrize("method", [method for method in methods if where(method)], ids=str)


def mixed(seed=0, **shape):
    X, y, nominal = mixed_table(seed, **{"n_rows": 60, "n_columns": 5} | shape)
    return X, y, nominal


def takes(method, trait):
    return all(trait in part.takes for part in method.parts())


def fitting(method, X, y, nominal, make=make_dataset, **options):
    """The table as a Dataset, less whatever the method declares that it cannot take."""
    X = X if takes(method, Takes.MISSING) else np.nan_to_num(X)
    y = y if takes(method, Takes.MANY_CLASSES) or make is make_numeric_dataset else y > 0
    options["sparse"] = options.get("sparse") and takes(method, Takes.SPARSE)
    options["weights"] = options.get("weights") if takes(method, Takes.WEIGHTS) else None
    return make(X, y, nominal=nominal if takes(method, Takes.NOMINAL) else (), **options)


def answer(method, data, **options):
    """A ranker's scores, a learner's scores in three folds, or a selector's columns."""
    if method.kind == "ranker":
        return wl.rank(data, method, **options).scores
    if method.kind == "learner":
        return wl.evaluate(data, "all", learner=method, measure="rmse", folds=3, **options).scores
    return wl.select(data, method, **options).indices


def assert_same(first, second):
    np.testing.assert_allclose(first, second, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("name", catalog())
def test_it_is_frozen_described_and_round_trips_as_text(name):
    method = example(name)
    assert resolve(str(method), Method) == method == pickle.loads(pickle.dumps(method))
    assert not type(method).__doc__.startswith(f"{type(method).__name__}(")
    assert all(field.metadata["about"].doc for field in dataclasses.fields(method))
    with pytest.raises(dataclasses.FrozenInstanceError):
        method.anything = 1


@each(RANKERS + SELECTORS + LEARNERS)
@pytest.mark.parametrize("n_classes", [2, 3])
def test_threads_and_storage_do_not_change_the_answer(method, n_classes, monkeypatch):
    monkeypatch.setattr(pool, "_LEAST_WORK", 1)
    X, y, nominal = mixed(n_classes=n_classes)
    weights = np.random.default_rng(0).uniform(0.5, 3, len(y))
    dense, sparse = (fitting(method, X, y, nominal, weights=weights, sparse=sparse) for sparse in (False, True))
    expected = answer(method, dense, jobs=1)
    assert not np.isnan(expected).any()
    np.testing.assert_array_equal(answer(method, fitting(method, X, y, nominal, weights=weights), jobs=3), expected)
    assert_same(answer(method, sparse, jobs=1), expected)


@each(RANKERS + SELECTORS + LEARNERS)
def test_a_numeric_target_is_taken_or_else_a_method_that_fits_is_named(method, monkeypatch):
    monkeypatch.setattr(pool, "_LEAST_WORK", 1)
    X, y, nominal = mixed_numbers(0, n_rows=60, n_columns=5)
    dense, sparse = (fitting(method, X, y, nominal, make_numeric_dataset, sparse=sparse) for sparse in (False, True))
    if getattr(method, "learner", None) == wl.methods.NaiveBayes():
        method = dataclasses.replace(method, learner=wl.methods.Ridge())
    if not takes(method, Takes.NUMERIC_TARGET):
        with pytest.raises(wl.InputError, match=r"is for classes only.*; use \w+"):
            answer(method, dense)
        return
    expected = answer(method, dense, jobs=1)
    assert len(expected)
    assert not np.isnan(expected).any()
    np.testing.assert_array_equal(answer(method, dense, jobs=3), expected)
    assert_same(answer(method, sparse, jobs=1), expected)


def test_the_hash_seed_does_not_change_the_answer():
    code = (
        "from tests.contract.test_every_method import *\n"
        "for method in RANKERS + SELECTORS: print(method, answer(method, fitting(method, *mixed())).tolist())"
    )
    first, second = (
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": seed}, text=True)
        for seed in "12"
    )
    assert first == second
    assert len(first.splitlines()) == len(RANKERS + SELECTORS)


@each(RANKERS + SELECTORS)
def test_test_rows_do_not_reach_the_selection(method):
    X, y, nominal = mixed(n_rows=90)
    folds = np.arange(90) % 2
    changed_X, changed_y = X.copy(), np.where(folds == 0, y[::-1], y)
    changed_X[folds == 0, :2] *= -100
    first, second = (
        wl.evaluate(fitting(method, X, y, nominal), method, folds=folds, learner="naive_bayes").folds[0].kept
        for X, y in ((X, y), (changed_X, changed_y))
    )
    assert first == second


@each(STEPS, lambda step: not step.runs_once)
def test_a_step_learns_nothing_from_test_rows(method):
    X, y, _ = mixed(n_rows=90)
    frame = (
        pd.DataFrame(np.abs(X)).add_prefix("x").assign(note=[f"row {n % 7} says w{label}" for n, label in enumerate(y)])
    )
    changed = frame.copy()
    changed.iloc[2::2, :5], changed.iloc[2::2, 5] = 1e3, "row unheard of"
    options = {"target": y, "folds": np.arange(90) % 2, "steps": [method], "learner": "logistic", "text": ["note"]}
    first, second = (wl.evaluate(table, "all", **options).folds[0].held_out for table in (frame, changed))
    np.testing.assert_array_equal(first.probabilities[0], second.probabilities[0])


@each(RANKERS + SELECTORS)
def test_random_classes_are_estimated_at_chance(method):
    rng = np.random.default_rng(0)
    k = 2 if method.kind == "ranker" or "exhaustive" in str(method) else None
    tables = [(rng.normal(size=(60, 30)), rng.permutation(np.arange(60) % 2)) for _ in range(4)]
    aucs = [wl.evaluate(X, method, k=k, target=y, folds=3, learner="naive_bayes").mean for X, y in tables]
    assert abs(np.mean(aucs) - 0.5) < 0.12


@each(RANKERS)
def test_constant_and_empty_columns_score_0_and_come_last(method):
    X, y, _ = mixed()
    X = np.column_stack([np.full(60, 3.0), np.full(60, np.nan), np.where(y, 1.0, np.nan), X])
    rankings = wl.rank(fitting(method, X, y, ()), method)
    assert list(rankings.scores[:2]) == [0, 0]
    assert {"c1", "c2"} <= set(rankings.ranked[-3:])
    assert len(rankings.ranked) == 8
    assert not np.isnan(rankings.scores).any()


@each(RANKERS, lambda ranker: ranker.uses_target)
def test_a_column_equal_to_the_class_comes_first(method):
    rng = np.random.default_rng(0)
    y = rng.permutation(np.arange(100) % 2)
    assert wl.rank(np.column_stack([rng.normal(size=(100, 14)), y]), method, target=y).ranked[0] == "c15"


@each(RANKERS, lambda ranker: ranker.univariate and ranker.name != "random")
def test_gaps_in_one_column_leave_the_others_alone_and_ties_go_to_the_lower_column(method):
    X, y, _ = mixed(missing=0)
    holed = np.where(np.arange(60) % 3, X[:, 1], np.nan if takes(method, Takes.MISSING) else 0)
    rankings = wl.rank(np.column_stack([X[:, 0], X, holed]), method, target=y)
    assert_same(rankings.scores[1:6], wl.rank(X, method, target=y).scores)
    assert rankings.ranked.index("c2") == rankings.ranked.index("c1") + 1


@each(RANKERS, lambda ranker: ranker.uses_target)
def test_small_differences_survive_beside_huge_values(method):
    rng = np.random.default_rng(0)
    y = np.arange(100) >= 50
    X = np.column_stack([rng.normal(size=(100, 12)), 1e9 + 0.001 * np.arange(100)])
    assert wl.rank(X, method, target=y).ranked[0] == "c13"


@each(RANKERS + SELECTORS + LEARNERS)
@pytest.mark.parametrize("unit", [1.7e308, 1e-320])
def test_the_largest_and_smallest_numbers_are_no_trouble(method, unit):
    rng = np.random.default_rng(0)
    y = rng.permutation(np.arange(60) < 20)
    X = np.column_stack([rng.normal(size=(60, 3)), unit * np.where(y, -1, 1) * rng.uniform(0.8, 1, 60)])
    found = answer(method, X, target=y)
    assert len(found)
    assert not np.isnan(found).any()


# MIC takes labels in sorted order by definition, and a network's random start follows the order of its inputs.
@each(RANKERS + SELECTORS + LEARNERS, lambda method: method.name not in ("mic", "michac", "mlp"))
@pytest.mark.parametrize("n_classes", [2, 3])
def test_what_labels_and_classes_are_called_does_not_matter(method, n_classes):
    X, y, nominal = mixed(n_classes=n_classes)
    renamed = X.copy()
    renamed[:, nominal] = (X[:, nominal] + 1) % 3
    expected = answer(method, fitting(method, X, y, nominal))
    found = answer(method, fitting(method, renamed, (y + 1) % n_classes, nominal))
    np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-9)


@each(RANKERS + SELECTORS)
def test_the_types_of_numbers_and_classes_do_not_matter(method):
    rng = np.random.default_rng(0)
    y = rng.permutation(np.arange(60) < 25)
    X = rng.random((60, 4)) < np.where(y[:, None], [0.9, 0.7, 0.5, 0.5], [0.1, 0.4, 0.5, 0.5])
    expected = answer(method, X.astype(float), target=y.astype(int))
    storage = csr_array if takes(method, Takes.SPARSE) else np.array
    tables = (X, np.asfortranarray(X, np.float32), X.astype(np.uint8), storage(X.astype(int)))
    for table, target in zip(tables, (y, np.where(y, "a", "b"), np.where(y, 1, -1), list(y)), strict=True):
        if isinstance(table, np.ndarray):
            table.flags.writeable = False
        assert_same(answer(method, table, target=target), expected)


@each(RANKERS + SELECTORS)
def test_rows_without_a_class_are_left_out_and_counted(method):
    X, y, _ = mixed(missing=0)
    unknown = np.arange(60) % 10 == 0
    assert_same(answer(method, X, target=np.where(unknown, np.nan, y)), answer(method, X[~unknown], target=y[~unknown]))
    assert any("6 rows" in notice for notice in wl.select(X, method, target=np.where(unknown, np.nan, y)).notices)


@each(RANKERS + SELECTORS)
def test_infinity_is_refused_with_its_place(method):
    X, y, _ = mixed(missing=0)
    X[6, 3] = np.inf
    with pytest.raises(wl.InputError, match=r"(?=.*c4)(?=.*row 7)"):
        wl.select(X, method, target=y)


@each(RANKERS + SELECTORS, lambda method: takes(method, Takes.NOMINAL))
def test_a_frame_goes_through_selector_and_a_new_label_is_no_error(method):
    X, y, _ = mixed(missing=0)
    colours = np.where(y, "red", "blue").astype(object)
    frame = pd.DataFrame(X[:, :2], columns=["a", "b"]).assign(colour=pd.Categorical(colours))
    selector = wl.Selector(method, keep=["colour"], learner="naive_bayes").set_output(transform="pandas").fit(frame, y)
    colours[0] = "green"
    later = frame.assign(colour=pd.Categorical(colours))
    out = pickle.loads(pickle.dumps(selector)).transform(later)
    assert list(out.columns) == list(selector.get_feature_names_out())
    assert list(out.colour[1:]) == list(colours[1:])
    assert wl.evaluate(later, method, target=y, folds=2, learner="naive_bayes").mean > 0.6


@each(SELECTORS)
def test_every_column_gets_a_reason_and_a_forced_one_stays(method):
    X, y, nominal = mixed()
    selection = wl.select(fitting(method, np.column_stack([X, np.ones(60)]), y, nominal), method, keep=["c5"])
    assert "c5" in selection.names
    assert len(selection.verdicts()) == 6
    assert all(verdict.reason for verdict in selection.verdicts())
    assert selection.choice.summary in " ".join(repr(selection).split())


@each(RANKERS + SELECTORS)
@pytest.mark.parametrize("n_columns", [1, 2])
@pytest.mark.parametrize("varies", [True, False])
def test_the_narrowest_tables_are_no_trouble(method, n_columns, varies):
    X, y, _ = mixed(missing=0)
    X = X[:, :n_columns] * varies
    selection = wl.select(X, method, target=y, learner="naive_bayes")
    assert selection.transform(X).shape == (60, len(selection.names))


@each(LEARNERS)
@pytest.mark.parametrize("n_columns", [5, 300])
def test_training_and_test_rows_may_be_stored_differently(method, n_columns):
    X, y, nominal = mixed(n_columns=n_columns)
    X[np.random.default_rng(0).random(X.shape) < 0.6] = 0
    dense, sparse = (fitting(method, X, y, nominal, sparse=sparse) for sparse in (False, True))
    expected, *others = (
        method.predict(train.take_rows(np.arange(40)), test.take_rows(np.arange(40, 60)), 0)
        for train, test in ((dense, dense), (dense, sparse), (sparse, dense))
    )
    for found in others:
        assert_same(found, expected)
