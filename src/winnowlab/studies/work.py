"""Doing a job: selecting and predicting in each of its splits. A subset that several methods choose is scored once."""

import dataclasses
import itertools
from collections.abc import Iterator

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.core.errors import InputError
from winnowlab.learners.base import Learner
from winnowlab.selectors.held_out import Fold
from winnowlab.selectors.pipeline import FittedPipeline
from winnowlab.studies.experiment import Experiment
from winnowlab.studies.jobs import Job
from winnowlab.studies.selections import Selections
from winnowlab.studies.shared_work import SharedWork
from winnowlab.studies.tasks import Outcome, Result, error_text
from winnowlab.studies.variants import Variant
from winnowlab.validation.folds import Split


def run_job(experiment: Experiment, job: Job) -> Iterator[Outcome]:
    """A task that fails gives its error, and the others go on."""
    context = experiment.context.within("all rows", job.items[0].split.rows.repeat)
    on_all_rows = Selections(experiment.data, experiment.steps, context)
    for _, grouped in itertools.groupby(job.items, lambda item: item.split.digest):
        items = list(grouped)
        fold = _SharedFold(experiment, items[0].split.rows, on_all_rows)
        for item in items:
            result: Result | str
            try:
                result = fold.result(experiment.variants[item.variant], experiment.learners[item.learner])
            except Exception as error:
                result = error_text(error)
            yield Outcome(item.task, result)


class _SharedFold:
    def __init__(self, experiment: Experiment, split: Split, on_all_rows: Selections) -> None:
        self._measures, self._on_all_rows = experiment.measures, on_all_rows
        data, test, context = experiment.data, experiment.test, experiment.context
        self._fold = Fold.of_test_set(data, test, context, split.repeat) if test else Fold.of(data, split, context)
        self._selections = Selections(self._fold.train, experiment.steps, self._fold.context)
        self._work = SharedWork()

    def result(self, variant: Variant, learner: Learner) -> Result:
        optimistic = variant.about.optimistic
        selected = (self._on_all_rows if optimistic else self._selections).selected(variant, learner)
        pipeline = self._carried_over(selected.pipeline, variant) if optimistic else selected.pipeline
        test = self._work.get(variant.steps_digest, lambda: pipeline.prepare(self._fold.test))
        choice = pipeline.choice

        def predict() -> tuple[Floats, dict[str, float], int]:
            held_out = self._fold._replace(test=test).predict(pipeline._replace(transforms=()), learner)
            scores = {str(measure): measure.score(*held_out) for measure in self._measures}
            return held_out.probabilities, scores, len(pipeline.output_names)

        key = (variant.digest if choice.projection else variant.steps_digest, choice.columns.tobytes(), id(learner))
        probabilities, scores, size = self._work.get(key, predict)
        chosen = (selected.pipeline.names, selected.pipeline.prepared.n_features, size)
        return Result(scores, *chosen, selected.seconds, self._work.seconds(key), selected.notices, probabilities)

    def _carried_over(self, on_all_rows: FittedPipeline, variant: Variant) -> FittedPipeline:
        """Only the choice saw the test rows. The steps are this fold's own, and may lack a chosen column."""
        prepared, transforms = self._selections.prepared(variant)
        own = set(prepared.names)
        columns = prepared.positions(name for name in on_all_rows.names if name in own)
        if on_all_rows.choice.projection and len(columns) < len(on_all_rows.names):
            raise InputError("the steps give each fold other columns to project; do not make this method optimistic")
        return FittedPipeline(prepared, transforms, dataclasses.replace(on_all_rows.choice, columns=np.sort(columns)))
