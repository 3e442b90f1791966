"""Small data sets, and methods that watch or disturb a study. Other processes import them too."""

import os
import time
from pathlib import Path

import numpy as np

from tests.support import make_dataset, mixed_table
from winnowlab.core.method import param
from winnowlab.rankers.base import Ranker


def small(seed=0, n_rows=60, n_columns=6, **fields):
    X, y, _ = mixed_table(seed, n_rows, n_columns, missing=0)
    return make_dataset(X, y, source=f"set{seed}", **fields)


def write_arff(path, seed=0, n_rows=60):
    X, y, _ = mixed_table(seed, n_rows, missing=0)
    header = ["@relation made", *(f"@attribute x{at} numeric" for at in range(X.shape[1])), "@attribute y {no,yes}"]
    rows = [",".join([*map(str, row.round(3)), ("no", "yes")[label]]) for row, label in zip(X, y, strict=True)]
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join([*header, "@data", *rows]) + "\n")
    return path


def cells(comparison):
    """The cells by (data set, method, learner)."""
    data = [one for collection in comparison.summary.collections for one in collection.data]
    return {(one.name, cell.method, cell.learner): cell for one in data for cell in one.cells}


def numbers(comparison):
    """All that must not depend on how a study was run."""
    return {
        key: ({name: score.by_fold.tobytes() for name, score in cell.scores.items()}, cell.size, cell.chosen)
        for key, cell in cells(comparison).items()
    }


class Probe(Ranker, name="probe"):
    """Ranks at random, and leaves a line with its process's id in `folder`/calls for each call.

    From call number `hold_at` on it waits while `folder`/hold exists, and it fails while `folder`/fail does.
    """

    folder: str = param(doc="Where it reports.")
    hold_at: int = param(default=0, doc="The first call that waits.")

    def scores(self, data, context):
        folder = Path(self.folder)
        with (folder / "calls").open("a") as calls:
            print(os.getpid(), file=calls)
        if (folder / "fail").exists():
            raise RuntimeError("told to fail")
        if (folder / "die").exists():
            os._exit(1)
        if len(callers(folder)) >= self.hold_at and (folder / "hold").exists():
            (folder / f"held-{os.getpid()}").touch()
            wait_until(lambda: not (folder / "hold").exists())
        return np.random.default_rng(context.seed).random(data.n_features)


def callers(folder):
    return (folder / "calls").read_text().split() if (folder / "calls").exists() else []


def wait_until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return found
