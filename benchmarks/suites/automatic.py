"""`boruta`, `rfe` and `auto`: one selection each, without the outer estimate.

Both Borutas grow 100 trees of depth 5, as BorutaPy's manual advises, for up to 100 rounds; most of the columns that
one keeps the other must keep too. Both eliminations grow 100 whole trees a round and drop the same count each time.
"""

from collections.abc import Iterator

import numpy as np

import winnowlab as wl
from benchmarks.harness import Result, limit, peak_megabytes, race, require_same_work, table, timed
from benchmarks.quality_peers import boruta_py
from benchmarks.quality_tasks import task

_KEPT = 10
_TALL_RELEVANT = 10


def run() -> Iterator[Result]:
    X, y = table("CM1")
    for method in ("boruta", "auto"):
        wl.select(X, method, target=y)
    madelon = task("Madelon")
    for name, (X, y) in {"PC4": table("PC4"), "Madelon": (madelon.X, madelon.y)}.items():
        yield _boruta_row(name, X, y)
        yield _rfe_row(name, X, y)
    dorothea = task("Dorothea")
    wl.select(dorothea.X[:100, :3000], target=dorothea.y[:100])
    seconds = timed(lambda: wl.select(dorothea.X, target=dorothea.y, jobs=1)).seconds
    yield limit("auto", "Dorothea", seconds, "s", 15)
    X, y = _tall_table()
    tall = timed(lambda: wl.select(X, target=y, jobs=2).indices)
    require_same_work(set(tall.result) == set(range(_TALL_RELEVANT)), "auto's columns on the tall table")
    yield limit("auto, on two threads", "1,000,000 x 100", tall.seconds, "s", 120)
    yield limit("auto, with the table itself", "1,000,000 x 100", peak_megabytes(select_on_tall_table), "MB", 4000)


def select_on_tall_table() -> None:
    X, y = _tall_table()
    wl.select(X, target=y, jobs=2)


def _tall_table() -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1_000_000, 100))
    return X, X[:, :_TALL_RELEVANT].sum(axis=1) + rng.normal(size=len(X)) > 0


def _boruta_row(name: str, X: np.ndarray, y: np.ndarray) -> Result:
    ours = timed(lambda: set(wl.select(X, "boruta(forest(depth=5))", target=y, jobs=1).indices))
    theirs = timed(lambda: set(boruta_py(X, y, 0)))
    shared = len(ours.result & theirs.result) / len(ours.result | theirs.result)
    require_same_work(shared > 0.5, f"only {shared:.0%} of the columns on {name} are shared")
    return race("boruta", name, ours.seconds, "BorutaPy", theirs.seconds, 10)


def _rfe_row(name: str, X: np.ndarray, y: np.ndarray) -> Result:
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.feature_selection import RFE

    step = max(X.shape[1] // 20, 1)
    peer = RFE(RandomForestClassifier(random_state=0), n_features_to_select=1, step=step)
    ours = timed(lambda: -wl.rank(X, f"rfe(forest, step={step})", target=y, jobs=1).scores)
    theirs = timed(lambda: peer.fit(X, y).ranking_)
    # scikit-learn gives one rank to all the columns that go in a round.
    leading = theirs.result <= np.sort(theirs.result)[_KEPT]
    require_same_work(leading[ours.result.argsort()[:_KEPT]].mean() >= 0.5, f"the first columns on {name}")
    return race(f"rfe with a forest, {step} a step", name, ours.seconds, "scikit-learn", theirs.seconds, 10)
