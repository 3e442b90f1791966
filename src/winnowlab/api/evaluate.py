"""Cross-validating a selection, made anew inside every fold."""

import dataclasses
import time
from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np

from winnowlab.api.budget import TimeBudget
from winnowlab.api.evaluation import Evaluation, FoldResult
from winnowlab.api.job import Job, JobOptions, describe, start_job, whole_number
from winnowlab.api.notices import Notices
from winnowlab.catalog.resolve import resolve_selector
from winnowlab.core.errors import InputError, counted
from winnowlab.core.pool import parallel_map, threads
from winnowlab.data.copies import copies_notices
from winnowlab.selectors.all import All
from winnowlab.selectors.base import SelectionMethod
from winnowlab.selectors.held_out import Fold
from winnowlab.selectors.pipeline import FittedPipeline, check_method, fit_pipeline
from winnowlab.validation.estimate import with_common_prior
from winnowlab.validation.folds import Split, is_dealt, outer_splits
from winnowlab.validation.units import shortage, units_of

DEFAULT_SELECTOR = "auto"


def evaluate(
    data: Any,
    method: Any = DEFAULT_SELECTOR,
    *,
    k: Any = None,
    repeats: int = 1,
    test: Any = None,
    baseline: bool = False,
    **options: Unpack[JobOptions],
) -> Evaluation:
    """Estimate how a learner does on the columns that a method selects. Test rows never reach the selection.

    Args:
        data: Whatever `read` takes, or a Dataset.
        method: A selector or a ranker, as text or an object; a function `(X, y) -> scores`; a scikit-learn selector.
        k: The method's size: a count, a share or "log2".
        repeats: How often the rows are dealt into folds.
        test: Test on this table, or this pair `(X, y)`, in place of folds.
        baseline: Also evaluate all columns, on the same folds.
        options: `learner`, `measure`, `steps`, `keep`, `seed`, `jobs`, the options of `read`, and `folds`:
            a number (10 by default), "loo", a column, a vector or a scikit-learn splitter.
    """
    selector = resolve_selector(method, k)
    with threads(options.get("jobs")):
        job = start_job(data, test, **options)
        if not job.steps:
            check_method(selector, job.data, job.context)
        if splits := plan_splits(job, repeats):
            evaluation = cross_validate(job, selector, splits, baseline, TimeBudget())
            assert evaluation is not None
        else:
            assert job.test is not None
            fitted = fit_pipeline(
                job.steps, selector, job.data, Fold.of_test_set(job.data, job.test, job.context).context
            )
            evaluation = validate_on_test_set(job, selector, fitted, baseline)
    notices = Notices((*job.data.notices, *evaluation.notices), job.data)
    return dataclasses.replace(evaluation, about=describe(job.data), notices=notices)


def plan_splits(job: Job, repeats: int) -> Sequence[Split] | None:
    """The outer splits, or None for a test set. Whatever is wrong with them shows before any work is done."""
    if not job.steps:
        job.data.check_taken_by(job.context.learner)
    if job.test is None:
        return outer_splits(job.data, job.outer_folds, whole_number("repeats", repeats), job.context.seed)
    if job.folds is not None:
        raise InputError("a test set takes the place of folds; give one or the other")
    return None


def cross_validate(
    job: Job, selector: SelectionMethod, splits: Sequence[Split], with_baseline: bool, budget: TimeBudget
) -> Evaluation | None:
    """None if the budget leaves time for no fold."""

    def run(number: int) -> list[FoldResult]:
        limited, start = budget.for_fold(selector, len(splits) - number), time.monotonic()
        if limited is None:
            return []
        fold = Fold.of(job.data, splits[number], job.context)
        fitted = fit_pipeline(job.steps, limited, fold.train, fold.context)
        results = _judge(fold, fitted, with_baseline, splits[number])
        budget.note_fold(time.monotonic() - start)
        return results

    results = list(filter(None, parallel_map(run, range(len(splits)), "cross-validating")))
    if not results:
        return None
    scheme = _scheme(job, splits)
    if len(results) < len(splits):
        scheme += f" (the budget left time for {len(results)} of them)"
    evaluation = _evaluation(job, selector, results, scheme)
    copies = copies_notices(job.data) if is_dealt(job.outer_folds) else ()
    return dataclasses.replace(evaluation, notices=(*copies, *evaluation.notices))


def validate_on_test_set(
    job: Job, selector: SelectionMethod, fitted: FittedPipeline, with_baseline: bool
) -> Evaluation:
    """`fitted` is the selection on all of the training data."""
    assert job.test is not None
    split = Split(np.arange(job.data.n_rows), np.arange(job.test.n_rows))
    results = _judge(Fold.of_test_set(job.data, job.test, job.context), fitted, with_baseline, split)
    scheme = f"tested on the {counted(job.test.n_rows, 'row')} of {job.test.source}"
    evaluation = _evaluation(job, selector, [results], scheme)
    notices = (*(f"In the test set: {notice}" for notice in job.test.notices), *evaluation.notices)
    return dataclasses.replace(evaluation, notices=notices)


def _judge(fold: Fold, fitted: FittedPipeline, with_baseline: bool, split: Split) -> list[FoldResult]:
    """The selection's result, and then that of all columns."""
    pipelines = [fitted, fitted._replace(choice=All().choose(fitted.prepared, fold.context))][: 1 + with_baseline]
    n_rows, n_candidates, learner = fold.train.n_rows, fitted.prepared.n_features, fold.context.learner
    return [
        FoldResult(split.repeat, split.fold, n_rows, p.output_names, n_candidates, fold.predict(p, learner), split.test)
        for p in pipelines
    ]


def _evaluation(job: Job, selector: SelectionMethod, results: Sequence[list[FoldResult]], scheme: str) -> Evaluation:
    tested = job.test or job.data
    rows = np.flatnonzero(np.bincount(np.concatenate([result[0].rows for result in results])))
    too_few, units = shortage(tested.take_rows(rows)), units_of(tested)

    def of(method: SelectionMethod, folds: Sequence[FoldResult]) -> Evaluation:
        held_out = with_common_prior([fold.held_out for fold in folds], [not fold.kept for fold in folds])
        folds = tuple(fold._replace(held_out=rows) for fold, rows in zip(folds, held_out, strict=True))
        return Evaluation(
            str(method), job.context.learner, job.context.measure, job.data.target, folds, scheme, bool(too_few), units
        )

    chosen, *baseline = map(of, (selector, All()), zip(*results, strict=True))
    return dataclasses.replace(
        chosen, baseline=next(iter(baseline), None), notices=(*too_few, *chosen.undefined_notices())
    )


def _scheme(job: Job, splits: Sequence[Split]) -> str:
    repeats, is_ours = splits[-1].repeat + 1, is_dealt(job.outer_folds)
    count = f"{repeats} x {len(splits) // repeats} folds" if repeats > 1 and is_ours else counted(len(splits), "fold")
    kind = " in time order" if job.data.time is not None else " of whole groups" if job.data.groups is not None else ""
    return f"on {count}{kind if is_ours else ''}, selecting anew inside each"
