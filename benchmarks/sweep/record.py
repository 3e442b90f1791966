"""The results: a file with a line of JSON for each cell, which several runs may add to at once."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks.sweep.forked import Outcome
from benchmarks.sweep.shapes import Size


class Cell(NamedTuple):
    shape: str
    method: str
    side: str  # one of our interfaces, or a peer
    size: Size


class Record:
    def __init__(self, path: Path) -> None:
        self._path, self.outcomes = path, dict[Cell, Outcome]()
        for line in map(json.loads, path.read_text().splitlines() if path.exists() else ()):
            cell = Cell(line["shape"], line["method"], line["side"], Size(*line["size"]))
            self.outcomes[cell] = Outcome(*(line[field] for field in Outcome._fields))

    def get(self, cell: Cell, measure: Callable[[], Outcome]) -> Outcome:
        """What is on record, or else what is measured now."""
        if cell not in self.outcomes:
            self.outcomes[cell] = measure()
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a") as file:
                file.write(json.dumps(cell._asdict() | self.outcomes[cell]._asdict()) + "\n")
        return self.outcomes[cell]

    def of_function(self, shape: str, method: str) -> dict[Size, Outcome]:
        wanted = shape, method, "function"
        return {cell.size: outcome for cell, outcome in self.outcomes.items() if cell[:3] == wanted}
