"""The ranking that any other has to beat."""

from typing import ClassVar

from winnowlab.core.arrays import Floats
from winnowlab.core.method import Takes
from winnowlab.core.seeds import generator
from winnowlab.data.dataset import Dataset
from winnowlab.rankers.base import Ranker
from winnowlab.validation.context import Context


class Random(Ranker, name="random"):
    """Scores drawn at random from the seed: a baseline."""

    takes = Takes.ANY_TARGET
    uses_target: ClassVar[bool] = False

    def scores(self, data: Dataset, context: Context) -> Floats:
        return generator(context.seed, "random").random(data.n_features)
