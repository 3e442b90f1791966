"""`python -m benchmarks [SUITE ...]` prints a table for each suite, and writes its ratios into docs/performance.md."""

import importlib
import os
import pkgutil
import subprocess
import sys
import time
from collections import defaultdict

from benchmarks import suites
from benchmarks.harness import clock
from benchmarks.one_core import ONE_CORE
from benchmarks.pages import rewrite


def run_suite(name: str) -> None:
    print(f"\n### {name}\n\n| Work | Data | winnowlab | Peer | Result | Target |\n{'| --- ' * 6}|")
    by_work = defaultdict(list)
    for one in importlib.import_module(f"benchmarks.suites.{name}").run():
        cells = one.work, one.data, one.ours, f"{one.peer} {one.theirs}", one.figure, one.target
        print(f"| {' | '.join(cells)}{'' if one.met else ' (missed)'} |", flush=True)
        figure = one.figure if one.met else f"**{one.figure}**"
        by_work[one.work, one.peer, one.target].append(f"{one.data}: {figure}{one.ours and f' ({one.ours})'}")
    rows = (f"| {' | '.join(work)} | {'; '.join(figures)} |" for work, figures in by_work.items())
    if clock is time.perf_counter:
        rewrite("performance.md", name, "\n".join(["| Work | Beside | Target | Result |", "| --- " * 4 + "|", *rows]))


def main(names: list[str]) -> int:
    if len(names) == 1 and ONE_CORE.items() <= os.environ.items():
        run_suite(names[0])
        return 0
    # A process for each suite keeps one peer's threads and patches from touching the next.
    names = names or [module.name for module in pkgutil.iter_modules(suites.__path__)]
    runs = [subprocess.run([sys.executable, "-m", "benchmarks", name], env=os.environ | ONE_CORE) for name in names]
    return max(run.returncode for run in runs)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
