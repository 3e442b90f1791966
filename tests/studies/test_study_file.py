import shutil
from pathlib import Path

import pytest

from tests.studies.support import cells, write_arff
from winnowlab.api.compare import study
from winnowlab.cli.app import run
from winnowlab.core.errors import InputError

pytestmark = pytest.mark.usefixtures("without_reports")


@pytest.fixture
def file(tmp_path):
    for seed in (1, 2):
        write_arff(tmp_path / "data" / f"v{seed}.arff", seed)
    return Path(shutil.copy(Path(__file__).with_name("format_1.toml"), tmp_path))


def test_a_file_of_format_1_runs(file):
    summary = study(file).summary
    old, new = summary.collections
    assert not summary.failures
    assert [method.label for method in new.methods] == ["all", "FS k=1", "FS k=2", "RF"]
    assert old.methods[-1].label == "RF (optimistic)"
    assert (old.methods[-1].text, new.methods[-1].text) == ("top(relieff(neighbors=3), k=2)", "top(relieff, k=2)")
    assert [(data.name, data.n_features, data.validation) for data in old.data] == [
        ("v1", 5, "2 x 3 folds"),
        ("v2", 5, "2 x 3 folds"),
    ]
    assert [data.validation for data in new.data[1:]] == ["4 bootstrap draws", "2 x 25% held out"]
    assert summary.n_tasks == 8 * 2 * 6 + 4 * (1 + 4 + 2)


def test_a_part_is_reused_by_the_whole(file, tmp_path):
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    part = study(file, collections="old", data="v2", methods="filters", repeats=1, optimistic=False, out=tmp_path)
    assert [key[:2] for key in cells(part)] == [("v2", "FS k=1"), ("v2", "FS k=2"), ("v2", "RF")]
    assert study(file, out=tmp_path).summary.n_reused == 9


def test_all_faults_are_listed_before_any_work(file, tmp_path, capsys):
    file.write_text("""
        format = 1
        repeets = 3
        alpha = "low"
        measure = "aucc"
        methods = ["cfz", { method = "top(fisher, k=1)", lable = "x" }, "__import__('os').getcwd()", "all", "all"]
        parameters = { nobody = { k = 1 } }
        data = [
            "absent.arff",
            "data/*.csv",
            { path = "data/v1.arff", keep = ["x0", "x1"] },
            { path = "data/v2.arff", holdout = 2.0 },
            { path = "data/v2.arff", folds = 3, bootstrap = 3 },
        ]
    """)
    assert run(["study", str(file), "--out", str(tmp_path / "out")]) == 2
    first, *faults = capsys.readouterr().err.splitlines()
    wanted = ["'repeats'", "alpha", "'aucc'", "'cfz'", "'label'", "cannot read", "all is listed twice", "'nobody'"]
    wanted += ["absent.arff", "*.csv", "forced in", "holdout is 2.0", "folds and bootstrap"]
    assert [word for word in wanted if not any(word in fault for fault in faults)] == []
    assert f"{len(wanted)} faults" in first
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("methods = []", "format = 1"),
        ("format = 2", "has format 2"),
        ("format = 1\nx = = 1", "line 2"),
        ("format = 1\nmethods = 'all'\ndata = 'data/v1.arff'\ntarget = 3", "target cannot be 3"),
        ("format = 1\nmethods = 'fisher'\ndata = 'data/v1.arff'\nsweep.k = { last = 3, step = -2 }", "step is -2"),
        ("format = 1", "no data set is named"),
        ("format = 1\nmethods = 'all'\ndata = ['data/v1.arff', 'data/v1.arff']", "the same data"),
        ("format = 1\nmethods = 'all'\ndata = 'data/v1.arff'\nsweep = { k = [1] }", "no method has the parameter k"),
        ("format = 1\nmethods = 'fisher'\ndata = 'data/v1.arff'\nsweep.k.last = 1_000_000_000_000", "over 1,000"),
        ("format = 1\nmethods = 'all'\ndata = 'data/v1.arff'\nrepeats = 1_000_000_000", "give 1 to 10,000"),
        ("format = 1\nmethods = [3, []]\ndata = [3]\ncollections = { a = 3 }", "is not a table"),
    ],
)
def test_bad_files_are_refused(file, text, message):
    file.write_text(text)
    with pytest.raises(InputError, match=message):
        study(file)


def test_a_misspelt_part_gets_a_suggestion(file):
    with pytest.raises(InputError, match="did you mean 'filters'"):
        study(file, methods="filter")


def test_a_file_reaches_a_users_method_through_an_entry_point(file, tmp_path, monkeypatch):
    (tmp_path / "my_rankers.py").write_text("def last_first(X, y):\n    return range(X.shape[1])\n")
    (package := tmp_path / "my_rankers-1.dist-info").mkdir()
    (package / "METADATA").write_text("Name: my-rankers\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[winnowlab.methods]\nlast_first = my_rankers:last_first\n")
    monkeypatch.syspath_prepend(tmp_path)
    file.write_text("format = 1\nlearner = 'naive_bayes'\ndata = 'data/v1.arff'\nmethods = 'top(last_first, k=1)'")
    (cell,) = cells(study(file)).values()
    assert cell.chosen == {"x5": 1.0}
