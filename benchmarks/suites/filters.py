"""mRMR and MultiSURF beside fast-select.

Both sides start from the same arrays and use one thread. fast-select's mRMR takes only discrete columns, so they hold
up to 10 whole numbers, which we leave as they are; both sides must choose the same columns. Its MultiSURF is told that
every column is continuous.
"""

from collections.abc import Iterator

import numpy as np

import winnowlab as wl
from benchmarks.harness import Result, race, require_same_work, table, timed

_CHOSEN = 50


def run() -> Iterator[Result]:
    for n_rows, n_values in ((200, 3), (2000, 5), (10_000, 10)):
        yield _mrmr_row(n_rows, n_values)
    for name in ("CM1", "PC4", "JM1", "random"):
        yield _multisurf_row(name)


def _mrmr_row(n_rows: int, n_values: int) -> Result:
    import fast_select
    import numba

    rng = np.random.default_rng(0)
    X = rng.integers(n_values, size=(n_rows, 1000))
    y = (X[:, :20].sum(axis=1) > 10 * (n_values - 1)).astype(np.int64)
    numba.set_num_threads(1)
    peer = fast_select.mRMR(_CHOSEN, backend="cpu").fit(X[:100, :100].copy(), y[:100])
    wl.select(X[:100, :100], "mrmr", target=y[:100], k=_CHOSEN, jobs=1)
    ours = timed(lambda: wl.select(X, "mrmr", target=y, k=_CHOSEN, jobs=1).indices)
    theirs = timed(lambda: peer.fit(X, y).top_features_)
    shape = f"{n_rows:,} x 1,000, {n_values} values"
    require_same_work(set(ours.result) == set(theirs.result), f"fast-select's columns on {shape}")
    return race(f"mrmr, {_CHOSEN} columns", shape, ours.seconds, "fast-select", theirs.seconds, 50)


def _multisurf_row(name: str) -> Result:
    import fast_select

    X, y = table(name)
    few = np.concatenate([np.flatnonzero(y == label)[:30] for label in (0, 1)])
    peer = fast_select.MultiSURF(discrete_limit=0, backend="cpu", n_jobs=1).fit(X[few], y[few])
    wl.rank(X[few], "multisurf", target=y[few], jobs=1)
    ours = timed(lambda: wl.rank(X, "multisurf", target=y, jobs=1).scores)
    theirs = timed(lambda: peer.fit(X, y).feature_importances_)
    # It works in float32, and so puts some rows on the other side of a limit.
    require_same_work(abs(ours.result - theirs.result).max() < 1e-5, f"fast-select's scores on {name}")
    return race("multisurf", name, ours.seconds, "fast-select", theirs.seconds, 3)
