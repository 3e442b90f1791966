"""cfs, consistency, wrapper and chain, as a user meets them."""

import itertools
import pickle

import numpy as np
import pytest

from tests.objectives.subset_oracles import consistency
from tests.searches.landscapes import SEARCHES
from tests.support import make_context, make_dataset, mixed_table
from winnowlab.catalog.resolve import resolve
from winnowlab.core.errors import InputError
from winnowlab.core.pool import threads
from winnowlab.learners.naive_bayes.learner import NaiveBayes
from winnowlab.objectives.cfs import CfsObjective
from winnowlab.selectors.base import FORCED, SelectionMethod
from winnowlab.selectors.pipeline import check_method
from winnowlab.selectors.wrapper import Wrapper

OBJECTIVES = ["cfs", "consistency", "wrapper"]


def choose(method, data, context=None, **fields):
    method, context = resolve(method, SelectionMethod), context or make_context("naive_bayes", **fields)
    check_method(method, data, context)
    return method.choose(data, context)


def table(seed=0, **options):
    """Its column c4 is constant."""
    X, y, nominal = mixed_table(seed, n_rows=120, n_columns=7)
    X[:, 3] = 1
    return make_dataset(X, y, nominal=nominal, **options)


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize("objective", OBJECTIVES)
def test_every_pair_of_search_and_objective(objective, search):
    method = f"{objective}(search={search})"
    choice = pickle.loads(pickle.dumps(choose(method, table())))
    assert 0 in choice.columns
    assert 3 not in choice.columns
    assert (len(choice.reasons), choice.reasons[3]) == (7, "constant")
    assert (
        np.max(choice.trace.scores) <= np.max(choose(f"{objective}(search=exhaustive)", table()).trace.scores) + 1e-12
    )
    with threads(3):
        assert choose(method, table(sparse=True)).columns.tolist() == choice.columns.tolist()
    limited = choose(f"{objective}(search={search}, k=3)", table(), keep=("c4",))
    assert 3 in limited.columns
    assert limited.reasons[3] == FORCED
    assert len(limited.columns) == 3 if search in ("forward", "backward") else len(limited.columns) <= 3


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_blocks_go_by_name_and_k_may_be_the_searchs(objective):
    assert choose(f"{objective}(search=forward(k=2, blocks=[[c1, c7]]))", table()).columns.tolist() == [0, 6]
    assert {0, 6} <= set(choose(f"{objective}(search=best_first(blocks=[[c1, c7]]))", table()).columns)


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_no_column_matters(objective):
    choice = choose(objective, make_dataset(np.ones((20, 3)), np.arange(20) % 2))
    assert len(choice.columns) == 0
    assert "no column that helps" in choice.summary


@pytest.mark.parametrize(
    ("method", "keep", "cause"),
    [
        ("cfs(k=1)", ("c1", "c2"), "2 columns are forced in"),
        ("chain(all, cfs, k=1)", ("c1", "c2"), "2 columns are forced in"),
        ("cfs(search=forward(blocks=[[c1, c22]]))", (), "unknown column 'c22'"),
        ("chain(all, cfs(search=forward(blocks=[[c1, c22]])))", (), "unknown column 'c22'"),
        ("cfs(search=forward(blocks=[[c1, c2], [c2]]))", (), "name 'c2' 2 times"),
        ("cfs(search=forward(stop=insignificant_increase))", (), "has none"),
        ("wrapper(search=forward(rounds=2), k=3)", (), "both rounds and"),
        ("chain(pca, cfs)", (), "put it last"),
        ("chain(cfs, all, k=2)", (), "takes no k"),
        ("chain([])", (), "stage"),
    ],
)
def test_limits_are_refused_before_any_work(method, keep, cause):
    with pytest.raises(InputError, match=cause):
        check_method(resolve(method, SelectionMethod), table(), make_context(keep=keep))


def test_a_spent_budget_is_told_and_an_interrupt_is_partial(monkeypatch):
    context = make_context()
    assert not choose("cfs(search=best_first(evaluations=2))", table(), context).partial
    assert "budget ran out" in context.notices[0]
    calls, score = itertools.count(), CfsObjective.score

    def interrupted(self, moves):
        if next(calls) == 2:
            raise KeyboardInterrupt
        return score(self, moves)

    monkeypatch.setattr(CfsObjective, "score", interrupted)
    choice = choose("chain(cfs, wrapper)", table(), interruptible=True)
    assert (choice.partial, choice.columns.tolist()) == (True, [0])


