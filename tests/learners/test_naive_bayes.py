import numpy as np
import pytest
from scipy.special import ndtr, softmax

from tests.support import make_dataset, mixed_table
from winnowlab.core.subsets import Moves
from winnowlab.learners.naive_bayes.learner import NaiveBayes


def obvious_bayes(X, y, nominal, asked, keeps_upper_tail=True):
    """The model as Weka defines it. `nominal` maps a column to its number of labels."""
    classes = np.unique(y)
    logs = np.tile(np.log(np.bincount(y) + 1.0), (len(asked), 1))
    for column, (values, questions) in enumerate(zip(X.T, asked.T, strict=True)):
        gaps = np.diff(np.unique(values[~np.isnan(values)]))
        h = gaps.cumsum()[-1] / len(gaps) if len(gaps) else 0.01
        for label in classes:
            known = values[(y == label) & ~np.isnan(values)]
            if column in nominal:
                likelihood = ((questions[:, np.newaxis] == known).sum(axis=1) + 1) / (len(known) + nominal[column])
            else:
                rounded = h * np.rint(known / h) if len(known) else np.zeros(1)
                deviation, offset = max(rounded.std(), h / 6), h * np.rint(questions / h) - rounded.mean()
                offset = -abs(offset) if keeps_upper_tail else offset
                mass = ndtr((offset + h / 2) / deviation) - ndtr((offset - h / 2) / deviation)
                likelihood = np.maximum(mass / h, 1e-75)
            logs[:, label] += np.where(np.isnan(questions), 0, np.log(likelihood))
    return softmax(logs, axis=1)


def halves(data):
    return data.take_rows(np.arange(50)), data.take_rows(np.arange(50, data.n_rows))


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("seed", range(5))
def test_it_equals_the_obvious_version_with_weights_as_copies(seed, n_classes):
    X, y, nominal = mixed_table(seed, n_columns=9, n_classes=n_classes)
    X[:, 6], X[:, 7], X[y == 1, 4], X[60, 0] = 3.0, np.nan, np.nan, 12.0
    weights = np.random.default_rng(seed).integers(1, 4, len(y))
    copies = np.arange(50).repeat(weights[:50])
    expected = obvious_bayes(X[copies], y[copies], dict.fromkeys(nominal, 3), X[50:])
    dense, sparse = (
        NaiveBayes().predict(*halves(make_dataset(X, y, nominal=nominal, weights=weights, sparse=sparse)), 0)
        for sparse in (False, True)
    )
    np.testing.assert_allclose(dense, expected, rtol=1e-9, atol=1e-290)
    np.testing.assert_equal(sparse, dense)


@pytest.mark.parametrize("n_rows", [100, 300, 3000])
def test_many_distinct_values_give_the_same_curve(n_rows):
    rng = np.random.default_rng(0)
    y = np.arange(n_rows) % 2
    X, asked = (rng.normal(size=n_rows) * (1 + y))[:, np.newaxis], np.linspace(-9, 9, 400)[:, np.newaxis]
    found = NaiveBayes().predict(make_dataset(X, y), make_dataset(asked, np.arange(400) % 2), 0)
    np.testing.assert_allclose(found, obvious_bayes(X, y, {}, asked), rtol=1e-10)


@pytest.mark.parametrize("scale", [2.0**-600, 2.0**600])
def test_a_columns_unit_does_not_matter(scale):
    X, y, _ = mixed_table(0)
    scaled, plain = (NaiveBayes().predict(*halves(make_dataset(X * unit, y)), 0) for unit in (scale, 1))
    np.testing.assert_allclose(scaled, plain, atol=1e-9)


@pytest.mark.parametrize("seed", range(8))
def test_moves_give_the_bits_of_refitting(seed):
    X, y, nominal = mixed_table(seed, n_classes=2 + seed % 3)
    train, test = halves(make_dataset(X, y, nominal=nominal, sparse=seed % 2))
    rng = np.random.default_rng(seed)
    parent = np.flatnonzero(rng.random(6) < 0.5)
    moves = Moves.of(parent, [[], parent, *np.arange(6)[:, np.newaxis], *(rng.permutation(6)[:3] for _ in range(5))])
    for move, shared in enumerate(NaiveBayes().subset_predictor(train, test, 0)(moves)):
        subset = moves.subset(move)
        np.testing.assert_equal(shared, NaiveBayes().predict(train.take_columns(subset), test.take_columns(subset), 0))


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("absent", [0, 1])
def test_a_class_that_training_lacks_is_never_predicted(n_classes, absent):
    X, y, nominal = mixed_table(0, n_classes=n_classes)
    data = make_dataset(X, y, nominal=nominal)
    probabilities = NaiveBayes().predict(data.take_rows(np.flatnonzero(y != absent)), data, 0)
    assert not probabilities[:, absent].any()
    assert probabilities.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("sparse", [False, True])
def test_the_evidence_of_very_many_columns_does_not_overflow(sparse):
    """In each column, a row's own class leads the other by about 860 nats."""
    y = np.array([0, 1, 1, 1, 1, 1, 1, 1, 1, 1])
    column = np.array([1000.0, 0, 1, 2, 3, 4, 5, 6, 7, 8]) * 2.0**-1000
    data = make_dataset(np.tile(column[:, np.newaxis], 200_000), y, sparse=sparse)
    np.testing.assert_equal(NaiveBayes().predict(data, data.take_rows(np.arange(2)), 0), np.eye(2))
