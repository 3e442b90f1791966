import numpy as np
import pytest
from scipy.stats import ttest_rel

import winnowlab as wl
from winnowlab.validation.units import resamples

BAYES = {"learner": "naive_bayes"}


def patients(n_patients, n_each):
    """Noise, in which a patient's rows are nearly alike and have one class."""
    rng, patient = np.random.default_rng(0), np.arange(n_patients).repeat(n_each)
    X = rng.normal(size=(n_patients, 3))[patient] + 1e-3 * rng.normal(size=(len(patient), 3))
    return wl.read(X, target=patient % 2, groups=patient)


def rare(n_positive):
    y = np.arange(200) < n_positive
    return wl.read(np.random.default_rng(0).normal(size=(200, 3)) + np.outer(y, [3, 0, 0]), target=y)


@pytest.mark.parametrize(
    ("data", "lack"),
    [
        (patients(8, 25), "groups outside the commonest class, and has 4"),
        (rare(9), "rows outside the commonest class, and has 9"),
        (patients(20, 5), None),
        (rare(10), None),
    ],
)
def test_every_command_knows_too_few_rows_or_groups(data, lack):
    results = (
        wl.evaluate(data, "all", repeats=3, **BAYES),
        wl.diagnose(data, "fisher", **BAYES),
        wl.compare(data, ["all"], **BAYES),
        wl.compare(data, ["all", "top(random, k=1)"], repeats=3, **BAYES),
    )
    for result in results:
        assert ("too few rows" in repr(result)) == bool(lack)
        assert not lack or any(lack in notice for notice in result.notices)
    assert bool(results[-1].summary.collections[0].standings[0].pairs) != bool(lack)


def test_a_few_large_groups_that_hold_both_classes_are_enough():
    data = rare(100)
    assert not wl.evaluate(data.replace(groups=np.arange(200) % 3), "all", **BAYES).too_few_rows


def test_more_rows_of_the_same_patients_do_not_narrow_the_spread():
    few, many = (wl.evaluate(patients(30, n_each), "all", folds="loo", **BAYES).std for n_each in (1, 16))
    assert many == pytest.approx(few, rel=0.25)


def test_testing_the_same_rows_again_does_not_narrow_the_spread():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30, 2))
    options = {"target": X[:, 0] + 0.5 * rng.normal(size=30), "learner": "ridge"}
    once, often = (wl.evaluate(X, "all", repeats=repeats, **options).std for repeats in (1, 9))
    assert often == pytest.approx(once, rel=0.25)
    test = (X + 1, options["target"] + 1)
    (cell,) = wl.compare(X, "all", test=test, repeats=3, **options).summary.collections[0].data[0].cells
    assert cell.scores["r2"].std == wl.evaluate(X, "all", test=test, **options).std > 0.01


def test_a_resample_takes_units_whole():
    units = np.array([7, 3, 7, 5, 3, 7])
    for places in resamples(units, 0):
        times = np.bincount(places, minlength=6)
        assert (times[0], times[1]) == (times[2], times[4]) == (times[5], times[4])
        assert times[[0, 1, 3]].sum() == 3


@pytest.mark.parametrize("leave_one_out", [False, True])
def test_with_one_test_set_the_difference_has_the_interval_of_paired_rows(leave_one_out):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(160, 3))
    y = X @ [1, 0.3, 0.3] + rng.normal(size=160)
    split = {"folds": "loo"} if leave_one_out else {"test": (X[80:], y[80:])}
    found = wl.select(X[:80], "fisher", k=1, target=y[:80], learner="ridge", measure="mae", **split).estimate
    errors, errors_with_all = (
        np.concatenate([abs(fold.held_out.probabilities[:, 0] - fold.held_out.truth.y) for fold in one.folds])
        for one in (found, found.baseline)
    )
    lower, upper = ttest_rel(errors, errors_with_all).confidence_interval()
    assert found.difference.difference == pytest.approx((lower + upper) / 2)
    width = (upper - lower) * 2 ** (leave_one_out / 2)
    assert found.difference.upper - found.difference.lower == pytest.approx(width, rel=0.15)
    assert "95% interval" in repr(found)
