"""The writers, read back by other people's readers wherever there is one."""

import csv
import dataclasses
import datetime
import zipfile

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from scipy.io.arff import loadarff
from scipy.sparse import csc_array
from sklearn.datasets import load_svmlight_file

from winnowlab import InputError
from winnowlab.files.options import ReadingOptions
from winnowlab.files.read import read_table
from winnowlab.files.write import ENDINGS, write_table
from winnowlab.files.writers import output as output_module
from winnowlab.files.writers.output import Output

NAN = np.nan
PIECES = [*"ab ,;'\"{}%\\?\t\né€😀", "[red]", "\x1b[0m", "<r>", "</r>", "_x0041_"]


def random_output(seed, sparse):
    """Three numeric columns, a text and a nominal target, with gaps, zeros and awkward characters."""
    rng = np.random.default_rng(seed)

    def texts(count):
        return tuple(
            f"{rng.choice(['x', ' ', '{', '%'])}{number}{''.join(rng.choice(PIECES, 3))}" for number in range(count)
        )

    numbers = rng.normal(size=(12, 5)) * 10.0 ** rng.integers(-20, 20, (12, 5)) * (rng.random((12, 5)) < 0.6)
    numbers[:, 1], numbers[:, 3], numbers[:, 4] = rng.integers(-3, 3, 12), 0, rng.integers(3, size=12)
    numbers[rng.random(12) < 0.2, 0] = numbers[3, 4] = NAN
    kinds, text = ("numeric", "numeric", "numeric", "text", "nominal"), pl.Series([*texts(11), None])
    return Output(texts(5), kinds, csc_array(numbers) if sparse else numbers, {4: texts(3)}, {3: text}, target=4)


def expected_rows(output):
    columns = [[None if np.isnan(value) else value for value in output.column_numbers(at)] for at in range(5)]
    columns[3], columns[4] = (
        output.originals[3].to_list(),
        [None if v is None else output.labels[4][int(v)] for v in columns[4]],
    )
    return list(zip(*columns, strict=True))


def read_back(path):
    if path.suffix == ".arff":
        table = read_table(str(path), ReadingOptions())
        return pl.DataFrame(dict(zip(table.names, table.cells(range(len(table.names))), strict=True)))
    if path.suffix in (".csv", ".tsv"):
        with path.open(newline="", encoding="utf-8") as file:
            names, *rows = csv.reader(file, delimiter="," if path.suffix == ".csv" else "\t")
        return pl.DataFrame(
            [[cell or None for cell in row] for row in rows], dict.fromkeys(names, pl.String), orient="row"
        )
    return (
        pl.read_parquet(path)
        if path.suffix == ".parquet"
        else pl.read_excel(path, raise_if_empty=False, drop_empty_cols=False)
    )


def from_text(verbatim=True, **columns):
    """Numeric columns as they were typed."""
    originals = {at: pl.Series(cells) for at, cells in enumerate(columns.values())}
    numbers = np.column_stack([cells.cast(pl.Float64, strict=False) for cells in originals.values()])
    copied = set(originals) if verbatim else set()
    return Output(tuple(columns), ("numeric",) * len(columns), numbers, originals=originals, verbatim=copied)


@pytest.mark.parametrize("ending", [".csv", ".tsv", ".parquet", ".xlsx", ".arff"])
@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("seed", range(6))
def test_what_is_written_reads_back_the_same(tmp_path, monkeypatch, ending, sparse, seed):
    monkeypatch.setattr(output_module, "_BLOCK_CELLS", 15)
    output, path = random_output(seed, sparse), tmp_path / f"out{ending}"
    assert write_table(output, path) == []
    frame = read_back(path)
    assert tuple(frame.columns) == output.names
    assert frame.with_columns(pl.nth(0, 1, 2).cast(pl.Float64)).rows() == expected_rows(output)


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("seed", range(6))
def test_libsvm_holds_the_numbers_and_names_the_rest(tmp_path, sparse, seed):
    output = dataclasses.replace(random_output(seed, sparse), weights=np.full(12, 2.0))
    notices = " ".join(write_table(output, tmp_path / "out.libsvm"))
    X, y = load_svmlight_file(tmp_path / "out.libsvm", zero_based=False)
    assert_array_equal(X.toarray().T, [output.column_numbers(at) for at in range(3)])
    assert_array_equal(y, output.column_numbers(4))
    for lost in ["no names", f"left out: {output.names[3]}", f"0 is {output.labels[4][0]}", "Wrote nan", "weights"]:
        assert lost in notices


def test_libsvm_keeps_numeric_classes_and_its_width(tmp_path):
    output = Output(("y", "a", "b"), ("nominal", "numeric", "numeric"), np.array([[1.0, 0, 0], [0, 2.5, 0]]))
    write_table(dataclasses.replace(output, labels={0: ("-1", "+1")}, target=0), tmp_path / "out.svm")
    assert (tmp_path / "out.svm").read_text() == "+1 2:0\n-1 1:2.5\n"


