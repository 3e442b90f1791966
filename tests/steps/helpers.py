import numpy as np

from winnowlab.catalog.resolve import resolve
from winnowlab.steps.base import Step
from winnowlab.steps.run import fit_steps


def steps(*texts):
    return [resolve(text, Step) for text in texts]


def fit(text, data, seed=0):
    """The prepared rows, and the step's transform or None."""
    prepared, transforms = fit_steps(steps(text), data, seed)
    return prepared, next(iter(transforms), None)


def cells(data):
    return data.values.to_columns().T


def with_texts(data, **texts):
    return data.replace(texts={name: np.array(column, object) for name, column in texts.items()})
