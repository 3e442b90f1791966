"""Splitting rows into training and test sets, by class or size of the target, by group and by time."""

import numbers
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np

from winnowlab.core.arrays import Floats, Indices, Ints, by_first_appearance, in_order_of_appearance
from winnowlab.core.errors import InputError, counted
from winnowlab.core.jit import kernel
from winnowlab.core.seeds import generator
from winnowlab.data.copies import with_copies_grouped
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


def is_dealt(folds: Folds) -> bool:
    """Whether the folds are ours to make."""
    return isinstance(folds, int) or folds == "loo"


class Split(NamedTuple):
    train: Ints
    test: Ints
    repeat: int = 0
    fold: int = 0


def ratio_of_rows(splits: Sequence[Split]) -> float:
    """The ratio of test rows to training rows, which the corrected t-test needs."""
    return sum(len(split.test) for split in splits) / sum(len(split.train) for split in splits)


def outer_splits(data: Dataset, folds: Folds, repeats: int = 1, seed: int = 0) -> list[Split]:
    """For an estimate: copies of a row stay together, and groups or a time that cannot be honoured are an error."""
    splits = make_splits(with_copies_grouped(data) if is_dealt(folds) else data, folds, repeats, seed)
    if is_dealt(folds):
        for split in splits[:1]:  # Our splits honour both in all folds or in none.
            _check_honoured(data, split, "there are too few groups or times to split by")
    return splits


def make_splits(data: Dataset, folds: Folds, repeats: int = 1, seed: int = 0) -> list[Split]:
    """The splits of every repeat. With fewer rows, groups or times than folds, each is a fold.

    Only folds that are dealt at random are repeated. The training rows of an outer fold may all have one time, or be
    of one group. They are then split as if they had none.
    """
    if isinstance(folds, int) and folds < 2:
        raise InputError(f"folds is {folds}; give 2 or more")
    if repeats < 1:
        raise InputError(f"repeats is {repeats}; give 1 or more")
    if not is_dealt(folds):
        return _users_splits(data, folds)
    if data.n_rows < 2:
        raise InputError("there is only 1 row to split into folds; give more data")
    n_folds = folds if isinstance(folds, int) else data.n_rows
    if splits := _forward_in_time(data, n_folds):
        return splits
    groups = by_first_appearance(data.groups) if data.groups is not None and np.ptp(data.groups) else None
    if n_folds >= (data.n_rows if groups is None else groups.max() + 1):
        return _leave_one_out(data, np.arange(data.n_rows) if groups is None else groups, generator(seed, "folds"))
    rngs = (generator(seed, "folds", repeat) for repeat in range(repeats))
    dealt = (_deal_rows(data, n_folds, r) if groups is None else _deal_groups(data, groups, n_folds, r) for r in rngs)
    return [split for repeat, fold_of in enumerate(dealt) for split in _hold_out_each(fold_of, repeat)]


def _hold_out_each(fold_of: Ints, repeat: int) -> list[Split]:
    return [
        Split(np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold), repeat, number)
        for number, fold in enumerate(np.flatnonzero(np.bincount(fold_of)))
    ]


def _leave_one_out(data: Dataset, units: Ints, rng: np.random.Generator) -> list[Split]:
    """Where each row or group is of one class, one of every other class sits out of the training rows too.

    Otherwise the tested class is always the one that training is short of, which puts noise far below chance.
    """
    splits, classes = _hold_out_each(units, 0), by_first_appearance(data.y)
    class_of_unit = classes[np.unique(units, return_index=True)[1]]
    if not np.array_equal(class_of_unit[units], classes):
        return splits
    members = [np.flatnonzero(class_of_unit == label) for label in range(classes.max() + 1)]
    for unit, split in enumerate(splits):
        others = [rng.choice(one) for label, one in enumerate(members) if label != class_of_unit[unit] and len(one) > 1]
        splits[unit] = split._replace(train=split.train[~np.isin(units[split.train], others)])
    return splits


