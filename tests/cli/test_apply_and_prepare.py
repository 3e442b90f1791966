"""select --out --save, apply and prepare, as users run them."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from tests.support import SHARED, needs_shared
from winnowlab.cli.app import run

SELECT = "select export.xlsx --target left -m top(info_gain,k=2) --folds 0"
NEXT_MONTH = "plan;customer_id;calls;other\ngold;007;1;x\n;1234567890123456789;;x\n=1+1;007;02;x\n"


@pytest.fixture(autouse=True)
def export(tmp_path, monkeypatch):
    """A workbook with a title, in which `calls` and `plan` tell who left."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    with xlsxwriter.Workbook("export.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "Customers, March")
        sheet.write_row(2, 0, ["customer_id", "age", "calls", "plan", "left"])
        for row in range(60):
            left = row % 3 == 0
            plan = "basic" if left != (rng.random() < 0.1) else "gold"
            cells = [f"{row:04}", rng.integers(20, 60), rng.integers(4) + 3 * left, plan, "yes" if left else "no"]
            sheet.write_row(3 + row, 0, cells)
    Path("next.csv").write_text(NEXT_MONTH)


@pytest.fixture
def winnowlab(capsys):
    def call(line, status=0):
        assert run(line.split()) == status, capsys.readouterr().err
        return capsys.readouterr()

    return call


def rows(path):
    return list(csv.reader(Path(path).read_text(encoding="utf-8").splitlines()))


def test_select_then_apply(winnowlab):
    winnowlab(f"{SELECT} --out small.csv --save chosen.json --pass customer_id")
    assert (rows("small.csv")[0], len(rows("small.csv"))) == (["customer_id", "calls", "plan", "left"], 61)
    assert rows("small.csv")[8][0] == "0007"
    printed = winnowlab("apply chosen.json next.csv --out small-next.csv --pass customer_id --json")
    assert json.loads(printed.out)["columns"] == ["customer_id", "calls", "plan"]
    expected = [["007", "1", "gold"], ["1234567890123456789", "", ""], ["007", "02", "=1+1"]]
    assert rows("small-next.csv")[1:] == expected


def test_apply_replays_the_steps_and_says_so(winnowlab):
    winnowlab(f"{SELECT} -s impute(constant,value=-1) --save chosen.json")
    Path("next.csv").write_text("calls,plan\n,gold\n5,\n")
    assert "impute filled 2 missing values" in winnowlab("apply chosen.json next.csv --out out.parquet").err
    assert pl.read_parquet("out.parquet").rows() == [(-1, "gold"), (5, "unknown")]


def test_apply_reads_numbers_as_they_were_read_before(winnowlab):
    Path("old.csv").write_text("pay;y\n1.200,5;a\n900;b\n1.300;a\n800,5;b\n")
    Path("new.csv").write_text("pay;id\n1.250;1\n")
    winnowlab("select old.csv --target y -m all --folds 0 --save chosen.json")
    winnowlab("apply chosen.json new.csv --out out.parquet")
    assert pl.read_parquet("out.parquet").rows() == [(1250,)]


def test_apply_takes_standard_input(winnowlab):
    winnowlab(f"{SELECT} --save chosen.json")
    command = [sys.executable, "-c", "from winnowlab.cli.app import main; main()", "apply", "chosen.json", "-"]
    subprocess.run([*command, "--out", "out.tsv"], input=NEXT_MONTH, text=True, check=True, capture_output=True)
    assert Path("out.tsv").read_text() == "calls\tplan\n1\tgold\n\t\n02\t=1+1\n"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("apply chosen.json next.csv --out next.csv", "is an input"),
        ("apply chosen.json next.csv --out chosen.json", "is an input"),
        ("apply chosen.json next.csv --out old.csv --pass customer", "did you mean 'customer_id'"),
        ("apply chosen.json typo.csv --out old.csv", "lacks the column 'calls' (the nearest name there is 'Call')"),
        ("apply chosen.json words.csv --out old.csv", "words.csv, line 3, column 'calls'"),
        ("apply next.csv chosen.json --out old.csv", "not a saved selection"),
        ("prepare next.csv --out next.csv", "is an input"),
        ("prepare next.csv --out old.doc", "names no format"),
        ("prepare next.csv -s imput --out old.csv", "did you mean 'impute'"),
        (f"{SELECT} --out export.xlsx", "is an input"),
    ],
)
def test_a_mistake_gives_one_line_and_loses_nothing(winnowlab, line, cause):
    winnowlab(f"{SELECT} --save chosen.json")
    for name, text in {"typo": "Call,plan\n1,gold\n", "words": "calls,plan\n1,a\nmany,a\n", "old": "old"}.items():
        Path(f"{name}.csv").write_text(text)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    printed = winnowlab(line, status=2)
    assert cause in printed.err
    assert printed.err.count("\n") == 1
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_prepare_needs_no_target(winnowlab):
    Path("raw.csv").write_text("a,b,same\n1,x,0\n1,x,0\n,y,0\n5,y,0\n")
    printed = winnowlab("prepare raw.csv -s impute(median) -s clean --out tidy.arff --json")
    assert (json.loads(printed.out)["rows"], json.loads(printed.out)["columns"]) == (3, ["a", "b"])
    assert Path("tidy.arff").read_text().endswith("@attribute b {x,y}\n\n@data\n1,x\n1,y\n5,y\n")


