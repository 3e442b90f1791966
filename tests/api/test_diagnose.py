import json

import numpy as np
import pytest
from scipy.stats import t as student

import winnowlab as wl
from tests.support import SHARED, needs_shared
from winnowlab.api.diagnose import diagnose
from winnowlab.cli.app import run


def table(shifts, n_rows=200, seed=0):
    """Each column's classes lie this far apart."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(n_rows) % 2)
    return wl.read(rng.normal(size=(n_rows, len(shifts))) + np.outer(y, shifts), target=y)


@pytest.mark.parametrize(
    "options",
    [
        {"learner": "naive_bayes", "folds": 4, "repeats": 2},
        {"learner": "knn(k=3)", "measure": "error", "folds": 3, "repeats": 1, "steps": ["scale", "balance"]},
        {"learner": "forest", "folds": 2, "repeats": 1, "keep": "c4"},
        {"learner": "naive_bayes", "folds": "loo"},
        {"learner": "naive_bayes", "test": (np.random.default_rng(1).normal(size=(30, 4)), np.arange(30) % 2)},
    ],
)
def test_each_point_is_the_estimate_of_keeping_that_many(options):
    data = table([0.3, 1, 0, 0.5], 60)
    expected = [wl.evaluate(data, "fisher", k=k, **options).mean for k in (1, 2, 3, 4)]
    assert diagnose(data, "fisher", **options).scores == pytest.approx(expected, abs=1e-12)


def test_the_fall_has_the_corrected_standard_error():
    data, options = table([2, 2] + [0] * 20), {"learner": "knn", "folds": 5, "repeats": 2}
    found = diagnose(data, "fisher", **options).findings
    at_peak = wl.evaluate(data, "fisher", k=found.peak, baseline=True, **options)
    assert found.fall == pytest.approx(at_peak.difference.difference)
    assert found.fall_error * student.ppf(0.975, 9) == pytest.approx(at_peak.difference.upper - found.fall)
    assert found.errors[found.peak - 1] == pytest.approx(at_peak.scores.std(ddof=1) * np.sqrt(1 / 10 + 1 / 4))


@pytest.mark.parametrize("options", [{}, {"measure": "error"}, {"holdout": 0.33}, {"folds": "loo"}])
def test_noise_that_harms_the_learner_is_named(options):
    diagnosis = diagnose(table([2, 2] + [0] * 38), "fisher", learner="knn", **options)
    assert diagnosis.verdict == "falls"
    assert len(diagnosis.suspects) == 40 - diagnosis.findings.peak > 30
    assert not {"c1", "c2"} & set(diagnosis.suspects)
    assert diagnosis.sizes.tolist() == list(range(1, 41))


@pytest.mark.parametrize(
    ("shifts", "n_rows", "verdict"), [([0.8] * 8, 200, "rises"), ([9, 0, 0], 200, "flat"), ([1, 0], 12, "too few rows")]
)
def test_other_shapes_suspect_nothing(shifts, n_rows, verdict):
    diagnosis = diagnose(table(shifts, n_rows), "fisher", learner="naive_bayes")
    assert (diagnosis.verdict, diagnosis.suspects) == (verdict, [])
    assert "suspected" not in repr(diagnosis).lower()


@pytest.mark.parametrize("options", [{"repeats": 1}, {"holdout": 0.33, "repeats": 8}, {"folds": "loo"}])
def test_random_labels_give_chance_and_no_signal(options):
    found = [diagnose(table([0] * 300, 80, seed), "fisher", learner="naive_bayes", **options) for seed in range(18)]
    assert np.mean([one.scores for one in found]) == pytest.approx(0.5, abs=0.07)
    assert sum(one.verdict == "no signal" for one in found) >= 15


def test_a_numeric_target_is_judged_by_its_error():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(150, 30))
    diagnosis = diagnose(
        X, "correlation", target=X[:, 0] + X[:, 1] + rng.normal(0, 0.2, 150), learner="knn", measure="rmse"
    )
    assert (diagnosis.verdict, diagnosis.findings.peak) == ("falls", 2)
    assert diagnosis.scores[1] == diagnosis.scores.min()
    assert repr(diagnosis).startswith("The error rises after its low")


def test_sizes():
    data, options = table([1] * 100, 40), {"learner": "naive_bayes", "folds": 2, "repeats": 1}
    assert diagnose(data, "fisher", **options).sizes[[0, 1, -2, -1]].tolist() == [1, 2, 64, 100]
    assert len(diagnose(data, "fisher", sizes="all", **options).sizes) == 100
    assert diagnose(data, "fisher", sizes=[7, 3, 10**30], **options).sizes.tolist() == [3, 7, 100]


def test_threads_change_nothing():
    one, two = (diagnose(table([1, 1, 0], 60), "random", learner="knn", jobs=jobs).to_frame() for jobs in (1, 2))
    assert one.equals(two)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "cfs"}, "not a ranker"),
        ({"holdout": 0.3, "folds": 5}, "give one of them"),
        ({"holdout": 0}, "between 0 and 1"),
        ({"holdout": "a third"}, "between 0 and 1"),
        ({"repeats": 0}, "repeats is 0"),
        ({"sizes": [0]}, "above 0"),
        ({"sizes": "some"}, "give auto, all"),
        ({"sizes": "all"}, "the most is 2,000"),
    ],
)
def test_mistakes(options, message):
    with pytest.raises(wl.InputError, match=message):
        diagnose(table([0] * 2001, 20), **{"method": "fisher"} | options)


def test_the_command(capsys):
    command = [
        "diagnose",
        "builtin:planted",
        "-m",
        "info_gain",
        "--learner",
        "knn",
        "--sizes",
        "2,8",
        "--holdout",
        "0.3",
    ]
    assert run([*command, "--repeats", "5", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["verdict"], found["curve"]["size"], found["scheme"]) == ("falls", [2, 8, 30], "5 x 30% held out")
    assert sorted(found["suspects"]) == sorted(f"noise_{number}" for number in range(1, 23))
    assert run(command) == 0
    assert capsys.readouterr().out.startswith("The score falls after its peak: noise is suspected in 22 of 30 columns.")


@needs_shared
def test_wdbc_is_well_structured_as_in_the_paper():
    options = {"header": False, "target": "c2", "drop": "c1", "learner": "knn(k=3)", "measure": "accuracy"}
    diagnosis = diagnose(SHARED / "data" / "uci" / "wdbc.data", "fisher", holdout=1 / 3, **options)
    assert diagnosis.verdict == "rises"
    assert diagnosis.scores[-1] > 0.95
