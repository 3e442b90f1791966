"""The baseline."""

import numpy as np

from winnowlab.core.method import Takes
from winnowlab.data.dataset import Dataset
from winnowlab.selectors.base import Choice, SelectionMethod
from winnowlab.validation.context import Context


class All(SelectionMethod, name="all"):
    """Keep every column: the baseline that a selection has to match."""

    takes = Takes.ANY_TARGET

    @property
    def uses_target(self) -> bool:
        return False

    def choose(self, data: Dataset, context: Context) -> Choice:
        reasons = ["every column is kept"] * data.n_features
        return Choice(np.arange(data.n_features), reasons, summary="Kept every column.")
