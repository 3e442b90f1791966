import json

from tests.files.samples import saved
from winnowlab.api.inspect import inspect
from winnowlab.cli.app import run
from winnowlab.data.loading.load import load

TEXT = """Export

id;a;copy;one;[red]\x1b[2J;y
k1;1,5;1,5;1;u;no
k2;1,5;1,5;1;u;no
k3;2;2;1;;no
k4;2;2;1;;yes
k5;;;1;v;yes
"""


def test_what_is_found(tmp_path):
    report = inspect(saved(tmp_path, TEXT), target="y")
    assert (report.rows, report.features, report.classes, report.positive) == (5, 4, {"no": 3, "yes": 2}, "yes")
    assert (report.constant, report.duplicates) == (("one",), {"copy": "a"})
    assert (report.repeated_rows, report.conflicting_rows) == (1, 2)
    frame = report.to_frame()
    assert list(frame["kind"]) == ["nominal", "numeric", "numeric", "numeric", "nominal", "nominal"]
    assert list(frame["role"]) == ["identifier", *["feature"] * 4, "target"]
    assert list(frame["missing"]) == [0, 1, 1, 0, 2, 0]
    assert inspect(load(tmp_path / "data.csv", target="y")).duplicates == report.duplicates


def test_the_command_needs_no_target_and_keeps_names_as_text(tmp_path, capsys):
    assert run(["inspect", str(saved(tmp_path, TEXT))]) == 0
    printed = capsys.readouterr().out
    assert "5 rows, 5 features, no target" in " ".join(printed.split())
    assert "[red]\\x1b[2J" in printed


def test_the_options_that_it_shows_read_the_file_the_same(tmp_path, capsys):
    path = str(saved(tmp_path, TEXT))
    run(["inspect", path, "--json"])
    guessed = json.loads(capsys.readouterr().out)
    assert (guessed["rows"], guessed["features"]) == (5, 5)
    options = list(inspect(path).blocks())[1].removeprefix("Read with ").replace("'", "").split()
    assert {"semicolon", "--skip", "--header", ","} <= set(options)
    run(["inspect", path, "--json", *options])
    assert json.loads(capsys.readouterr().out)["columns"] == guessed["columns"]
