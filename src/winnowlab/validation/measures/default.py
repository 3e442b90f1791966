"""Which measure a data set is judged by."""

import dataclasses

from winnowlab.data.dataset import Dataset
from winnowlab.validation.measures.base import ClassMeasure, Measure
from winnowlab.validation.measures.curves import Auc
from winnowlab.validation.measures.losses import R2


def measure_for(data: Dataset, given: Measure | None = None) -> Measure:
    """The measure that was given, if it fits the target; by default AUC for classes, and R2 for numbers."""
    measure = given or (R2() if data.target.numeric else Auc())
    data.check_taken_by(measure)
    is_one_of_many = data.n_classes > 2 and data.target.positive_is_given
    if is_one_of_many and isinstance(measure, ClassMeasure) and measure.average == "auto":
        return dataclasses.replace(measure, average="positive")
    return measure
