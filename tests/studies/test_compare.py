import gc
import json
import re

import numpy as np
import pytest
from scipy.stats import friedmanchisquare
from sklearn.feature_selection import SelectKBest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold

from tests.studies.support import Probe, callers, cells, numbers, small, write_arff
from tests.support import make_dataset
from winnowlab import stats
from winnowlab.api.compare import compare
from winnowlab.api.evaluate import evaluate
from winnowlab.cli.app import run
from winnowlab.core.errors import InputError
from winnowlab.learners.base import Learner, baseline
from winnowlab.selectors.top import Top

BAYES = {"learner": "naive_bayes"}
METHODS = ["all", "top(fisher, k=2)", "top(random, k=2)"]


@pytest.mark.parametrize(
    "options", [{"folds": 3, "repeats": 2}, {"folds": "loo"}, {"folds": 4, "steps": ["add_noise", "balance", "scale"]}]
)
def test_compare_gives_the_numbers_of_evaluate(options):
    methods, learners = [*METHODS, "top(fisher)", "top(fisher, threshold=1e9)"], ["naive_bayes", "knn(k=3)"]
    data = small(n_rows=30)
    found = cells(compare(data, {method: method for method in methods}, learner=learners, seed=5, **options))
    assert len(found) == 10
    for (_, method, learner), cell in found.items():
        assert cell.scores["auc"].mean == evaluate(data, method, learner=learner, seed=5, **options).mean


def test_a_test_file_gives_the_number_of_evaluate_and_a_test_that_fits(tmp_path):
    train, test = write_arff(tmp_path / "v1.arff", 1), write_arff(tmp_path / "v2.arff", 2)
    comparison = compare({"path": train, "test": test}, METHODS, **BAYES)
    expected = evaluate(train, METHODS[2], test=test, **BAYES).mean
    assert cells(comparison)["v1 -> v2", METHODS[2], "naive_bayes"].scores["auc"].mean == expected
    assert (
        "the paired t-test over the parts of the test rows" in comparison.summary.collections[0].standings[0].pair_test
    )


def test_shuffled_labels_are_at_chance_unless_the_selection_saw_them():
    rng = np.random.default_rng(0)
    data = [make_dataset(rng.normal(size=(60, 500)), rng.permutation(60) % 2) for _ in range(8)]
    methods = ["all", "top(fisher, k=10)", "top(welch_t, k=3)"]
    comparison = compare(data, methods, folds=5, optimistic="both", **BAYES)
    (standing,) = comparison.summary.collections[0].standings
    scores = {place.method: place.score for place in standing.places}
    assert all(abs(scores[method] - 0.5) < 0.08 for method in methods)
    assert all(scores[f"{method} (optimistic)"] > 0.75 for method in methods[1:])
    assert "optimistic" not in standing.conclusion
    assert "Methods marked optimistic" in repr(comparison)
    for frame in (comparison.to_frame(), comparison.predictions()):
        assert frame["optimistic"].any()
        assert (frame["optimistic"] == frame["method"].str.endswith("(optimistic)")).all()


def test_threads_and_the_other_methods_change_no_number():
    data = [small(1), small(2)]
    whole = numbers(compare(data, METHODS, folds=4, jobs=1, **BAYES))
    assert numbers(compare(data[::-1], METHODS[::-1], folds=4, jobs=2, **BAYES)) == whole
    assert numbers(compare(data[1], METHODS[2], folds=4, **BAYES)).items() <= whole.items()


def test_a_sweep_ranks_once_and_a_subset_is_scored_once(tmp_path):
    sizes = []

    class Counting(Learner, name="counting"):
        def probabilities(self, train, test, seed):
            sizes.append(train.n_features)
            return baseline(train, test.n_rows)

    methods = {"P": Probe(folder=str(tmp_path)), "all": "all"}
    comparison = compare(small(), methods, sweep={"k": [1, 3, 1.0]}, folds=4, learner=[Counting(), "naive_bayes"])
    assert len(callers(tmp_path)) == 4
    assert sorted(sizes) == [1] * 4 + [3] * 4 + [6] * 4
    points = [method.sweep for method in comparison.summary.collections[0].methods]
    assert points == [("P", "k", 1), ("P", "k", 3), ("P", "k", 1.0), None]


def test_predictions_give_the_scores_and_the_subsets_give_the_stability():
    data = small()
    comparison = compare(data, METHODS[2], folds=3, repeats=2, **BAYES)
    (cell,), frame = cells(comparison).values(), comparison.predictions()
    assert sorted(frame["row"]) == sorted([*range(60)] * 2)
    assert (frame["actual"].astype(int) == data.y[frame["row"]]).all()
    by_fold = [roc_auc_score(rows["actual"] == "0", rows["p(0)"]) for _, rows in frame.groupby(["repeat", "fold"])]
    assert cell.scores["auc"].by_fold == pytest.approx(by_fold)
    assert cell.scores["auc"].replicates == pytest.approx(np.reshape(by_fold, (2, 3)).mean(axis=1))
    shares = np.array(list(cell.chosen.values()))
    assert cell.stability.value == pytest.approx(1 - 6 / 5 * (shares @ (1 - shares) / 6) / (2 / 6 * 4 / 6))


