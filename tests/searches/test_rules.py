"""Each search's own way."""

import itertools
import typing

import numpy as np
import pytest
from scipy import stats

from tests.searches.landscapes import Landscape, chosen, rugged, run
from winnowlab.core.errors import InputError
from winnowlab.searches.genetic import Crossover, swapped_places
from winnowlab.searches.significance import p_value
from winnowlab.searches.survival import Pressure, Scheme, survivors


def obvious_best_first(score, direction, n_columns=7):
    best = tuple(range(n_columns)) if direction == "backward" else ()
    open_list, n_stale = [best], 0
    while open_list and n_stale < 5:
        parent, n_stale = open_list.pop(0), n_stale + 1
        larger = [tuple(sorted((*parent, new))) for new in range(n_columns) if new not in parent]
        smaller = [tuple(column for column in parent if column != old) for old in parent]
        for child in larger * (direction != "backward") + smaller * (direction != "forward"):
            gain = score(child) - score(best)
            if gain > 1e-5 if child in larger else gain > 0 or (gain == 0 and len(child) < len(best)):
                best, n_stale = child, 0
            open_list = sorted([*open_list, child], key=score, reverse=True)[:5]
    return best


@pytest.mark.parametrize("direction", ["forward", "backward", "both"])
@pytest.mark.parametrize("scale", [1, 2**-11])
def test_best_first_equals_the_obvious_version(direction, scale):
    for seed in range(20):
        score = rugged(seed)
        scaled = lambda subset, score=score: scale * score(subset)  # noqa: E731
        assert chosen(f"best_first(direction={direction})", scaled) == obvious_best_first(scaled, direction)


def test_a_kept_columns_gain_is_not_taken_from_a_side_trip():
    outcome = run("best_first", lambda subset: {(0,): 5, (1,): 4, (0, 1): 3}.get(subset, 0), 2)
    assert outcome.gains.tolist() == [5, -2]


@pytest.mark.parametrize(
    ("search", "by_size", "size"),
    [
        ("forward", [0, 4, 5, 5, 9], 2),
        ("forward", [5, 4, 3, 2, 1], 0),
        ("forward(fewest=1)", [5, 3, 4, 2, 1], 2),
        ("forward(rounds=3)", [0, 1, 2, 3, 4], 3),
        ("forward(stop=small_increase, delta=0.25)", [2, 8, 11, 13, 99], 2),
        ("forward(stop=small_increase, delta=2, relative=False)", [2, 8, 11, 13, 99], 2),
        ("forward(speculative_rounds=1)", [0, 5, 3, 4, 9], 1),
        ("forward(speculative_rounds=2)", [0, 5, 3, 4, 9], 4),
        ("forward(speculative_rounds=2, rounds=3)", [0, 5, 3, 4, 9], 1),
        ("forward(speculative_rounds=1)", [0, -1, 1, 0, 2], 4),
        ("forward(stop=small_increase, delta=2, relative=False, speculative_rounds=1)", [0, 5, 7, 8, 0], 1),
        ("backward", [0, 4, 5, 5, 3], 2),
        ("backward(stop_at_tie=True)", [0, 4, 5, 5, 3], 3),
        ("backward", [1, 1, 1, 1, 1], 0),
        ("backward(fewest=1)", [1, 1, 1, 1, 1], 1),
        ("backward(stop=large_decrease, delta=1, relative=False)", [0, 6, 7, 8, 9], 1),
        ("backward(stop=large_decrease, delta=0.25)", [0, 4, 6, 6, 8], 2),
        ("backward(speculative_rounds=1)", [0, 0, 9, 1, 8], 2),
    ],
)
def test_stopping_rules(search, by_size, size):
    assert chosen(search, lambda subset: by_size[len(subset)], 4) == tuple(range(size))


def test_significance_rules_read_the_folds():
    spread = np.array([-2, -1, 0, 1, 2])

    def folds(means):
        return lambda subset: means[len(subset)] + spread

    rising, ratio = folds([0, 10, 10.5, 11, 11.5]), {"test_to_train": 0.25}
    assert len(chosen("forward(stop=insignificant_increase)", rising, 4)) == 1
    assert len(chosen("backward(stop=significant_decrease)", rising, 4)) == 1
    # Every fold gains the same, which only a paired test can see.
    assert len(chosen("forward(stop=insignificant_increase, test=corrected)", rising, 4, **ratio)) == 4
    assert len(chosen("backward(stop=significant_decrease, test=corrected)", rising, 4, **ratio)) == 4


def test_p_values_equal_scipy_and_skip_undefined_folds():
    new, last = np.random.default_rng(0).normal(size=(2, 8))
    gapped = np.append(new, np.nan), np.append(last, 0)
    assert p_value("anova", *gapped, 0.25) == pytest.approx(stats.f_oneway(new, last).pvalue)
    t = stats.ttest_rel(new, last).statistic / np.sqrt(1 + 8 * 0.25)
    assert p_value("corrected", *gapped, 0.25) == pytest.approx(2 * stats.t.sf(abs(t), 7))
    assert [p_value("anova", np.ones(3), np.full(3, level), 0.25) for level in (1.0, 2.0)] == [1, 0]


