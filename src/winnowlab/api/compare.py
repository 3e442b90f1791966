"""Comparing methods across data sets."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

from winnowlab.api.comparison import Comparison
from winnowlab.api.job import start_job
from winnowlab.api.results_folder import run_comparison
from winnowlab.core.pool import threads
from winnowlab.data.loading.load import LoadOptions
from winnowlab.studies.keys import Grouping, Optimistic
from winnowlab.studies.plan import Part, make_plan
from winnowlab.studies.study_file import find_study, read_study_file


def compare(
    data: Any,
    methods: Any,
    *,
    k: Any = None,
    learner: Any = "forest",
    measure: Any = None,
    repeats: int = 1,
    holdout: float | None = None,
    bootstrap: int | None = None,
    test: Any = None,
    steps: Any = (),
    sweep: Mapping[str, Any] | None = None,
    optimistic: Optimistic = False,
    scott_knott: Grouping = "classic",
    alpha: float = 0.05,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | os.PathLike[str] | None = None,
    predictions: bool = False,
    **options: Unpack[LoadOptions],
) -> Comparison:
    """Cross-validate every method with every learner on every data set, on the same folds, selecting inside each.

    Args:
        data: One data set, a list, or a dict by name. Each is what `read` takes, a pair `(X, y)`, or a dict with
            `path` and options of its own.
        methods: A list, or a dict by label. Each is what `select` takes, or a dict with `method` and settings.
        k: The size of every method that takes one and leaves it open.
        learner: One or a list.
        measure: One or a list. Selections are made for the first. By default `auc`, or `r2` for a numeric target.
        repeats: How often the rows are split anew.
        holdout: Test on this share of the rows, in place of folds.
        bootstrap: Test on the rows that each of this many draws leaves out, in place of folds.
        test: Test on this data, in place of folds.
        steps: They are fitted in each fold, before the selection.
        sweep: A parameter and its values, as in `{"k": [5, 10]}`, for every method that has it.
        optimistic: Select on all rows, which flatters the methods and is labelled so; "both" runs both ways.
        scott_knott: The test that makes the groups.
        alpha: The level of all tests.
        seed: The same seed gives the same numbers, here and in `evaluate`.
        jobs: Threads; by default one for each core.
        scheduler: The address of a Dask scheduler, to run on its workers.
        out: A folder for the store and the report. Run again, a comparison does only what the store lacks.
        predictions: Also write the out-of-fold predictions to `out`.
        options: `target`, `folds`, `groups`, `keep` and the other options of `read`, for every data set.
    """
    document = {
        "data": _entries(data, "path", "name"),
        "methods": _entries(methods, "method", "label"),
        "k": k,
        "learner": learner,
        "measure": measure,
        "repeats": repeats,
        "holdout": holdout,
        "bootstrap": bootstrap,
        "test": test,
        "steps": steps,
        "sweep": sweep,
        "optimistic": optimistic,
        "scott_knott": scott_knott,
        "alpha": alpha,
        "seed": seed,
        **options,
    }
    with threads(jobs):
        return run_comparison(make_plan(document, Path(), Part(), {}, start_job), out, predictions, scheduler)


def study(
    path: str | os.PathLike[str],
    *,
    collections: str | Sequence[str] = (),
    data: str | Sequence[str] = (),
    methods: str | Sequence[str] = (),
    repeats: int | None = None,
    optimistic: Optimistic | None = None,
    seed: int | None = None,
    data_dir: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | os.PathLike[str] | None = None,
    predictions: bool = False,
) -> Comparison:
    """`compare`, from a TOML study file, or from the shipped study of this name.

    `collections`, `data` and `methods` (labels or families) name a part to run. `repeats`, `optimistic` and `seed`
    replace the file's. `public:` data is looked for in `data_dir`, by default `WINNOWLAB_DATA`, and else downloaded.
    The rest are as in `compare`.
    """
    file = find_study(path)
    part = Part(*([names] if isinstance(names, str) else names for names in (collections, data, methods)))
    overrides = {"repeats": repeats, "optimistic": optimistic, "seed": seed}
    with threads(jobs):
        plan = make_plan(read_study_file(file), file.parent, part, overrides, start_job, data_dir)
        return run_comparison(plan, out, predictions, scheduler)


def _entries(given: Any, main_key: str, name_key: str) -> list[Any]:
    """As a study file lists data sets or methods."""

    def table(entry: Any) -> dict[str, Any]:
        if main_key == "path" and isinstance(entry, tuple) and len(entry) == 2:
            return {"path": entry[0], "target": entry[1]}
        return dict(entry) if isinstance(entry, Mapping) else {main_key: entry}

    if main_key == "path" and isinstance(given, tuple) and len(given) == 2 and _is_vector(given[1]):
        return [table(given)]
    if isinstance(given, Mapping) and main_key not in given:
        return [table(entry) | {name_key: name} for name, entry in given.items()]
    return [table(entry) for entry in (given if isinstance(given, list | tuple | Iterator) else [given])]


def _is_vector(given: Any) -> bool:
    """That tells a pair `(X, y)` from two data sets."""
    return isinstance(given, list) or len(getattr(given, "shape", ())) == 1
