"""The options of the commands that write a table."""

from collections.abc import Sequence
from typing import Annotated

from cyclopts import Parameter

from winnowlab.files.write import ENDINGS

_OUT = Parameter(name=("--out", "-o"), help=f"The file to write; its ending names the format: {' '.join(ENDINGS)}.")

Out = Annotated[str, _OUT]
OptionalOut = Annotated[str | None, _OUT]
Passed = Annotated[
    Sequence[str], Parameter(name="--pass", show_default=False, help="A column to carry along, such as an id.")
]
