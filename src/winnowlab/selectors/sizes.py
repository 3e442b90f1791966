"""How many columns a `k` stands for."""

import math
from typing import Literal

from winnowlab.core.errors import InputError, counted
from winnowlab.core.method import Method

Size = int | float | Literal["log2"]


def count_of(k: Size, n_features: int) -> int:
    """A count as it is, a share rounded up, or the rounded-up binary logarithm; from 1 to `n_features`."""
    if k == "log2":
        count = (n_features - 1).bit_length()
    else:
        # Rounding first keeps 0.07 * 100 from becoming 8.
        count = k if isinstance(k, int) else math.ceil(round(k * n_features, 9))
    return min(max(count, 1), n_features)


def check_share(method: Method, k: object, name: str = "k") -> None:
    if isinstance(k, float) and k > 1:
        raise InputError(f"{method.name}: {name} cannot be {k}; give a whole count, or a share up to 1.0")


def check_room(method: Method, count: int, n_forced: int) -> None:
    if n_forced > count:
        forced = counted(n_forced, "column")
        raise InputError(f"{method.name} may keep {count}, but {forced} are forced in; raise k, or force fewer")
