"""What was written, and which columns go along, for `apply`, `prepare` and `select --out`."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from winnowlab.core.errors import InputError, counted, unknown
from winnowlab.files.options import as_names
from winnowlab.reports.display import Block, Shown


@dataclasses.dataclass(frozen=True, repr=False)
class Written(Shown):
    path: str
    n_rows: int
    columns: tuple[str, ...]
    notices: tuple[str, ...] = ()

    def blocks(self) -> list[Block]:
        return [f"Wrote {counted(self.n_rows, 'row')} and {counted(len(self.columns), 'column')} to {self.path}."]

    def to_json(self) -> dict[str, Any]:
        return {"out": self.path, "rows": self.n_rows, "columns": list(self.columns), "notices": list(self.notices)}


def passed_columns(
    passed: Sequence[str], columns: Sequence[str], outputs: Sequence[str], read: Sequence[str], last: Sequence[str] = ()
) -> list[str]:
    """The columns of `--pass` that are not written anyway."""
    for name in as_names(passed):
        if name not in columns:
            raise unknown("column to pass", name, columns)
        if name in outputs and name not in read:
            raise InputError(f"cannot pass {name!r}, as a step makes a column of that name; rename the one in the data")
    return [name for name in dict.fromkeys(as_names(passed)) if name not in outputs and name not in last]
