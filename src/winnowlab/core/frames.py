"""Results as data frames."""

import importlib.util
from collections.abc import Mapping, Sequence
from typing import Any


def make_frame(columns: Mapping[str, Any]) -> Any:
    """A pandas frame where pandas is installed, and else a Polars one."""
    if importlib.util.find_spec("pandas"):
        import pandas

        return pandas.DataFrame(dict(columns))
    import polars

    return polars.DataFrame(dict(columns), strict=False)


def frame_of_rows(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> Any:
    return make_frame(dict(zip(header, map(list, zip(*rows, strict=True)), strict=True)))
