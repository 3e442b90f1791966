"""Results as data frames."""

import importlib.util
from collections.abc import Mapping
from typing import Any


def make_frame(columns: Mapping[str, Any]) -> Any:
    """A pandas frame where pandas is installed, and else a Polars one."""
    if importlib.util.find_spec("pandas"):
        import pandas

        return pandas.DataFrame(dict(columns))
    import polars

    return polars.DataFrame(dict(columns), strict=False)
