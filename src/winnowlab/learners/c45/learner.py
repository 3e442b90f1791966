"""The learner `c45`."""

from statistics import NormalDist

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.jit import kernel
from winnowlab.core.method import param
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import Matrix
from winnowlab.learners.c45.grow import build_tree
from winnowlab.learners.c45.predict import predict_rows
from winnowlab.learners.c45.split import SPLIT, Candidates
from winnowlab.learners.c45.tree import Settings, Tree
from winnowlab.learners.symbolic.learner import Fitter, Subsets, SymbolicLearner
from winnowlab.learners.symbolic.memo import Memo
from winnowlab.learners.symbolic.sweep import Sweep
from winnowlab.learners.symbolic.training import Training


class C45(SymbolicLearner, name="c45"):
    """Quinlan's C4.5 decision tree, as Weka's J48 grows and prunes it."""

    pruned: bool = param(default=True, doc="Whether to prune the tree by its estimated errors.")
    confidence: float = param(default=0.25, above=0, at_most=0.5, doc="Of that estimate: a lower one prunes more.")
    min_rows: int = param(default=2, at_least=1, doc="A split must send this many rows down each of two branches.")

    answer_type = SPLIT

    def fitter(self, train: Dataset, test: Dataset, seed: int) -> Fitter:
        training, values = Training.of(train), test.values
        n_classes, most_levels = train.n_classes, int(train.codes.level_counts.max(initial=0))
        z = -NormalDist().inv_cdf(self.confidence)
        settings = Settings(bool(self.pruned), float(self.confidence), z, float(self.min_rows))

        def fit(subsets: Subsets, memo: Memo, room: int, out: Floats) -> int:
            tree = Tree.blank(len(training.y), n_classes, most_levels, room)
            candidates = Candidates.blank(int(np.diff(subsets.starts).max()), memo)
            sweep = Sweep.blank(training.y, n_classes, most_levels)
            waiting, shares = np.empty(len(tree.nodes), np.int64), np.empty(len(tree.nodes))
            return _fit_each(tree, training, settings, subsets, candidates, sweep, values, waiting, shares, out)

        return fit


@kernel
def _fit_each(
    tree: Tree,
    training: Training,
    settings: Settings,
    subsets: Subsets,
    candidates: Candidates,
    sweep: Sweep,
    test: Matrix,
    waiting: Ints,
    shares: Floats,
    out: Floats,
) -> int:
    """A tree for each subset, and its predictions. All trees use the same arrays, and none sorts anything."""
    for subset in range(len(out)):
        columns = subsets.columns[subsets.starts[subset] : subsets.starts[subset + 1]]
        if not build_tree(tree, training, settings, columns, candidates, sweep):
            return subset
        predict_rows(tree, training, test, waiting, shares, out[subset])
    return len(out)
