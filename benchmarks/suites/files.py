"""Reading files: from a path to a Dataset, against the time that a peer takes for its own table.

CSV: numbers of four decimals and a column of labels, beside `polars.read_csv` with its defaults, both parsing on
every core. ARFF: the NASA set
PC4, and made-up files with short numbers, with 17-digit numbers and with quoted labels, beside SciPy's and
liac-arff's readers. Every cell that a peer read is compared with ours. Growth is measured in new processes,
as a repeated small read would reuse memory that a large one must fetch from the system: the best time of three,
each after a tiny file has loaded the libraries, and the peak memory less that of reading only the tiny file.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import winnowlab as wl
from benchmarks.harness import DATA, ROOT, Result, clock, limit, peak_megabytes, race, require_same_work, timed
from winnowlab.data.dataset import Dataset
from winnowlab.data.loading.load import load

_PATH_VARIABLE = "WINNOWLAB_BENCH_FILE"


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for shape in ((500_000, 40), (200, 50_000)):
            yield _race_csv(_write_csv(folder, *shape), shape)
        yield from _race_arff(DATA / "nasa-clean" / "PC4.arff", "PC4")
        for cells in ("short numbers", "17-digit numbers", "quoted labels"):
            yield from _race_arff(_write_arff(folder, 20_000, 40, cells), f"20,000 x 40, {cells}")
        yield from _growth("CSV", _write_csv, folder, (50_000, 40), (500_000, 40))
        yield from _growth("CSV", _write_csv, folder, (200, 5_000), (200, 50_000))
        yield from _growth("ARFF", _write_arff, folder, (20_000, 40), (200_000, 40))


def read_named_file() -> None:
    _read(Path(os.environ[_PATH_VARIABLE]))


def time_reading(warm_up: str, path: str) -> None:
    _read(Path(warm_up))
    start = clock()
    _read(Path(path))
    print(clock() - start)


def _read(path: Path) -> Dataset:
    return wl.read(path, target="class")


def _race_csv(path: Path, shape: tuple[int, int]) -> Result:
    import polars as pl

    _read(path)  # Both sides start warm.
    pl.read_csv(path)
    turns = [(timed(lambda: _read(path)), timed(lambda: pl.read_csv(path))) for _ in range(3)]
    ours, peer = (min(side, key=lambda one: one.seconds) for side in zip(*turns, strict=True))
    same = np.array_equal(ours.result.values.to_columns().T, peer.result.drop("class").to_numpy())
    require_same_work(same, "the cells of the CSV file")
    return race("Read CSV", _size(shape), ours.seconds, "Polars", peer.seconds, 0.5)


def _race_arff(path: Path, name: str) -> Iterator[Result]:
    import arff
    from scipy.io.arff import loadarff

    load(path)
    ours = timed(lambda: load(path))
    data = ours.result
    columns = [
        np.array(data.labels[column])[cells.astype(int)] if column in data.labels else cells
        for column, cells in enumerate(data.values.to_columns())
    ]
    scipy, liac = timed(lambda: loadarff(path)[0]), timed(lambda: arff.loads(path.read_text())["data"])
    tables = {"SciPy": [scipy.result[name] for name in data.names], "liac-arff": list(zip(*liac.result, strict=True))}
    for peer_name, peer in (("SciPy", scipy), ("liac-arff", liac)):
        pairs = zip(columns, tables[peer_name], strict=False)
        require_same_work(all((mine == np.asarray(theirs).astype(mine.dtype)).all() for mine, theirs in pairs), "cells")
        yield race("Read ARFF", name, ours.seconds, peer_name, peer.seconds, 5)


def _growth(form: str, write: Callable[..., Path], folder: Path, *shapes: tuple[int, int]) -> Iterator[Result]:
    tiny, small, large = (write(folder, *shape) for shape in ((50, 3), *shapes))
    seconds = [min(_seconds_in_new_process(tiny, path) for _ in range(3)) for path in (small, large)]
    peaks = []
    for path in (tiny, small, large):
        os.environ[_PATH_VARIABLE] = str(path)
        peaks.append(peak_megabytes(read_named_file))
    sizes = " to ".join(map(_size, shapes))
    yield limit(f"Read {form}: growth of time", sizes, seconds[1] / seconds[0], "times", 12)
    yield limit(f"Read {form}: growth of memory", sizes, (peaks[2] - peaks[0]) / (peaks[1] - peaks[0]), "times", 12)


def _seconds_in_new_process(warm_up: Path, path: Path) -> float:
    code = f"from {__name__} import time_reading; time_reading({str(warm_up)!r}, {str(path)!r})"
    return float(subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, cwd=ROOT).stdout)


def _write_csv(folder: Path, n_rows: int, n_columns: int, cells: str = "short numbers") -> Path:
    import polars as pl

    path = folder / f"{n_rows} x {n_columns} {cells}.csv"
    if not path.exists():
        rng = np.random.default_rng(0)
        numbers = rng.normal(size=(n_rows, n_columns))
        if cells == "quoted labels":
            frame = pl.DataFrame(np.array(["'very low'", "'about even'", "high"])[np.digitize(numbers, [-0.5, 0.5])])
        else:
            frame = pl.DataFrame(numbers.round(4) if cells == "short numbers" else numbers, orient="row")
        frame.insert_column(n_columns, pl.Series("class", rng.choice(["no", "yes"], n_rows))).write_csv(path)
    return path


def _write_arff(folder: Path, n_rows: int, n_columns: int, cells: str = "short numbers") -> Path:
    table = _write_csv(folder, n_rows, n_columns, cells)
    kind = "{'very low','about even',high}" if cells == "quoted labels" else "numeric"
    header = "".join(f"@attribute x{column} {kind}\n" for column in range(n_columns))
    rows = table.read_text().partition("\n")[2]
    path = table.with_suffix(".arff")
    path.write_text(f"@relation made\n{header}@attribute class {{no,yes}}\n@data\n{rows}")
    return path


def _size(shape: tuple[int, int]) -> str:
    return f"{shape[0]:,} x {shape[1]:,}"
