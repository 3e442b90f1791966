"""Cross-validating a selection, made anew inside every fold."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any, Unpack

from winnowlab.api.evaluation import Evaluation, FoldResult
from winnowlab.api.job import Job, JobOptions, describe, start_job, whole_number
from winnowlab.catalog.resolve import resolve_selector
from winnowlab.core.errors import InputError, counted
from winnowlab.core.pool import parallel_map, threads
from winnowlab.data.giveaways import giveaway_notices
from winnowlab.selectors.all import All
from winnowlab.selectors.base import SelectionMethod
from winnowlab.selectors.held_out import Fold
from winnowlab.selectors.pipeline import FittedPipeline, check_method, fit_pipeline
from winnowlab.validation.estimate import with_common_prior
from winnowlab.validation.folds import DEFAULT_FOLDS, Split, make_splits

DEFAULT_SELECTOR = "top(forest_importance)"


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
        evaluation = cross_validate(job, selector, plan_splits(job, repeats), baseline)
    notices = (*job.data.notices, *giveaway_notices(job.data), *evaluation.notices)
    return dataclasses.replace(evaluation, about=describe(job.data), notices=notices)


def plan_splits(job: Job, repeats: int) -> Sequence[Split] | None:
    """The outer splits, or None for a test set. Whatever is wrong with them shows before any work is done."""
    if not job.steps:
        job.data.check_taken_by(job.context.learner)
    if job.test is None:
        folds = DEFAULT_FOLDS if job.folds is None else job.folds
        return make_splits(job.data, folds, whole_number("repeats", repeats), job.context.seed)
    if job.folds is not None:
        raise InputError("a test set takes the place of folds; give one or the other")
    return None


def cross_validate(
    job: Job,
    selector: SelectionMethod,
    splits: Sequence[Split] | None,
    with_baseline: bool,
    on_all_rows: FittedPipeline | None = None,
) -> Evaluation:
    """`on_all_rows` spares a second selection where a test set leaves all rows for training."""
    learner = job.context.learner

    def run(fold: Fold, repeat: int, number: int, fitted: FittedPipeline | None = None) -> list[FoldResult]:
        fitted = fitted or fit_pipeline(job.steps, selector, fold.train, fold.context)
        pipelines = [fitted, fitted._replace(choice=All().choose(fitted.prepared, fold.context))]
        n_candidates = fitted.prepared.n_features
        return [
            FoldResult(repeat, number, fold.train.n_rows, one.output_names, n_candidates, fold.predict(one, learner))
            for one in pipelines[: 1 + with_baseline]
        ]

    if splits is None:
        assert job.test is not None
        results = [run(Fold.of_test_set(job.data, job.test, job.context), 0, 0, on_all_rows)]
    else:
        in_fold: Callable[[Split], list[FoldResult]] = lambda split: run(  # noqa: E731
            Fold.of(job.data, split, job.context), split.repeat, split.fold
        )
        results = parallel_map(in_fold, splits, "cross-validating")

    def evaluation(method: object, which: int) -> Evaluation:
        folds = [result[which] for result in results]
        held_out = with_common_prior([fold.held_out for fold in folds], [not fold.kept for fold in folds])
        folds = [fold._replace(held_out=rows) for fold, rows in zip(folds, held_out, strict=True)]
        return Evaluation(
            str(method), learner, job.context.measure, job.data.target, tuple(folds), _scheme(job, splits)
        )

    chosen = evaluation(selector, 0)
    notices = (
        *(f"In the test set: {one}" for one in (job.test.notices if job.test else ())),
        *chosen.undefined_notices(),
    )
    return dataclasses.replace(chosen, baseline=evaluation(All(), 1) if with_baseline else None, notices=notices)


def _scheme(job: Job, splits: Sequence[Split] | None) -> str:
    if splits is None:
        assert job.test is not None
        return f"tested on the {counted(job.test.n_rows, 'row')} of {job.test.source}"
    repeats = splits[-1].repeat + 1
    count = f"{repeats} x {len(splits) // repeats} folds" if repeats > 1 else counted(len(splits), "fold")
    is_ours = isinstance(job.folds, int | None) or job.folds == "loo"
    kind = " in time order" if job.data.time is not None else " of whole groups" if job.data.groups is not None else ""
    return f"on {count}{kind if is_ours else ''}, selecting anew inside each"
