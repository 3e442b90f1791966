"""A report as one HTML page, which has no scripts and asks for no other file."""

import functools
import itertools
import re
from collections.abc import Mapping
from typing import Any

import jinja2

from winnowlab.reports.display import Grid, printable
from winnowlab.reports.outline import Chart, Page, Table
from winnowlab.reports.tables import readable_rows, rest_in_words
from winnowlab.studies.versions import version


def as_html(page: Page, svgs: Mapping[str, bytes], grids: Mapping[str, Grid]) -> str:
    """`svgs` and `grids` hold the figures and tables, by the names of `Page.named_parts`."""

    def view(name: str, part: str | Chart | Table) -> dict[str, Any]:
        if isinstance(part, str):
            return {"text": part}
        if isinstance(part, Chart):
            return {"name": name, "chart": part, "svg": inline_svg(svgs[name], name)}
        grid = grids[name]
        numeric = [grid.holds_numbers(column) for column in range(len(grid.header))]
        rows, rest = readable_rows(grid, part.formats), rest_in_words(grid)
        return {"name": name, "table": part, "header": grid.header, "rows": rows, "numeric": numeric, "rest": rest}

    sections = [
        (section.title, [view(name, part) for _, name, part in parts])
        for section, parts in itertools.groupby(page.named_parts(), lambda named: named[0])
    ]
    return _template().render(page=page, sections=sections, version=version())


def inline_svg(svg: bytes, name: str) -> str:
    """The drawing as an element of a page, on which no two may share an id."""
    text = svg[svg.index(b"<svg") :].decode()
    text = re.sub(r'<g id="[^"]*"', "<g", text)
    return re.sub(r"<[^>]+>", lambda tag: re.sub(r'( id="|href="#|url\(#)', rf"\g<1>{name}-", tag[0]), text)


@functools.cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("winnowlab.reports", "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: value if hasattr(value, "__html__") else printable(value),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("page.html")
