import itertools
import types

import numpy as np
import pytest

from tests.searches.landscapes import SEARCHES, Landscape, all_subsets, chosen, rugged, run
from winnowlab.core.errors import InputError
from winnowlab.searches import budget

each_search = pytest.mark.parametrize("search", SEARCHES)
EXACT = ("forward", "backward")


def with_option(search, option):
    return f"{search[:-1]}, {option})" if "(" in search else f"{search}({option})"


def random_limits(seed):
    rng = np.random.default_rng(seed)
    order = rng.permutation(7).tolist()
    blocks = [order[:2], order[2:5]][: seed % 3]
    return {"blocks": blocks, "forced": rng.permutation(7)[: seed % 2].tolist(), "k": [None, 3, 4, 5][seed % 4]}


def allowed(subset, blocks, forced, k, exact=False):
    whole = all(len(set(block) & set(subset)) in (0, len(block)) for block in blocks)
    return whole and set(forced) <= set(subset) and (k is None or (len(subset) == k if exact else len(subset) <= k))


@pytest.mark.parametrize("seed", range(24))
def test_exhaustive_equals_brute_force_and_every_search_keeps_the_limits_and_does_no_better(seed):
    score, limits = rugged(seed), random_limits(seed)
    subsets = [subset for subset in all_subsets(7) if allowed(subset, **limits)]
    best = max(subsets, key=score)
    assert chosen("exhaustive", score, **limits) == best
    assert len(run("exhaustive", score, **limits).trace) == len(subsets)
    for search in SEARCHES:
        landscape = Landscape(score)
        outcome = run(search, landscape, **limits)
        subset, trace = tuple(outcome.columns.tolist()), outcome.trace
        assert allowed(subset, **limits, exact=search in EXACT)
        assert outcome.score == score(subset) <= score(best)
        assert [tuple(trace.subset(entry)) for entry in range(len(trace))] == landscape.asked
        assert len(set(landscape.asked)) == len(landscape.asked)
        assert tuple(trace.subset(trace.path[-1])) == subset


@each_search
@pytest.mark.parametrize("evaluations", [1, 2, 9])
def test_a_budget_of_evaluations_holds_and_so_do_the_limits(search, evaluations):
    for seed in range(12):
        landscape, limits = Landscape(rugged(seed)), random_limits(seed)
        outcome = run(with_option(search, f"evaluations={evaluations}"), landscape, **limits)
        assert len(landscape.asked) == len(outcome.trace) <= evaluations
        assert allowed(outcome.columns, **limits, exact=search in EXACT)
        fitting = [s for s in landscape.asked if allowed(s, **limits, exact=search in EXACT)]
        if outcome.ending == "budget":
            assert outcome.score == max(map(landscape.function, fitting), default=None)


def test_an_exact_size_is_made_up_from_the_latest_gains_when_the_budget_ends():
    worth = np.array([1, 5, 2, 7, 3, 6, 4])
    for search in EXACT:
        assert chosen(f"{search}(evaluations=8)", lambda subset: worth[list(subset)].sum(), k=3) == (1, 3, 5)


@each_search
def test_a_budget_of_seconds_ends_a_search_within_one_parents_moves(search, monkeypatch):
    landscape = Landscape(len)
    monkeypatch.setattr(budget, "time", types.SimpleNamespace(monotonic=lambda: float(len(landscape.asked))))
    assert run(with_option(search, "seconds=4.5"), landscape, 18).ending == "budget"
    assert len(landscape.asked) == 5


@pytest.mark.parametrize("search", ["genetic(generations=1000000000)", "las_vegas(patience=1000000000)"])
def test_seconds_run_out_even_when_every_subset_is_known(search, monkeypatch):
    monkeypatch.setattr(budget, "time", types.SimpleNamespace(monotonic=itertools.count().__next__))
    assert run(with_option(search, "seconds=100"), lambda _: 0, 2).ending == "budget"


@each_search
def test_ctrl_c_gives_the_best_so_far_only_where_it_may(search):
    def interrupted():
        calls = itertools.count()

        def score(subset):
            if next(calls) == 7:
                raise KeyboardInterrupt
            return rugged(0)(subset)

        return Landscape(score)

    outcome = run(search, landscape := interrupted(), interruptible=True)
    assert outcome.ending == "interrupted"
    assert outcome.score == rugged(0)(tuple(outcome.columns)) == max(map(rugged(0), landscape.asked))
    with pytest.raises(KeyboardInterrupt):
        run(search, interrupted())


@each_search
def test_slicing_the_moves_changes_nothing(search):
    assert chosen(search, rugged(1), interruptible=True) == chosen(search, rugged(1))


@each_search
@pytest.mark.parametrize("n_columns", [0, 1, 2])
def test_it_ends_on_very_few_columns(search, n_columns):
    assert chosen(search, len, n_columns) == tuple(range(n_columns))


@each_search
def test_idle_columns_come_in_only_when_forced_or_to_make_up_an_exact_size(search):
    assert not {0, 2} & set(chosen(search, len, 5, idle=[0, 2]))
    subset = chosen(search, len, 6, idle=[0, 2, 3, 5], forced=[3], k=4)
    assert subset == ((0, 1, 3, 4) if search in EXACT else (1, 3, 4))


@each_search
def test_an_undefined_score_is_the_worst(search):
    assert 0 not in chosen(search, lambda subset: np.nan if 0 in subset else len(subset), 4)


def test_limits_that_cannot_be_met_are_refused():
    with pytest.raises(InputError, match="3 columns are forced in"):
        run("floating", len, forced=[0], blocks=[[0, 1, 2]], k=2)
    with pytest.raises(InputError, match="exactly 3 columns"):
        run("forward", len, 4, blocks=[[0, 1], [2, 3]], k=3)
    with pytest.raises(InputError, match="fewest is 4"):
        run("genetic(fewest=4)", len, k=3)
    for n_columns, k in [(21, None), (100_000, None), (100_000, 2)]:
        with pytest.raises(InputError, match="1,048,576"):
            run("exhaustive", len, n_columns, k=k)
