"""A subset's merit is how well a learner cross-validates on it."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.core.pool import parallel_blocks, parallel_map, thread_count
from winnowlab.core.seeds import derive
from winnowlab.core.subsets import Moves, Scores
from winnowlab.data.dataset import Dataset
from winnowlab.learners.base import Learner, SubsetPredictor
from winnowlab.validation.folds import Split
from winnowlab.validation.measures.base import Measure, Truth

# Probabilities that are held at once: 32 MB, or as many as the table has cells.
_MOST_PROBABILITIES = 1 << 22
# Training cells of the folds whose predictors are kept between calls. Leave-one-out would else be quadratic.
_MOST_KEPT_CELLS = 1 << 25
_FEWEST_KEPT_FOLDS = 10
_STEPS_TO_MEASURE_A_ROW = 10


class _Fold:
    def __init__(self, data: Dataset, split: Split, learner: Learner, seed: int, is_kept: bool) -> None:
        self.truth = Truth.of(data, split.test)
        self._data, self._split, self._learner, self._is_kept = data, split, learner, is_kept
        self._seed = derive(seed, "wrapper", split.repeat, split.fold)
        self._kept: SubsetPredictor | None = None

    def predictor(self) -> SubsetPredictor:
        if self._kept is not None:
            return self._kept
        train, test = self._data.take_rows(self._split.train), self._data.take_rows(self._split.test)
        predictor = self._learner.subset_predictor(train, test, self._seed)
        if self._is_kept:
            self._kept = predictor
        return predictor

    def prepare(self) -> None:
        if self._is_kept:
            self.predictor()


class _Repeat:
    """One cross-validation: folds that test no row twice."""

    def __init__(self, folds: list[_Fold], truth: Truth, n_classes: int, measure: Measure, pool: bool) -> None:
        self._folds, self._truth, self._n_classes, self._measure = folds, truth, n_classes, measure
        self._defined = np.flatnonzero([measure.is_defined(fold.truth, n_classes) for fold in folds])
        # Folds that are too small for the measure, as those of one row are, can only be pooled.
        self._pools = pool or len(self._defined) == 0 or all(len(f.truth.y) < measure.fewest_rows for f in folds)
        self._is_blind = not measure.is_defined(truth, n_classes)
        self._edges = [0, *itertools.accumulate(len(fold.truth.y) for fold in folds)]

    def score(self, moves: Moves, by_fold: bool) -> Scores:
        n_moves, n_rows = moves.n_moves, len(self._truth.y)
        fold_scores = np.empty((len(self._folds), n_moves))
        # Measures read one class at a time.
        pooled = np.empty((self._n_classes, n_moves if self._pools else 0, n_rows)).transpose(1, 2, 0)

        def validate(task: tuple[int, int, int]) -> None:
            number, start, stop = task
            fold = self._folds[number]
            probabilities = fold.predictor()(moves if stop - start == n_moves else moves.between(start, stop))
            if self._pools:
                pooled[start:stop, self._edges[number] : self._edges[number + 1]] = probabilities
            if by_fold or not self._pools:
                fold_scores[number, start:stop] = self._measure.score_each(fold.truth, probabilities)

        def measure_pooled(start: int, stop: int) -> Floats:
            return self._measure.score_each(self._truth, pooled[start:stop])

        parallel_map(validate, list(_even_tasks(len(self._folds), n_moves)))
        if self._is_blind:
            overall = np.zeros(n_moves)
        elif self._pools:
            overall = np.concatenate(parallel_blocks(measure_pooled, n_moves, n_rows * _STEPS_TO_MEASURE_A_ROW))
        else:
            overall = _mean([fold_scores[number] for number in self._defined])
        return Scores(overall, fold_scores.T if by_fold else np.empty((n_moves, 0)))


class WrapperObjective:
    """The measure of all held-out predictions together, or without `pool` its mean over the folds.

    Repeats are averaged. Where the measure is undefined on all rows, every subset scores 0. With `by_fold=False`
    the folds' own scores are left out, which spares a pooled wrapper half of its measuring.
    """

    def __init__(
        self,
        data: Dataset,
        learner: Learner,
        measure: Measure,
        splits: Sequence[Split],
        seed: int,
        pool: bool = True,
        by_fold: bool = True,
    ) -> None:
        n_cells = max(len(data.values.cells), data.n_rows)
        n_kept = max(_FEWEST_KEPT_FOLDS, _MOST_KEPT_CELLS // n_cells)
        folds = [_Fold(data, split, learner, seed, number < n_kept) for number, split in enumerate(splits)]
        self._repeats = []
        for _, group in itertools.groupby(range(len(splits)), lambda number: splits[number].repeat):
            numbers = list(group)
            truth = Truth.of(data, np.concatenate([splits[number].test for number in numbers]))
            self._repeats.append(_Repeat([folds[number] for number in numbers], truth, data.n_classes, measure, pool))
        self._sign, self._by_fold, self._n_folds = measure.sign, by_fold, len(folds)
        self._most_moves = max(1, max(_MOST_PROBABILITIES, n_cells) // (data.n_rows * data.n_classes))
        # The first fold goes alone, so that every thread is free to help with what all folds share, as a sort.
        folds[0].prepare()
        parallel_map(_Fold.prepare, folds[1:])

    def score(self, moves: Moves) -> Scores:
        overall = np.empty(moves.n_moves)
        by_fold = np.empty((moves.n_moves, self._n_folds if self._by_fold else 0))
        for start in range(0, moves.n_moves, self._most_moves):
            stop = min(start + self._most_moves, moves.n_moves)
            repeats = [repeat.score(moves.between(start, stop), self._by_fold) for repeat in self._repeats]
            overall[start:stop] = _mean([scores.overall for scores in repeats])
            np.concatenate([scores.by_fold for scores in repeats], axis=1, out=by_fold[start:stop])
        return Scores(self._sign * overall, self._sign * by_fold)


def _mean(rows: list[Floats]) -> Floats:
    """Added one by one: NumPy's order of adding, and so its last bit, depends on how many moves there are."""
    return sum(rows[1:], rows[0]) / len(rows)


def _even_tasks(n_folds: int, n_moves: int) -> Iterator[tuple[int, int, int]]:
    """(fold, start, stop): whole folds, which share most work, and those left over cut so that no thread idles."""
    n_threads = thread_count()
    left_over = n_folds % n_threads
    n_blocks = min(n_moves, n_threads // math.gcd(left_over, n_threads))
    for fold in range(n_folds):
        blocks = n_blocks if fold >= n_folds - left_over else 1
        for block in range(blocks):
            yield fold, n_moves * block // blocks, n_moves * (block + 1) // blocks
