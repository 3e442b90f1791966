import numpy as np
import pytest
from sklearn.model_selection import GroupKFold, KFold, RepeatedStratifiedKFold

from tests.support import make_dataset
from winnowlab import InputError
from winnowlab.validation.folds import make_splits, outer_splits


def table(y, **fields):
    return make_dataset(np.zeros((len(y), 1)), y, **fields)


@pytest.mark.parametrize("seed", range(5))
def test_each_repeat_tests_every_row_once_with_classes_spread_evenly(seed):
    y = np.random.default_rng(seed).choice(3, size=103, p=[0.7, 0.25, 0.05])
    splits = make_splits(table(y), 10, repeats=2, seed=seed)
    for repeat in (splits[:10], splits[10:]):
        assert sorted(np.concatenate([split.test for split in repeat])) == list(range(103))
        assert all(sorted([*split.train, *split.test]) == list(range(103)) for split in repeat)
        assert np.ptp([np.bincount(y[split.test], minlength=3) for split in repeat], axis=0).max() <= 1
    assert list(splits[0].test) != list(splits[10].test)


@pytest.mark.parametrize("seed", range(5))
def test_groups_stay_whole_and_every_fold_gets_the_rare_class(seed):
    rng = np.random.default_rng(seed)
    groups = rng.integers(60, size=400)
    y = groups < 7
    splits = make_splits(table(y, groups=groups), 5, repeats=2, seed=seed)
    assert len(splits) == 10
    for split in splits:
        assert not set(groups[split.train]) & set(groups[split.test])
        assert y[split.test].any()
        assert 50 < len(split.test) < 110


def test_time_folds_test_only_on_later_rows_and_keep_equal_times_together():
    time = np.random.default_rng(0).integers(30, size=200).astype(float)
    splits = make_splits(table(np.arange(200) % 2, time=time), 4)
    assert len(splits) == 4
    assert all(time[split.train].max() < time[split.test].min() for split in splits)


def test_time_and_groups_hold_together():
    groups = np.arange(200) // 7
    splits = make_splits(table(np.arange(200) % 2, time=np.arange(200.0), groups=groups), 4)
    assert all(groups[split.train].max() < groups[split.test].min() for split in splits)


def test_leave_one_out_and_given_folds():
    assert [list(split.test) for split in make_splits(table([0, 1, 0]), "loo", repeats=3)] == [[0], [1], [2]]
    given = table([0, 1, 0, 1], folds=np.array([5, 5, 2, 2]))
    assert [list(split.test) for split in make_splits(given, "given")] == [[2, 3], [0, 1]]


def test_a_splitter_has_its_repeats_recognised():
    splits = make_splits(table(np.arange(30) % 2), RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=0))
    assert [(split.repeat, split.fold) for split in splits] == [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2)]


@pytest.mark.filterwarnings("ignore:The groups parameter")
def test_a_splitter_may_not_part_a_group():
    data = table(np.arange(30) % 2, groups=np.arange(30) % 5)
    assert len(make_splits(data, GroupKFold(5))) == 5
    with pytest.raises(InputError, match="both sides"):
        make_splits(data, KFold(3))


def test_only_inner_splits_make_do_with_one_time_or_one_group():
    for fields in ({"time": np.zeros(20)}, {"groups": np.zeros(20, int)}):
        data = table(np.arange(20) % 2, **fields)
        assert len(make_splits(data, 5)) == 5
        with pytest.raises(InputError, match="too few groups or times"):
            outer_splits(data, 5)


def test_leaving_one_out_trains_on_the_same_class_sizes_whichever_row_is_tested():
    y = np.arange(20) % 3
    assert {tuple(np.bincount(y[split.train])) for split in make_splits(table(y), "loo")} == {(6, 6, 5)}
