"""The learner `ripper`."""

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.jit import helper, kernel
from winnowlab.core.method import param
from winnowlab.core.seeds import derive, generator
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import Matrix
from winnowlab.learners.class_order import classes_by_first_row, renumbered
from winnowlab.learners.ripper.description import Stage
from winnowlab.learners.ripper.grow import OFFER, Grower, Lists
from winnowlab.learners.ripper.rule_list import Settings, learn_class
from winnowlab.learners.ripper.rules import NEGATIVE, NO_RULE, POSITIVE, Rules, first_covering
from winnowlab.learners.symbolic.learner import NO_ROOM, Fitter, Subsets, SymbolicLearner
from winnowlab.learners.symbolic.memo import Memo
from winnowlab.learners.symbolic.sweep import Sweep
from winnowlab.learners.symbolic.training import Training


class Ripper(SymbolicLearner, name="ripper"):
    """Cohen's RIPPER: an ordered list of rules for the rarer classes, as Weka's JRip learns it."""

    min_rows: int = param(default=2, at_least=1, doc="A growing rule must cover this many rows of its class.")
    optimizations: int = param(default=2, at_least=0, doc="How many times each rule is set against new rivals.")

    answer_type = OFFER

    def fitter(self, train: Dataset, test: Dataset, seed: int) -> Fitter:
        classes = _rarest_first(train)
        shuffled = generator(seed, "ripper", "order").permutation(train.n_rows)
        train = train.take_rows(shuffled[renumbered(train, classes)[shuffled].argsort(kind="stable")])

        training, values = Training.of(train), test.values
        n_rows, n_classes, most_levels = train.n_rows, train.n_classes, int(train.codes.level_counts.max(initial=0))
        n_conditions = np.where(train.label_counts, train.label_counts, 2 * train.codes.level_counts)
        class_weights = train.class_weights[classes]
        shares = class_weights / np.cumsum(class_weights[::-1])[::-1]
        thirds_seed = derive(seed, "ripper", "thirds")
        settings = Settings(float(self.min_rows), int(self.optimizations), thirds_seed, classes, shares, n_conditions)

        def fit(subsets: Subsets, memo: Memo, room: int, out: Floats) -> int:
            rules, lists = Rules.blank(n_rows, room), Lists(*np.empty((4, n_rows), np.uint32))
            sweep = Sweep.blank(rules.sides, 2, most_levels)
            if not training.codes.matrix.sparse:
                sweep = sweep._replace(weights=training.weights)
            outcomes = np.empty((len(rules.lengths), n_classes))
            return _fit_each(rules, training, settings, subsets, sweep, memo, lists, values, outcomes, out)

        return fit


def _rarest_first(train: Dataset) -> Ints:
    """The classes that have rows. Among equals the first to be seen comes first, whatever it is called."""
    classes = classes_by_first_row(train)
    return classes[train.class_weights[classes].argsort(kind="stable")]


@kernel
def _fit_each(
    rules: Rules,
    training: Training,
    settings: Settings,
    subsets: Subsets,
    sweep: Sweep,
    memo: Memo,
    lists: Lists,
    test: Matrix,
    outcomes: Floats,
    out: Floats,
) -> int:
    """A list of rules for each subset, and its predictions.

    Each row remembers the first rule that covers it, so a changed rule recounts only the rows that it touches.
    """
    classes = settings.classes
    for subset in range(len(out)):
        columns = subsets.columns[subsets.starts[subset] : subsets.starts[subset + 1]]
        n_possible, end = 0, NO_RULE + 1
        for column in columns:
            n_possible += settings.n_conditions[column]
        for row in range(len(rules.owners)):
            rules.owners[row] = NO_RULE
        for rank in range(len(classes) - 1):
            positive, total = _take_sides(rules, training, classes[rank], end)
            stage = Stage(classes[rank], end, positive, total, settings.shares[rank], n_possible)
            end = learn_class(rules, training, settings, Grower(columns, settings.min_rows, sweep, memo), lists, stage)
            if end == NO_ROOM:
                return subset
        _tally_outcomes(rules, training, end, classes[-1], outcomes)
        for row in range(test.n_rows):
            rule = first_covering(rules, NO_RULE + 1, end, test, row)
            for place in range(outcomes.shape[1]):
                out[subset, row, place] = outcomes[rule, place]
    return len(out)


@helper
def _take_sides(rules: Rules, training: Training, positive_class: int, first_rule: int) -> tuple[int, int]:
    """Start on a class. Returns its weight, and that of all classes, among the rows that no rule covers."""
    positive = total = 0
    for row in range(len(training.y)):
        rules.sides[row] = training.y[row] == positive_class
        weight = training.weights[row] if rules.owners[row] == NO_RULE else 0
        positive, total = positive + weight * rules.sides[row], total + weight
    for rule in range(first_rule, len(rules.claims)):
        rules.claims[rule, NEGATIVE] = rules.claims[rule, POSITIVE] = 0
    rules.claims[NO_RULE, NEGATIVE], rules.claims[NO_RULE, POSITIVE] = total - positive, positive
    return positive, total


@helper
def _tally_outcomes(rules: Rules, training: Training, end: int, commonest: int, outcomes: Floats) -> None:
    """For each rule, the classes' shares among the rows that it owns; the commonest class if it owns none."""
    for rule in range(end):
        for place in range(outcomes.shape[1]):
            outcomes[rule, place] = 0.0
    for row in range(len(training.y)):
        outcomes[rules.owners[row], training.y[row]] += training.weights[row]
    for rule in range(end):
        total = 0.0
        for weight in outcomes[rule]:
            total += weight
        for place in range(outcomes.shape[1]):
            outcomes[rule, place] = outcomes[rule, place] / total if total else place == commonest
