"""`auto` and `boruta` on tables where the right answer is known."""

from collections.abc import Callable, Iterator

import numpy as np
from sklearn.datasets import load_diabetes, make_friedman1
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import train_test_split

import winnowlab as wl
from benchmarks.quality_tasks import JUDGING_TREES, MADELON_RELEVANT, judge, task

_SEEDS = range(5)
_NOISE_SEEDS = range(10)
_NOISE_SHAPES = ((200, 20), (500, 100), (100, 2000))


def checks() -> Iterator[tuple[str, str]]:
    """Each table, and what was found on it."""
    yield from _madelon()
    for shape in _NOISE_SHAPES:
        yield f"Pure noise, {shape[0]} x {shape[1]:,}", _on_noise(shape)
    yield "Friedman's first problem, 1,000 rows, 95 noise columns", _on_numbers(_friedman, 5)
    yield "Diabetes, 100 noise columns", _on_numbers(_diabetes, 10)


def _madelon() -> Iterator[tuple[str, str]]:
    rows = task("Madelon")
    kept = [np.asarray(wl.select(rows.X, target=rows.y, seed=seed).indices) for seed in _SEEDS]
    aucs = [judge(rows, columns, seed) for seed, columns in zip(_SEEDS, kept, strict=True)]
    probes = sum(len(set(columns) - MADELON_RELEVANT) for columns in kept)
    sizes = f"{min(map(len, kept))} to {max(map(len, kept))} columns"
    yield "Madelon, `auto`", f"{sizes}, {probes} probes in {len(kept)} seeds; AUC {min(aucs):.3f} to {max(aucs):.3f}"
    found = set(wl.select(rows.X, "boruta", target=rows.y).indices)
    relevant, probes = len(found & MADELON_RELEVANT), len(found - MADELON_RELEVANT)
    yield "Madelon, `boruta`", f"{relevant} of the {len(MADELON_RELEVANT)} relevant columns, and {probes} probes"


def _on_noise(shape: tuple[int, int]) -> str:
    n_empty = 0
    for seed in _NOISE_SEEDS:
        rng = np.random.default_rng(seed)
        selection = wl.select(rng.normal(size=shape), target=rng.integers(2, size=shape[0]), seed=seed)
        n_empty += "no column helps" in selection.choice.summary
    return f"No column helps in {n_empty} of {len(_NOISE_SEEDS)} seeds"


def _on_numbers(make: Callable[[int], tuple[np.ndarray, np.ndarray]], n_real: int) -> str:
    added, on_kept, on_all = np.transpose([_added_and_r2(*make(seed), n_real, seed) for seed in _SEEDS])
    r2 = f"R2 {on_kept.mean():.3f}, and {on_all.mean():.3f} with all columns"
    lower = f"lower in {(on_kept < on_all).sum()} of {len(_SEEDS)} seeds"
    return f"{added.min():.0f} to {added.max():.0f} noise columns kept; {r2}; {lower}"


def _added_and_r2(X: np.ndarray, y: np.ndarray, n_real: int, seed: int) -> tuple[int, float, float]:
    X, X_test, y, y_test = train_test_split(X, y, test_size=1 / 3, random_state=seed)
    kept = np.asarray(wl.select(X, target=y, seed=seed).indices)

    def r2(columns: np.ndarray | slice) -> float:
        forest = RandomForestRegressor(JUDGING_TREES, max_features=1 / 3, random_state=seed)
        return float(forest.fit(X[:, columns], y).score(X_test[:, columns], y_test))

    return int((kept >= n_real).sum()), r2(kept), r2(slice(None))


def _friedman(seed: int) -> tuple[np.ndarray, np.ndarray]:
    return make_friedman1(1000, 100, noise=1.0, random_state=seed)


def _diabetes(seed: int) -> tuple[np.ndarray, np.ndarray]:
    X, y = load_diabetes(return_X_y=True)
    return np.hstack((X, np.random.default_rng(seed).normal(size=(len(X), 100)))), y