def test_consistency_crosses_a_plateau_without_picking_up_useless_columns():
    X = np.array(list(itertools.product([0, 1], repeat=8)))
    data = make_dataset(X, X[:, 4:].all(axis=1), nominal=range(8))
    choice = choose("consistency(search=forward)", data)
    assert (choice.columns.tolist(), consistency(data, choice.columns)) == ([4, 5, 6, 7], 1)
    assert len(choose("consistency(k=2)", data).columns) == 0


def test_a_backward_knn_wrapper_keeps_both_columns_of_an_xor():
    X = np.random.default_rng(0).uniform(-1, 1, (300, 10))
    data = make_dataset(X, (X[:, 3] > 0) ^ (X[:, 7] > 0))
    assert {3, 7} <= set(choose("wrapper(learner=knn(k=5), search=backward)", data).columns)


def test_a_wrapper_does_not_settle_for_nothing_on_a_rare_class():
    y = np.arange(5589) < 23
    X = np.random.default_rng(0).normal(size=(5589, 4)) + np.outer(y, [0, 0, 1, 0])
    choice = choose("wrapper(folds=30, pool=False)", make_dataset(X, y))
    assert 2 in choice.columns
    assert np.isfinite(choice.trace.scores).all()


def test_a_wrappers_folds_keep_groups_together(monkeypatch):
    shared, predictor = [], NaiveBayes.subset_predictor

    def watched(self, train, test, seed):
        shared.append(set(train.groups) & set(test.groups))
        return predictor(self, train, test, seed)

    monkeypatch.setattr(NaiveBayes, "subset_predictor", watched)
    choose("wrapper(repeats=2)", table(groups=np.arange(120) // 6), folds=3)
    assert shared == [set()] * 6


def test_an_outside_estimators_error_reaches_the_user():
    from sklearn.dummy import DummyClassifier

    class Fussy(DummyClassifier):
        def fit(self, X, y, sample_weight=None):
            raise ArithmeticError("not these")

    with pytest.raises(ArithmeticError, match="not these"):
        choose(Wrapper(learner=Fussy()), make_dataset(np.eye(10), np.arange(10) % 2))


def test_a_wrapper_lowers_an_error_and_shows_no_score_as_its_performance():
    choice = choose("wrapper(measure=error, search=forward(stop=insignificant_increase, test=corrected))", table())
    errors = choice.trace.scores[choice.trace.path]
    assert errors[0] > errors[-1] > 0
    assert choice.scores[0] > 0
    assert "0." not in choice.summary


def test_a_chain_is_its_stages_in_turn():
    data = table()
    first = choose("top(info_gain, k=4)", data, keep=("c7",))
    second = choose("cfs(search=forward, k=2)", data.take_columns(first.columns), keep=("c7",))
    choice = choose("chain(top(info_gain, k=4), cfs(search=forward), k=0.25)", data, keep=("c7",))
    assert choice.columns.tolist() == first.columns[second.columns].tolist() == [0, 6]
    assert [not reason.startswith("stage 1") for reason in choice.reasons] == np.isin(range(7), first.columns).tolist()
    assert choice.reasons[6] == FORCED


def test_a_later_stage_is_limited_only_by_the_columns_that_reach_it():
    X, y, _ = mixed_table(0, n_columns=30)
    data, stage = make_dataset(X, y), "wrapper(search=exhaustive(blocks=[[c1, c30]]))"
    assert len(choose(f"chain(top(info_gain, k=3), {stage})", data).trace) == 8
    with pytest.raises(InputError, match="limit"):
        choose(f"chain(all, {stage})", data)


@pytest.mark.parametrize(
    "text",
    [
        "wrapper(learner=knn(k=10), measure=auc, search=forward(speculative_rounds=2), folds=5)",
        "chain(top(relief(iterations=20), threshold=mean), wrapper(learner=c45, search=las_vegas(patience=50)))",
        "cfs(search=genetic(blocks=[[c1, 'c 2']], selection=non_dominated))",
    ],
)
def test_text_forms_round_trip(text):
    method = resolve(text, SelectionMethod)
    assert resolve(repr(method), SelectionMethod) == method
