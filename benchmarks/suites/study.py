"""Xu et al.'s 14 rankers and `all` on the 11 clean NASA sets, with 10 x 10 folds: 16,500 tasks.

The study runs once, warm, on every core, from its files to its summary, with its store on disk. Its overhead is
the time of the same study with the work of each task replaced by a result that is already made: what is left is
reading, checking, planning, the store, progress and the summary. Memory is the peak of a new process that runs
the whole study's tasks in that way, against one that runs a tenth of them.

The peer is `Pipeline(SelectKBest, RandomForestClassifier)`, with 100 trees, on one core as we are there. The sample
is the first two folds of each data set, with `all` and the five rankers whose order scikit-learn, SciPy or a
line of NumPy gives. Both sides get the same rows, and must keep the same columns. As in
the whole study, we score a subset once where two rankers choose it.
"""

import contextlib
import io
import math
from collections.abc import Iterator
from unittest import mock

import numpy as np

from benchmarks.harness import DATA, Result, clock, limit, peak_megabytes, race, require_same_work, timed
from winnowlab.api.compare import compare
from winnowlab.core.progress import listening
from winnowlab.data.loading.load import load
from winnowlab.studies import tasks
from winnowlab.validation.folds import make_splits

RANKERS = [
    *("chi_squared", "correlation", "variation", "signal_to_noise", "welch_t", "fisher", "significance", "info_gain"),
    *("gain_ratio", "symmetrical_uncertainty", "mic", "relieff", "relieff(weight_by_distance=True)", "one_r"),
]
METHODS = ["all", *(f"top({ranker}, k=log2)" for ranker in RANKERS)]
FILES = sorted((DATA / "nasa-clean").glob("*.arff"))
REPEATS = 10
SAMPLED_FOLDS = 2
NAME = "clean NASA"


def run() -> Iterator[Result]:
    compare(FILES[0], METHODS, folds=2)
    yield against_scikit_learn()
    seconds, n_tasks = study(REPEATS)
    work = f"{n_tasks:,} tasks"
    yield limit(f"study, {work}", NAME, seconds / 60, "min", 10)
    yield limit("planning, store, progress and summary", work, 100 * study_without_work(REPEATS) / seconds, "%", 5)
    growth = peak_megabytes(all_repeats) / peak_megabytes(one_repeat) - 1
    yield limit("growth of memory with 10 times the tasks", work, 100 * growth, "%", 10)


def study(repeats: int) -> tuple[float, int]:
    with listening(progress_bar):
        start = clock()
        summary = compare(FILES, METHODS, repeats=repeats).summary
        seconds = clock() - start
    require_same_work(not summary.failures and summary.n_reused == 0, "some tasks failed")
    return seconds, summary.n_tasks


@contextlib.contextmanager
def progress_bar(label, total):
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(file=io.StringIO(), force_terminal=True), redirect_stdout=False) as progress:
        task = progress.add_task(label, total=total)
        yield lambda units: progress.advance(task, units)


def study_without_work(repeats: int) -> float:
    def made_up(experiment, job):
        rng, names = np.random.default_rng(0), experiment.data.names
        for item in job.items:
            votes = rng.integers(101, size=len(item.split.rows.test)) / 100
            subset = tuple(names[column] for column in np.sort(rng.permutation(len(names))[:6]))
            result = tasks.Result({"auc": 0.5}, subset, len(names), 6, 0.0, 0.0, (), np.stack([votes, 1 - votes], 1))
            yield tasks.Outcome(item.task, result)

    with mock.patch("winnowlab.studies.run.run_job", made_up):
        return study(repeats)[0]


def all_repeats() -> None:
    study_without_work(REPEATS)


def one_repeat() -> None:
    study_without_work(1)


class FirstFolds:
    def __init__(self, data):
        self.rows = [split[:2] for split in make_splits(data, 10)[:SAMPLED_FOLDS]]

    def split(self, X, y, groups):
        return self.rows


def against_scikit_learn() -> Result:
    from scipy.stats import ttest_ind
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.feature_selection import SelectKBest, f_classif, r_regression
    from sklearn.metrics import roc_auc_score
    from sklearn.pipeline import make_pipeline

    def signal_to_noise(X, y):
        a, b = X[y == 0], X[y == 1]
        return np.abs(a.mean(axis=0) - b.mean(axis=0)) / (a.std(axis=0, ddof=1) + b.std(axis=0, ddof=1))

    def variation(X, y):
        return X.std(axis=0, ddof=1) / np.abs(X.mean(axis=0))

    peers = {
        "correlation": lambda X, y: np.abs(r_regression(X, y)),
        "variation": variation,
        "signal_to_noise": signal_to_noise,
        "welch_t": lambda X, y: np.abs(ttest_ind(X[y], X[~y], equal_var=False).statistic),
        "fisher": f_classif,
    }
    methods = ["all", *(f"top({ranker}, k=log2)" for ranker in peers)]
    sample = [{"path": data, "folds": FirstFolds(data)} for data in map(load, FILES)]
    ours = timed(lambda: compare(sample, methods, jobs=1).summary.collections[0].data)
    peer_seconds, differences = 0.0, []
    for entry, found in zip(sample, ours.result, strict=True):
        data, k = entry["path"], math.ceil(math.log2(entry["path"].n_features))
        X, y = data.values.to_columns().T.copy(), data.y == data.target.positive
        selectors = ["passthrough", *(SelectKBest(scores, k=k) for scores in peers.values())]
        for selector, cell in zip(selectors, found.cells, strict=True):
            kept = set()
            for (train, test), our_auc in zip(entry["folds"].rows, cell.scores["auc"].by_fold, strict=True):
                start = clock()
                pipeline = make_pipeline(selector, RandomForestClassifier(random_state=0)).fit(X[train], y[train])
                auc = roc_auc_score(y[test], pipeline.predict_proba(X[test])[:, 1])
                peer_seconds += clock() - start
                differences.append(our_auc - auc)
                kept.update(selector.get_feature_names_out(data.names) if cell.chosen else ())
            require_same_work(kept == cell.chosen.keys(), f"{cell.method} kept other columns of {data.source}")
    require_same_work(abs(np.mean(differences)) < 0.02, "the mean AUCs differ")
    return race(f"study, a sample of {len(differences)} tasks", NAME, ours.seconds, "scikit-learn", peer_seconds, 15)
