"""Timing, memory and the rows of the report."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from winnowlab.data.dataset import Dataset

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("WINNOWLAB_DATA", ROOT.parent / "shared" / "data"))
# Where `make bench` puts the peers that cannot share our environment.
PEERS = Path(os.environ.get("WINNOWLAB_PEERS", ROOT / ".venv-peers"))

# CPU time is for tuning on a busy machine. Reported figures are wall time on a quiet one.
clock = time.process_time if os.environ.get("BENCH_CLOCK") == "cpu" else time.perf_counter

_SECONDS_OF_REPEATS = 1.0
_MOST_REPEATS = 200
_THREADS_TARGET = 1.7


class Timed(NamedTuple):
    seconds: float
    result: Any


class Result(NamedTuple):
    work: str
    data: str
    ours: str
    peer: str
    theirs: str
    figure: str
    target: str
    met: bool


def timed(job: Callable[[], Any]) -> Timed:
    """The best time of a warm job. A job of over a second runs once, so warm it on a small input first."""
    times: list[float] = []
    while not times or (sum(times) < _SECONDS_OF_REPEATS and len(times) < _MOST_REPEATS):
        start = clock()
        result = job()
        times.append(clock() - start)
    return Timed(min(times), result)


def race(work: str, data: str, ours: float, peer_name: str, peer: float, at_least: float) -> Result:
    """Our seconds beside a peer's, against the ratio that we aim for."""
    ratio = peer / ours
    figure = f"{ratio:,.0f}x" if ratio >= 20 else f"{ratio:.3g}x"
    return Result(work, data, duration(ours), peer_name, duration(peer), figure, f"{at_least:.3g}x", ratio >= at_least)


def on_two_threads(work: str, data: str, job: Callable[[int], np.ndarray]) -> Result:
    """`job(threads)` by the wall clock. One and two threads take turns, so that both meet the same machine."""
    seconds, results, deadline = {1: np.inf, 2: np.inf}, {}, time.perf_counter() + 2 * _SECONDS_OF_REPEATS
    while not results or time.perf_counter() < deadline:
        for threads in seconds:
            start = time.perf_counter()
            results[threads] = job(threads)
            seconds[threads] = min(seconds[threads], time.perf_counter() - start)
    require_same_work(np.array_equal(results[1], results[2]), f"the threads change the result of {work}")
    return race(f"{work}, on two threads", data, seconds[2], "one thread", seconds[1], _THREADS_TARGET)


def limit(work: str, data: str, value: float, unit: str, under: float) -> Result:
    """A figure of ours against its ceiling."""
    figure = f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"
    return Result(work, data, "", "", "", figure, f"under {under:,g} {unit}", value < under)


def require_same_work(same: bool | np.bool_, what: str) -> None:
    if not same:
        raise SystemExit(f"the two sides did not do the same work: {what}")


def peak_megabytes(job: Callable[[], object]) -> float:
    """The peak resident memory of a new process that runs a module-level function, imports and data included."""
    # A child's ru_maxrss starts at its parent's size, so the figure comes from the kernel's status file.
    code = f"from {job.__module__} import {job.__name__} as job; job(); print(open('/proc/self/status').read())"
    status = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True, cwd=ROOT)
    return int(status.stdout.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def duration(seconds: float) -> str:
    return f"{seconds:,.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def table(name: str) -> tuple[np.ndarray, np.ndarray]:
    """X and a 0/1 y of a clean NASA set, of AEEEM's `JDT`, or of `random`: 2,000 x 1,000 random numbers."""
    if name == "random":
        rng = np.random.default_rng(0)
        return rng.normal(size=(2000, 1000)), rng.integers(2, size=2000)
    from winnowlab.data.loading.load import load

    data: Dataset = load(DATA / ("aeeem" if name == "JDT" else "nasa-clean") / f"{name}.arff")
    return np.ascontiguousarray(data.values.to_columns().T), (data.y == data.target.positive).astype(np.int64)
