"""What the shell offers for an option's value."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

# `Path` makes the shell offer files. The value stays the text that was typed, since a path drops a folder's last slash.
File = Annotated[str | Path, Parameter(metavar="PATH")]


def naming(*kinds: str) -> Parameter:
    """For an option that takes a method of these kinds."""

    def names(_context: object) -> list[str]:
        from winnowlab.catalog.names import catalog

        return [name for name, method in catalog().items() if method.kind in kinds]

    return Parameter(completer=names, metavar=kinds[0].upper())
