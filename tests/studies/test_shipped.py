"""A small part of each shipped study, on its real data."""

import json

import pytest

from tests.studies.support import cells
from tests.support import SHARED, needs_shared
from winnowlab.api.compare import study
from winnowlab.api.job import start_job
from winnowlab.cli.app import run
from winnowlab.studies import public_data
from winnowlab.studies.plan import Part, make_plan
from winnowlab.studies.study_file import find_study, read_study_file

NAMES = ["arunadevi2016", "deepalakshmi2016", "leng2010", "sanagavarapu", "xu2016"]


@pytest.fixture(autouse=True)
def only_local_data(monkeypatch):
    monkeypatch.setenv("WINNOWLAB_DATA", str(SHARED / "data"))
    monkeypatch.setattr(public_data, "_downloaded", lambda name, _: pytest.fail(f"{name} is not in the shared data"))


def published(paper):
    return json.loads((SHARED / "reference" / "papers.json").read_text())[paper]


def whole_plan(name):
    path = find_study(name)
    return make_plan(read_study_file(path), path.parent, Part(), {}, start_job)


def parts_of(comparison):
    """The report's figures and tables, by the names of their files."""
    parts = [(name, part) for _, name, part in comparison._page().named_parts() if name]
    figures = {name: part for name, part in parts if hasattr(part, "draw")}
    return figures, {name: part.grid() for name, part in parts if hasattr(part, "grid")}


def test_the_studies_are_listed_and_copied_but_never_over_a_file(tmp_path, capsys):
    assert run(["study", "--json"]) == 0
    assert list(json.loads(capsys.readouterr().out)) == NAMES
    copy = tmp_path / "mine.toml"
    assert run(["study", "xu2016", "--copy", str(copy)]) == 0
    assert run(["study", "leng2010", "--copy", str(copy)]) == 2
    assert read_study_file(copy) == read_study_file(find_study("xu2016"))
    assert run(["study", "xu2061"]) == 2
    assert "xu2016" in capsys.readouterr().err.splitlines()[-1]


@needs_shared
def test_xu2016_plans_the_papers_methods_on_the_papers_data():
    paper, experiments = published("xu_2016"), whole_plan("xu2016").experiments
    assert len(experiments) == 26
    for one in experiments:
        methods = {variant.about.label: variant.method for variant in one.variants}
        assert list(methods) == paper["methods_in_label_order"]
        assert methods["kNN+AUC"].learner.k == paper["protocol"]["wrapper_knn_k"][one.collection]
        shape = paper["table_2_datasets"].get(one.collection, {}).get(one.name, {"features": 76})
        assert one.data.n_features == shape["features"]
        assert one.collection != "nasa_noisy" or one.data.n_rows == shape["rows"]


@needs_shared
def test_xu2016():
    comparison = study("xu2016", data="MC2", methods=["IG", "CFS", "NB+AUC", "TC"])
    figures, tables = parts_of(comparison)
    assert {"nasa_noisy-scott_knott", "nasa_clean-scott_knott", "nasa_clean-columns-kept"} <= figures.keys()
    assert figures["nasa_clean-columns-kept"].draw().axes
    removed = published("xu_2016")["table_3_removed_by_cleaning"]["MC2"]
    share = pytest.approx(-removed["rows_pct"] / 100, abs=1e-4)
    assert tables["data_contrast"].rows == [
        ("MC2", -removed["features"], -removed["rows"], share, -removed["defective"])
    ]
    assert tables["nasa_noisy-data"].rows[0][4] == "Y (32.3%)"
    noisy, clean = ({p.method: p.score for p in one.standings[0].places} for one in comparison.summary.collections)
    assert {row[0]: row[-1] for row in tables["contrast"].rows} == {name: clean[name] - noisy[name] for name in noisy}
    assert {row[0]: row[5] for row in tables["nasa_clean-families"].rows}["ranking"] == 6
    assert min(noisy.values()) > 0.55


@needs_shared
def test_deepalakshmi2016():
    comparison = study("deepalakshmi2016", methods=["Pearson k=10", "Pearson k=20", "Chi-square k=20"])
    figures, tables = parts_of(comparison)
    assert {"naive_bayes-error-sweep", "c45-accuracy-sweep", "knn-accuracy-sweep"} <= figures.keys()
    fewer, pearson, chi_squared = (row[1:] for row in tables["learners"].rows)
    assert pearson == chi_squared  # On 0/1 columns, chi-squared is n times the squared correlation.
    assert 0.9 < min(fewer) < min(pearson)


@needs_shared
def test_leng2010():
    shapes = [(one.data.n_rows, one.data.n_features) for one in whole_plan("leng2010").experiments]
    assert shapes == [(178, 13), (569, 30), (351, 34), (208, 60), (606, 100), (476, 166)]
    figures, tables = parts_of(study("leng2010", data="Wine"))
    assert "wine-curve" in figures
    assert tables["verdicts"].rows[0][:2] == ("Wine", "rises")
    runs = list(zip(*tables["wine-runs"].rows, strict=True))[1:]
    assert [sum(shares) for shares in runs] == pytest.approx([10] * 3)
    assert len(set(runs)) == 3


@needs_shared
def test_sanagavarapu():
    comparison = study("sanagavarapu", methods=["Relief 5", "Relief 5, LVW 5"])
    (data,), (relief, hybrid) = comparison.summary.collections[0].data, cells(comparison).values()
    assert (data.n_rows, data.n_features, data.validation) == (800, 100_000, "350 test rows of dorothea_valid.data.gz")
    assert set() < hybrid.chosen.keys() <= relief.chosen.keys()
    assert relief.scores["balanced_accuracy"].mean > 0.6


@needs_shared
def test_arunadevi2016():
    shapes = [(one.data.n_rows, one.data.n_features) for one in whole_plan("arunadevi2016").experiments]
    printed = published("arunadevi_nithya_2016")["table_1_datasets"].values()
    assert shapes == [(one["rows"], 2 * (one["attributes_as_printed"] - 1)) for one in printed]
    comparison = study("arunadevi2016", data=["Deals", "Weighting"], repeats=1)
    figures, tables = parts_of(comparison)
    keys = [figures[f"{measure}-bars"].draw().legends[0] for measure in ("accuracy", "precision", "recall")]
    assert {tuple(text.get_text() for text in key.texts) for key in keys} == {
        ("all", "Forward", "Backward", "Evolutionary")
    }
    noise = {method: kept for data, method, _, _, kept, _ in tables["watched"].rows if data == "Weighting"}
    shares = cells(comparison)["Weighting", "Forward", "naive_bayes"].chosen
    assert noise["Forward"] == pytest.approx(sum(share for name, share in shares.items() if "noise" in name))
    assert noise["Forward"] < noise["all"] == 6
