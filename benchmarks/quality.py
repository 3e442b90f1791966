"""`python -m benchmarks.quality` runs `auto` beside its peers, and writes the tables of docs/quality.md.

The peers are slow, so their results are kept in `.quality_cache`, by task, split, version and code.
"""

import argparse
import hashlib
import inspect
import json
import re
import sys
import time
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

import winnowlab as wl
from benchmarks.harness import ROOT
from benchmarks.pages import rewrite
from benchmarks.quality_checks import checks
from benchmarks.quality_peers import PEERS, Peer
from benchmarks.quality_tasks import TASKS, Select, judge, splits_of, task

_CACHE = ROOT / ".quality_cache"
_OURS = "**winnowlab `auto`**"


class Outcome(NamedTuple):
    auc: float
    n_columns: float
    seconds: float


def auto(X: Any, y: np.ndarray, seed: int) -> np.ndarray:
    return np.asarray(wl.select(X, "auto", target=y, seed=seed, jobs=1).indices)


def measure(select: Select, name: str, split: int) -> Outcome:
    rows = task(name, split)
    start = time.process_time()
    columns = select(rows.X, rows.y, split)
    seconds = time.process_time() - start
    outcome = Outcome(judge(rows, columns, split), len(columns), seconds)
    print(f"{select.__name__} on {name}, split {split}: {outcome}", file=sys.stderr)
    return outcome


def remembered(peer: Peer, name: str, split: int) -> Outcome:
    code = hashlib.sha256(inspect.getsource(peer.select).encode()).hexdigest()[:8]
    versions = "-".join(version(package) for package in dict.fromkeys(("scikit-learn", peer.package)))
    path = _CACHE / f"{peer.select.__name__}-{versions}-{code}-{name}-{split}.json"
    if not path.exists():
        _CACHE.mkdir(exist_ok=True)
        path.write_text(json.dumps(measure(peer.select, name, split)))
    return Outcome(*json.loads(path.read_text()))


def averaged(outcomes: Sequence[Outcome]) -> Outcome:
    """Counts of columns get their geometric mean, in which none counts as 1."""
    aucs, counts, seconds = np.transpose(outcomes)
    return Outcome(aucs.mean(), np.exp(np.log(np.maximum(counts, 1)).mean()), seconds.mean())


def tables(by_selector: dict[str, list[Outcome]], n_splits: int) -> Iterator[str]:
    yield f"Each task's figures are means over {n_splits} splits, or those of its one given split.\n"
    yield f"| Selector | Mean AUC | Columns kept (geometric mean) | CPU seconds, all tasks |\n{'| --- ' * 4}|"
    for title, outcomes in by_selector.items():
        auc, n_columns, seconds = averaged(outcomes)
        yield f"| {title} | {auc:.3f} | {n_columns:,.0f} | {seconds * len(outcomes):,.0f} |"
    yield "\nAUC, and in brackets the columns kept, by task:\n"
    yield f"| Task | {' | '.join(re.split(',| with', title)[0] for title in by_selector)} |"
    yield f"{'| --- ' * (len(by_selector) + 1)}|"
    for name, *outcomes in zip(TASKS, *by_selector.values(), strict=True):
        yield f"| {name} | {' | '.join(f'{one.auc:.3f} ({one.n_columns:,.0f})' for one in outcomes)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--splits", type=int, default=3, help="how many splits of each task that does not come split")
    n_splits = parser.parse_args().splits
    splits = {name: splits_of(name, n_splits) for name in TASKS}
    results = {
        peer.title: [averaged([remembered(peer, name, split) for split in splits[name]]) for name in TASKS]
        for peer in PEERS
    }
    auto(task("Sonar").X, task("Sonar").y, 0)  # Compiling is not part of the time.
    results[_OURS] = [averaged([measure(auto, name, split) for split in splits[name]]) for name in TASKS]
    known = ["\nWhere the right answer is known:\n", "| Table | Found |", "| --- | --- |"]
    known += [f"| {name} | {found} |" for name, found in checks()]
    text = "\n".join([*tables(results, n_splits), *known])
    rewrite("quality.md", "results", text)
    print(text)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
