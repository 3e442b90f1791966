"""Splitting rows into training and test sets, by class or size of the target, by group and by time."""

import numbers
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np

from winnowlab.core.arrays import Ints, by_first_appearance
from winnowlab.core.errors import InputError, counted
from winnowlab.core.seeds import generator
from winnowlab.data.dataset import Dataset

DEFAULT_FOLDS = 10


class Splitter(Protocol):
    """A scikit-learn cross-validator."""

    def split(self, X: Any, y: Any, groups: Any) -> Iterable[tuple[Any, Any]]: ...


# "given" means the folds that the Dataset carries, from a column of the user's.
Folds = int | Literal["loo", "given"] | Splitter


def is_fold_plan(folds: object) -> bool:
    """Whether `folds` says how to split, rather than naming a column or giving each row's fold."""
    return folds == "loo" if isinstance(folds, str) else isinstance(folds, numbers.Integral) or hasattr(folds, "split")


class Split(NamedTuple):
    train: Ints
    test: Ints
    repeat: int = 0
    fold: int = 0


def make_splits(data: Dataset, folds: Folds, repeats: int = 1, seed: int = 0) -> list[Split]:
    """The splits of every repeat. With fewer rows, groups or times than folds, each is a fold.

    Only folds that are dealt at random are repeated.
    """
    if isinstance(folds, int) and folds < 2:
        raise InputError(f"folds is {folds}; give 2 or more")
    if repeats < 1:
        raise InputError(f"repeats is {repeats}; give 1 or more")
    if not isinstance(folds, int | str):
        return _from_splitter(data, folds)
    if folds == "given":
        assert data.folds is not None
        return _hold_out_each(data.folds, 0)
    n_folds = data.n_rows if folds == "loo" else folds
    if data.time is not None:
        return _forward_in_time(data, n_folds)
    units = np.arange(data.n_rows) if data.groups is None else by_first_appearance(data.groups)
    n_units = int(units.max()) + 1
    if n_units < 2:
        what = "row" if data.groups is None else "group"
        raise InputError(f"there is only 1 {what} to split into folds; give more data, or no groups")
    if n_folds >= n_units:
        return _hold_out_each(units, 0)
    deal = _deal_rows if data.groups is None else _deal_groups
    dealt = (deal(data, n_folds, generator(seed, "folds", repeat)) for repeat in range(repeats))
    return [split for repeat, fold_of in enumerate(dealt) for split in _hold_out_each(fold_of, repeat)]


def _hold_out_each(fold_of: Ints, repeat: int) -> list[Split]:
    return [
        Split(np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold), repeat, number)
        for number, fold in enumerate(np.unique(fold_of))
    ]


def _deal_rows(data: Dataset, n_folds: int, rng: np.random.Generator) -> Ints:
    shuffled = rng.permutation(data.n_rows)
    fold_of = np.empty(data.n_rows, np.int64)
    if data.target.numeric:  # Each run of like numbers gives one row to every fold.
        rounds = rng.permuted(np.tile(np.arange(n_folds), (data.n_rows // n_folds + 1, 1)), axis=1)
        fold_of[shuffled[data.outcome[shuffled].argsort(kind="stable")]] = rounds.reshape(-1)[: data.n_rows]
    else:
        by_class = shuffled[by_first_appearance(data.y)[shuffled].argsort(kind="stable")]
        fold_of[by_class] = np.arange(data.n_rows) % n_folds
    return fold_of


def _deal_groups(data: Dataset, n_folds: int, rng: np.random.Generator) -> Ints:
    """Hand out whole groups, the largest first, each to the fold that is shortest of its classes."""
    assert data.groups is not None
    groups, classes = by_first_appearance(data.groups), by_first_appearance(data.strata)
    shares = np.zeros((groups.max() + 1, classes.max() + 1))
    np.add.at(shares, (groups, classes), 1)
    shares /= shares.sum(axis=0)
    shuffled = rng.permutation(len(shares))
    # Sizes count only to a power of two, which leaves the repeats room to differ.
    order = shuffled[np.argsort(-np.frexp(shares.max(axis=1))[1][shuffled], kind="stable")]
    held = np.zeros((n_folds, shares.shape[1]))
    fold_of_group = np.empty(len(shares), np.int64)
    for group in order:
        # The small constant sends a group to an empty fold before any other that lacks its classes.
        fold_of_group[group] = fold = (held @ (shares[group] + 1e-12)).argmin()
        held[fold] += shares[group]
    return fold_of_group[groups]


def _forward_in_time(data: Dataset, n_folds: int) -> list[Split]:
    """Cut time into n_folds + 1 periods, and test each but the first on what came before it.

    Equal times stay together. With groups as well, a test row's group is left out of its training rows.
    """
    assert data.time is not None
    earlier_rows = np.searchsorted(np.sort(data.time), data.time)
    periods = earlier_rows * (n_folds + 1) // data.n_rows
    splits: list[Split] = []
    for period in np.unique(periods)[1:]:
        is_train, test = periods < period, np.flatnonzero(periods == period)
        if data.groups is not None:
            is_train &= ~np.isin(data.groups, data.groups[test])
        if is_train.any():
            splits.append(Split(np.flatnonzero(is_train), test, 0, len(splits)))
    if not splits:
        cause = "all rows have the same time" if periods.max() == 0 else "every group goes on into later times"
        raise InputError(f"no earlier rows are left to train on, as {cause}; leave out the time or the groups")
    return splits


def _from_splitter(data: Dataset, splitter: Splitter) -> list[Split]:
    try:
        pairs = list(splitter.split(np.zeros((data.n_rows, 1)), data.actual, data.groups))
    except ValueError as error:
        raise InputError(f"{splitter!r} cannot split {counted(data.n_rows, 'row')}: {error}") from error
    splits: list[Split] = []
    repeat, fold, tested = 0, 0, np.zeros(data.n_rows, np.bool_)
    for train, test in pairs:
        if data.groups is not None and np.isin(data.groups[test], data.groups[train]).any():
            raise InputError(f"{splitter!r} puts a group on both sides of a split; give one that takes groups")
        if tested[test].any():  # A row that is tested again starts the next repeat.
            repeat, fold, tested = repeat + 1, 0, np.zeros_like(tested)
        splits.append(Split(np.asarray(train, np.int64), np.asarray(test, np.int64), repeat, fold))
        tested[test] = True
        fold += 1
    return splits
