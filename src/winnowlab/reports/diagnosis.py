"""A diagnosis in words, and its page."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING

import numpy as np

from winnowlab.core.errors import counted
from winnowlab.core.scores import score_text
from winnowlab.reports.display import Grid
from winnowlab.reports.outline import Chart, Page, Section, Table
from winnowlab.studies.diagnosis import CLEAR, Findings

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def conclusions(found: Findings) -> list[str]:
    n_all = len(found.ranked)
    best = found.mean_at(found.peak)
    peak = f"{found.measure} {score_text(best)} with {counted(found.peak, 'column')}"
    with_all = f"{score_text(found.means[-1])} with all {n_all:,}"
    gap = (
        f"a difference of {score_text(found.fall, best)}, whose standard error is {score_text(found.fall_error, best)}"
    )
    score, up, down = ("score", "rises", "falls") if found.higher_is_better else ("error", "falls", "rises")
    match found.verdict:
        case "too few rows":
            return ["There are too few rows to tell useful columns from noise."]
        case "no signal":
            return [
                "No clear signal: no number of columns does clearly better than none.",
                f"The best is {peak}, against {score_text(found.without_columns)} with none.",
            ]
        case "falls":
            return [
                f"The {score} {down} after its {peak_word(found)}: "
                f"noise is suspected in {len(found.suspects):,} of {n_all:,} columns.",
                f"The {peak_word(found)} is {peak}, against {with_all}: {gap}.",
            ]
    shape = f"{up}, and never clearly {down}" if found.verdict == "rises" else "is flat"
    sentences = [f"The {score} {shape}: there is no sign that noisy columns harm {found.learner}."]
    sentences.append(
        f"The best is {peak}, against {with_all}: {gap}." if found.peak < n_all else f"The best is {peak}."
    )
    if found.enough < found.peak:
        sentences.append(f"The top {found.enough:,} come within a standard error of that.")
    return sentences


def peak_word(found: Findings) -> str:
    return "peak" if found.higher_is_better else "low"


def procedure(found: Findings) -> str:
    return (
        f"{found.learner} on the top columns by {found.ranker}, ranked anew on the training rows of each split "
        f"({found.scheme}). The {peak_word(found)} is the best of many sizes, so its score flatters; "
        "select gives a fair estimate."
    )


def curve_grid(found: Findings) -> Grid:
    columns = (found.sizes, found.means, *found.band)
    rows = list(zip(*(column.tolist() for column in columns), strict=True))
    return Grid(("Columns", found.measure, "Band from", "Band to"), rows)


def diagnosis_page(found: Findings, source: str, about: str, notices: Sequence[str]) -> Page:
    from winnowlab.reports import column_figures

    n_trusted, peak = len(found.ranked) - len(found.suspects), peak_word(found)

    def curve() -> "Figure":
        marks = (found.peak, peak.title()), (found.means[-1], "All columns"), "Suspected noise" * bool(found.suspects)
        label = f"Held-out {found.measure}"
        return column_figures.size_curve(found.sizes, found.means, CLEAR * found.errors, label, *marks)

    def scores() -> "Figure":
        trusted = np.arange(len(found.ranked)) < n_trusted
        return column_figures.score_bars(
            found.ranked, found.scores, found.ranker, trusted, (f"Up to the {peak}", "Suspect")
        )

    def ranking(first: int) -> Grid:
        rows = zip(range(1, len(found.ranked) + 1), found.ranked, found.scores.tolist(), strict=True)
        return Grid(("Rank", "Column", found.ranker), list(rows)[first:])

    band = (
        "The band is two standard errors either way, allowing for the rows that splits share. The verdict sets sizes "
        "against each other on the same splits, so it can see a difference that is narrower than the band."
    )
    by_size = (
        procedure(found),
        Chart("curve", "Score against the number of top columns", band, curve),
        Table("curve", "The score at each size", "", lambda: curve_grid(found), folded=True),
    )
    columns: list[Chart | Table] = [
        Chart(
            "scores",
            "Scores",
            "Ranked once more, on all rows." if found.by_split is None else "Means over the splits.",
            scores,
        ),
        Table("ranking", "The whole ranking", "", lambda: ranking(0), folded=True),
    ]
    if found.suspects:
        why = f"They rank after the {peak}. Together they worsen the score; any one of them may still tell something."
        columns.append(Table("suspects", "Suspected noise", why, lambda: ranking(n_trusted)))
    sections = [Section("The curve", by_size), Section("The columns", columns)]
    return Page(f"Diagnosis of {PurePath(source).name}", conclusions(found), sections, about, (), notices, [source])
