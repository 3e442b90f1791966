"""The options of the commands that write a table."""

from collections.abc import Sequence
from typing import Annotated

from cyclopts import Parameter

from winnowlab.cli.completing import File
from winnowlab.files.write import ENDINGS

_OUT = Parameter(name=("--out", "-o"), help=f"The file to write; its ending names the format: {' '.join(ENDINGS)}.")

Out = Annotated[File, _OUT]
OptionalOut = Annotated[File | None, _OUT]
Passed = Annotated[
    Sequence[str], Parameter(name="--pass", metavar="COLUMN", help="A column to carry along, such as an id.")
]
