"""How many columns a `k` stands for."""

import math
from typing import Literal

from winnowlab.core.errors import InputError, counted
from winnowlab.core.method import Method
from winnowlab.data.dataset import Dataset
from winnowlab.selectors.base import forced_columns
from winnowlab.validation.context import Context

Size = int | float | Literal["log2"]


def count_of(k: Size, n_features: int) -> int:
    """A count as it is, a share rounded up, or the rounded-up binary logarithm; from 1 to `n_features`."""
    if k == "log2":
        count = (n_features - 1).bit_length()
    else:
        # Rounding first keeps 0.07 * 100 from becoming 8.
        count = k if isinstance(k, int) else math.ceil(round(k * n_features, 9))
    return min(max(count, 1), n_features)


def check_room(method: Method, k: Size | None, data: Dataset, context: Context) -> None:
    """Refuse a `k` that cannot hold the columns that are forced in."""
    if k is not None and (n_forced := len(forced_columns(data, context))) > (count := count_of(k, data.n_features)):
        forced = counted(n_forced, "column")
        raise InputError(f"{method.name} may keep {count}, but {forced} are forced in; raise k, or force fewer")


def note_if_too_many(k: object, data: Dataset, context: Context) -> None:
    if isinstance(k, int) and k > data.n_features:
        context.notices.append(f"k is {k}, but there are only {counted(data.n_features, 'column')}.")
