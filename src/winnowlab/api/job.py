"""What `rank`, `select` and `evaluate` start from: loaded data, checked methods and a context."""

import numbers
from collections.abc import Sequence
from typing import Any, NamedTuple, Unpack

from winnowlab.catalog.resolve import resolve
from winnowlab.core.errors import InputError, counted
from winnowlab.data.dataset import Dataset
from winnowlab.data.like import load_like
from winnowlab.data.load import LoadOptions, load
from winnowlab.files.options import as_names
from winnowlab.learners.base import Learner
from winnowlab.prepare.base import Step
from winnowlab.prepare.run import run_once
from winnowlab.validation.context import Context
from winnowlab.validation.folds import Folds, is_fold_plan
from winnowlab.validation.measures import Measure

_READ_ALIKE = ("format", "delimiter", "header", "skip", "width")


class JobOptions(LoadOptions, total=False):
    """The options that mean the same everywhere. None is the same as leaving one out."""

    learner: Any  # "forest"
    measure: Any  # "auc"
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


def start_job(source: Any, test: Any = None, **options: Unpack[JobOptions]) -> Job:
    """Methods are checked first, as a slip in one should not have to wait for a large file."""
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None and name != "jobs"}
    learner, measure = resolve(given.pop("learner", "forest"), Learner), resolve(given.pop("measure", "auc"), Measure)
    steps = tuple(resolve(step, Step) for step in as_list(given.pop("steps", ())))
    context = Context(learner, measure, whole_number("seed", given.pop("seed", 0)), keep=as_names(given.get("keep")))
    folds: Any = given.pop("folds") if is_fold_plan(given.get("folds")) else "given" if "folds" in given else None
    folds = int(folds) if isinstance(folds, numbers.Integral) else folds
    loaded = load(source, **given)
    held_out = None if test is None else _load_test(test, loaded, given)
    data, held_out, fitted_steps = run_once(steps, loaded, held_out, context.seed, context.keep)
    return Job(loaded, data, fitted_steps, steps, context, folds, held_out)


def as_list(given: Any) -> Sequence[Any]:
    return given if isinstance(given, list | tuple) else [given]


def whole_number(name: str, value: Any) -> int:
    if not isinstance(value, numbers.Integral):
        raise InputError(f"{name} is {value!r}; give a whole number")
    return int(value)


def describe(data: Dataset) -> str:
    """One sentence on the data, with its positive class."""
    target, n_positive = data.target, int((data.y == data.target.positive).sum())
    positive = f"positive: {target.classes[target.positive]}, in {counted(n_positive, 'row')}"
    classes = positive if data.n_classes == 2 else f"{data.n_classes} classes; {positive}"
    shape = f"{counted(data.n_rows, 'row')}, {counted(data.n_features or len(data.texts), 'column')}"
    return f"{data.source}: {shape}, target {target.name} ({classes})."


def _load_test(test: Any, data: Dataset, given: dict[str, Any]) -> Dataset:
    if data.schema is None:
        raise InputError("a test set needs data that was read; make the Dataset with `read`")
    test, target = test if isinstance(test, tuple) and len(test) == 2 else (test, None)
    options: Any = {name: given[name] for name in _READ_ALIKE if name in given}
    if target is not None:
        options["labels" if isinstance(target, str) or hasattr(target, "__fspath__") else "target"] = target
    return load_like(test, data.schema, (*data.names, *data.texts), **options)
