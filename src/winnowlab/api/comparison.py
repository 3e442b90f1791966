"""The result of `compare` and `study`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from winnowlab.api.reported import Reported, draw
from winnowlab.core.errors import counted
from winnowlab.core.frames import make_frame
from winnowlab.files.atomic import PathLike
from winnowlab.reports.comparison_tables import failed_tasks, scope_of, standing_sentences
from winnowlab.reports.display import Block, Grid
from winnowlab.reports.study_parts import contrast_sentence, verdict_grid, watched_grid, with_study_parts
from winnowlab.studies.export import as_json, prediction_frames, result_columns
from winnowlab.studies.plan import Plan
from winnowlab.studies.store import Store
from winnowlab.studies.summary import OPTIMISTIC_WARNING, CollectionSummary, Failure, Standing, Summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from winnowlab.reports.outline import Page


_MOST_FAILURES_SHOWN = 20


class Comparison(Reported):
    """What `compare` and `study` found. `summary` has every figure."""

    def __init__(self, summary: Summary, plan: Plan, store: Path) -> None:
        self.summary, self._plan, self._store = summary, plan, store
        by_data = [
            f"{collection.name and collection.name + '/'}{data.name}: {notice}"
            for collection in summary.collections
            for data in collection.data
            for notice in data.notices
        ]
        reused = f"{summary.n_reused:,} of {counted(summary.n_tasks, 'task')} came from the store."
        self.notices = (*summary.notices, *by_data, *([reused] if summary.n_reused else []))

    @property
    def failures(self) -> tuple[Failure, ...]:
        return self.summary.failures

    def to_frame(self) -> Any:
        """A row for each data set, method and learner."""
        return make_frame(result_columns(self.summary))

    def predictions(self) -> Any:
        """The out-of-fold predictions: a row for each test row of each task."""
        with Store(self._store) as store:
            frames = list(prediction_frames(self._plan, store))
        return make_frame({column.name: column.to_numpy() for column in pl.concat(frames)} if frames else {})

    def plot(
        self,
        kind: str | None = None,
        path: PathLike | None = None,
        *,
        collection: str | None = None,
        learner: str | None = None,
        measure: str | None = None,
        data: str | None = None,
    ) -> "Figure":
        """A figure, by default the Scott-Knott plot of the first collection, learner and measure.

        `data` narrows it to one data set. For bars, `measure` may also be "size", "stability" or "seconds".
        """
        from winnowlab.reports.comparison_charts import View

        view = View.named(self.summary, collection, learner, measure, data)
        return draw(list(view.charts()), kind, path, self._plan.inputs)

    def _page(self) -> "Page":
        from winnowlab.reports.comparison import comparison_page

        return with_study_parts(comparison_page(self.summary, self.notices, self._plan.inputs), self.summary)

    def to_json(self) -> dict[str, Any]:
        return {"format": 1, "optimistic": self.summary.optimistic, **as_json(self.summary)}

    def blocks(self) -> Iterator[Block]:
        yield from self._failure_blocks()
        for collection in self.summary.collections:
            notes: dict[str, None] = {}
            for standing in collection.standings:
                yield from self._standing_blocks(collection, standing)
                notes |= dict.fromkeys(standing.notes)
            yield from notes
            if (watched := watched_grid(collection)).rows:
                yield watched
        if self.summary.diagnoses:
            yield verdict_grid(self.summary)
        yield from map(contrast_sentence, self.summary.contrasts)
        yield from (f"Data: {credit}." for credit in self.summary.credits)
        if self.summary.optimistic:
            yield OPTIMISTIC_WARNING

    def _failure_blocks(self) -> Iterator[Block]:
        if self.failures:
            yield f"{failed_tasks(self.summary)}. Run again, they are tried again."
            shown = self.failures[:_MOST_FAILURES_SHOWN]
            rows = [(one.data, one.method, one.learner, one.n_tasks, one.error) for one in shown]
            yield Grid(("data", "method", "learner", "tasks", "error"), rows)
            if len(self.failures) > len(shown):
                yield f"There are {len(self.failures) - len(shown):,} more such lines in the JSON summary."

    def _standing_blocks(self, collection: CollectionSummary, standing: Standing) -> Iterator[Block]:
        scope = scope_of(self.summary, collection, standing, with_measure=False)
        yield f"{scope}: {standing.conclusion}" if scope else standing.conclusion
        if not standing.places:
            return
        rows = [
            (p.group, p.method, p.score, _whole_if_it_is(p.size), p.stability, round(1000 * p.seconds, 2))
            for p in standing.places
        ]
        yield Grid(("group", "method", standing.measure, "size", "stability", "time (ms)"), rows)
        yield from standing_sentences(collection, standing, self.summary.alpha)


def _whole_if_it_is(size: float) -> float:
    return int(size) if size.is_integer() else size
