"""The option `--report`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from winnowlab.cli.completing import File

if TYPE_CHECKING:
    from winnowlab.api.reported import Reported

Report = Annotated[
    File | None,
    Parameter(help="Write a report: a file that ends in `.html`, or a folder, which also gets each figure and table."),
]


def check_report(path: File | None, inputs: Sequence[object], other_outputs: Sequence[File | None] = ()) -> None:
    if path is not None:
        from winnowlab.files.atomic import check_outputs
        from winnowlab.reports import write

        write.check_report(path, inputs)
        if not Path(path).expanduser().is_dir():
            check_outputs([path, *other_outputs])


def write_report(result: "Reported", path: File | None) -> None:
    from winnowlab.cli.output import notify

    if path is not None:
        notify([f"The report is in {result.report(path)}."])
