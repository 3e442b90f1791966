"""Numbering the classes for a model, which knows only those that have training rows."""

import numpy as np

from winnowlab.core.arrays import Ints
from winnowlab.data.dataset import Dataset


def classes_by_first_row(train: Dataset) -> Ints:
    """An order that does not depend on what the classes are called."""
    classes, first_rows = np.unique(train.y, return_index=True)
    return classes[first_rows.argsort()].astype(np.int64)


def renumbered(train: Dataset, classes: Ints) -> Ints:
    """Each row's class, as its place in `classes`."""
    numbers = np.empty(train.n_classes, np.int64)
    numbers[classes] = np.arange(len(classes))
    return numbers.take(train.y)
