"""RIPPER beside Weka's JRip, and beside the obvious version."""

import numpy as np
import pytest
from sklearn.model_selection import StratifiedKFold

from tests.learners.slow_ripper import SlowRipper
from tests.support import WEKA_SETS, make_dataset, mixed_table, needs_shared, weka_reference
from winnowlab.learners.ripper.learner import Ripper
from winnowlab.learners.ripper.rules import MOST_CONDITIONS, Rules


@needs_shared
@pytest.mark.parametrize("name", [name for name in WEKA_SETS if "weather" not in name])
def test_accuracy_is_within_wekas_spread(name):
    reference, data = weka_reference(name)
    hits = [
        Ripper().predict(data.take_rows(train), data.take_rows(test), seed).argmax(axis=1) == data.y[test]
        for seed in range(10)
        for train, test in StratifiedKFold(10, shuffle=True, random_state=seed).split(data.y, data.y)
    ]
    expected = reference["cv"]["jrip"]["accuracy"]
    assert np.concatenate(hits).mean() == pytest.approx(expected["mean"], abs=2 * expected["sd"])


@pytest.mark.parametrize("seed", range(24))
def test_equals_the_obvious_version(seed):
    X, y, nominal = mixed_table(seed, 240, 5, 2 + seed % 3, 0.1 * (seed % 2))
    X[:, [0, 3]] = X[:, [0, 3]].round(1)
    weights = [None, 1 + np.arange(240) % 3, 1 + np.arange(240) % 7 / 4][seed // 3 % 3]
    data = make_dataset(X, y, nominal=nominal, weights=weights)
    learner, train = Ripper(min_rows=1 + seed % 4, optimizations=(2, 2, 0, 1, 3)[seed % 5]), data.take_rows(range(200))
    np.testing.assert_allclose(learner.predict(train, data, seed), SlowRipper(train, learner, seed).predict(X))


def test_finds_a_planted_rule_that_missing_values_fail():
    X = np.random.default_rng(0).integers(0, 6, (900, 4)).astype(float)
    train = make_dataset(X, (X[:, 0] >= 3) & (X[:, 1] <= 3) & (X[:, 2] == 4), nominal=[2])
    rows = [[3, 3, 4, 0], [99, -99, 4, np.nan], [2.9, 3, 4, 0], [3, 3.1, 4, 0], [3, 3, 5, 0], [np.nan, 3, 4, 0]]
    probabilities = Ripper().predict(train, make_dataset(rows, [1, 1, 0, 0, 0, 0], nominal=[2]), 0)
    assert probabilities[:, 1].tolist() == [1, 1, 0, 0, 0, 0]


def test_a_list_that_outgrows_its_arrays_is_learnt_again():
    n_classes = 100
    y = np.arange(n_classes).repeat(30)
    assert len(Rules.blank(len(y), room=1).lengths) < n_classes
    data = make_dataset(y[:, None], y, nominal=[0])
    assert np.array_equal(Ripper().predict(data, data, 0), np.eye(n_classes)[y])


def test_a_rule_stops_growing_at_its_limit():
    n_words = 2 * MOST_CONDITIONS
    word_of_row = np.concatenate([np.arange(n_words).repeat(9), np.full(900, n_words)])
    data = make_dataset(np.eye(n_words + 1, n_words)[word_of_row], word_of_row == n_words, sparse=True)
    scores = Ripper(optimizations=0).predict(data, data, 0)[:, 1]
    assert np.sum(scores == 0) == 9 * MOST_CONDITIONS
