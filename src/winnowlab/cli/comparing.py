"""What `compare` and `study` share."""

import dataclasses
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from winnowlab.cli.completing import File
from winnowlab.cli.options import Options
from winnowlab.cli.statuses import MISTAKE, TASKS_FAILED

if TYPE_CHECKING:
    from winnowlab.api.comparison import Comparison


@Parameter(name="*", group="Running")
@dataclasses.dataclass(frozen=True, kw_only=True)
class Storing(Options):
    out: Annotated[File | None, Parameter(name=("--out", "-o"))] = None
    """A folder for the store and the report. Run again, only what the store lacks is done."""
    predictions: Annotated[bool, Parameter(negative=())] = False
    """Also write the out-of-fold predictions to that folder."""
    scheduler: str | None = None
    """The address of a Dask scheduler, to run on its workers."""


def show_comparison(run: Callable[[], "Comparison"], storing: Storing, as_json: bool) -> int:
    """Give the exit status."""
    from winnowlab.cli.output import notify, show, showing_progress
    from winnowlab.reports.display import printable
    from winnowlab.studies.faults import StudyError

    try:
        with showing_progress():
            comparison = run()
    except StudyError as error:
        print("winnowlab:", "\n".join(map(printable, error.lines)), file=sys.stderr)
        return MISTAKE
    show(comparison, as_json)
    if storing.out:
        notify([f"The results are in {storing.out}."])
    return TASKS_FAILED if comparison.failures else 0
