import numpy as np
import pytest
from sklearn import metrics

from winnowlab.catalog.resolve import resolve
from winnowlab.data.dataset import exact_weights
from winnowlab.validation.measures.base import Measure, Truth


def specificity(actual, called, sample_weight):
    return metrics.recall_score(~actual, ~called, sample_weight=sample_weight)


def g_measure(actual, called, sample_weight):
    recall = metrics.recall_score(actual, called, sample_weight=sample_weight)
    return 2 / (1 / recall + 1 / specificity(actual, called, sample_weight)) if recall else 0


CURVES = {"auc": metrics.roc_auc_score, "pr_auc": metrics.average_precision_score}
COUNTS = {
    "precision": metrics.precision_score,
    "recall": metrics.recall_score,
    "f_measure": metrics.f1_score,
    "mcc": metrics.matthews_corrcoef,
    "specificity": specificity,
    "false_positive_rate": lambda *calls, sample_weight: 1 - specificity(*calls, sample_weight),
    "g_measure": g_measure,
}
WHOLE = {
    "accuracy": lambda y, p, w: metrics.accuracy_score(y, p.argmax(1), sample_weight=w),
    "error": lambda y, p, w: metrics.zero_one_loss(y, p.argmax(1), sample_weight=w),
    "balanced_accuracy": lambda y, p, w: metrics.balanced_accuracy_score(y, p.argmax(1), sample_weight=w),
    "mcc": lambda y, p, w: metrics.matthews_corrcoef(y, p.argmax(1), sample_weight=w),
    "rmse": lambda y, p, w: metrics.mean_squared_error(np.eye(p.shape[1])[y], p, sample_weight=w) ** 0.5,
    "log_loss": lambda y, p, w: metrics.log_loss(y, p, sample_weight=w),
}
NAMES = sorted({*CURVES, *COUNTS, *WHOLE})


def predictions(n_classes, weighted, n_rows=90):
    """Three models: one without ties, one with few distinct scores, zeros among them, and one in between."""
    rng = np.random.default_rng(n_classes)
    y = rng.integers(n_classes, size=n_rows).astype(np.uint32)
    raw = rng.random((3, n_rows, n_classes)) + 0.3 * np.eye(n_classes)[y]
    raw[1], raw[2] = np.round(raw[1]) + 0.5 * (np.arange(n_classes) == 0), np.round(raw[2] * 6) + 1
    weights = exact_weights(rng.random(n_rows) + 0.1 if weighted else np.full(n_rows, 0.3))
    return Truth(y, weights, 1), raw / raw.sum(axis=2, keepdims=True)


def score_each(name, truth, probabilities):
    return resolve(name, Measure).score_each(truth, probabilities)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("n_classes", [2, 3])
class TestAgainstScikitLearn:
    @pytest.mark.parametrize("name", [*CURVES, *COUNTS])
    def test_measures_of_a_class(self, name, n_classes, weighted):
        truth, probabilities = predictions(n_classes, weighted)

        def of_class(p, label):
            predicted = p[:, label] if name in CURVES else p.argmax(1) == label
            return (CURVES | COUNTS)[name](truth.y == label, predicted, sample_weight=truth.weights)

        by_class = np.array([[of_class(p, label) for label in range(n_classes)] for p in probabilities])
        by_size = np.average(by_class, 1, np.bincount(truth.y, truth.weights))
        expected = {"positive": by_class[:, 1], "macro": by_class.mean(1), "weighted": by_size}
        if name != "mcc":
            expected["auto"] = by_class[:, 1] if n_classes == 2 else by_size
        for average, values in expected.items():
            assert score_each(f"{name}(average={average})", truth, probabilities) == pytest.approx(values, abs=1e-12)

    @pytest.mark.parametrize("name", WHOLE)
    def test_measures_of_all_classes(self, name, n_classes, weighted):
        truth, probabilities = predictions(n_classes, weighted)
        expected = [WHOLE[name](truth.y, p, truth.weights) for p in probabilities]
        assert score_each(name, truth, probabilities) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("name", NAMES)
def test_a_models_bits_depend_neither_on_other_models_nor_on_the_layout(name):
    truth, probabilities = predictions(11, weighted=True, n_rows=301)
    alone = [resolve(name, Measure).score(truth, p) for p in probabilities]
    by_class = probabilities.transpose(2, 0, 1).copy().transpose(1, 2, 0)
    assert score_each(name, truth, probabilities).tolist() == score_each(name, truth, by_class).tolist() == alone


@pytest.mark.parametrize("weights", [[1.0, 1.0, 1.0], [1.0, 2.0, 3.0]])
@pytest.mark.parametrize(
    ("only_class", "undefined"),
    [
        (0, {"auc", "pr_auc", "precision", "recall", "f_measure", "g_measure", "mcc", "balanced_accuracy"}),
        (1, {"auc", "specificity", "false_positive_rate", "g_measure", "mcc", "balanced_accuracy"}),
    ],
)
def test_rows_of_one_class_leave_a_measure_undefined_for_all_models_or_none(only_class, undefined, weights):
    truth = Truth(np.full(3, only_class, np.uint32), np.array(weights), 1)
    second = np.array([[0, 0, 0], [1, 1, 1], [0.2, 0.5, 0.9]])
    for name in NAMES:
        values = score_each(name, truth, np.stack([1 - second, second], axis=2))
        assert np.isfinite(values).tolist() == [name not in undefined] * 3, name
        assert resolve(name, Measure).is_defined(truth, 2) == (name not in undefined)


def test_calling_no_row_positive_scores_zero_and_ties_count_half():
    truth = Truth(np.array([0, 1, 0, 0], np.uint32), np.ones(4), 1)
    expected = {"precision": 0, "f_measure": 0, "g_measure": 0, "mcc": 0, "auc": 0.5, "pr_auc": 0.25}
    assert {name: score_each(name, truth, np.tile([0.7, 0.3], (1, 4, 1)))[0] for name in expected} == expected


def test_a_class_without_rows_stays_out_of_the_average():
    truth = Truth(np.array([0, 2, 2], np.uint32), np.ones(3), 1)
    perfect = np.eye(3)[np.newaxis, truth.y]
    for name in ("auc", "pr_auc", "f_measure(average=macro)", "mcc", "balanced_accuracy"):
        assert score_each(name, truth, perfect) == 1
