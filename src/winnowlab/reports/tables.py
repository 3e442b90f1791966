"""A table as texts to read, as CSV and as LaTeX."""

import csv
import io
import math
import re
from collections.abc import Sequence

import numpy as np

from winnowlab.core.errors import counted
from winnowlab.files.formulas import defused
from winnowlab.reports.display import Grid, cell_text, printable

MOST_READ = 200  # rows on a page or in LaTeX; CSV has them all

# pdfLaTeX stops at these signs, which genes and units have, unless they are set as mathematics.
_SIGNS = "αβγδεζηθικλμνξοπρςστυφχψωΓΔΘΛΞΠΣΦΨΩ≤≥≠≈∞\N{MINUS SIGN}"
_MATHEMATICS = (
    r"\alpha \beta \gamma \delta \varepsilon \zeta \eta \theta \iota \kappa \lambda \mu \nu \xi o \pi \rho \varsigma "
    r"\sigma \tau \upsilon \varphi \chi \psi \omega \Gamma \Delta \Theta \Lambda \Xi \Pi \Sigma \Phi \Psi \Omega "
    r"\leq \geq \neq \approx \infty -"
)
_LATEX = {
    **{sign: f"${command}$" for sign, command in zip(_SIGNS, _MATHEMATICS.split(), strict=True)},
    "`": r"\textasciigrave{}",  # or ?` would be an upturned question mark
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    # After `\\`, a row that starts with one of these would be read as its option.
    **{sign: "{" + sign + "}" for sign in "[]*"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


def readable_rows(grid: Grid, formats: Sequence[str]) -> list[list[str]]:
    specs = [*formats, *[""] * len(grid.header)]
    return [[_text(value, spec) for value, spec in zip(row, specs, strict=False)] for row in grid.rows[:MOST_READ]]


def rest_in_words(grid: Grid) -> str:
    n_more = len(grid.rows) - MOST_READ
    return f"And {counted(n_more, 'more row')}, in the CSV file that a report's folder has." if n_more > 0 else ""


def as_csv(grid: Grid) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([_csv_cell(value) for value in row] for row in (grid.header, *grid.rows))
    return text.getvalue()


def as_latex(grid: Grid, formats: Sequence[str] = ()) -> str:
    """A `tabular` for the booktabs package."""
    sides = "".join("r" if grid.holds_numbers(column) else "l" for column in range(len(grid.header)))
    rows = [_latex_row(row) for row in readable_rows(grid, formats)]
    if rest := rest_in_words(grid):
        rows.append(rf"\multicolumn{{{len(sides)}}}{{l}}{{{rest}}} \\")
    header = _latex_row([printable(title) for title in grid.header])
    lines = (
        rf"\begin{{tabular}}{{{sides}}}",
        r"\toprule",
        header,
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}",
    )
    return "\n".join(lines) + "\n"


def _text(value: object, spec: str) -> str:
    is_number = isinstance(value, float | np.floating) and math.isfinite(value)
    return format(value, spec) if spec and is_number else cell_text(value)


def _csv_cell(value: object) -> object:
    if isinstance(value, str):
        return defused(value)
    return None if isinstance(value, float | np.floating) and math.isnan(value) else value


def _latex_row(cells: Sequence[str]) -> str:
    texts = (re.sub("-(?=-)", "-{}", cell.translate(str.maketrans(_LATEX))) for cell in cells)
    return " & ".join(texts) + r" \\"
