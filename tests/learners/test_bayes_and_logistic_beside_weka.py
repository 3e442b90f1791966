import numpy as np
import pytest

from tests.learners.test_naive_bayes import obvious_bayes
from tests.learners.weka_folds import MEASURES, JavaRandom, java_splits, pooled_score, wrapper_merit
from tests.support import WEKA_SETS, needs_shared, weka_reference
from winnowlab.data.views.encoding import Encoding
from winnowlab.learners.logistic.learner import Logistic
from winnowlab.learners.naive_bayes.learner import NaiveBayes

pytestmark = needs_shared

# Where no value lies so far above a class's mean that Weka's naive Bayes loses it.
LIGHT_TAILED = ["ionosphere", "labor", "weather-numeric", "wine"]
# Where a training fold's classes overlap, so that it does not matter where Weka's optimiser stops.
OVERLAPPING = ["aeeem-76-JDT", "aeeem-JDT", "ionosphere", "nasa-clean-CM1", "nasa-clean-PC4", "nasa-noisy-CM1"]


@pytest.mark.parametrize("name", WEKA_SETS)
def test_naive_bayes_differs_only_by_its_upper_tail(name):
    reference, data = weka_reference(name)
    X, nominal = data.values.to_columns().T, {column: len(labels) for column, labels in data.labels.items()}
    as_weka, accurate = (obvious_bayes(X, data.y, nominal, X[:20], tail) for tail in (False, True))
    np.testing.assert_allclose(as_weka, reference["train_proba"]["naive_bayes"], atol=1e-9)
    np.testing.assert_allclose(NaiveBayes().predict(data, data, 0)[:20], accurate, atol=1e-9)
    assert (abs(accurate - as_weka).max(axis=1) > 1e-9).sum() == ("JDT" in name)


@pytest.mark.parametrize("name", WEKA_SETS)
def test_logistic_has_wekas_probabilities_and_no_higher_an_objective(name):
    reference, data = weka_reference(name)
    found = Logistic().predict(data, data, 0)
    tolerance = 2e-3 if "KC1" in name else 1e-4
    np.testing.assert_allclose(found[:20], reference["train_proba"]["logistic"], atol=tolerance)
    # The log-odds give the coefficients back, from the rows whose probabilities have not rounded to 0.
    design = np.column_stack([np.ones(data.n_rows), Encoding.fit(data).varying().columns(data.values, True).T])
    usable = found.min(axis=1) > 0
    slopes = np.linalg.lstsq(design[usable], np.log(found[usable, :-1] / found[usable, -1:]))[0][1:]
    objective = -np.log(found[np.arange(data.n_rows), data.y]).sum() + 1e-8 * (slopes**2).sum()
    assert 0 <= reference["logistic_penalised_nll"] - objective < 0.05


@pytest.mark.parametrize(
    ("learner", "name", "tolerance"),
    [(NaiveBayes(), name, 1e-9) for name in LIGHT_TAILED] + [(Logistic(), name, 1e-4) for name in OVERLAPPING],
)
def test_cross_validation_on_wekas_folds(learner, name, tolerance):
    reference, data = weka_reference(name)
    splits = java_splits(data.y.tolist(), 10, JavaRandom(1))
    assert all(reference["cv_folds_seed1"][row] == split.fold for split in splits for row in split.test)
    for ours, wekas in (("auc", "auc"), ("acc", "accuracy")):
        found = pooled_score(data, learner, MEASURES[ours], splits, range(data.n_features))
        assert found == pytest.approx(reference["cv"][learner.name][wekas]["per_seed"][0], abs=tolerance)


@pytest.mark.parametrize(
    ("learner", "name", "tolerance"),
    [(NaiveBayes(), name, 1e-9) for name in [*LIGHT_TAILED, "sonar"]]
    + [(Logistic(), name, 1e-5) for name in ["labor", "nasa-clean-PC4", "nasa-noisy-CM1", "sonar", "wine"]],
)
def test_wrapper_merits(learner, name, tolerance):
    reference, data = weka_reference(name)
    for measure, merits in reference["wrapper_merit_seed1"][learner.name].items():
        assert wrapper_merit(data, learner, measure, [0, 1, 2]) == pytest.approx(merits["first3"], abs=tolerance)
        # Without columns, Weka's logistic optimiser leaves noise that breaks the ties among folds.
        if (learner.name, measure) != ("logistic", "auprc"):
            assert wrapper_merit(data, learner, measure, []) == pytest.approx(merits["empty"], abs=tolerance)
