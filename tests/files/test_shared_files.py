"""Every file of the reference data reads to the shape that its README gives."""

import numpy as np
import pytest
from scipy.io.arff import loadarff

from tests.files.samples import set_aside
from tests.support import SHARED, needs_shared
from winnowlab import InputError
from winnowlab.api.inspect import inspect
from winnowlab.data.giveaways import giveaways
from winnowlab.data.loading.load import load

pytestmark = needs_shared
DATA = SHARED / "data"

# Rows, features, rows of the positive class, and missing cells.
NOISY = {
    "CM1": (505, 40, 48, 161), "JM1": (10878, 21, 2102, 0), "KC1": (2107, 21, 325, 0), "KC3": (458, 40, 43, 258),
    "MC1": (9466, 39, 68, 0), "MC2": (161, 40, 52, 34), "MW1": (403, 40, 31, 139), "PC1": (1107, 40, 76, 348),
    "PC2": (5589, 40, 23, 4004), "PC3": (1563, 40, 160, 438), "PC4": (1458, 40, 178, 0),
}  # fmt: skip
CLEAN = {
    "CM1": (327, 37, 42), "JM1": (7720, 21, 1612), "KC1": (1162, 21, 294), "KC3": (194, 39, 36), "MC1": (1952, 38, 36),
    "MC2": (125, 39, 44), "MW1": (250, 37, 25), "PC1": (679, 37, 55), "PC2": (722, 36, 16), "PC3": (1053, 37, 130),
    "PC4": (1270, 37, 176),
}  # fmt: skip
AEEEM = {
    ("JDT", "jdt"): (997, 206), ("LC", "lucene"): (691, 64), ("ML", "mylyn"): (1862, 245),
    ("PDE", "pde"): (1497, 209), ("EQ", "equinox"): (324, 129),
}  # fmt: skip
NIPS = {
    "dorothea_train": (800, 100_000, 78), "dorothea_valid": (350, 100_000, 34), "madelon_train": (2000, 500, 1000),
    "madelon_valid": (600, 500, 300), "arcene_train": (100, 10_000, 44), "arcene_valid": (100, 10_000, 44),
    "dexter_train": (300, 20_000, 150), "dexter_valid": (300, 20_000, 150),
}  # fmt: skip
SHAPES = {
    **{f"nasa-noisy/{name}.arff": shape for name, shape in NOISY.items()},
    **{f"nasa-clean/{name}.arff": (*shape, 0) for name, shape in CLEAN.items()},
    **{f"aeeem/{name}.arff": (rows, 61, buggy, 0) for (name, _), (rows, buggy) in AEEEM.items()},
    **{f"aeeem/joined-76/{name}.arff": (rows, 76, buggy, 0) for (name, _), (rows, buggy) in AEEEM.items()},
    **{f"nips2003/{name}.data.gz": (*shape, 0) for name, shape in NIPS.items()},
    "text/SMSSpamCollection": (5574, 0, 747, 0),
    "text/spam.csv": (5572, 0, 747, 0),
    "uci/wine.data": (178, 13, 48, 0),
    "uci/wdbc.data": (569, 30, 212, 0),
    "uci/ionosphere.data": (351, 34, 126, 0),
    "uci/sonar.all-data": (208, 60, 97, 0),
    "uci/Hill_Valley_with_noise_Training.data": (606, 100, 299, 0),
    "uci/Hill_Valley_with_noise_Testing.data": (606, 100, 299, 0),
    "uci/clean1.data": (476, 166, 207, 0),
    "uci/labor.arff": (57, 16, 20, 326),
    "uci/weather.numeric.arff": (14, 4, 5, 0),
    "uci/weather.nominal.arff": (14, 4, 5, 0),
    "rapidminer/Deals.csv": (1000, 3, 473, 0),
    "rapidminer/weighting.dat": (500, 6, 238, 0),
    "rapidminer/labor-negotiations.dat": (40, 16, 14, 232),
    "rapidminer/golf.csv": (14, 4, 5, 0),
    "wide/colon.mat": (62, 2000, 22, 0),
    "wide/leukemia.mat": (72, 7070, 25, 0),
    "wide/Prostate-GE.mat": (102, 5966, 50, 0),
    "wide/BASEHOCK.mat": (1993, 4862, 994, 0),
    "wide/PCMAC.mat": (1943, 3289, 961, 0),
}
TARGETS = {"text/SMSSpamCollection": "first", "text/spam.csv": "v1", "uci/wine.data": "first", "uci/wdbc.data": "c2"}
REFUSED = {
    "test9": "relational", "test10": "relational", "relational_example": "relational",
    "dataset_1438_accelerometer": "relational", "test3": "unknown type", "nodata": "no rows",
    "test2": "declares 'bla' twice",  # a test of headers, whose one row has 5 values for 10 attributes
}  # fmt: skip


@pytest.mark.parametrize("name", SHAPES)
def test_shape(name):
    labels = DATA / name.replace(".data.gz", ".labels") if name.startswith("nips") else None
    data = load(DATA / name, target=TARGETS.get(name, "last"), labels=labels)
    n_positive, n_missing = (data.y == data.target.positive).sum(), np.isnan(data.values.cells).sum()
    assert (data.n_rows, data.n_features, n_positive, n_missing) == SHAPES[name]
    assert len(data.texts) == name.startswith("text")
    assert data.sparse == ("dorothea" in name or "dexter" in name)
    assert not len(giveaways(data))


@pytest.mark.parametrize("names", AEEEM)
def test_change_metrics(names):
    report = inspect(DATA / "aeeem" / "change-metrics" / f"{names[1]}.csv")
    assert (report.rows, report.features, report.columns[0].role) == (AEEEM[names][0], 15 + 5, "identifier")


def test_musk_is_grouped_by_molecule():
    data = load(DATA / "uci" / "clean1.data", target="last")
    assert (set_aside(data), len(set(data.groups))) == ({"c1": "identifier", "c2": "identifier"}, 92)


def test_the_arff_corpus():
    paths = sorted((DATA / "arff-corpus").glob("*/*.arff"))
    assert len(paths) == 38
    for path in paths:
        if path.stem in REFUSED:
            with pytest.raises(InputError, match=REFUSED[path.stem]):
                inspect(path)
        else:
            header, _, body = path.read_text().lower().rpartition("@data")
            rows = [line for line in body.splitlines() if line.strip() and not line.strip().startswith("%")]
            report = inspect(path, target=None if path.stem != "missing" else np.arange(len(rows)) % 2)
            attributes = [line for line in header.splitlines() if line.strip().startswith("@attribute")]
            assert (report.rows, len(report.columns)) == (len(rows), len(attributes)), path


@pytest.mark.parametrize("name", ["nasa-noisy/CM1.arff", "aeeem/JDT.arff"])
def test_cells_equal_scipy(name):
    data, records = load(DATA / name), loadarff(DATA / name)[0]
    np.testing.assert_array_equal(data.values.to_columns(), [records[column] for column in data.names])


def test_repeated_rows():
    assert inspect(DATA / "nasa-noisy" / "MC1.arff").repeated_rows == 7450
    assert inspect(DATA / "text" / "SMSSpamCollection").repeated_rows == 403
