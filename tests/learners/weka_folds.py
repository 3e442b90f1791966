"""Weka's cross-validation folds, rebuilt from Java's published generator, and the figures that rest on them."""

import numpy as np

from winnowlab.core.subsets import Moves
from winnowlab.objectives.wrapper import WrapperObjective
from winnowlab.validation.folds import Split
from winnowlab.validation.measures.counts import Accuracy
from winnowlab.validation.measures.curves import Auc, PrAuc
from winnowlab.validation.measures.losses import Rmse

MEASURES = {"acc": Accuracy(), "rmse": Rmse(), "auc": Auc(average="weighted"), "auprc": PrAuc(average="weighted")}


class JavaRandom:
    def __init__(self, seed):
        self.state = seed ^ 0x5DEECE66D

    def below(self, bound):
        while True:
            self.state = (self.state * 0x5DEECE66D + 11) % 2**48
            draw = self.state >> 17
            if bound & (bound - 1) == 0:
                return bound * draw >> 31
            if draw - draw % bound + bound <= 2**31:
                return draw % bound

    def shuffled(self, count):
        rows = list(range(count))
        for top in range(count - 1, 0, -1):
            other = self.below(top + 1)
            rows[top], rows[other] = rows[other], rows[top]
        return rows


def java_splits(y, n_folds, random):
    rows, grouped = random.shuffled(len(y)), 0
    while grouped < len(y):
        label = y[rows[grouped]]
        for place in range(grouped, len(y)):
            if y[rows[place]] == label:
                rows[grouped], rows[place] = rows[place], rows[grouped]
                grouped += 1
    tests = [np.sort(rows[fold::n_folds]) for fold in range(n_folds)]
    for test in tests:
        random.shuffled(len(y) - len(test))  # Weka shuffles each training set, which uses up draws.
    return [Split(np.setdiff1d(rows, test), test, 0, fold) for fold, test in enumerate(tests)]


def pooled_score(data, learner, measure, splits, columns):
    return WrapperObjective(data, learner, measure, splits, 0).score(Moves.of([], [columns])).overall[0]


def wrapper_merit(data, learner, measure_name, columns):
    """Two to five cross-validations, until they agree to 1%."""
    random, runs = JavaRandom(1), []
    while len(runs) < 5:
        splits = java_splits(data.y.tolist(), 5, random)
        runs.append(pooled_score(data, learner, MEASURES[measure_name], splits, columns))
        watched = 1 - np.array(runs) if measure_name == "acc" else np.abs(runs)
        if len(runs) > 1 and watched.std() <= 0.01 * watched.mean():
            break
    return np.mean(runs)
