"""How much test rows can tell. Rows of one group, and a row that is tested again, are no new observations."""

from collections.abc import Iterator

import numpy as np

from winnowlab.core.arrays import Ints
from winnowlab.core.seeds import generator
from winnowlab.data.dataset import Dataset

# With fewer observations than this outside the commonest class, an AUC's standard error is above 0.1.
# A numeric target, which has no common class, needs twice as many.
_FEWEST_TO_JUDGE = 10
_RESAMPLES = 200
# Where test rows are each other's training rows, Nadeau and Bengio's correction doubles the variance.
POOLED_WIDENING = 2**0.5


def shortage(tested: Dataset) -> tuple[str, ...]:
    """A notice if these rows are too few to judge a model by, and else none.

    Where each group has one target throughout, as a patient has one diagnosis, the groups are what counts.
    """
    targets, unit = tested.actual, "row"
    if tested.groups is not None:
        _, first_rows, groups = np.unique(tested.groups, return_index=True, return_inverse=True)
        if (targets == targets[first_rows][groups]).all():
            targets, unit = targets[first_rows], "group"
    counts = np.unique(targets, return_counts=True)[1]
    n_rare, needed = int(counts.sum() - counts.max()), _FEWEST_TO_JUDGE * (1 + tested.target.numeric)
    commonest = "the target's commonest value" if tested.target.numeric else "the commonest class"
    return (f"An estimate needs {needed} test {unit}s outside {commonest}, and has {n_rare}.",) * (n_rare < needed)


def units_of(tested: Dataset) -> Ints:
    """For each row, the number of what is drawn whole: its group or, with too few groups to draw from, itself."""
    if tested.groups is not None and len(np.unique(tested.groups)) >= _FEWEST_TO_JUDGE:
        return tested.groups
    return np.arange(tested.n_rows)


def resamples(units: Ints, seed: int) -> Iterator[Ints]:
    """Bootstrap draws of the units, each as the places in `units` that it takes."""
    distinct, numbers = np.unique(units, return_inverse=True)
    for draw in range(_RESAMPLES):
        drawn = generator(seed, "band", draw).integers(len(distinct), size=len(distinct))
        yield np.repeat(np.arange(len(units)), np.bincount(drawn, minlength=len(distinct))[numbers])
