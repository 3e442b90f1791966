"""Writes docs/catalog.md from the methods' own declarations. `make docs` runs it."""

from collections.abc import Iterator
from pathlib import Path

from winnowlab.api.listing import Listing

PAGE = Path(__file__).resolve().parents[1] / "docs" / "catalog.md"

_INTRODUCTION = """\
# The catalog

Every method, by kind. `make docs` writes this page from the code, and `winnowlab methods NAME` explains each
parameter. Unless its last cell says otherwise, a method takes nominal columns, missing values, sparse data, row
weights, any number of classes, and a numeric target.
"""


def page() -> str:
    return "\n".join(_lines()) + "\n"


def _lines() -> Iterator[str]:
    yield _INTRODUCTION.rstrip()
    for title, entries in Listing.of().by_kind().items():
        yield f"\n## {title.capitalize()}\n\n| Name | What it is | Parameters | Not for |\n| --- | --- | --- | --- |"
        for entry in entries:
            cells = (
                f"`{entry.name}`",
                entry.summary,
                entry.signature and f"`{entry.signature}`",
                ", ".join(entry.refuses),
            )
            yield "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
