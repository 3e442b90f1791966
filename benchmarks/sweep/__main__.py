"""`python -m benchmarks.sweep` measures what its record lacks, and prints a summary of the whole record."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, run

from benchmarks.one_core import ONE_CORE

Names = Annotated[Sequence[str] | None, Parameter(consume_multiple=True, negative=())]


def sweep(
    *,
    methods: Names = None,
    shapes: Names = None,
    interfaces: Names = None,
    peers: bool = True,
    cap: float = 2.0,
    out: Path = Path("results/sweep"),
) -> None:
    """Time the catalog on one thread. With BENCH_CLOCK=cpu, times are CPU time, as caps always are.

    Args:
        methods: Names, or kinds such as `ranker`. By default all.
        shapes: Some of small, tall, wide, text, nominal, missing, classes and numeric.
        interfaces: Some of function, Selector and command. The function always runs.
        peers: Whether to race the peers.
        cap: Seconds after which a call of a function is ended.
        out: The folder of the record, `cells.jsonl`, and of its tables. A run goes on from the record that it finds.
    """
    # The libraries read these when they are imported. Numba's other threading layers do not survive a fork.
    os.environ.update(ONE_CORE, POLARS_MAX_THREADS="1", NUMBA_THREADING_LAYER="workqueue")
    from benchmarks.pages import rewrite
    from benchmarks.sweep.jobs import INTERFACES
    from benchmarks.sweep.plan import Plan
    from benchmarks.sweep.record import Record
    from benchmarks.sweep.shapes import SHAPES
    from benchmarks.sweep.summary import every_cell, summary
    from winnowlab.catalog.names import catalog

    kinds = {method.kind for method in catalog().values()}
    for given, known in ((methods, {*catalog(), *kinds}), (shapes, SHAPES), (interfaces, INTERFACES)):
        if unknown := [name for name in given or () if name not in known]:
            raise SystemExit(f"{unknown[0]!r} is none of {', '.join(sorted(known))}")
    names = [name for name, method in catalog().items() if not methods or {name, method.kind} & {*methods}]
    forked_peers = []
    if peers:
        from benchmarks.sweep import weka_peers
        from benchmarks.sweep.peers import PEERS
        from benchmarks.sweep.praznik import PRAZNIK

        forked_peers = PEERS + PRAZNIK
    # A peer may do what we do only with some parameter.
    names = sorted({*names, *(peer.method for peer in forked_peers if peer.method.partition("(")[0] in names)})
    plan = Plan(Record(out / "cells.jsonl"), names, interfaces or INTERFACES, cap)
    for shape in shapes or SHAPES:
        plan.run(shape, forked_peers)
    for shape in (shapes or SHAPES) if peers else ():
        plan.race(shape, weka_peers.WEKA, SHAPES[shape].tables(), weka_peers.measure)
    record = Record(out / "cells.jsonl")
    (out / "cells.md").write_text(every_cell(record) + "\n")
    (out / "summary.md").write_text(summary(record) + "\n")
    print(summary(record))
    if peers and not (methods or shapes or interfaces or os.environ.get("BENCH_CLOCK")):
        rewrite("performance.md", "sweep", summary(record))


if __name__ == "__main__":
    run(sweep)