def _deal_rows(data: Dataset, n_folds: int, rng: np.random.Generator) -> Ints:
    shuffled = rng.permutation(data.n_rows)
    fold_of = np.empty(data.n_rows, np.int64)
    if data.target.numeric:  # Each run of like numbers gives one row to every fold.
        rounds = rng.permuted(np.tile(np.arange(n_folds), (data.n_rows // n_folds + 1, 1)), axis=1)
        fold_of[shuffled[data.outcome[shuffled].argsort(kind="stable")]] = rounds.reshape(-1)[: data.n_rows]
    else:
        classes, sizes = in_order_of_appearance(data.y), np.bincount(data.y)
        next_folds = np.zeros(len(sizes), np.int64)
        next_folds[classes] = (sizes[classes].cumsum() - sizes[classes]) % n_folds
        _deal(shuffled, data.y, next_folds, n_folds, fold_of)
    return fold_of


@kernel
def _deal(shuffled: Ints, y: Indices, next_folds: Ints, n_folds: int, fold_of: Ints) -> None:
    """Deal the rows round the folds, class after class. Knowing where each class starts spares sorting by class."""
    for row in shuffled:
        fold_of[row] = fold = next_folds[y[row]]
        next_folds[y[row]] = fold + 1 if fold + 1 < n_folds else 0


def _deal_groups(data: Dataset, groups: Ints, n_folds: int, rng: np.random.Generator) -> Ints:
    classes = by_first_appearance(data.strata)
    shares = np.zeros((groups.max() + 1, classes.max() + 1))
    np.add.at(shares, (groups, classes), 1)
    shares /= shares.sum(axis=0)
    shuffled = rng.permutation(len(shares))
    # Sizes count only to a power of two, which leaves the repeats room to differ.
    order = shuffled[np.argsort(-np.frexp(shares.max(axis=1))[1][shuffled], kind="stable")]
    fold_of_group = np.empty(len(shares), np.int64)
    _hand_out(shares, order, np.zeros((n_folds, shares.shape[1])), fold_of_group)
    return fold_of_group[groups]


@kernel
def _hand_out(shares: Floats, order: Ints, held: Floats, fold_of_group: Ints) -> None:
    """Give each group in turn, the largest first, to the fold that is shortest of its classes."""
    for group in order:
        least = np.inf
        for fold in range(len(held)):
            overlap = 0.0
            for label in range(shares.shape[1]):
                # The small constant prefers an empty fold to any other that lacks the group's classes.
                overlap += held[fold, label] * (shares[group, label] + 1e-12)
            if overlap < least:
                least, fold_of_group[group] = overlap, fold
        for label in range(shares.shape[1]):
            held[fold_of_group[group], label] += shares[group, label]


def _forward_in_time(data: Dataset, n_folds: int) -> list[Split]:
    """Cut time into n_folds + 1 periods, and test each but the first on what came before it.

    Equal times stay together. With groups as well, a test row's group is left out of its training rows.
    """
    if data.time is None:
        return []
    rising = np.sort(data.time)
    middle_places = (np.searchsorted(rising, data.time) + np.searchsorted(rising, data.time, "right") - 1) // 2
    periods = middle_places * (n_folds + 1) // data.n_rows
    splits: list[Split] = []
    for period in np.unique(periods)[1:]:
        is_train, test = periods < period, np.flatnonzero(periods == period)
        if data.groups is not None:
            is_train &= ~np.isin(data.groups, data.groups[test])
        if np.count_nonzero(is_train) > 1:
            splits.append(Split(np.flatnonzero(is_train), test, 0, len(splits)))
    return splits


def _users_splits(data: Dataset, folds: Any) -> list[Split]:
    splits = _hold_out_each(data.folds, 0) if folds == "given" and data.folds is not None else _ask(folds, data)
    for split in splits:
        _check_honoured(data, split, "the folds that were given do not respect that")
    return splits


def _ask(splitter: Splitter, data: Dataset) -> list[Split]:
    try:
        pairs = list(splitter.split(np.zeros((data.n_rows, 1)), data.actual, data.groups))
    except ValueError as error:
        raise InputError(f"{splitter!r} cannot split {counted(data.n_rows, 'row')}: {error}") from error
    splits: list[Split] = []
    repeat, fold, tested = 0, 0, np.zeros(data.n_rows, np.bool_)
    for train, test in pairs:
        if max(np.max(train), np.max(test)) >= data.n_rows:
            rows = counted(data.n_rows, "row")
            raise InputError(
                f"the splitter names more than the {rows} that have a target; give each row's fold instead"
            )
        if tested[test].any():  # A row that is tested again starts the next repeat.
            repeat, fold, tested = repeat + 1, 0, np.zeros_like(tested)
        splits.append(Split(np.asarray(train, np.int64), np.asarray(test, np.int64), repeat, fold))
        tested[test] = True
        fold += 1
    return splits


def _check_honoured(data: Dataset, split: Split, cause: str) -> None:
    if data.groups is not None and np.isin(data.groups[split.test], data.groups[split.train]).any():
        raise InputError(f"no group may be on both sides of a split, and {cause}; change the folds, or the groups")
    if data.time is not None and data.time[split.train].max() >= data.time[split.test].min():
        raise InputError(f"test rows must be later than training rows, and {cause}; change the folds, or the time")
