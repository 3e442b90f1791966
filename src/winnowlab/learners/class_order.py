"""Numbering the classes for a model, which knows only those that have training rows."""

import numpy as np

from winnowlab.core.arrays import Ints, in_order_of_appearance
from winnowlab.data.dataset import Dataset


def classes_by_first_row(train: Dataset) -> Ints:
    return in_order_of_appearance(train.y)


def renumbered(train: Dataset, classes: Ints) -> Ints:
    """Each row's class, as its place in `classes`."""
    numbers = np.empty(train.n_classes, np.int64)
    numbers[classes] = np.arange(len(classes))
    return numbers.take(train.y)
