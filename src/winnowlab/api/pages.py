"""The pages of a ranking, a selection and an estimate."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import PurePath

import numpy as np

from winnowlab.api.evaluation import Evaluation
from winnowlab.api.rank import Rankings
from winnowlab.api.selection import Selection
from winnowlab.core.arrays import Flags, Floats
from winnowlab.core.errors import counted, listing
from winnowlab.core.scores import score_text
from winnowlab.reports import column_figures as figures
from winnowlab.reports.canvas import MOST_ROWS
from winnowlab.reports.display import Block, Grid
from winnowlab.reports.outline import Chart, Page, Section, Table

_MOST_NAMED = 5
_NO_ESTIMATE = "It guided the choice, and is no estimate of performance."


def rankings_page(rankings: Rankings) -> Page:
    def grid() -> Grid:
        table = rankings.table()
        names, ranks = table.pop("column"), table.pop("rank").tolist()
        numbers = [values.tolist() for values in table.values()]
        return Grid(("Rank", "Column", *table), list(zip(ranks, names, *numbers, strict=True)))

    conclusions, sections = [], []
    for method, ranking in rankings.by_method.items():
        names = [rankings.names[column] for column in ranking.order.tolist()]
        conclusions.append(f"First by {method}: {listing(names[:_MOST_NAMED])}.")
        sections.append(
            Section(f"By {method}", list(_score_charts(names, ranking.scores[ranking.order], method)), method)
        )
    caption = "Higher is better. A ranking does not say how many columns to keep; select does."
    if any(ranking.evidence for ranking in rankings.by_method.values()):
        caption += (
            " Direction is 1 where higher values go with the positive class or a higher target, and -1 where lower "
            "ones do. q is p after Benjamini and Hochberg's adjustment."
        )
    sections.append(Section("All columns", [Table("scores", "Scores", caption, grid)]))
    title = f"Ranking of {PurePath(rankings.source).name}"
    return Page(title, conclusions, sections, rankings.about, (), rankings.notices, [rankings.source])


def selection_page(selection: Selection) -> Page:
    names, recipe, estimate = selection.names, selection.recipe, selection.estimate
    n_columns = counted(len(selection.candidates), "column")
    if selection.choice.projection:
        conclusions = [f"Made {counted(len(names), 'new column')} out of {n_columns}."]
    else:
        best_first = [selection.candidates[column] for column in selection.order[: len(selection.choice.columns)]]
        conclusions = [
            f"Keep {len(names):,} of {n_columns}" + (f": {listing(best_first, _MOST_NAMED)}." if names else ".")
        ]
    sections = [Section("The selection", list(_selection_parts(selection)))]
    if estimate:
        conclusions += _estimate_conclusions(estimate)
        sections += _estimate_sections(estimate, None if selection.choice.projection else names)
    else:
        conclusions.append("How good a model on them is was not estimated; give folds or a test set for that.")
    formats = ("", "", "", "", "", ".2f")
    header = ("Column", "Status", "Score", "Why", "Most like", "Correlation")
    caption = "Most like: the other kept column with which it has the highest absolute correlation."
    table = Table(
        "columns", "Why each was kept or dropped", caption, lambda: Grid(header, selection.verdicts()), formats
    )
    sections.append(Section("Every column", [table]))
    steps = f" Steps: {', '.join(recipe.steps)}." if recipe.steps else ""
    about = f"{selection.about} Method: {recipe.method}.{steps} Seed: {recipe.seed}."
    warnings = ["The search was interrupted, so this is only its best subset until then."] * selection.partial
    target = recipe.schema.target.name
    title = f"Columns selected to predict {target}" if target else "Selected columns"
    return Page(title, conclusions, sections, about, warnings, selection.notices, recipe.origins)


def evaluation_page(evaluation: Evaluation) -> Page:
    conclusions, sections = _estimate_conclusions(evaluation), _estimate_sections(evaluation, None)
    return Page(f"Estimate for {evaluation.method}", conclusions, sections, evaluation.about, (), evaluation.notices)


def _score_charts(names: Sequence[str], scores: Floats, label: str, kept: Flags | None = None) -> Iterator[Chart]:
    bars = partial(figures.score_bars, names, scores, label, kept, ("Kept", "Not kept"))
    yield Chart(
        "scores", "Scores", "Higher is better." + " ∞ is drawn at the edge." * bool(np.isinf(scores).any()), bars
    )
    if len(names) > MOST_ROWS:
        caption = "Where the line flattens, the columns are hard to tell apart."
        yield Chart("profile", "Every column's score", caption, partial(figures.score_profile, scores, label))


def _selection_parts(selection: Selection) -> Iterator[str | Chart | Table]:
    choice, order = selection.choice, selection.order
    yield choice.summary
    names = [selection.candidates[column] for column in order.tolist()]
    if not np.isnan(selection.scores).all():
        yield from _score_charts(names, selection.scores[order], "Score", np.isin(order, choice.columns))
    elif selection.names:
        yield Table("kept", "Kept", "", lambda: Grid(("Column",), [(name,) for name in selection.names]))
    if curve := choice.curve:
        mark = (len(choice.columns), "Chosen")
        label = f"Inner cross-validated {selection.measure}"
        draw = partial(figures.size_curve, curve.sizes, curve.means, curve.errors, label, mark)
        yield Chart("size", "How many columns", f"The band is one standard error either way. {_NO_ESTIMATE}", draw)
    if choice.trace and np.isfinite(choice.trace.scores).any():
        caption = f"Each grey dot is a subset, with the score that the search gave it. {_NO_ESTIMATE}"
        yield Chart("path", "The search", caption, partial(figures.search_path, choice.trace))


def _estimate_conclusions(estimate: Evaluation) -> list[str]:
    sentences = [block for block in estimate.blocks() if isinstance(block, str) and block != estimate.about]
    if not _grids(estimate.blocks()):
        return sentences
    with_all = f", against {score_text(estimate.baseline.mean)} with all columns" if estimate.baseline else ""
    heading, *rest = sentences
    return [f"Held-out {estimate.measure} is {score_text(estimate.mean)}{with_all} ({heading.rstrip(':')}).", *rest]


def _estimate_sections(estimate: Evaluation, kept: Sequence[str] | None) -> list[Section]:
    parts: list[Chart | Table] = [
        Table("estimate", "On rows that the selection never saw", "", partial(Grid, *grid))
        for grid in _grids(estimate.blocks())
    ]
    if not parts:
        return []
    samples = {"Selection": estimate.scores} | ({"All columns": estimate.baseline.scores} if estimate.baseline else {})
    if np.isfinite(estimate.scores).sum() > 1:
        draw = partial(figures.boxes, samples, f"Held-out {estimate.measure}")
        parts.append(Chart("folds", "Score in each fold", figures.BOX_CAPTION, draw))
    details = zip(
        ("measures", "confusion"), ("Every measure", "Confusion matrix"), estimate.detail_blocks(), strict=False
    )
    parts += [Table(kind, title, "", partial(Grid, *grid), folded=True) for kind, title, grid in details]
    sections = [Section("The estimate", parts)]
    if len(estimate.folds) > 1 and (shares := estimate.frequencies):
        caption = "Each fold selects anew. A column that few folds chose may be luck, or stand in for one like it."
        chart = Chart(
            "chosen", "How often each column was chosen", caption, partial(figures.frequency_bars, shares, kept)
        )
        grid = partial(Grid, ("Column", "Share of folds"), list(shares.items()))
        sections.append(Section("Stability", [chart, Table("chosen", "Every share", "", grid, ("", ".0%"), True)]))
    return sections


def _grids(blocks: Iterable[Block]) -> list[Grid]:
    return [block for block in blocks if isinstance(block, Grid)]
