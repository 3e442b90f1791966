"""What a report is made of. Figures and tables are worked out only when they are asked for."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from winnowlab.reports.display import Grid

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LONGEST_NAME = 100  # of a file


class Chart(NamedTuple):
    kind: str  # what `.plot` calls it
    title: str
    caption: str
    draw: Callable[[], "Figure"]
    name: str = ""  # of its files, where that is not the kind


class Table(NamedTuple):
    kind: str
    title: str
    caption: str
    grid: Callable[[], Grid]
    formats: Sequence[str] = ()  # of the first columns' numbers, for reading; CSV has every digit
    folded: bool = False  # on the page, until it is clicked


class Section(NamedTuple):
    title: str
    parts: Sequence[str | Chart | Table]
    prefix: str = ""  # of its files' names


class Page(NamedTuple):
    title: str
    conclusions: Sequence[str]  # the first is the headline
    sections: Sequence[Section]
    about: str = ""
    warnings: Sequence[str] = ()
    notices: Sequence[str] = ()
    inputs: Sequence[object] = ()  # files that must not be overwritten

    @property
    def charts(self) -> list[Chart]:
        return [part for section in self.sections for part in section.parts if isinstance(part, Chart)]

    def named_parts(self) -> Iterator[tuple[Section, str, str | Chart | Table]]:
        """Each part with a name that is safe for a file. No two figures share one, nor do two tables."""
        taken: set[tuple[type, str]] = set()
        for section in self.sections:
            for part in section.parts:
                stem = name = "" if isinstance(part, str) else _stem(section, part)
                number = 1
                while name and (type(part), name) in taken:
                    number += 1
                    name = f"{stem}-{number}"
                taken.add((type(part), name))
                yield section, name, part


def _stem(section: Section, part: Chart | Table) -> str:
    own = (isinstance(part, Chart) and part.name) or part.kind
    return "-".join(re.findall(r"[a-z0-9_]+", f"{section.prefix} {own}".lower()))[-_LONGEST_NAME:].lstrip("-")
