"""Which cells are measured, and under which caps. Whatever could teach nothing is left out."""

import functools
import math
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from benchmarks.harness import duration
from benchmarks.sweep import forked
from benchmarks.sweep.forked import Outcome
from benchmarks.sweep.jobs import Job
from benchmarks.sweep.record import Cell, Record
from benchmarks.sweep.shapes import SHAPES, Size, Table

if TYPE_CHECKING:
    from benchmarks.sweep.peers import Peer

# A peer is stopped once it has taken this many times our time, as the race is then decided.
_PEER_PATIENCE = 2.5
_LEAST_PEER_CAP = 0.1
# The other interfaces run only where the function ended, and may take this many caps, as the command also reads.
_CAPS_FOR_OTHER_INTERFACES = 5
_SHORTEST_SHRUNK = 1000
# In fewer rows so much is tied that a search can take longer than in more.
_FEWEST_TELLING_ROWS = 100
_SECONDS_OF_WARMING = 0.5
_warm: set["Peer"] = set()


class Plan(NamedTuple):
    record: Record
    methods: Sequence[str]
    interfaces: Sequence[str]
    cap: float

    def run(self, shape: str, peers: Iterable["Peer"]) -> None:
        """Each method through each interface, and at once beside its peers."""
        table_at, full = SHAPES[shape].tables(), SHAPES[shape].size
        with tempfile.TemporaryDirectory() as folder:
            for method in self.methods:
                ours = functools.partial(self._ours, shape, method, table_at, Path(folder))
                outcomes = _climb(full, functools.partial(ours, "function"))
                if full in outcomes and outcomes[full].status == "done":
                    for interface in self.interfaces:
                        ours(interface, full)
                self.race(shape, [peer for peer in peers if peer.method == method], table_at, _forked_peer)
                sizes = ", ".join(f"{rows} x {columns} {_text(o)}" for (rows, columns), o in outcomes.items())
                print(f"{shape} {method}: {sizes}", file=sys.stderr, flush=True)

    def race(
        self,
        shape: str,
        peers: Iterable["Peer"],
        table_at: Callable[[Size], Table],
        measure: Callable[["Peer", Table, float], Outcome],
    ) -> None:
        """At the largest size at which we ended. A peer that was not far behind there also tries the next."""
        for peer in peers:
            if peer.method not in self.methods or not peer.suits(SHAPES[shape].traits):
                continue
            ours, full = self.record.of_function(shape, peer.method), SHAPES[shape].size
            sizes = [size for size in ladders(full)[full.columns > full.rows] if size in ours]
            ended = [size for size in sizes if ours[size].status == "done"][:1]
            capped = [size for size in sizes if ours[size].status == "capped"][-1:]
            for size in ended + capped:
                patience = _PEER_PATIENCE if size in ended else 1
                cap = max(patience * ours[size].seconds, _LEAST_PEER_CAP)
                cell = Cell(shape, peer.method, peer.name, size)
                if self.record.get(cell, functools.partial(measure, peer, table_at(size), cap)).status != "done":
                    break

    def _ours(
        self, shape: str, method: str, table_at: Callable[[Size], Table], folder: Path, interface: str, size: Size
    ) -> Outcome:
        def measure() -> Outcome:
            job = Job.of(method, table := table_at(size))
            if interface == "command" and not table.path(folder, job.reads_texts).exists():
                forked.once(lambda: table.write(folder, job.reads_texts))
            cap = self.cap * (1 if interface == "function" else _CAPS_FOR_OTHER_INTERFACES)
            return forked.measure(job.call(interface, table, folder), cap)

        return self.record.get(Cell(shape, method, interface, size), measure)


def ladders(full: Size) -> tuple[list[Size], list[Size]]:
    """Falling sizes, by rows and by columns: the whole, a tenth, and further tenths of what is still long."""

    def tenths(length: int) -> list[int]:
        further = (length // 10**power for power in range(1, 1 + int(math.log10(length))))
        return [length, length // 10, *(longer // 10 for longer in further if longer >= _SHORTEST_SHRUNK)]

    return [Size(n, full.columns) for n in tenths(full.rows)], [Size(full.rows, n) for n in tenths(full.columns)]


def _climb(full: Size, measure: Callable[[Size], Outcome]) -> dict[Size, Outcome]:
    """Both tenths, and the whole unless one of those hit the cap. Then smaller sizes, until two show the growth."""
    outcomes: dict[Size, Outcome] = {}
    by_rows, by_columns = ladders(full)
    longer, shorter = (by_columns, by_rows) if full.columns > full.rows else (by_rows, by_columns)
    for size in (longer[1], shorter[1], full):
        if all(outcome.status != "capped" or rows < _FEWEST_TELLING_ROWS for (rows, _), outcome in outcomes.items()):
            outcomes[size] = measure(size)
    for size in longer[2:]:
        statuses = [outcomes[larger].status for larger in longer if larger in outcomes]
        if "capped" in statuses and statuses.count("done") < 2:
            outcomes[size] = measure(size)
    return outcomes


def _forked_peer(peer: "Peer", table: Table, cap: float) -> Outcome:
    if peer not in _warm:  # Or a short cap could be spent on imports.
        _warm.add(peer)
        forked.measure(lambda: peer.run(table), _SECONDS_OF_WARMING)
    return forked.measure(lambda: peer.run(table), cap)


def _text(outcome: Outcome) -> str:
    return duration(outcome.seconds) if outcome.status == "done" else outcome.status
