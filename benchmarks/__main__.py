"""`python -m benchmarks [SUITE ...]` prints a Markdown table for each suite."""

import importlib
import os
import pkgutil
import subprocess
import sys

from benchmarks import suites
from benchmarks.one_core import ONE_CORE


def print_suite(name: str) -> None:
    print(f"\n### {name}\n\n| Work | Data | winnowlab | Peer | Result | Target |\n{'| --- ' * 6}|")
    for *cells, met in importlib.import_module(f"benchmarks.suites.{name}").run():
        print(f"| {' | '.join(cells)}{'' if met else ' (missed)'} |", flush=True)


def main(names: list[str]) -> int:
    if len(names) == 1 and ONE_CORE.items() <= os.environ.items():
        print_suite(names[0])
        return 0
    # A process for each suite keeps one peer's threads and patches from touching the next.
    names = names or [module.name for module in pkgutil.iter_modules(suites.__path__)]
    runs = [subprocess.run([sys.executable, "-m", "benchmarks", name], env=os.environ | ONE_CORE) for name in names]
    return max(run.returncode for run in runs)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
