"""The record in Markdown: what falls short, and a table of every cell."""

import itertools
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from benchmarks.harness import duration
from benchmarks.sweep.answers import agree
from benchmarks.sweep.forked import Outcome
from benchmarks.sweep.jobs import INTERFACES, SEARCHED_SIZE
from benchmarks.sweep.plan import ladders
from benchmarks.sweep.record import Cell, Record
from benchmarks.sweep.shapes import SHAPES, Size

_TARGET, _SHORTEST_RACE = 2, 0.01
# Ten times the data may cost twice as much again, for a sort's logarithm and for leaving the cache.
_LINEAR = 20
# Less than this is mostly noise.
_LEAST_SECONDS, _LEAST_MEGABYTES = 0.1, 100
# The powers at which time grows by definition. Any other method is held to linear growth, and so is all memory.
_POWERS = {
    "rows": dict.fromkeys(("relief", "relieff", "multisurf", "ga_knn", "knn", "svm", "mic", "michac"), 2),
    "columns": dict.fromkeys(("decorrelate", "michac", "fecar", "pca", "mrmr", "mrmr(f)", "jmi", "jmim", "cmim"), 2)
    | {"wrapper": 2, "backward": 2, "exhaustive": SEARCHED_SIZE},
}


def summary(record: Record) -> str:
    parts = (_overview, _behind_peers, _growing_fast, _capped, _failed)
    return "\n\n".join("\n".join(lines) for part in parts if (lines := list(part(record))))


def every_cell(record: Record) -> str:
    header = "Method", "Shape", *INTERFACES, "Peak", "10x rows", "10x columns", "Fastest peer"
    races, rows = _races(record), []
    for shape, method in _jobs(record):
        full, ours = SHAPES[shape].size, record.of_function(shape, method)
        times = [_time(record.outcomes.get(Cell(shape, method, interface, full))) for interface in INTERFACES]
        peak = f"{ours[full].megabytes:,.0f} MB" if full in ours and ours[full].status == "done" else ""
        growths = [_growth_text(_last_step(ours, ladder)) for ladder in ladders(full)]
        race = ""
        if (shape, method) in races:
            cell, own, peer = races[shape, method]
            differs = own.status == peer.status == "done" and not agree(own.answer, peer.answer)
            race = f"{cell.side} {_time(peer)}{_at(cell)}, {_ratio(own, peer)}{', another answer' * differs}"
        rows.append((f"`{method}`", shape, *times, peak, *growths, race))
    return "\n".join(_table(header, sorted(rows, key=lambda row: row[0])))


def _overview(record: Record) -> Iterator[str]:
    races, rows = _races(record), []
    for shape, jobs in itertools.groupby(_jobs(record), key=lambda job: job[0]):
        full, methods = SHAPES[shape].size, [method for _, method in jobs]
        whole = {i: {m: record.outcomes.get(Cell(shape, m, i, full)) for m in methods} for i in INTERFACES}
        counts = Counter(outcome.status if outcome else "capped" for outcome in whole["function"].values())
        ended = [[o for o in whole[interface].values() if o and o.status == "done"] for interface in INTERFACES]
        medians = [duration(statistics.median(o.seconds for o in some)) if some else "" for some in ended]
        peak = max((outcome.megabytes or 0 for outcome in ended[0]), default=0)
        own = [race for job, race in races.items() if job[0] == shape and _is_decided(*race[1:])]
        won = sum(not _is_short(ours, peer) for _, ours, peer in own)
        name = f"{shape}, {_size(full)}"
        rows.append((name, counts["done"], counts["capped"], *medians, f"{peak:,.0f} MB", f"{won} of {len(own)}"))
    medians = [f"Median, {interface}" for interface in INTERFACES]
    yield from _table(("Shape", "Ended", "Capped", *medians, "Most memory", f"{_TARGET}x or more"), rows)
    answers = [
        agree(ours.answer, peer.answer)
        for cell, peer in record.outcomes.items()
        if cell.side not in INTERFACES
        and peer.status == (ours := record.outcomes[cell._replace(side="function")]).status == "done"
    ]
    if answers:
        yield f"\nOf {len(answers)} races that both sides ended, {sum(answers)} gave like answers."


def _behind_peers(record: Record) -> Iterator[str]:
    short = defaultdict(list)
    for cell, ours, peer in _races(record).values():
        if _is_short(ours, peer):
            short[cell.method, cell.side].append(f"{cell.shape}{_at(cell)} {_ratio(ours, peer)}")
    rows = [(f"`{method}`", peer, "; ".join(shapes)) for (method, peer), shapes in sorted(short.items())]
    yield from _table((f"Under {_TARGET}x", "Fastest peer", "Its time over ours"), rows)


