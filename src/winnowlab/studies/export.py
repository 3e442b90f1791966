"""A study's results and out-of-fold predictions, as tables."""

import dataclasses
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.forks import refuse_if_stranded
from winnowlab.data.dataset import Dataset
from winnowlab.files.atomic import replacing
from winnowlab.files.formulas import defused
from winnowlab.studies.plan import Plan
from winnowlab.studies.store import Store
from winnowlab.studies.summary import Summary
from winnowlab.studies.tasks import Result


def as_json(value: Any) -> Any:
    """A summary, or a part of one, as dicts and lists."""
    if dataclasses.is_dataclass(value):
        return {field.name: as_json(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if hasattr(value, "_asdict"):
        return value._asdict()
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    return [as_json(item) for item in value] if isinstance(value, tuple) else value


def result_columns(summary: Summary) -> dict[str, list[Any]]:
    """A row for each data set, method and learner. Its group is that on this data set, by the first measure."""
    rows = []
    for collection in summary.collections:
        methods = {method.label: method for method in collection.methods}
        groups = {
            (data, place.method, standing.learner): group
            for standing in collection.standings
            if standing.measure == summary.measures[0]
            for place in standing.places
            for data, group in zip(standing.data, place.groups_by_data, strict=True)
        }
        for data in collection.data:
            for cell in data.cells:
                method = methods[cell.method]
                row: dict[str, Any] = {"collection": collection.name, "data": data.name, "method": cell.method}
                row |= {"family": method.family, "optimistic": method.optimistic, "learner": cell.learner}
                row["group"] = groups.get((data.name, cell.method, cell.learner))
                for measure, score in cell.scores.items():
                    row |= {measure: score.mean, f"{measure}_std": score.std}
                rows.append(row | {"size": cell.size, "stability": cell.stability.value, "seconds": cell.seconds})
    return {name: [row[name] for row in rows] for name in (rows[0] if rows else ())}


def prediction_frames(plan: Plan, store: Store) -> Iterator[pl.DataFrame]:
    """For each method and learner on each data set, a row for every test row of every split."""
    refuse_if_stranded()
    for experiment in plan.experiments:
        tested, splits = experiment.tested, experiment.splits()
        for (variant, learner), cell in experiment.cells.items():
            stored = [(split.rows, store.result(split.digest, cell)) for split in splits]
            done = [(rows, result.probabilities) for rows, result in stored if isinstance(result, Result)]
            if not done:
                continue
            rows, sizes = np.concatenate([split.test for split, _ in done]), [len(split.test) for split, _ in done]
            probabilities = np.concatenate([probabilities for _, probabilities in done])
            about = experiment.variants[variant].about
            columns: dict[str, Any] = {
                "collection": experiment.collection or None,
                "data": experiment.name,
                "method": about.label,
                "optimistic": about.optimistic,
                "learner": str(experiment.learners[learner]),
                "repeat": np.repeat([split.repeat for split, _ in done], sizes),
                "fold": np.repeat([split.fold for split, _ in done], sizes),
                "row": rows,
            }
            frame = pl.DataFrame(columns | _predicted(tested, rows, probabilities, plan), nan_to_null=True)
            yield frame.with_columns(pl.col("collection").cast(pl.String))


def _predicted(tested: Dataset, rows: Ints, probabilities: Floats, plan: Plan) -> dict[str, Any]:
    if tested.target.numeric:
        return {"actual": tested.outcome[rows], "predicted": probabilities[:, 0]}
    classes = pl.Series(tested.target.classes)
    called = {"actual": classes.gather(tested.y[rows]), "predicted": classes.gather(probabilities.argmax(axis=1))}
    by_class = {f"p({name})": column for name, column in zip(classes, probabilities.T, strict=True)}
    return called | {f"p({name})": np.full(len(rows), np.nan) for name in _all_classes(plan)} | by_class


def _all_classes(plan: Plan) -> list[str]:
    return [name for experiment in plan.experiments for name in experiment.data.target.classes]


def write_predictions(plan: Plan, store: Store, path: Path) -> None:
    """As CSV, a piece at a time, since all of it may not fit in memory."""
    with replacing(path, plan.inputs) as draft, draft.open("wb") as file:
        for number, frame in enumerate(prediction_frames(plan, store)):
            texts = [frame[name] for name, kind in frame.schema.items() if kind == pl.String]
            safe = [column.replace({text: defused(text) for text in column.drop_nulls().unique()}) for column in texts]
            frame.with_columns(safe).write_csv(file, include_header=number == 0)
