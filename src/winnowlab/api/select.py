"""Choosing columns."""

import dataclasses
from collections.abc import Sequence
from typing import Any, Unpack

from winnowlab.api.budget import TimeBudget
from winnowlab.api.evaluate import DEFAULT_SELECTOR, cross_validate, plan_splits, validate_on_test_set
from winnowlab.api.evaluation import Evaluation
from winnowlab.api.job import Job, JobOptions, describe, start_job
from winnowlab.api.notices import Notices
from winnowlab.api.recipe import Recipe
from winnowlab.api.selection import Selection
from winnowlab.catalog.resolve import resolve_selector
from winnowlab.core.pool import threads
from winnowlab.data.dataset import Bystander, Dataset
from winnowlab.selectors.base import SelectionMethod
from winnowlab.selectors.pipeline import FittedPipeline, fit_pipeline
from winnowlab.validation.folds import Split

# On small data one dealing of the folds is largely luck, so they are repeated until about this many rows are tested.
_TESTED_ROWS, _MOST_REPEATS = 1000, 5


def select(
    data: Any,
    method: Any = DEFAULT_SELECTOR,
    *,
    k: Any = None,
    repeats: int | None = None,
    test: Any = None,
    budget: float | None = None,
    **options: Unpack[JobOptions],
) -> Selection:
    """Choose the columns that matter. Given `folds` or `test`, also estimate how good a model on them is.

    Args:
        data: Whatever `read` takes, or a Dataset.
        method: A selector or a ranker, as text or an object; a function `(X, y) -> scores`; a scikit-learn selector.
        k: The method's size: a count, a share or "log2".
        repeats: How often the rows are dealt into `folds`; by default once, or up to 5 times on small data.
        test: Estimate on this table, or this pair `(X, y)`.
        budget: Seconds for the whole call, for `auto` or a search. Results may then vary from run to run.
        options: `learner`, `measure`, `steps`, `keep`, `seed`, `jobs`, `folds` as in `evaluate`, and those of `read`.
    """
    selector = resolve_selector(method, k)
    time_budget = TimeBudget.of(budget, selector)
    with threads(options.get("jobs")):
        job = start_job(data, test, selector.uses_target, **options)
        job = job._replace(folds=job.folds or None, context=dataclasses.replace(job.context, interruptible=True))
        estimates = job.folds is not None or job.test is not None
        if repeats is None:
            repeats = min(max(_TESTED_ROWS // job.data.n_rows, 1), _MOST_REPEATS)
        splits = plan_splits(job, repeats) if estimates else None
        fitted = fit_pipeline(job.steps, time_budget.for_selection(selector, estimates), job.data, job.context)
        estimate = _estimate(job, selector, fitted, splits, time_budget) if estimates else None
    return make_selection(data, job, selector, fitted, estimate)


def _estimate(
    job: Job, selector: SelectionMethod, fitted: FittedPipeline, splits: Sequence[Split] | None, budget: TimeBudget
) -> Evaluation | None:
    """The selection is in hand, so it is not lost if its estimate is cut short."""
    if fitted.choice.partial:
        return None
    try:
        if splits is None:
            return validate_on_test_set(job, selector, fitted, with_baseline=True)
        if estimate := cross_validate(job, selector, splits, with_baseline=True, budget=budget):
            return estimate
        job.context.notices.append("The budget left no time for an estimate.")
    except KeyboardInterrupt:
        job.context.notices.append("The estimate was interrupted; the selection itself is whole.")
    return None


def make_selection(
    source: Any, job: Job, selector: SelectionMethod, fitted: FittedPipeline, estimate: Evaluation | None = None
) -> Selection:
    loaded, prepared, indices = job.loaded, fitted.prepared, fitted.choice.columns
    positions, bystanders = loaded.source_positions, loaded.bystanders
    if prepared.names is not loaded.names:
        left = set(prepared.names)
        gone = (
            (name, int(position)) for name, position in zip(loaded.names, positions, strict=True) if name not in left
        )
        bystanders = (*bystanders, *(Bystander(name, position, "dropped by a step") for name, position in gone))
    if prepared.names is loaded.names or set(loaded.names).issuperset(prepared.names):
        indices = indices if prepared.names is loaded.names else loaded.positions(fitted.names)
        indices = indices if isinstance(source, Dataset) else positions[indices]
    return Selection(
        recipe=Recipe.of(loaded, fitted, selector, job.all_steps, job.context.seed),
        indices=indices,
        candidates=prepared.names,
        choice=fitted.choice,
        bystanders=bystanders,
        about=describe(job.data),
        measure=str(job.context.measure),
        estimate=estimate,
        notices=Notices((*prepared.notices, *job.context.notices, *(estimate.notices if estimate else ())), prepared),
        _data=prepared,
    )