def test_scipy_reads_our_arff_with_the_target_last(tmp_path):
    numbers = np.array([[1, 0.1, 86400], [0, NAN, NAN]])
    output = Output(("y", "a b", "day"), ("nominal", "numeric", "date"), numbers, {0: ("no", "yes")}, target=0)
    write_table(dataclasses.replace(output, kinds=("nominal", "numeric", "numeric")), tmp_path / "out.arff")
    rows, about = loadarff(tmp_path / "out.arff")
    assert (about.names(), rows[0].tolist()) == (["a b", "day", "y"], (0.1, 86400, b"yes"))
    write_table(dataclasses.replace(output, weights=np.array([0.5, 1])), tmp_path / "out.arff")
    table = read_table(str(tmp_path / "out.arff"), ReadingOptions())
    assert_array_equal(table.numbers, numbers[:, [1, 2, 0]])
    assert (table.kinds[1], table.weights.tolist()) == ("date", [0.5, 1])


@pytest.mark.parametrize("ending", ENDINGS)
def test_codes_and_long_numbers_keep_their_digits(tmp_path, ending):
    columns = {"code": ["007", "12"], "long": ["1234567890123456789", "1"], "longer": ["9" * 25, "1"]}
    path = tmp_path / f"out{ending}"
    notices = write_table(from_text(**columns), path)
    if "svm" in ending:
        assert path.read_text().startswith(f"0 1:007 2:1234567890123456789 3:{'9' * 25}\n")
    else:
        assert read_back(path).cast(pl.String).to_dict(as_series=False) == columns
        assert bool(notices) == (ending == ".xlsx")


@pytest.mark.parametrize("ending", [".parquet", ".xlsx", ".arff"])
def test_another_notation_becomes_numbers_where_the_format_has_them(tmp_path, ending):
    output = from_text(a=["1.000", "1,5", "k.A."], b=["2.000", "3", "4"])
    output = dataclasses.replace(output, numbers=np.array([[1000, 2000], [1.5, 3], [NAN, 4]]))
    write_table(output, tmp_path / f"out{ending}")
    assert read_back(tmp_path / f"out{ending}").cast(pl.Float64).rows() == [(1000, 2000), (1.5, 3), (None, 4)]


def test_formulas_are_defused_unless_copied_from_delimited_text(tmp_path):
    output = Output(("=A1",), ("text",), np.zeros((4, 1)), originals={0: pl.Series(["=1+1", "-1", None, "@x"])})
    assert "3 texts" in write_table(output, tmp_path / "out.csv")[0]
    assert (tmp_path / "out.csv").read_text() == "'=A1\n'=1+1\n-1\n\"\"\n'@x\n"
    assert write_table(dataclasses.replace(output, verbatim={0}), tmp_path / "out.csv") == []
    assert (tmp_path / "out.csv").read_text() == '=A1\n=1+1\n-1\n""\n@x\n'
    write_table(output, tmp_path / "out.xlsx")
    sheet = zipfile.ZipFile(tmp_path / "out.xlsx").read("xl/worksheets/sheet1.xml").decode()
    assert "<t>=1+1</t>" in sheet
    assert "<f>" not in sheet


def test_types_are_kept_and_excel_names_what_it_cannot_hold(tmp_path):
    day, early = datetime.date(2020, 2, 29), datetime.date(1850, 1, 1)
    frame = pl.DataFrame({"day": [day], "early": [early], "flag": [True], "small": pl.Series([3], dtype=pl.Int8)})
    kinds = ("date", "date", "text", "numeric")
    output = Output(tuple(frame.columns), kinds, np.zeros((1, 4)), originals=dict(enumerate(frame)))
    write_table(output, tmp_path / "out.parquet")
    assert read_back(tmp_path / "out.parquet").schema == frame.schema
    assert "early, so" in write_table(output, tmp_path / "out.xlsx")[0]
    assert read_back(tmp_path / "out.xlsx").rows() == [(day, "1850-01-01", True, 3)]


@pytest.mark.parametrize("ending", ENDINGS)
def test_no_rows_is_a_table_too(tmp_path, ending):
    output = Output(("a", "b"), ("numeric", "nominal"), np.zeros((0, 2)), {1: ("x",)}, target=1)
    write_table(output, tmp_path / f"out{ending}")
    path = tmp_path / f"out{ending}"
    assert path.read_text() == "" if "svm" in ending else read_back(path).shape == (0, 2)


@pytest.mark.parametrize(
    ("output", "name", "cause"),
    [
        (from_text(a=["1"]), "out.txt", "names no format"),
        (Output((), (), np.zeros((1, 0))), "out.csv", "no column to write"),
        (Output(("a",), ("numeric",), csc_array((2_000_000, 1))), "out.xlsx", "a sheet holds"),
        (Output(("a",), ("text",), np.zeros((1, 1)), originals={0: pl.Series(["x" * 40_000])}), "out.xlsx", "row 1"),
        (Output(("a",), ("text",), np.zeros((1, 1)), originals={0: pl.Series([[1, 2]])}), "out.csv", "cannot write"),
    ],
)
def test_a_refused_write_leaves_the_old_file(tmp_path, output, name, cause):
    (tmp_path / name).write_text("old")
    with pytest.raises(InputError, match=cause):
        write_table(output, tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
