"""Testing pairs of methods: over the data sets where there are enough, and else within each."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

from winnowlab import stats
from winnowlab.core.arrays import Floats
from winnowlab.core.errors import counted
from winnowlab.studies.summary import DataSummary, Interval, MethodSummary, Pair

_MOST_PAIRS = 500


class PairTests(NamedTuple):
    test: str
    pairs: tuple[Pair, ...]
    notes: tuple[str, ...]


def compare_pairs(
    methods: Sequence[MethodSummary],
    means: Floats,
    data: Sequence[DataSummary],
    by_split: Sequence[Floats],
    alpha: float,
) -> PairTests:
    """`means` is data sets x methods, and `by_split` has each data set's splits x methods."""
    if len(methods) < 2:
        return PairTests("", (), ())
    labels = [method.label for method in methods]
    # The control is not the winner, since choosing it by the results would flatter it. Nor is it a flattered one.
    control = min(range(len(methods)), key=lambda at: (methods[at].optimistic, methods[at].text != "all"))
    n_pairs, n_data = math.comb(len(labels), 2), len(data)
    every_pair, against_control = "all pairs", f"each method against {labels[control]}"
    if n_pairs <= _MOST_PAIRS and stats.smallest_holm_p(n_data, n_pairs) <= alpha:
        return _over_data_sets(labels, means, None, every_pair, ())
    too_few = f"With {n_data} data sets, Wilcoxon's test of {counted(n_pairs, 'pair')} could not separate any."
    notes = (too_few,) if n_data > 1 and stats.smallest_holm_p(n_data, n_pairs) > alpha else ()
    if stats.smallest_holm_p(n_data, len(labels) - 1) <= alpha:
        return _over_data_sets(labels, means, control, against_control, notes)
    if n_pairs <= _MOST_PAIRS:
        family, scope = list(itertools.combinations(range(len(labels)), 2)), every_pair
    else:
        family, scope = [(at, control) for at in range(len(labels)) if at != control], against_control
    testable = [(one, table) for one, table in zip(data, by_split, strict=True) if len(table) > 1]
    pairs = tuple(pair for one, table in testable for pair in _within(one, labels, table, family, alpha))
    tests = dict.fromkeys(_t_test_in_words(one) for one, _ in testable)
    where = " within each data set" if n_data > 1 else ""
    return PairTests(f"{' or '.join(tests)}{where}, {scope}, with Holm's correction" if pairs else "", pairs, notes)


def _over_data_sets(
    labels: Sequence[str], means: Floats, control: int | None, scope: str, notes: tuple[str, ...]
) -> PairTests:
    pairs = []
    for a, b, p, holm_p in stats.wilcoxon_holm(means, control):
        difference = Interval(float((means[:, a] - means[:, b]).mean()), math.nan, math.nan)
        pairs.append(Pair(labels[a], labels[b], None, difference, p, holm_p, *_effects(means, a, b)))
    test = f"Wilcoxon's signed-rank test over the data sets, {scope}, with Holm's correction"
    return PairTests(test, tuple(pairs), notes)


def _within(
    data: DataSummary, labels: Sequence[str], table: Floats, family: Sequence[tuple[int, int]], alpha: float
) -> list[Pair]:
    tests = [stats.corrected_t_test(table[:, a], table[:, b], data.test_to_train, alpha) for a, b in family]
    adjusted = stats.holm([test.p for test in tests]).tolist()
    return [
        Pair(labels[a], labels[b], data.name, Interval(*test[:3]), test.p, holm_p, *_effects(table, a, b))
        for (a, b), test, holm_p in zip(family, tests, adjusted, strict=True)
    ]


def _effects(table: Floats, a: int, b: int) -> tuple[float, float]:
    return stats.cliffs_delta(table[:, a], table[:, b]), stats.cohens_d(table[:, a], table[:, b])


def _t_test_in_words(data: DataSummary) -> str:
    test = "Nadeau and Bengio's corrected t-test" if data.test_to_train else "the paired t-test"
    return f"{test} over the {'folds' if data.replicates == 'repeats' else data.replicates}"
