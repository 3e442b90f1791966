"""Reading a table."""

from typing import Any, Unpack

from winnowlab.core.forks import needs_polars
from winnowlab.data.dataset import Dataset
from winnowlab.data.loading.load import LoadOptions, load


@needs_polars
def read(data: Any, **options: Unpack[LoadOptions]) -> Dataset:
    """Make a Dataset, to use many times without reading or sorting again.

    Args:
        data: A path, `builtin:NAME`, a pandas or Polars frame, a NumPy array or a SciPy sparse matrix.
        options: `target`, `groups`, `time` and `weights`, each a column's name or a vector; `positive`, `drop`
            and `use`; and how a file is to be read.
    """
    return load(data, **options)
