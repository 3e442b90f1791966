"""`cfs` and `consistency` beside Weka, and the memory of `cfs` on wide sparse data.

Both sides start from a table in memory, discretise it, and search it best-first with their defaults, on one core.
CFS is Weka 3.9's. Its jar lacks ConsistencySubsetEval, so that comes from Weka 3.6.14. Our `consistency` goes on
where Weka's search ends below full consistency, and is timed with that extra work.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

import winnowlab as wl
from benchmarks.harness import DATA, PEERS, Result, limit, peak_megabytes, race, require_same_work, table, timed

_OLD_WEKA = PEERS / "weka-3.6" / "usr" / "share" / "java" / "weka.jar"
_JOBS = [("cfs", "CfsSubsetEval", 3), ("consistency", "ConsistencySubsetEval", 10)]


def run() -> Iterator[Result]:
    for name in ("PC4", "JM1", "JDT"):
        for job in _JOBS:
            yield _beside_weka(name, *job)
    for name, select in [("Dorothea", _cfs_on_dorothea), ("generated", _cfs_on_sparse)]:
        yield limit("cfs, peak memory", f"{name}, sparse 800 x 100,000", peak_megabytes(select), "MB", 1000)


def _beside_weka(name: str, method: str, evaluator: str, at_least: float) -> Result:
    from benchmarks import weka

    X, y = table(name)
    java = weka.java if method == "cfs" else _old_weka()
    rows = java("weka.core.Instances")(weka.java("java.io.StringReader")(_as_arff(X, y)))
    rows.setClassIndex(X.shape[1])

    def select_in_weka() -> list[int]:
        objective = java(f"weka.attributeSelection.{evaluator}")()
        objective.buildEvaluator(rows)
        return sorted(objective.postProcess(java("weka.attributeSelection.BestFirst")().search(objective, rows)))

    peer = weka.timed_warm(select_in_weka)
    wl.select(X, method, target=y, jobs=1)
    ours = timed(lambda: wl.select(X, method, target=y, jobs=1))
    reasons = ours.result.to_frame().set_index("column")["reason"]
    found = [i for i, n in zip(ours.result.indices, ours.result.names, strict=True) if "to reach" not in reasons[n]]
    require_same_work(found == peer.result, f"{method} chose {found} on {name}, and Weka {peer.result}")
    return race(f"{method}, best first", name, ours.seconds, "Weka", peer.seconds, at_least)


def _old_weka() -> Any:
    """Looks up classes through a loader of their own, which keeps the two Wekas apart."""
    import jpype

    from benchmarks import weka

    if not _OLD_WEKA.exists():
        raise SystemExit(f"{_OLD_WEKA} is absent; run `make bench`")
    address = weka.java("java.io.File")(str(_OLD_WEKA)).toURI().toURL()
    loader = weka.java("java.net.URLClassLoader")(
        [address], weka.java("java.lang.ClassLoader").getPlatformClassLoader()
    )
    return lambda name: jpype.JClass(name, loader=loader)


def _as_arff(X: np.ndarray, y: np.ndarray) -> str:
    header = ["@relation data", *(f"@attribute c{c} numeric" for c in range(X.shape[1])), "@attribute class {0,1}"]
    lines = (",".join(map(repr, [*row, label])) for row, label in zip(X.tolist(), y.tolist(), strict=True))
    return "\n".join([*header, "@data", *lines])


def _cfs_on_sparse() -> None:
    """1% of the cells are set, and a tenth of the columns lean towards the rarer class."""
    from scipy.sparse import coo_array

    rng = np.random.default_rng(0)
    y = (np.arange(800) < 80).astype(np.int64)
    columns = rng.integers(100_000, size=800_000)
    leans = (columns % 10 == 0) & (rng.random(len(columns)) < 0.5)
    rows = rng.integers(np.where(leans, 80, 800))
    X = coo_array((np.ones(len(rows)), (rows, columns)), shape=(800, 100_000)).tocsr().sign()
    wl.select(X, "cfs", target=y, jobs=1)


def _cfs_on_dorothea() -> None:
    folder = DATA / "nips2003"
    wl.select(wl.read(folder / "dorothea_train.data.gz", labels=folder / "dorothea_train.labels"), "cfs", jobs=1)
