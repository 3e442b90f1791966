"""A comparison's result, and the folder that it leaves."""

import json
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from winnowlab.core.errors import InputError, counted
from winnowlab.core.frames import make_frame
from winnowlab.files.atomic import check_outputs, write_text
from winnowlab.reports.display import Block, Grid, Shown, plain
from winnowlab.studies.export import as_json, prediction_frames, result_columns, write_predictions
from winnowlab.studies.plan import Plan
from winnowlab.studies.run import check_scheduler, run_study
from winnowlab.studies.store import Store
from winnowlab.studies.summary import OPTIMISTIC_WARNING, CollectionSummary, Failure, Standing, Summary

STORE, SUMMARY, PREDICTIONS = "store.sqlite", "summary.json", "predictions.csv"
_MOST_FAILURES_SHOWN = 20


class Comparison(Shown):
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
        if self.summary.optimistic:
            yield OPTIMISTIC_WARNING

    def _failure_blocks(self) -> Iterator[Block]:
        if self.failures:
            n_failed = sum(failure.n_tasks for failure in self.failures)
            yield f"{n_failed:,} of {counted(self.summary.n_tasks, 'task')} failed. Run again, they are tried again."
            shown = self.failures[:_MOST_FAILURES_SHOWN]
            rows = [(one.data, one.method, one.learner, one.n_tasks, one.error) for one in shown]
            yield Grid(("data", "method", "learner", "tasks", "error"), rows)
            if len(self.failures) > len(shown):
                yield f"There are {len(self.failures) - len(shown):,} more such lines in the JSON summary."

    def _standing_blocks(self, collection: CollectionSummary, standing: Standing) -> Iterator[Block]:
        yield f"{collection.name}: {standing.conclusion}" if collection.name else standing.conclusion
        if not standing.places:
            return
        rows = [
            (p.group, p.method, p.score, _whole_if_it_is(p.size), p.stability, round(1000 * p.seconds, 2))
            for p in standing.places
        ]
        yield Grid(("group", "method", standing.measure, "size", "stability", "time (ms)"), rows)
        data = [one for one in collection.data if one.name in standing.data]
        task = (
            "numbers" if data[0].task == "numbers" else f"positive: {data[0].positive}" if len(data) == 1 else "classes"
        )
        where = f"{data[0].name if len(data) == 1 else counted(len(data), 'data set')} ({task})"
        validations = list(dict.fromkeys(one.validation for one in data))
        how = validations[0] if len(validations) == 1 else "each with its own splits"
        yield f"{standing.learner} on {where}, {how}." + (standing.grouping and f" Groups by {standing.grouping}.")
        if test := standing.omnibus:
            yield (
                f"Friedman p = {test.p:.2g}, Iman-Davenport p = {test.f_p:.2g}; "
                f"Nemenyi's critical difference is {test.critical_difference:.2f} ranks."
            )
        if standing.pairs:
            n_differing = sum(pair.holm_p < self.summary.alpha for pair in standing.pairs)
            yield f"Pairs that differ: {n_differing:,} of {len(standing.pairs):,}, by {standing.pair_test}."


def _whole_if_it_is(size: float) -> float:
    return int(size) if size.is_integer() else size


def run_comparison(
    plan: Plan, out: str | os.PathLike[str] | None, predictions: bool, scheduler: str | None
) -> Comparison:
    if scheduler is not None:
        check_scheduler(scheduler)
    if out is None:
        if predictions:
            raise InputError("predictions are written to the folder of results; give out too")
        return _run_in_scratch(plan, scheduler)
    folder = _made_folder(out)
    check_outputs([folder / STORE, folder / SUMMARY, folder / PREDICTIONS if predictions else None], plan.inputs)
    # The store stays locked while the files are written, so that two runs never mix theirs.
    with Store(folder / STORE) as store:
        comparison = Comparison(run_study(plan, store, scheduler), plan, store.path)
        write_text(folder / SUMMARY, json.dumps(plain(comparison.to_json()), allow_nan=False))
        if predictions:
            write_predictions(plan, store, folder / PREDICTIONS)
    return comparison


def _run_in_scratch(plan: Plan, scheduler: str | None) -> Comparison:
    """The store lasts as long as the plan, which the result holds."""
    folder = Path(tempfile.mkdtemp(prefix="winnowlab-"))
    weakref.finalize(plan, shutil.rmtree, folder, ignore_errors=True)
    with Store(folder / STORE) as store:
        return Comparison(run_study(plan, store, scheduler), plan, store.path)


def _made_folder(out: str | os.PathLike[str]) -> Path:
    folder = Path(out).expanduser().absolute()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {out}: {error.strerror}; name another") from error
    return folder
