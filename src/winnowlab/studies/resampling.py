"""Splits that are not folds: a share held out, and the out-of-sample bootstrap."""

import numpy as np

from winnowlab.core.arrays import Flags, Ints
from winnowlab.core.errors import InputError, counted
from winnowlab.core.seeds import generator
from winnowlab.data.dataset import Dataset
from winnowlab.validation.folds import Split


def holdout_splits(data: Dataset, share: float, repeats: int, seed: int) -> list[Split]:
    """Test on this share of each class's rows, or groups. With a time, test once, on the latest rows."""
    if data.time is not None:
        is_test = np.searchsorted(np.sort(data.time), data.time) >= round((1 - share) * data.n_rows)
        is_train = ~is_test if data.groups is None else ~np.isin(data.groups, data.groups[is_test])
        return [_split(is_train, is_test, share, 0)]
    first_rows, units = _units(data)
    # A class goes by its first row, so that the splits do not depend on what it is called.
    _, first_units, classes = np.unique(data.y[first_rows], return_index=True, return_inverse=True)
    splits = []
    for repeat in range(repeats):
        shuffled = generator(seed, "holdout", repeat).permutation(len(first_rows))
        by_class = shuffled[first_units[classes][shuffled].argsort(kind="stable")]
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


def with_copies_grouped(data: Dataset) -> Dataset:
    """Make each row a group, so that a method's inner folds never test a bootstrap row on its own copy."""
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
