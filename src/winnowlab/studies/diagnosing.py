"""A study's diagnoses: one for each data set and learner, on the study's own splits, kept in its store."""

import dataclasses
import json
from collections.abc import Iterator

import numpy as np

from winnowlab.studies.diagnosis import Findings, diagnose_data
from winnowlab.studies.digests import digest, method_digest
from winnowlab.studies.experiment import Experiment
from winnowlab.studies.plan import Plan
from winnowlab.studies.store import Store
from winnowlab.studies.summary import DataDiagnosis

_ARRAYS = {"sizes", "means", "errors", "scores", "by_split"}


def diagnoses(plan: Plan, store: Store) -> Iterator[DataDiagnosis]:
    for experiment in plan.experiments:
        for findings in _findings(experiment, store):
            yield DataDiagnosis(experiment.collection, experiment.name, findings)


def _findings(experiment: Experiment, store: Store) -> Iterator[Findings]:
    if (ranker := experiment.diagnosed_by) is None:
        return
    splits = [split.digest for split in experiment.splits()]
    for learner in experiment.learners:
        key = digest(experiment.context_digest, *splits, method_digest(ranker), method_digest(learner))
        if (text := store.diagnosis(key)) is None:
            context = dataclasses.replace(experiment.context, learner=learner)
            found = diagnose_data(
                experiment.data,
                ranker,
                context,
                experiment.resampling,
                steps=experiment.steps,
                test=experiment.test,
                over_splits=True,
            )
            text = json.dumps(vars(found), default=np.ndarray.tolist)
            store.save_diagnosis(key, text)
        yield _from_json(text)


def _from_json(text: str) -> Findings:
    fields = json.loads(text)
    for name, value in fields.items():
        if isinstance(value, list):
            fields[name] = np.array(value) if name in _ARRAYS else tuple(value)
    return Findings(**fields)
