import json
import subprocess
import sys

import pytest

import winnowlab as wl
from tests.support import SHARED, needs_shared
from winnowlab.catalog.names import catalog
from winnowlab.cli.app import run


def refuse_constant(name):
    raise ValueError(f"{name} is not JSON")


def json_of(capsys, *arguments):
    assert run([*map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out, parse_constant=refuse_constant)


@pytest.fixture
def table(tmp_path):
    rows = [f"{n % 2},{n * 7 % 11},{n // 20},{'yes' if n % 2 else 'no'}" for n in range(60)]
    (tmp_path / "table.csv").write_text("\n".join(["same,noise,batch,left", *rows]))
    return tmp_path / "table.csv"


@needs_shared
def test_the_main_job(capsys):
    found = json_of(capsys, "select", SHARED / "data" / "nasa-clean" / "PC4.arff")
    assert "LOC_CODE_AND_COMMENT" in found["selected"]
    assert len(found["selected"]) < 37
    assert found["positive"] == "Y"
    assert found["estimate"]["mean"] == pytest.approx(found["estimate"]["all_columns"]["mean"], abs=0.02)
    assert found["estimate"]["all_columns"]["mean"] == pytest.approx(0.93, abs=0.02)


def test_select_prints_what_the_function_finds(capsys):
    assert run(["select", "builtin:wine", "-m", "info_gain", "-k", "3", "--repeats", "1", "--details"]) == 0
    printed = capsys.readouterr().out
    assert all(name in printed for name in wl.select("builtin:wine", "info_gain", k=3).names)
    assert f"{wl.evaluate('builtin:wine', 'info_gain', k=3).mean:.3f}" in printed
    assert all(words in printed for words in ("All columns", "not among the best 3", "g_measure", "Actual"))
    assert max(map(len, printed.splitlines())) <= 80


def test_folds_may_be_none_a_column_or_a_test_file(capsys, table):
    select = ("select", table, "--target", "left", "-m", "gini", "-k", "1")
    assert json_of(capsys, *select, "--folds", "0")["estimate"] is None
    assert json_of(capsys, *select, "--folds", "batch")["estimate"]["by_fold"] == [1, 1, 1]
    later = table.with_name("later.csv")
    later.write_text(table.read_text())
    assert json_of(capsys, *select, "--test", later)["estimate"]["by_fold"] == [1]
    assert "time order" in json_of(capsys, *select, "--time", "batch")["estimate"]["scheme"]


def test_an_infinite_score_is_valid_json(capsys, table):
    scores = json_of(capsys, "rank", table, "--target", "last", "-m", "welch_t", "-m", "info_gain")["scores"]
    assert scores["welch_t"]["same"] > 1e308
    assert scores["info_gain"] == {"same": 1, "noise": 0, "batch": 0}


def test_methods_lists_the_catalog(capsys):
    assert {entry["name"] for entry in json_of(capsys, "methods")["methods"]} == set(catalog())
    assert run(["methods", "relieff"]) == 0
    assert "neighbors" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("select nowhere.csv", "nowhere.csv"),
        ("select TABLE", "--target"),
        ("select TABLE --target lefft", "did you mean 'left'"),
        ("rank TABLE --target left -m infogain", "did you mean 'info_gain'"),
        ("rank TABLE --target left -m relieff(k=3)", "neighbors"),
        ("select TABLE --target left -k 0", "k cannot be 0"),
        ("select TABLE --target left --folds 1", "2 or more"),
        ("select TABLE --target left --repeats 0", "1 or more"),
        ("select TABLE --target left --jobs 0", "jobs is 0"),
        ("select TABLE --target left --seed x", "--seed"),
        ("select TABLE --target left --positive maybe", "maybe"),
        ("select TABLE --target left --out TABLE", "table.csv"),
        ("select TABLE --target left --test TABLE", "is the training data"),
        ("select TABLE --target left --test-labels TABLE", "give --test too"),
        ("select TABLE --target left --groups noise --folds batch", "both sides"),
        ("select TABLE --target left --time noise --folds batch", "must be later"),
        ("select TABLE --target left --measure roc_auc", "did you mean 'auc'"),
        ("select TABLE --target left -m forward", "wrapper(search=forward)"),
        ("select TABLE --traget left", "--target"),
        ("selct", "select"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(capsys, table, arguments, cause):
    assert run([str(table) if word == "TABLE" else word for word in arguments.split()]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err


def test_help_and_import_load_nothing_heavy():
    code = "import sys, winnowlab.cli.app as app; app.run(['--help']); print(*sys.modules, file=sys.stderr)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stderr.split()
    assert not {"numba", "polars", "scipy", "sklearn", "matplotlib"} & set(loaded)
