"""A study's diagnoses: one for each data set and learner, on the study's own splits, kept in its store."""

import dataclasses
import json
from collections.abc import Iterable, Iterator

import numpy as np

from winnowlab.core.errors import InputError
from winnowlab.steps.run import fit_steps
from winnowlab.studies.diagnosis import Findings, diagnose_data, size_counts
from winnowlab.studies.digests import digest, method_digest
from winnowlab.studies.experiment import Experiment
from winnowlab.studies.store import Store
from winnowlab.studies.summary import DataDiagnosis

_ARRAYS = {"sizes", "means", "errors", "scores", "by_split"}


def check_diagnosis(experiment: Experiment) -> None:
    if experiment.diagnosed_by is not None:
        prepared, _ = fit_steps(experiment.steps, experiment.data, experiment.seed)
        prepared.check_taken_by(experiment.diagnosed_by)
        size_counts(experiment.sizes, 1, max(prepared.n_features, 1))
    elif experiment.sizes != "auto":
        raise InputError("sizes is given without diagnose; name the ranker whose curve it is for")


def diagnoses(experiments: Iterable[Experiment], store: Store) -> Iterator[DataDiagnosis]:
    for experiment in experiments:
        for findings in _findings(experiment, store):
            yield DataDiagnosis(experiment.collection, experiment.name, findings)


def _findings(experiment: Experiment, store: Store) -> Iterator[Findings]:
    if (ranker := experiment.diagnosed_by) is None:
        return
    splits = [split.digest for split in experiment.splits()]
    # Findings that another version stored with other fields cannot be read, so they are made anew.
    fields = [field.name for field in dataclasses.fields(Findings)]
    for learner in experiment.learners:
        methods = method_digest(ranker), method_digest(learner)
        key = digest(experiment.context_digest, *splits, *methods, experiment.sizes, fields)
        if (text := store.diagnosis(key)) is None:
            context = dataclasses.replace(experiment.context, learner=learner)
            found = diagnose_data(
                experiment.data,
                ranker,
                context,
                experiment.resampling,
                steps=experiment.steps,
                test=experiment.test,
                sizes=experiment.sizes,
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