def _growing_fast(record: Record) -> Iterator[str]:
    found = defaultdict(list)
    for shape, method in _jobs(record):
        ours = record.of_function(shape, method)
        for along, ladder in zip(Size._fields, ladders(SHAPES[shape].size), strict=True):
            # A tenth of the small table is too little to grow from.
            if shape == "small" or (step := _last_step(ours, ladder)) is None:
                continue
            smaller, larger = step
            allowed = _LINEAR * 10 ** (_POWERS[along].get(method, 1) - 1)
            if larger.seconds > max(allowed * smaller.seconds, _LEAST_SECONDS):
                found[method].append(f"{shape}, {along}: {_factor(smaller, larger)}")
            if (larger.megabytes or 0) > max(_LINEAR * (smaller.megabytes or 0), _LEAST_MEGABYTES):
                found[method].append(f"{shape}, {along}: {smaller.megabytes:,.0f} to {larger.megabytes:,.0f} MB")
    rows = [(f"`{method}`", "; ".join(places)) for method, places in sorted(found.items())]
    yield from _table(("Grows fast", "For ten times as many"), rows)


def _capped(record: Record) -> Iterator[str]:
    capped = defaultdict(set)
    for cell, outcome in record.outcomes.items():
        if cell.side in INTERFACES and outcome.status == "capped":
            capped[cell.shape].add(f"`{cell.method}`" + ("" if cell.side == "function" else f" ({cell.side})"))
    rows = [(shape, " ".join(sorted(capped[shape]))) for shape in SHAPES if shape in capped]
    yield from _table(("Hit the cap", "Methods"), rows)


def _failed(record: Record) -> Iterator[str]:
    """A crash, or an interface that refuses what the function took."""
    rows = [
        (f"`{cell.method}`", cell.shape + _at(cell), cell.side, outcome.note.replace("|", "/"))
        for cell, outcome in record.outcomes.items()
        if outcome.status == "failed" or (outcome.status == "refused" and cell.side != "function")
    ]
    yield from _table(("Failed", "Shape", "Side", "Error"), rows)


def _jobs(record: Record) -> list[tuple[str, str]]:
    return sorted({cell[:2] for cell in record.outcomes}, key=lambda job: (list(SHAPES).index(job[0]), job[1]))


def _races(record: Record) -> dict[tuple[str, str], tuple[Cell, Outcome, Outcome]]:
    """For each job, the race that went worst for us."""
    races = defaultdict(list)
    for cell, peer in record.outcomes.items():
        if cell.side not in INTERFACES and peer.status in ("done", "capped"):
            races[cell[:2]].append((cell, record.outcomes[cell._replace(side="function")], peer))

    def order(race: tuple[Cell, Outcome, Outcome]) -> tuple[bool, bool, bool, float]:
        _, ours, peer = race
        return not _is_short(ours, peer), ours.status != "done", peer.status != "done", peer.seconds / ours.seconds

    return {job: min(own, key=order) for job, own in races.items()}


def _is_decided(ours: Outcome, peer: Outcome) -> bool:
    return peer.seconds > _SHORTEST_RACE and "done" in (ours.status, peer.status)


def _is_short(ours: Outcome, peer: Outcome) -> bool:
    return _is_decided(ours, peer) and peer.seconds < _TARGET * ours.seconds


def _last_step(ours: dict[Size, Outcome], ladder: Sequence[Size]) -> tuple[Outcome, Outcome] | None:
    """The largest tenfold step that ended, unless a step into the cap is known to be steeper."""
    steps = [(ours[small], ours[large]) for large, small in itertools.pairwise(ladder) if {small, large} <= ours.keys()]
    steps = [(small, large) for small, large in steps if small.status == "done" and large.status in ("done", "capped")]
    ended = [step for step in steps if step[1].status == "done"][:1]
    return max(ended + steps[:1], key=lambda step: step[1].seconds / step[0].seconds, default=None)


def _growth_text(step: tuple[Outcome, Outcome] | None) -> str:
    if step is None:
        return ""
    smaller, larger = step
    memory = "" if larger.megabytes is None else f", {smaller.megabytes:,.0f} to {larger.megabytes:,.0f} MB"
    return _factor(smaller, larger) + memory


def _factor(smaller: Outcome, larger: Outcome) -> str:
    return f"{'over ' * (larger.status == 'capped')}{larger.seconds / smaller.seconds:,.0f}x"


def _ratio(ours: Outcome, peer: Outcome) -> str:
    if ours.status == peer.status == "capped":
        return "undecided"
    bound, ratio = (
        "under " * (ours.status == "capped") + "over " * (peer.status == "capped"),
        peer.seconds / ours.seconds,
    )
    return f"{bound}{ratio:,.0f}x" if ratio >= 10 else f"{bound}{ratio:#.2g}x"


def _time(outcome: Outcome | None) -> str:
    if outcome is None or outcome.status in ("refused", "failed"):
        return outcome.status if outcome else ""
    return "over " * (outcome.status == "capped") + duration(outcome.seconds)


def _at(cell: Cell) -> str:
    return "" if cell.size == SHAPES[cell.shape].size else f" at {_size(cell.size)}"


def _size(size: Size) -> str:
    return f"{size.rows:,} x {size.columns:,}"


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    if rows := list(rows):
        yield from (f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows))
