"""Rows that are copies of each other. A model that is tested on a copy of a training row only has to remember it."""

import numpy as np

from winnowlab.core.arrays import Ints
from winnowlab.core.errors import counted
from winnowlab.data.dataset import Dataset
from winnowlab.data.repeats import first_equal_rows


def with_copies_grouped(data: Dataset) -> Dataset:
    """For making splits: rows with equal features become groups, unless chance would give such rows anyway.

    Groups or a time of the user's, and `groups="none"`, take precedence.
    """
    if data.groups is not None or data.time is not None or data.rows_are_independent:
        return data
    originals = data.view(_originals)
    return data if originals is None else data.replace(groups=originals)


def copies_notices(data: Dataset) -> tuple[str, ...]:
    groups = with_copies_grouped(data).groups
    if groups is None or data.groups is not None:
        return ()
    copies = counted(int(np.count_nonzero(groups != np.arange(data.n_rows))), "repeated row")
    return (f"Splits keep {copies} on the same side as the original; --groups none undoes that.",)


def _originals(data: Dataset) -> Ints | None:
    originals = first_equal_rows(data)
    if np.array_equal(originals, np.arange(data.n_rows)):
        return None
    return originals if data.texts or _equal_pairs_by_chance(data) < 1 else None


def _equal_pairs_by_chance(data: Dataset) -> float:
    """How many pairs of equal rows to expect if the columns were independent."""
    cells, starts, log_chance = data.codes.matrix.cells, data.codes.matrix.starts, 0.0
    for column in np.flatnonzero(~data.constant).tolist():
        counts = np.bincount(cells[starts[column] : starts[column + 1]])
        shares = np.append(counts, data.n_rows - counts.sum()) / data.n_rows
        log_chance += float(np.log(shares @ shares))
        if log_chance < -2 * np.log(data.n_rows):
            break
    return float(data.n_rows * (data.n_rows - 1) / 2 * np.exp(log_chance))
