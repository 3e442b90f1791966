"""What `rank`, `select` and `evaluate` start from: loaded data, checked methods and a context."""

import numbers
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import numpy as np

from winnowlab.catalog.resolve import resolve
from winnowlab.core.errors import InputError, counted, unknown
from winnowlab.core.forks import needs_polars
from winnowlab.data.compiling import compile_for_any_table
from winnowlab.data.dataset import Dataset
from winnowlab.data.loading.layout import NO_TARGET
from winnowlab.data.loading.like import load_like_with_table
from winnowlab.data.loading.load import LoadOptions, load, load_with_table
from winnowlab.files.options import as_names
from winnowlab.files.table import Table
from winnowlab.learners.base import Learner
from winnowlab.steps.balance import Balance
from winnowlab.steps.base import Step
from winnowlab.steps.run import run_once
from winnowlab.validation.context import Context
from winnowlab.validation.folds import DEFAULT_FOLDS, Folds, is_fold_plan
from winnowlab.validation.measures.base import Measure
from winnowlab.validation.measures.default import measure_for

_OUR_NAMES = {"random_state": "seed", "n_jobs": "jobs", "y": "target", "cv": "folds", "sample_weight": "weights"}
_READ_ALIKE = ("format", "delimiter", "header", "skip", "width")


class JobOptions(LoadOptions, total=False):
    """The options that mean the same everywhere. None is the same as leaving one out."""

    learner: Any  # "forest"
    measure: Any  # "auc", or "r2" for a numeric target
    steps: Any
    seed: int | None  # 0
    jobs: int | None  # every core


class Job(NamedTuple):
    loaded: Dataset
    data: Dataset  # after the steps that run once
    steps: tuple[Step, ...]  # those that are fitted on training rows
    all_steps: tuple[Step, ...]
    context: Context
    folds: Folds | None
    test: Dataset | None

    @property
    def outer_folds(self) -> Folds:
        return DEFAULT_FOLDS if self.folds is None else self.folds


@needs_polars
def start_job(source: Any, test: Any = None, needs_target: bool = True, **options: Unpack[JobOptions]) -> Job:
    """Methods are checked first, as a slip in one should not have to wait for a large file."""
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None and name != "jobs"}
    for name in given.keys() - JobOptions.__annotations__.keys():
        if name in _OUR_NAMES:
            raise InputError(f"unknown option {name!r}; did you mean {_OUR_NAMES[name]!r}?")
        raise unknown("option", name, JobOptions.__annotations__)
    learner = resolve(given.pop("learner", "forest"), Learner)
    measure = resolve(given.pop("measure"), Measure) if "measure" in given else None
    steps = tuple(resolve(step, Step) for step in as_list(given.pop("steps", ())))
    seed = whole_number("seed", given.pop("seed", 0))
    folds: Any = given.pop("folds") if is_fold_plan(given.get("folds")) else "given" if "folds" in given else None
    folds = int(folds) if isinstance(folds, numbers.Integral) else folds
    needs_target = needs_target or bool(folds) or any(isinstance(step, Balance) for step in steps)
    loaded, table = (
        (load(source, needs_target=needs_target, **given), None) if test is None else load_with_table(source, **given)
    )
    compile_for_any_table()
    context = Context(learner, measure_for(loaded, measure), seed, keep=as_names(given.get("keep")))
    held_out = None if table is None else _load_test(test, loaded, table, given)
    data, held_out, fitted_steps = run_once(steps, loaded, held_out, context.seed, context.keep)
    return Job(loaded, data, fitted_steps, steps, context, folds, held_out)


def as_list(given: Any) -> Sequence[Any]:
    return given if isinstance(given, list | tuple) else [given]


def whole_number(name: str, value: Any) -> int:
    if not isinstance(value, numbers.Integral):
        raise InputError(f"{name} is {value!r}; give a whole number")
    return int(value)


def describe(data: Dataset) -> str:
    """One sentence on the data, with its task and its positive class."""
    target = data.target
    shape = f"{counted(data.n_rows, 'row')}, {counted(data.n_features or len(data.texts), 'column')}"
    if target == NO_TARGET:
        return f"{data.source}: {shape}, no target."
    if target.numeric:
        task = f"numbers from {data.outcome.min():,.7g} to {data.outcome.max():,.7g}"
    else:
        n_positive = int(np.count_nonzero(data.y == target.positive))
        positive = f"; positive: {target.positive_class}, in {counted(n_positive, 'row')}"
        task = f"{data.n_classes} classes{'' if target.positive_class is None else positive}"
    return f"{data.source}: {shape}, target {target.name} ({task})."


def _load_test(test: Any, data: Dataset, table: Table, given: dict[str, Any]) -> Dataset:
    if data.schema is None:
        raise InputError("a test set needs data that was read; make the Dataset with `read`")
    test, target = test if isinstance(test, tuple) and len(test) == 2 else (test, None)
    options: Any = {name: given[name] for name in _READ_ALIKE if name in given}
    if target is not None:
        options["labels" if isinstance(target, str) or hasattr(target, "__fspath__") else "target"] = target
    held_out, test_table = load_like_with_table(test, data.schema, (*data.names, *data.texts), **options)
    paths = Path(table.source), Path(test_table.source)
    if isinstance(test, str | Path) and all(map(Path.is_file, paths)) and Path.samefile(*paths):
        raise InputError(f"{test} is the training data; test on another file, or on folds")
    name = data.schema.roles.get("groups")
    if data.groups is not None and name in table.names and name in test_table.names:
        cells = (set(map(str, one.cells([one.names.index(name)])[0].drop_nulls())) for one in (table, test_table))
        if shared := set.intersection(*cells):
            both = f"{test_table.source} shares {counted(len(shared), 'group')} of {name!r} with the training data"
            raise InputError(f"{both}; test on other groups, or allow it with --groups none")
    return held_out
