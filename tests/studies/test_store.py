import contextlib
import sqlite3
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.studies.support import Probe, callers, cells, numbers, small, wait_until, write_arff
from winnowlab.api.compare import compare
from winnowlab.core.errors import InputError
from winnowlab.selectors.top import Top
from winnowlab.studies.store import Store

pytestmark = pytest.mark.usefixtures("without_reports")

QUICK = {"learner": "naive_bayes", "folds": 4}
ROOT = Path(__file__).parents[2]


def probed(folder, **options):
    methods = ["all", Top(Probe(folder=str(folder), hold_at=6), k=2)]
    return compare(small(), methods, repeats=3, jobs=1, **QUICK, **options)


def test_a_killed_study_frees_its_store_and_goes_on_to_the_unbroken_results(tmp_path):
    (tmp_path / "hold").touch()
    code = "import sys; from tests.studies.test_store import probed; probed(sys.argv[1], out=sys.argv[1])"
    with subprocess.Popen([sys.executable, "-c", code, tmp_path], cwd=ROOT) as process:
        try:
            wait_until(lambda: any(tmp_path.glob("held-*")) or process.poll() is not None)
            with pytest.raises(InputError, match="in use by another run"):
                probed(tmp_path, out=tmp_path)
        finally:
            process.kill()
    (tmp_path / "hold").unlink()
    resumed = probed(tmp_path, out=tmp_path)
    assert (resumed.summary.n_reused, len(callers(tmp_path))) == (11, 6 + 7)
    assert numbers(resumed) == numbers(probed(tmp_path))


def test_only_what_is_new_is_run(tmp_path):
    def n_run(data, methods, **options):
        summary = compare(data, methods, out=tmp_path, **QUICK, **options).summary
        return summary.n_tasks - summary.n_reused

    assert n_run(small(1), "all") == 4
    assert n_run(small(1), {"renamed": "all"}, measure=["auc", "mcc"]) == 0
    assert n_run(small(1), ["all", "top(fisher, k=1)"]) == 4
    assert n_run(small(1), "top(fisher, k=1.0)") == 4
    assert n_run([small(2), small(1)], "all") == 4
    assert n_run(small(1), "all", repeats=2) == 4
    for change in ({"seed": 1}, {"steps": "scale"}, {"keep": "c1"}, {"optimistic": True}, {"positive": "1"}):
        assert n_run(small(1), "all", **change) == 4


def test_a_changed_file_is_noticed(tmp_path):
    file = write_arff(tmp_path / "a.arff", 1)
    compare(file, "all", out=tmp_path, **QUICK)
    changed = compare(write_arff(file, 2), "all", out=tmp_path, **QUICK)
    assert "a has changed" in changed.notices[0]
    assert numbers(changed) == numbers(compare(file, "all", **QUICK))


def test_a_changed_function_is_run_anew(tmp_path):
    def reused(sign):
        method = Top(lambda X, y: sign * X.var(axis=0), k=1)
        return compare(small(), method, out=tmp_path, **QUICK).summary.n_reused

    assert [reused(1), reused(1), reused(-1)] == [0, 4, 0]


def test_failed_tasks_are_shown_and_tried_again(tmp_path):
    (tmp_path / "fail").touch()
    broken = probed(tmp_path, out=tmp_path)
    assert [(failure.error, failure.n_tasks) for failure in broken.failures] == [("RuntimeError: told to fail", 12)]
    assert [method for _, method, _ in cells(broken)] == ["all"]
    (tmp_path / "fail").unlink()
    mended = probed(tmp_path, out=tmp_path)
    assert (mended.failures, mended.summary.n_reused) == ((), 12)


def test_a_full_disk_loses_no_finished_task(tmp_path, monkeypatch):
    connect, options = sqlite3.connect, {"repeats": 20, "jobs": 2, **QUICK}

    def with_little_room(*arguments, **keywords):
        connection = connect(*arguments, **keywords)
        connection.execute("PRAGMA max_page_count = 12")
        return connection

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", with_little_room)
        with pytest.raises(InputError, match="is full; free some space"):
            compare(small(), "all", out=tmp_path, **options)
    resumed = compare(small(), "all", out=tmp_path, **options)
    assert 0 < resumed.summary.n_reused < 80
    assert numbers(resumed) == numbers(compare(small(), "all", **options))


def write_store(path, script):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (None, "not a winnowlab store"),
        ("CREATE TABLE mine (x)", "not a winnowlab store"),
        (f"PRAGMA application_id = {int.from_bytes(b'WNLB')}; PRAGMA user_version = 99", "has format 99"),
    ],
)
def test_another_file_is_refused_and_left_alone(tmp_path, script, message):
    path = tmp_path / "store.sqlite"
    write_store(path, script) if script else path.write_text("my notes\n" * 100)
    before = path.read_bytes()
    with pytest.raises(InputError, match=message):
        Store(path)
    assert path.read_bytes() == before


def stored_in_format_1(out):
    X = np.array([[1, 5], [2, 3], [3, 8], [4, 1], [6, 2], [7, 9], [8, 4], [9, 7]])
    options = {"target": [0, 0, 1, 0, 1, 0, 1, 1], "folds": [0, 1] * 4, "learner": "naive_bayes"}
    return compare(X, "top(fisher, k=1)", out=out, **options)


def test_a_store_of_format_1_is_reused(tmp_path):
    write_store(tmp_path / "store.sqlite", Path(__file__).with_name("format_1.sql").read_text())
    stored = stored_in_format_1(tmp_path)
    assert stored.summary.n_reused == 2
    assert numbers(stored) == numbers(stored_in_format_1(None))


def test_predictions_of_an_earlier_run_are_kept_and_pointed_out(tmp_path):
    options = {"learner": "naive_bayes", "folds": 2, "out": tmp_path}
    assert not compare(small(), "all", predictions=True, **options).notices
    before = (tmp_path / "predictions.csv").read_bytes()
    assert "is not from this run" in compare(small(1), "all", **options).notices[-1]
    assert (tmp_path / "predictions.csv").read_bytes() == before
