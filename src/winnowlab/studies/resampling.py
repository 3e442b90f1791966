"""How a study splits a data set: into folds, by a share held out, by the bootstrap, or by a test file."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Flags, Ints, by_first_appearance
from winnowlab.core.errors import InputError, counted
from winnowlab.core.seeds import generator
from winnowlab.data.copies import with_copies_grouped
from winnowlab.data.dataset import Dataset
from winnowlab.validation.folds import DEFAULT_FOLDS, Folds, Split, outer_splits

MOST_REPEATS = 10_000
WAYS_TO_SPLIT = ("folds", "holdout", "bootstrap", "test")


class Resampling(NamedTuple):
    folds: Folds = DEFAULT_FOLDS
    repeats: int = 1
    holdout: float | None = None
    bootstrap: int | None = None
    frozen: Sequence[Split] = ()  # a scikit-learn splitter's, as it may give others when asked again

    def checked(self, data: Dataset, test: Dataset | None, seed: int) -> "Resampling":
        for name, count in (("repeats", self.repeats), ("bootstrap", self.bootstrap)):
            if count is not None and not 1 <= count <= MOST_REPEATS:
                raise InputError(f"{name} is {count}; give 1 to {MOST_REPEATS:,}")
        if self.holdout is not None and not (isinstance(self.holdout, float) and 0 < self.holdout < 1):
            raise InputError(f"holdout is {self.holdout}; give a share between 0 and 1, such as 0.33")
        splits = self.splits(data, test, seed)
        return self if isinstance(self.folds, int | str) else self._replace(frozen=splits)

    def splits(self, data: Dataset, test: Dataset | None, seed: int) -> Sequence[Split]:
        if test is not None:
            return [Split(np.arange(data.n_rows), np.arange(test.n_rows), repeat) for repeat in range(self.repeats)]
        if self.holdout:
            return holdout_splits(with_copies_grouped(data), self.holdout, self.repeats, seed)
        if self.bootstrap:
            return bootstrap_splits(with_copies_grouped(data), self.bootstrap, seed)
        return self.frozen or outer_splits(data, self.folds, self.repeats, seed)

    def in_words(self, splits: Sequence[Split], test: Dataset | None) -> str:
        n_repeats = splits[-1].repeat + 1
        times = f"{n_repeats} x " if n_repeats > 1 else ""
        if test is not None:
            return f"{times}{counted(test.n_rows, 'test row')} of {PurePath(test.source).name}"
        if self.holdout:
            return f"{times}{self.holdout:.0%} held out"
        if self.bootstrap:
            return counted(self.bootstrap, "bootstrap draw")
        return times + counted(len(splits) // n_repeats, "fold")


def check_one_way_to_split(settings: Mapping[str, object]) -> None:
    if len(ways := [way for way in WAYS_TO_SPLIT if settings.get(way) is not None]) > 1:
        raise InputError(f"{' and '.join(ways)} each say how to split the rows; give one of them")


def holdout_splits(data: Dataset, share: float, repeats: int, seed: int) -> list[Split]:
    """Test on this share of each class's rows, or groups. With a time, test once, on the latest rows."""
    if data.time is not None:
        is_test = np.searchsorted(np.sort(data.time), data.time) >= round((1 - share) * data.n_rows)
        is_train = ~is_test if data.groups is None else ~np.isin(data.groups, data.groups[is_test])
        return [_split(is_train, is_test, share, 0)]
    first_rows, units = _units(data)
    classes = by_first_appearance(data.strata[first_rows])
    splits = []
    for repeat in range(repeats):
        shuffled = generator(seed, "holdout", repeat).permutation(len(first_rows))
        by_class = shuffled[classes[shuffled].argsort(kind="stable")]
        evenly_spaced = np.diff(np.floor(np.arange(len(by_class) + 1) * share + 0.5)) > 0
        is_test = np.isin(units, by_class[evenly_spaced])
        splits.append(_split(~is_test, is_test, share, repeat))
    return splits


def bootstrap_splits(data: Dataset, draws: int, seed: int) -> list[Split]:
    """Train on rows, or groups, drawn with replacement, and test on those that were not drawn."""
    if data.time is not None:
        raise InputError("the bootstrap would train on later rows than it tests; use folds or holdout with a time")
    first_rows, units = _units(data)
    n_units = len(first_rows)
    if n_units < 2:
        raise InputError("there is only 1 row or group to draw; give more data, or no groups")
    splits = []
    for draw in range(draws):
        rng = generator(seed, "bootstrap", draw)
        copies = np.ones(n_units, np.int64)
        while copies.all():
            copies = np.bincount(rng.integers(n_units, size=n_units), minlength=n_units)
        splits.append(Split(np.repeat(np.arange(data.n_rows), copies[units]), np.flatnonzero(copies[units] == 0), draw))
    return splits


def with_rows_grouped(data: Dataset) -> Dataset:
    """Make each row a group, so that a method's inner folds never test a bootstrap row on its own copy."""
    data = with_copies_grouped(data)
    return data if data.groups is not None else data.replace(groups=np.arange(data.n_rows))


def _units(data: Dataset) -> tuple[Ints, Ints]:
    """The first row of each thing that is drawn whole, rising, and the number of each row's thing."""
    groups = np.arange(data.n_rows) if data.groups is None else data.groups
    _, first_rows, inverse = np.unique(groups, return_index=True, return_inverse=True)
    return np.unique(first_rows[inverse], return_inverse=True)


def _split(is_train: Flags, is_test: Flags, share: float, repeat: int) -> Split:
    if not (is_train.any() and is_test.any()):
        side = "train" if is_test.any() else "test"
        rows = counted(len(is_test), "row")
        raise InputError(f"holding out {share:g} of {rows} leaves none to {side} on; give another share, or folds")
    return Split(np.flatnonzero(is_train), np.flatnonzero(is_test), repeat)
