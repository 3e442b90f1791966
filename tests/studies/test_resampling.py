import numpy as np
import pytest

from tests.studies.support import small
from tests.support import make_dataset
from winnowlab.studies.resampling import bootstrap_splits, holdout_splits, with_rows_grouped
from winnowlab.validation.folds import make_splits


@pytest.mark.parametrize("share", [0.1, 1 / 3, 0.8])
def test_a_holdout_takes_its_share_of_every_class(share):
    y = np.random.default_rng(0).permutation(np.repeat([0, 1, 2], [150, 40, 10]))
    splits = holdout_splits(make_dataset(np.zeros((200, 1)), y), share, 3, 0)
    assert len({split.test.tobytes() for split in splits}) == 3
    for train, test, *_ in splits:
        assert sorted([*train, *test]) == list(range(200))
        assert np.abs(np.bincount(y[test], minlength=3) - share * np.bincount(y)).max() <= 1


def test_a_holdout_in_time_tests_the_latest_rows():
    time = np.random.default_rng(0).integers(20, size=60).astype(float)
    (split,) = holdout_splits(small(time=time), 0.25, 5, 0)
    assert time[split.train].max() < time[split.test].min()


def test_groups_stay_whole():
    data = small(groups=np.arange(60) % 13)
    for split in (*holdout_splits(data, 0.3, 5, 0), *bootstrap_splits(data, 5, 0)):
        assert set(data.groups[split.train]) ^ set(data.groups[split.test]) == set(range(13))


def test_the_bootstrap_tests_what_it_did_not_draw_and_inner_folds_keep_copies_together():
    data = with_rows_grouped(small(n_rows=200))
    splits = bootstrap_splits(data, 30, 0)
    assert np.mean([len(split.test) for split in splits]) / 200 == pytest.approx(1 / np.e, abs=0.02)
    train, test, *_ = splits[0]
    assert len(train) == 200
    assert set(train) ^ set(test) == set(range(200))
    for inner in make_splits(data.take_rows(train), 5):
        assert set(train[inner.train]).isdisjoint(train[inner.test])