def test_many_data_sets_get_double_scott_knott_friedman_and_wilcoxon():
    comparison = compare(
        [small(seed) for seed in range(8)], METHODS, folds=3, repeats=3, measure=["auc", "error"], **BAYES
    )
    (collection,) = comparison.summary.collections
    for standing in collection.standings:
        scores = [[cell.scores[standing.measure] for cell in data.cells] for data in collection.data]
        tables = [np.array([score.replicates for score in row]).T for row in scores]
        expected = stats.double_scott_knott(tables, standing.measure == "auc").groups
        assert {place.method: place.group for place in standing.places} == dict(zip(METHODS, expected, strict=True))
        assert standing.places[-1].method == "top(random, k=2)"
        means = np.array([[score.mean for score in row] for row in scores])
        assert standing.omnibus.p == pytest.approx(friedmanchisquare(*means.T).pvalue)
        assert [pair.holm_p for pair in standing.pairs] == [pair.holm_p for pair in stats.wilcoxon_holm(means)]


def test_one_data_set_gets_the_corrected_t_test():
    (collection,) = compare(small(), METHODS[1:], folds=5, repeats=2, **BAYES).summary.collections
    (standing,), (first, second) = collection.standings, collection.data[0].cells
    expected = stats.corrected_t_test(first.scores["auc"].by_fold, second.scores["auc"].by_fold, 1 / 4)
    assert standing.pairs[0].p == pytest.approx(expected.p)
    assert "corrected t-test" in standing.pair_test
    assert standing.omnibus is None


def test_users_methods_take_part():
    methods = [lambda X, y: X.var(axis=0), lambda X, y: -X.var(axis=0), SelectKBest(k=2)]
    comparison = compare(small(), methods, sweep={"k": [1]}, folds=KFold(3, shuffle=True), **BAYES)
    widest, narrowest, best = cells(comparison).values()
    assert widest.chosen.keys().isdisjoint(narrowest.chosen)
    assert best.size == 2


@pytest.mark.parametrize("options", [{"holdout": 0.3}, {"holdout": 0.3, "repeats": 3}, {"bootstrap": 4}])
def test_other_splits_find_the_signal(options):
    comparison = compare(small(n_rows=150), METHODS[:2], **options, **BAYES)
    assert all(place.score > 0.85 for place in comparison.summary.collections[0].standings[0].places)


def test_tiny_data_gets_no_confident_answer():
    comparison = compare(make_dataset(np.arange(8).reshape(4, 2), [0, 0, 0, 1]), METHODS, **BAYES)
    assert "too few rows" in comparison.summary.collections[0].standings[0].conclusion


def test_a_comparison_without_a_folder_leaves_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    comparison = compare(small(), "all", folds=2, **BAYES)
    assert list(tmp_path.iterdir())
    del comparison
    gc.collect()
    assert not list(tmp_path.iterdir())


def test_names_stay_text(tmp_path):
    comparison = compare({"=1+1": small()}, {"<b>\x1b[2J": "all"}, folds=2, out=tmp_path, predictions=True, **BAYES)
    assert "<b>" not in comparison._repr_html_()
    assert "\x1b" not in repr(comparison)
    assert ",'=1+1," in (tmp_path / "predictions.csv").read_text()


def test_an_input_is_never_overwritten(tmp_path):
    source = tmp_path / "predictions.csv"
    source.write_text(text := "x,y\n" + "".join(f"{row * 7 % 11}.5,{'ab'[row % 2]}\n" for row in range(20)))
    with pytest.raises(InputError, match="is an input"):
        compare(source, "all", target="y", out=tmp_path, predictions=True, **BAYES)
    assert source.read_text() == text


def test_the_command_prints_groups_or_json(tmp_path, capsys):
    files = [str(write_arff(tmp_path / f"{seed}.arff", seed)) for seed in range(2)]
    command = ["compare", *files, "-m", "all", "-m", "fisher", "--sweep", "k=1,2", "--learner", "naive_bayes"]
    command += ["--folds", "3", "--out", str(tmp_path / "out")]
    assert run(command) == 0
    assert re.search(r"group +method +auc +size +stability +time", capsys.readouterr().out)
    assert run([*command, "--json"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert document == json.loads((tmp_path / "out" / "summary.json").read_text())
    assert (document["n_tasks"], document["n_reused"]) == (18, 18)


def test_the_exit_status_tells_of_failed_tasks(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(Top, "choose", lambda *_: 1 / 0)
    file = str(write_arff(tmp_path / "a.arff"))
    assert run(["compare", file, "-m", "all", "-m", "fisher", "--learner", "naive_bayes"]) == 1
    assert "10 of 20 tasks failed" in capsys.readouterr().out


def test_a_pair_of_arrays_is_one_data_set_and_a_pair_of_tables_is_two():
    X, y = np.random.default_rng(0).normal(size=(40, 3)), np.arange(40) % 2
    assert len(cells(compare((X, y), "all", **BAYES))) == 1
    assert len(cells(compare((X, -X), "all", target=y, **BAYES))) == 2


def test_k_sizes_the_methods_that_leave_it_open():
    methods = ["all", "fisher", "cfs", "top(gini, k=1)", "top(gini, threshold=0)", {"method": "gini", "k": 3}]
    assert compare(small(), methods, k=2, folds=2, **BAYES).to_frame()["method"].tolist() == [
        *("all", "top(fisher, k=2)", "cfs(k=2)"),
        *("top(gini, k=1)", "top(gini, threshold=0.0)", "top(gini, k=3)"),
    ]
