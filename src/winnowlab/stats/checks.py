"""Turning what the caller gave into arrays that the statistics can trust."""

import numbers

import numpy as np
from numpy.typing import ArrayLike

from winnowlab.core.arrays import Floats
from winnowlab.core.errors import InputError, counted

# Scores that agree this far are equal: what differs beyond it is the order in which they were summed.
DECIMALS = 12


def as_numbers(values: ArrayLike, dimensions: int, wanted: str, gaps: bool = False) -> Floats:
    try:
        array = np.asarray(values, np.float64)
    except (TypeError, ValueError):
        raise InputError(f"the values are not numbers in rows of one length; give {wanted}") from None
    if array.ndim != dimensions:
        raise InputError(f"the values have {counted(array.ndim, 'dimension')}; give {wanted}")
    if np.isinf(array).any():
        raise InputError("some values are infinite; leave those out")
    if not gaps and np.isnan(array).any():
        raise InputError("some values are missing; leave those out")
    return array


def as_sample(values: ArrayLike, least: int = 1) -> Floats:
    sample = as_numbers(values, 1, "a list of numbers")
    if len(sample) < least:
        raise InputError(f"a sample has {counted(len(sample), 'value')}; give at least {least}")
    return sample


def as_differences(a: ArrayLike, b: ArrayLike, least: int = 1) -> Floats:
    first, second = as_sample(a, least), as_sample(b, least)
    if len(first) != len(second):
        raise InputError(f"the samples have {len(first):,} and {len(second):,} values; give them in pairs")
    return first - second


def as_table(
    values: ArrayLike, higher_is_better: bool = True, *, least_rows: int, least_methods: int, gaps: bool = False
) -> Floats:
    """Rows x methods, turned so that higher is better."""
    table = as_numbers(values, 2, "a table with one column for each method", gaps)
    if table.shape[1] < least_methods:
        raise InputError(f"the table has {counted(table.shape[1], 'method')}; give at least {least_methods}")
    n_rows = int(np.count_nonzero(~np.isnan(table), axis=0).min())
    if n_rows < least_rows:
        raise InputError(f"a method has {counted(n_rows, 'score')}; give at least {least_rows} for each, in rows")
    return table if higher_is_better else -table


def check_alpha(alpha: float) -> None:
    if not (isinstance(alpha, numbers.Real) and 0 < alpha < 1):
        raise InputError(f"alpha is {alpha!r}; give a number between 0 and 1, such as 0.05")
