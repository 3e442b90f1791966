import csv
import json

import numpy as np
import pytest

import winnowlab as wl
from tests.reports.samples import OPTIONS, awkward_table, results
from winnowlab.cli.app import run
from winnowlab.reports import canvas
from winnowlab.reports.display import Grid
from winnowlab.reports.outline import Page, Section, Table
from winnowlab.reports.tables import MOST_READ, as_csv, as_latex

QUICK = ["--target", "class", "-m", "fisher"]
ESTIMATING = ["--learner", "naive_bayes", "--folds", "3", "--repeats", "1"]


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    awkward_table().write_csv("data.csv")
    return "data.csv"


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_csv_has_every_row_and_digit_and_no_formula():
    rows = [("=cmd()", -1 / 3), ('a,"b"\n', np.nan), ("-1", np.float64(0.1))] * MOST_READ
    header, *read = csv.reader(as_csv(Grid(("@name", "score"), rows)).splitlines(keepends=True))
    assert header == ["'@name", "score"]
    assert read == [["'=cmd()", repr(-1 / 3)], ['a,"b"\n', ""], ["-1", "0.1"]] * MOST_READ


def test_latex_escapes_every_sign():
    grid = Grid(("a_b", "50%"), [(r"\input{x} & $y^2$ #~", 0.12345), ("[<a--b>]|*", 7)])
    assert as_latex(grid, ("", ".2f")).splitlines() == [
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"a\_b & 50\% \\",
        r"\midrule",
        r"\textbackslash{}input\{x\} \& \$y\textasciicircum{}2\$ \#\textasciitilde{} & 0.12 \\",
        r"{[}\textless{}a-{}-b\textgreater{}{]}\textbar{}{*} & 7 \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]
    assert "And 3 more rows" in as_latex(Grid(("a",), [(1,)] * (MOST_READ + 3)))


def test_latex_sets_greek_letters_and_relations_as_mathematics():
    header = as_latex(Grid(("TNF-\u03b1 ≥ 5 μg", "Δω", "größe?`"), [])).splitlines()[2]
    assert header == r"TNF-$\alpha$ $\geq$ 5 $\mu$g & $\Delta$$\omega$ & größe?\textasciigrave{} \\"


def test_names_of_files_are_safe_and_distinct():
    table = Table("scores", "", "", lambda: Grid((), ()))
    page = Page("", (), [Section("", [table], prefix) for prefix in ("../../A b", "a/B", "売上", "")])
    assert [name for _, name, _ in page.named_parts()] == ["a-b-scores", "a-b-scores-2", "scores", "scores-2"]


@pytest.mark.parametrize("command", [["rank"], ["select", *ESTIMATING], ["diagnose", *ESTIMATING]], ids=lambda c: c[0])
def test_a_command_writes_one_file_and_keeps_its_json_clean(data, tmp_path, capsys, command):
    assert run([command[0], data, *QUICK, *command[1:], "--json", "--report", "page.html"]) == 0
    assert json.loads(capsys.readouterr().out)
    assert sorted(path.name for path in tmp_path.iterdir()) == [data, "page.html"]
    assert "&lt;script&gt;" in (tmp_path / "page.html").read_text("utf-8")


@pytest.mark.parametrize("command", ["rank", "select", "diagnose"])
@pytest.mark.parametrize(
    ("report", "message"),
    [
        ("nowhere/page.html", "no folder"),
        ("data.csv", "end it in .html"),
        ("data.csv/", "is a file"),
        ("", "no name"),
        ("link.html", "input"),
    ],
)
def test_a_bad_place_is_refused_before_the_data_is_read(data, tmp_path, capsys, command, report, message):
    (tmp_path / "link.html").symlink_to(data)
    before = (tmp_path / data).read_bytes()
    assert run([command, data, "--target", "absent", "--report", report]) == 2
    assert message in capsys.readouterr().err
    assert (tmp_path / data).read_bytes() == before


def test_a_report_and_another_output_cannot_share_a_file(data, capsys):
    assert run(["select", data, *QUICK, "--save", "a.html", "--report", "a.html"]) == 2
    assert "two outputs" in capsys.readouterr().err


def test_a_folder_has_each_figure_and_table_and_nothing_stale(tmp_path):
    folder, rankings = tmp_path / "out", results()["rank"]
    results()["search"].report(folder)
    (folder / "figures" / "mine.png").write_text("mine")
    assert rankings.report(folder) == folder / "report.html"
    figures = {f"{ranker}-scores.{ending}" for ranker in rankings.by_method for ending in ("svg", "pdf", "png")}
    assert {path.name for path in (folder / "figures").iterdir()} == {*figures, "mine.png"}
    assert {path.name for path in (folder / "tables").iterdir()} == {"scores.csv", "scores.tex"}
    _, *rows = read_csv(folder / "tables" / "scores.csv")
    assert [row[1] for row in rows] == [name.replace("=1", "'=1") for name in rankings.ranked]
    assert [float(row[2]) for row in rows] == sorted(rankings.scores[0], reverse=True)


def test_an_input_among_the_tables_is_not_overwritten(tmp_path):
    source = tmp_path / "tables" / "scores.csv"
    source.parent.mkdir()
    awkward_table().write_csv(source)
    before = source.read_bytes()
    with pytest.raises(wl.InputError, match="is an input"):
        wl.rank(source, "fisher", target="class").report(tmp_path)
    assert source.read_bytes() == before


def test_a_report_that_fails_leaves_the_earlier_one(tmp_path, monkeypatch):
    page = tmp_path / "page.html"
    page.write_text("earlier")
    monkeypatch.setattr(canvas.Picture, "savefig", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        results()["rank"].report(page)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_comparison_leaves_its_report_with_optimistic_rows_labelled(data, tmp_path):
    assert run(["compare", data, *QUICK, "-m", "cfs", *ESTIMATING, "--optimistic", "--out", "out"]) == 0
    assert (tmp_path / "out" / "report.html").is_file()
    assert (tmp_path / "out" / "figures" / "scott_knott.pdf").is_file()
    for name in ("standing", "pairs", "chosen", "results"):
        _, *rows = read_csv(tmp_path / "out" / "tables" / f"{name}.csv")
        assert rows
        assert all("(optimistic)" in " ".join(row) for row in rows)


def test_failed_tasks_are_at_the_top_of_the_page(tmp_path):
    def broken(X, y):
        raise RuntimeError("<no luck>")

    comparison = wl.compare([awkward_table()], [broken], folds=2, **OPTIONS)
    page = comparison.report(tmp_path / "page.html").read_text("utf-8")
    assert page.index("2 of 2 tasks failed") < page.index("<main>") < page.index("&lt;no luck&gt;")
    with pytest.raises(wl.InputError, match="nothing to draw"):
        comparison.plot()


@pytest.mark.parametrize("method", ["pca", "all", "fisher", "cfs", "chain(top(fisher, k=3), consistency)"])
def test_a_selection_has_a_report_even_where_no_column_helps(tmp_path, method):
    table = awkward_table().with_columns(awkward_table(1)["class"])
    selection = wl.select(table, method, folds=2, repeats=1, **OPTIONS)
    assert f"{selection.estimate.mean:.3f}" in selection.report(tmp_path / "page.html").read_text("utf-8")


def test_a_numeric_target_is_reported_by_its_own_measure(tmp_path):
    X = np.random.default_rng(0).normal(size=(80, 4))
    selection = wl.select(X, "correlation", k=2, target=X[:, 0] + X[:, 1] / 3, learner="ridge", folds=2, repeats=1)
    page = selection.report(tmp_path / "page.html").read_text("utf-8")
    assert f"Held-out {selection.estimate.measure} is" in page
    assert "auc" not in page
    assert "Confusion" not in page
