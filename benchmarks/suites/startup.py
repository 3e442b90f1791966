"""Whole processes, by the wall clock. The first `select` gets an empty cache of compiled kernels, and every core."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

from benchmarks.harness import DATA, Result, limit, race

_PC4 = str(DATA / "nasa-clean" / "PC4.arff")
_TURNS = 5


def run() -> Iterator[Result]:
    jobs = {
        "rank": ("-m", "winnowlab", "rank", _PC4),
        "rank -m info_gain": ("-m", "winnowlab", "rank", _PC4, "-m", "info_gain"),
        "peer": ("-c", "import sklearn.feature_selection"),
    }
    turns = [{name: _seconds(*arguments) for name, arguments in jobs.items()} for _ in range(_TURNS)]
    best = {name: min(turn[name] for turn in turns) for name in jobs}
    for name in ("rank", "rank -m info_gain"):
        yield race(f"`{name}`, the whole process", "PC4", best[name], "importing scikit-learn", best["peer"], 1)
    with tempfile.TemporaryDirectory() as cache:
        for work in ("the first `select`, compiling included", "the next `select`"):
            yield limit(work, "PC4", _seconds("-m", "winnowlab", "select", _PC4, NUMBA_CACHE_DIR=cache), "s", 30)
    wrapper = ("-m", "winnowlab", "select", _PC4, "-m", "wrapper(learner=logistic, measure=auc, search=best_first)")
    yield limit("`select` with a logistic wrapper, nested", "PC4", min(_seconds(*wrapper) for _ in range(2)), "s", 10)


def _seconds(*arguments: str, **environment: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True, env=os.environ | environment)
    return time.perf_counter() - start