@pytest.mark.parametrize("text", ["forward(delta=1)", "backward(stop=large_decrease)"])
def test_delta_goes_with_its_rule(text):
    with pytest.raises(InputError, match="go together"):
        run(text, len)


def test_floating_drops_a_first_choice_that_later_ones_replace():
    def score(subset):
        return {(0,): 5, (0, 1): 6, (0, 1, 2): 8, (1, 2): 9}.get(subset, 0)

    assert (chosen("forward", score, 4), chosen("floating", score, 4)) == ((0, 1, 2), (1, 2))


def test_floating_looks_as_far_past_its_best_as_its_patience():
    sizes = [len(chosen(f"floating(patience={p})", lambda s: len(s) in (1, 4) and len(s))) for p in (2, 3, None)]
    assert sizes == [1, 4, 4]


def test_las_vegas_draws_every_size_alike_and_counts_only_misses():
    landscape = Landscape(len)
    run("las_vegas(patience=600)", landscape, 300)
    assert stats.kstest([len(subset) / 300 for subset in landscape.asked], "uniform").pvalue > 0.01
    calls = itertools.count()
    assert len(run("las_vegas(patience=5)", lambda _: min(n := next(calls), 3) - (n > 3), 300).trace) == 1 + 3 + 5


def test_las_vegas_threshold_is_in_the_measures_own_units():
    def negated_error(subset):
        return -len(subset)

    assert len(chosen("las_vegas(threshold=0.5)", negated_error, sign=-1.0)) == 7
    assert len(chosen("las_vegas(threshold=1.5)", negated_error, sign=-1.0)) == 1


@pytest.mark.parametrize("selection", typing.get_args(Scheme))
@pytest.mark.parametrize("crossover", typing.get_args(Crossover))
def test_genetic_returns_the_best_that_it_saw_within_its_sizes(crossover, selection):
    landscape = Landscape(rugged(3))
    text = f"genetic(crossover={crossover}, selection={selection}, fewest=2, keep_best={crossover == 'shuffle'})"
    assert run(text, landscape, k=4).score == max(map(landscape.function, landscape.asked))
    assert {len(subset) for subset in landscape.asked} <= {2, 3, 4}


def test_genetic_evolves_and_stops_early_when_told():
    def matches(subset):
        return -len(set(subset) ^ set(range(10)))

    assert chosen("genetic(population=20, generations=60)", matches, 30) == tuple(range(10))
    full = len(run("genetic", matches, 30).trace)
    assert len(run("genetic(target=-12)", matches, 30).trace) < full / 2
    assert len(run("genetic(patience=2)", lambda _: 0, 30).trace) < full / 2


def test_genetic_founders_that_break_the_size_limit_are_cut_to_any_size_within_it():
    trace = run("genetic(population=100, generations=1, p_crossover=0, p_mutation=0)", len, 2000, k=5).trace
    assert set(trace.sizes) == {1, 2, 3, 4, 5}


def test_crossovers_swap_what_they_should():
    rng = np.random.default_rng(0)
    seen = {c: {tuple(swapped_places(c, 3, rng)) for _ in range(200)} for c in typing.get_args(Crossover)}
    assert seen["one_point"] == {(0, 1, 1), (0, 0, 1)}
    assert seen["shuffle"] == seen["uniform"] - {(0, 0, 0), (1, 1, 1)}
    assert len(seen["uniform"]) == 8


@pytest.mark.parametrize(
    ("scheme", "odds"),
    [
        ("uniform", [1, 1, 1, 1]),
        ("roulette", [2, 0, 5, 3]),
        ("universal", [2, 0, 5, 3]),
        ("boltzmann", np.exp(np.array([1, -1, 4, 2]) / 2)),
        ("rank", [2, 1, 4, 3]),
        ("tournament", [3, 1, 7, 5]),
    ],
)
def test_schemes_draw_with_their_odds(scheme, odds):
    rng = np.random.default_rng(0)
    drawn = survivors(scheme, np.array([1.0, -1, 4, 2]), np.ones(4, int), 40_000, Pressure(0.5, 2.0), rng)
    tolerance = 1e-4 if scheme == "universal" else 0.01
    assert np.bincount(drawn, minlength=4) / 40_000 == pytest.approx(odds / np.sum(odds), abs=tolerance)


def test_cut_takes_the_best_and_non_dominated_sorting_the_least_crowded_of_a_front():
    scores, sizes = np.array([1.0, 2, 6, 9, 8, 0]), np.array([1, 2, 5, 9, 9, 3])
    picks = [("cut", 2), ("non_dominated", 3), ("non_dominated", 4)]
    found = [set(survivors(scheme, scores, sizes, count, Pressure(1, 1), None)) for scheme, count in picks]
    assert found == [{3, 4}, {0, 2, 3}, {0, 1, 2, 3}]
