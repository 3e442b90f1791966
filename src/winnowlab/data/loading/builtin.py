"""Data sets that need no file."""

import csv
import importlib.util
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.core.errors import unknown
from winnowlab.core.seeds import generator
from winnowlab.files.table import Table

PREFIX = "builtin:"

_WINE = (
    "alcohol malic_acid ash alcalinity_of_ash magnesium total_phenols flavanoids nonflavanoid_phenols"
    " proanthocyanins color_intensity hue od280_od315 proline"
)
_WDBC = "radius texture perimeter area smoothness compactness concavity concave_points symmetry fractal_dimension"


def builtin_table(source: str) -> Table:
    if source not in _MAKERS:
        raise unknown("data set", source, _MAKERS)
    return _MAKERS[source]().replace(source=source)


def _wine() -> Table:
    return _bundled("wine_data.csv", [*_WINE.split(), "cultivar"], ("1", "2", "3"))


def _wdbc() -> Table:
    names = [f"{name}_{summary}" for summary in ("mean", "error", "worst") for name in _WDBC.split()]
    return _bundled("breast_cancer.csv", [*names, "diagnosis"], ("malignant", "benign"))


def _planted() -> Table:
    """Five columns whose weighted sum, with noise, sets the class; noisy copies of three; and 22 of noise."""
    rng = generator(0, "planted")
    n_rows = 600
    relevant = rng.normal(size=(n_rows, 5))
    is_yes = (relevant * [1.5, 1.3, 1.1, 1.0, 0.9]).sum(axis=1) + rng.normal(scale=0.5, size=n_rows) > 0.7
    blocks = {
        "relevant": relevant,
        "redundant": relevant[:, :3] + rng.normal(scale=0.3, size=(n_rows, 3)),
        "noise": rng.normal(size=(n_rows, 22)),
    }
    names = [f"{role}_{number + 1}" for role, block in blocks.items() for number in range(block.shape[1])]
    return _table(np.column_stack([*blocks.values(), is_yes]).round(4), [*names, "class"], ("no", "yes"))


def _bundled(file: str, names: Sequence[str], classes: tuple[str, ...]) -> Table:
    # Importing scikit-learn takes longer than a whole ranking, so only its folder is looked up.
    package = importlib.util.find_spec("sklearn")
    assert package is not None
    lines = (Path(str(package.origin)).parent / "datasets" / "data" / file).read_text(encoding="utf-8").splitlines()
    return _table(np.array(list(csv.reader(lines[1:])), np.float64), names, classes)


def _table(numbers: Floats, names: Sequence[str], classes: tuple[str, ...]) -> Table:
    last = len(names) - 1
    return Table("", tuple(names), numbers, {last: "nominal"}, {last: classes}, target=last, bare=True)


_MAKERS: dict[str, Callable[[], Table]] = {f"{PREFIX}wine": _wine, f"{PREFIX}wdbc": _wdbc, f"{PREFIX}planted": _planted}