@needs_shared
def test_the_words_that_mark_spam(winnowlab):
    Path("sms").symlink_to(SHARED / "data" / "text" / "SMSSpamCollection")
    line = "select sms --target first -s words -m top(chi_squared,k=20) --learner naive_bayes --save spam.json --json"
    assert {"FREE", "claim", "prize"} < set(json.loads(winnowlab(line).out)["selected"])
    winnowlab("apply spam.json sms --out words.parquet")
    frame = pl.read_parquet("words.parquet")
    assert (frame.shape, set(frame.filter(claim=1)[:, -1])) == ((5574, 21), {"spam"})


def test_apply_finds_respelled_names_and_points_out_new_labels(winnowlab):
    winnowlab(f"{SELECT} --save chosen.json")
    Path("next.csv").write_text("PLAN,Calls\nsilver,1\ngold,2\n")
    assert "'silver'" in winnowlab("apply chosen.json next.csv --out out.csv").err
    assert rows("out.csv") == [["calls", "plan"], ["1", "silver"], ["2", "gold"]]


def test_the_output_names_the_columns_that_steps_changed(winnowlab):
    assert "Steps changed values in calls." in winnowlab(f"{SELECT} -s scale --out small.csv").err
    assert "Steps changed" not in winnowlab(f"{SELECT} -s impute --out small.csv").err


def test_the_target_picks_a_column_of_the_labels_file(winnowlab):
    Path("genes.tsv").write_text("gene\ts1\ts2\ts3\ts4\nTP53\t1.5\t7.5\t1.25\t8\nMYC\t3\t2.5\t4\t3.5\n")
    Path("samples.csv").write_text("sample,site,status\ns4,a,ill\ns3,a,well\ns2,b,ill\ns1,b,well\n")
    options = "--transpose --labels samples.csv --id sample --target status"
    winnowlab(f"select genes.tsv {options} -m fisher -k 1 --folds 0 --out out.csv")
    assert rows("out.csv") == [["TP53", "status"], ["1.5", "well"], ["7.5", "ill"], ["1.25", "well"], ["8", "ill"]]


@pytest.mark.parametrize("command", ["prepare", "select -m forest_importance -k 1 --folds 0"])
def test_a_numeric_target_is_written_as_numbers(winnowlab, command):
    prices = [row * 1.25 for row in range(40)]
    Path("homes.csv").write_text(
        "rooms;price\n" + "".join(f"{price // 9:.0f};{price}\n" for price in prices).replace(".", ",")
    )
    winnowlab(f"{command} homes.csv --target price --out out.parquet")
    assert pl.read_parquet("out.parquet")["price"].to_list() == prices


@pytest.mark.parametrize("ending", ["csv", "parquet", "xlsx", "arff"])
def test_a_time_of_day_gains_no_date(winnowlab, ending):
    with xlsxwriter.Workbook("times.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["n", 5, 3, 4])
        sheet.write_column(0, 1, ["start", 0.25, 0.5, 0.75], book.add_format({"num_format": "hh:mm"}))
    winnowlab(f"prepare times.xlsx --out out.{ending}")
    winnowlab(f"prepare out.{ending} --out back.csv")
    assert [row[1] for row in rows("back.csv")] == ["start", "06:00:00", "12:00:00", "18:00:00"]
