import numpy as np

from winnowlab.catalog.resolve import resolve
from winnowlab.studies.standings import Rules, standing
from winnowlab.studies.summary import Cell, DataSummary, Interval, MethodSummary, Score
from winnowlab.validation.measures.base import Measure


def standing_of(means, labels="ABC"):
    """`means` has a row for each data set. Later methods keep fewer columns."""
    rng = np.random.default_rng(0)
    methods = [MethodSummary(label, label, optimistic="optimistic" in label) for label in labels]

    def data(number, row):
        noise = rng.normal(0, 0.01, 10)
        scores = [{"auc": Score(mean, 0.01, folds, folds)} for mean in row for folds in [mean + rng.permutation(noise)]]
        cells = [Cell(labels[at], "knn", one, 9 - at, Interval(0, 0, 0), 0, {}) for at, one in enumerate(scores)]
        return DataSummary(f"set{number}", "", 100, 9, "y", "1", (), "10 folds", "folds", tuple(cells), ())

    sets = [data(number, row) for number, row in enumerate(means)]
    return standing(methods, sets, "knn", resolve("auc", Measure), Rules("classic", 0.05))


def test_a_method_that_wins_on_both_of_two_data_sets_is_not_called_equal():
    found = standing_of([[0.9, 0.7, 0.5]] * 2)
    assert {place.group for place in found.places} == {1}
    assert "another test puts B, C behind it" in found.conclusion
    assert "fewest" not in found.conclusion


def test_the_control_is_not_an_optimistic_method():
    means = np.random.default_rng(1).uniform(0.6, 0.9, (7, 4))
    found = standing_of(means, ["A (optimistic)", "B", "C", "D"])
    assert "Wilcoxon's signed-rank test over the data sets, each method against B" in found.pair_test
