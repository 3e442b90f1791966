import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from tests.support import make_context, make_dataset
from winnowlab.core.pool import threads
from winnowlab.core.subsets import Moves
from winnowlab.learners.base import Learner
from winnowlab.objectives import wrapper
from winnowlab.objectives.wrapper import WrapperObjective
from winnowlab.selectors.wrapper import Wrapper
from winnowlab.validation.folds import make_splits
from winnowlab.validation.measures.curves import Auc
from winnowlab.validation.measures.losses import Rmse

MOVES = Moves.single([0, 2], range(5))


class RowSum(Learner, name="row_sum"):
    def probabilities(self, train, test, seed):
        second = 1 / (1 + np.exp(train.values.cells.mean() - test.values.to_columns().sum(axis=0)))
        return np.column_stack([1 - second, second])


def table(n_rows=60, n_positives=20):
    rng = np.random.default_rng(0)
    y = rng.permutation(np.arange(n_rows) < n_positives)
    return make_dataset(rng.normal(size=(n_rows, 5)) + y[:, np.newaxis], y)


def obvious_auc(data, subset, splits):
    data = data.take_columns(subset)
    scores = [RowSum().predict(data.take_rows(s.train), data.take_rows(s.test), 0)[:, 1] for s in splits]
    return roc_auc_score(np.concatenate([data.y[s.test] for s in splits]), np.concatenate(scores))


@pytest.mark.parametrize("pool", [True, False])
def test_repeats_are_averaged_and_folds_pooled_or_averaged(pool):
    data = table()
    splits = make_splits(data, 3, repeats=2)
    scores = WrapperObjective(data, RowSum(), Auc(), splits, 0, pool).score(MOVES)
    for move in range(MOVES.n_moves):
        subset = MOVES.subset(move)
        by_fold = [obvious_auc(data, subset, [split]) for split in splits]
        pooled = [obvious_auc(data, subset, splits[:3]), obvious_auc(data, subset, splits[3:])]
        assert scores.by_fold[move] == pytest.approx(by_fold)
        assert scores.overall[move] == pytest.approx(np.mean(pooled if pool else by_fold))


@pytest.mark.parametrize("pool", [True, False])
def test_threads_and_memory_limits_change_no_bit(pool, monkeypatch):
    data = table()
    arguments = (data, RowSum(), Rmse(), make_splits(data, 11), 0, pool)
    expected = WrapperObjective(*arguments).score(MOVES)
    assert (expected.overall < 0).all()
    monkeypatch.setattr(wrapper, "_MOST_PROBABILITIES", 500)
    monkeypatch.setattr(wrapper, "_MOST_KEPT_CELLS", 700)
    for jobs in (1, 2, 7, 16):
        with threads(jobs):
            np.testing.assert_equal(tuple(WrapperObjective(*arguments).score(MOVES)), tuple(expected))
    alone = WrapperObjective(*arguments, by_fold=False).score(MOVES)
    np.testing.assert_equal(alone.overall, expected.overall)
    assert alone.by_fold.shape == (5, 0)


def test_folds_without_a_positive_are_left_out_of_the_mean():
    data = table(n_positives=3)
    scores = WrapperObjective(data, RowSum(), Auc(), make_splits(data, 5), 0, pool=False).score(MOVES)
    assert (np.isnan(scores.by_fold).sum(axis=1) == 2).all()
    assert scores.overall == pytest.approx(np.nanmean(scores.by_fold, axis=1))


@pytest.mark.parametrize("measure", [Auc(), Rmse()])
def test_folds_of_one_row_are_pooled(measure):
    data = table(20, 8)
    averaged, pooled = (
        WrapperObjective(data, RowSum(), measure, make_splits(data, "loo"), 0, pool).score(MOVES).overall
        for pool in (False, True)
    )
    assert np.isfinite(pooled).all()
    np.testing.assert_equal(averaged, pooled)


def test_rows_of_one_class_make_all_subsets_equal():
    data = table()
    data = data.take_rows(np.flatnonzero(data.y == 0))
    assert WrapperObjective(data, RowSum(), Auc(), make_splits(data, 5), 0).score(MOVES).overall.tolist() == [0] * 5


@pytest.mark.parametrize("pool", [True, False])
@pytest.mark.parametrize("learner", ["naive_bayes", "logistic"])
def test_23_positives_in_5589_rows_give_scores_and_columns(learner, pool):
    choice = Wrapper(folds=30, pool=pool).choose(table(5589, 23), make_context(learner))
    assert np.isfinite(choice.trace.scores).all()
    assert len(choice.columns) >= 3
