"""Columns that all but give the target away, as one recorded after the outcome does.

Rows are put in a column's order, with missing values last. If the class then hardly ever changes from one row to
the next, a few cuts tell it. That covers numbers, labels and telling gaps alike, for any number of classes. Of a
numeric target, a change is the step in its rank, as in Chatterjee's correlation.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from winnowlab.core.arrays import Flags, Floats, Indices, Ints, mid_ranks, places_in_class
from winnowlab.core.errors import listing
from winnowlab.core.seeds import generator
from winnowlab.data.dataset import Dataset


class _Look(NamedTuple):
    rows_of_each_class: int
    most_changes: float  # as a share of those by chance
    fewest_repeats: float  # the share of rows whose label must be that of the row before


_LOOKS = (_Look(24, 0.45, 0), _Look(1000, 0.08, 0.5))  # The first only makes a shortlist.
_CELLS_AT_ONCE = 2**20


def giveaways(data: Dataset) -> Ints:
    """The columns that by themselves tell the class of about 49 rows in 50, or the number as nearly."""
    strata = data.strata
    sizes = np.bincount(strata)
    if np.count_nonzero(sizes) < 2:
        return np.empty(0, np.int64)
    # A sparse column can tell a class apart only if it has cells in most of that class's rows.
    columns = np.flatnonzero(np.diff(data.values.starts) >= 0.9 * sizes[sizes > 0].min())
    rng = generator(0, "giveaways")
    shuffled = rng.permutation(data.n_rows)
    places = places_in_class(strata[shuffled])
    for look in _LOOKS:
        # Numbers need no more rows in all than two classes do.
        most = look.rows_of_each_class * (2 / len(sizes) if data.target.numeric else 1)
        rows = rng.permutation(shuffled[places < most])
        blocks = np.array_split(columns, len(columns) * len(rows) // _CELLS_AT_ONCE + 1)
        columns = columns[np.concatenate([_tell_the_class(data, rows, block, look) for block in blocks])]
    # Among few rows and many columns, some column sorts the classes by chance.
    return columns if _changes_by_chance(strata[rows]) >= 8 + np.log2(max(data.n_features, 1)) / 2 else columns[:0]


def giveaway_notices(data: Dataset) -> tuple[str, ...]:
    names = [repr(data.names[column]) for column in giveaways(data)]
    if not names:
        return ()
    verb, it = ("gives", "it") if len(names) == 1 else ("each give", "one")
    return (
        f"{listing(names, 5)} all but {verb} the target away; if {it} is not known before the target is, --drop it.",
    )


def _changes_by_chance(y: Indices) -> float:
    return float(len(y) - (np.bincount(y) ** 2).sum() / len(y))


def _class_changes(y: Indices, order: Ints) -> tuple[NDArray[Any], float, float]:
    """The change from each row to the next in each order, their sum by chance, and their least sum."""
    return y[order][:, 1:] != y[order][:, :-1], _changes_by_chance(y), int(np.count_nonzero(np.bincount(y))) - 1


def _rank_steps(outcome: Floats, order: Ints) -> tuple[NDArray[Any], float, float]:
    ranks, n_rows = mid_ranks(outcome), len(outcome)
    by_chance = 2 * (np.sort(ranks) * np.arange(1 - n_rows, n_rows, 2)).sum() / n_rows
    return np.abs(np.diff(ranks[order])), float(by_chance), float(np.ptp(ranks))


def _tell_the_class(data: Dataset, rows: Ints, columns: Ints, look: _Look) -> Flags:
    """The rows come shuffled, so that equal values say nothing about the class."""
    if data.sparse:
        values = data.values.take_columns(columns).take_rows(rows).to_columns()
    else:
        values = data.values.to_columns()[np.ix_(columns, rows)]
    order = values.argsort(axis=1, kind="stable")
    changes, by_chance, needed = (_rank_steps if data.target.numeric else _class_changes)(data.actual[rows], order)
    tells = changes.sum(axis=1) - needed <= look.most_changes * (by_chance - needed)
    # Labels have no order, so there only neighbours with the same label count.
    nominal = np.flatnonzero(data.label_counts[columns])
    is_pair = np.diff(np.take_along_axis(np.nan_to_num(values[nominal], nan=-1), order[nominal], axis=1)) == 0
    shares = is_pair.mean(axis=1)
    is_pure = (changes[nominal] * is_pair).sum(axis=1) <= look.most_changes * by_chance * shares
    tells[nominal] = is_pure & (shares >= look.fewest_repeats)
    return np.asarray(tells)
