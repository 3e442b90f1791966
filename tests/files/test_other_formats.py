import datetime
import gzip

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from scipy.io import savemat
from scipy.sparse import csc_array

from tests.files.samples import classes, columns, content, read, saved, set_aside
from winnowlab import InputError
from winnowlab.data.loading.load import load, load_with_table

GENES = "gene\ts1\ts2\ts3\ts4\nTP53\t1.5\t2\t3\t4\nMYC\t5\tNA\t7\t8\n"


def workbook(folder, **sheets):
    path = folder / "book.xlsx"
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, row)
    return path


def test_a_sheet_with_a_title_and_mixed_cells(tmp_path):
    day = datetime.date(2024, 1, 31)
    rows = [
        [],
        ["Export"],
        [],
        ["x", "code", "day", "flag", "left"],
        [1 / 3, "007", day, True, "no"],
        [],
        ["n/a", 12, day, False, "yes"],
        [1e-12, 5, day, True, "no"],
    ]
    data, table = load_with_table(workbook(tmp_path, notes=[["Read me"]], data=rows), target="left")
    assert columns(data) == {"x": [1 / 3, None, 1e-12], "code": [7, 12, 5], "flag": ["true", "false", "true"]}
    assert set_aside(data) == {"day": "date"}
    assert [cells.to_list() for cells in table.cells([1, 2, 3])] == [
        ["007", "12", "5"],
        ["2024-01-31"] * 3,
        [True, False, True],
    ]
    assert table.place(1).endswith("line 7")


def test_only_text_in_a_sheet_has_thousands_points(tmp_path):
    rows = [["a", "b", "c", "y"], ["1,5", "1.234", 1.234, "p"], ["2,25", "987", 987, "q"]]
    assert columns(load(workbook(tmp_path, data=rows), target="y")) == {
        "a": [1.5, 2.25],
        "b": [1234, 987],
        "c": [1.234, 987],
    }


def test_sheets_are_chosen_and_joined(tmp_path):
    path = workbook(
        tmp_path,
        other=[["a", "b"], [1, 2], [3, 4]],
        values=[["sample", "x"], [11, 0.5], [12, 0.7], [14, 0.9]],
        status=[["sample", "ill"], [14, "no"], [11, "yes"], [12, "no"]],
    )
    for sheet in ("values", "2"):
        assert content(load(path, sheet=sheet, labels="status", id="sample")) == (
            {"x": [0.5, 0.7, 0.9]},
            ["yes", "no", "no"],
        )
    with pytest.raises(InputError, match="unknown sheet 'value'; did you mean 'values'"):
        load(path, sheet="value")


def test_a_sheet_with_a_cell_in_its_far_corner_is_refused(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, 1)
        sheet.write(1_000_000, 16_000, 1)
    with pytest.raises(InputError, match="over the limit"):
        load(tmp_path / "far.xlsx")


def test_genes_in_rows_with_classes_joined_by_id(tmp_path):
    labels = saved(tmp_path, "sample,age,status\ns3,50,ill\ns1,61,well\ns9,40,ill\ns2,33,ill\n", "labels.csv")
    for text in (GENES, GENES.replace("gene", ""), GENES.replace("gene\t", "")):
        data = read(tmp_path, text, "genes.tsv", transpose=True, labels=labels, id="sample", target="status")
        assert content(data) == ({"TP53": [1.5, 2, 3], "MYC": [5, None, 7]}, ["well", "ill", "ill"])
        assert [notice[-4:] for notice in data.notices if "no match" in notice] == [" s4.", " s9."]


@pytest.mark.parametrize("text", ["a b\nc d\na b\n", "status\na b\nc d\na b\n"])
def test_labels_row_by_row(tmp_path, text):
    assert classes(read(tmp_path, "1,2\n3,5\n2,2\n", labels=saved(tmp_path, text, "y.txt"))) == ["a b", "c d", "a b"]


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ("a\nb\na\nb\na\n", {}, "5 labels for the 2 rows"),
        ("id,y\np,a\nq,b\n", {}, "--id id"),
        ("id,y\nr,a\ns,b\n", {"id": "id"}, "no id of"),
        ("id,y\np,a\nq,b\np,b\n", {"id": "id"}, "line 4: the id 'p' has another class"),
        ("id,y,z\np,a,1\nq,b,2\n", {"id": "id"}, r"--target \(y, z\)"),
    ],
)
def test_labels_that_do_not_fit(tmp_path, labels, options, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, "id,x\np,1\nq,2\n", labels=saved(tmp_path, labels, "y.csv"), **options)


def test_parquet(tmp_path):
    frame = pl.DataFrame(
        {"n": [2**62 + 1, None], "e": pl.Series(["b", "a"], dtype=pl.Enum(["b", "a"])), "y": [True, False]}
    )
    frame.write_parquet(tmp_path / "a.bin")
    data, table = load_with_table(tmp_path / "a.bin", target="y")
    assert content(data) == ({"n": [2.0**62, None], "e": ["b", "a"]}, ["True", "False"])
    assert (data.labels, table.cells([0])[0][0]) == ({1: ("b", "a")}, 2**62 + 1)


@pytest.mark.parametrize("form", [np.asarray, csc_array])
def test_matlab(tmp_path, form):
    savemat(tmp_path / "a.mat", {"X": form(np.array([[200, 0], [0, 3], [1, 1]], np.uint8)), "Y": [[1], [-1], [1]]})
    data = load(tmp_path / "a.mat")
    assert content(data) == ({"c1": [200, 0, 1], "c2": [0, 3, 1]}, ["1", "-1", "1"])
    assert data.sparse == (form is csc_array)


@pytest.mark.parametrize(
    ("start", "name"),
    [
        (b"PK\x03\x04", "a.xlsx"),
        (b"\xd0\xcf\x11\xe0", "a.xls"),
        (b"PAR1\x15", "a.parquet"),
        (b"", "a.mat"),
        (b"\x89PNG\0\0", "a.png"),
    ],
)
def test_damaged_files(tmp_path, start, name):
    for damaged in (start + bytes(range(256)), gzip.compress(start + bytes(200))):
        with pytest.raises(InputError, match=name):
            read(tmp_path, damaged, name, target="last")


def test_paths_that_cannot_be_read(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(InputError, match=r"cannot read .*; check the path"):
            load(path)
