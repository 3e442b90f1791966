import copy
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array, csr_matrix

from tests.steps.helpers import cells, steps
from tests.support import make_context
from winnowlab import InputError
from winnowlab.api.recipe import Recipe
from winnowlab.api.recipe import load as load_recipe
from winnowlab.catalog.resolve import resolve
from winnowlab.data.loading.load import load
from winnowlab.selectors.base import SelectionMethod
from winnowlab.selectors.pipeline import fit_pipeline
from winnowlab.steps.run import run_once

FORMAT_1 = Path(__file__).with_name("selection-format-1.json")
ALL_STEPS = ("impute", "log", "smooth(mean, bins=2)", "scale", "words(tfidf, most=2)")


def fitted(source, method="all", step_texts=(), keep=(), **options):
    """A Recipe, and what its pipeline made of the training rows."""
    data, method, listed = load(source, **options), resolve(method, SelectionMethod), steps(*step_texts)
    once, _, rest = run_once(listed, data, None, 0)
    pipeline = fit_pipeline(rest, method, once, make_context("naive_bayes", keep=keep))
    return Recipe.of(once, pipeline, method, listed, 0), pipeline.choice.apply(pipeline.prepared)


def keeping(source, names, step_texts=(), **options):
    return fitted(source, f"top(info_gain, k={len(names)})", step_texts, tuple(names), **options)[0]


@pytest.fixture
def frame():
    columns = {
        "age": pd.array([30, None, 50, 20, 41, 33], "Int64"),
        "plan": pd.Categorical(["a", "b", None, "b", "a", "b"]),
        "spend": np.array([1.5, 0, 3, 8, 2, 2], "float32"),
        "note": ["win cash now", "see you soon", "win a prize", "see a film", "cash to win", "you see me"],
        "left": ["y", "n", "y", "n", "y", "n"],
    }
    return pd.DataFrame(columns, index=list("uvwxyz"))


def test_without_steps_a_frame_is_only_picked_from(frame):
    recipe = keeping(frame, ["age", "plan"], target="left")
    new = frame[["plan", "age"]].assign(plan=pd.Categorical(list("zzzzab")))
    pd.testing.assert_frame_equal(recipe.transform(new), new[["age", "plan"]])
    polars = pl.DataFrame({"plan": ["new", None], "other": [1, 2], "age": [1234567890123456789, None]})
    assert recipe.transform(polars).equals(polars["age", "plan"])
    assert recipe.transform(polars.lazy()).collect().equals(polars["age", "plan"])


def test_steps_change_only_what_they_must(frame):
    recipe = keeping(frame, ["age", "plan", "spend", "win"], ["impute", "words"], target="left")
    expected = frame[["age", "plan", "spend"]].assign(
        age=[30.0, 33, 50, 20, 41, 33], plan=frame.plan.fillna("b"), win=[1.0, 0, 1, 0, 1, 0]
    )
    pd.testing.assert_frame_equal(recipe.transform(frame), expected)
    polars = pl.DataFrame({"note": ["win", None], "spend": [1, 2], "plan": [None, "a"], "age": [None, 3]})
    for dtype in (pl.String, pl.Categorical, pl.Enum(["a"])):
        result = recipe.transform(polars.cast({"plan": dtype}))
        assert result.rows() == [(33, "b", 1, 1), (3, "a", 2, 0)]
        assert result.dtypes[1:3] == [type(dtype) if isinstance(dtype, pl.Enum) else dtype, pl.Int64]


@pytest.mark.parametrize("kind", [np.array, csr_array, csr_matrix])
@pytest.mark.parametrize("step_texts", [(), ("log",)])
def test_an_array_gives_an_array_and_sparse_gives_sparse(kind, step_texts):
    X = np.array([[1, 0, 3], [0, 5, 6], [7, 8, 0], [0, 0, 1]])
    result = keeping(kind(X), ["c1", "c3"], step_texts, target=[0, 1, 0, 1]).transform(kind(X))
    assert type(result) is type(kind(X))
    assert_allclose(csr_array(result).toarray(), np.log1p(X[:, ::2]) if step_texts else X[:, ::2])
    assert result.dtype == (float if step_texts else X.dtype)


def test_an_array_of_labels_keeps_them():
    X = np.array([["a", 1], [None, 2], ["a", None], ["b", 4]], object)
    recipe, _ = fitted(X, step_texts=["impute"], target=[0, 1, 0, 1])
    assert recipe.transform(X).tolist() == [["a", 1], ["a", 2], ["a", 2], ["b", 4]]


def test_a_dataset_keeps_its_classes_and_can_be_selected_from_again(frame):
    data = load(frame, target="left", groups=[1, 1, 2, 2, 3, 3])
    recipe, expected = fitted(data, "top(info_gain, k=5)", ALL_STEPS)
    result = recipe.transform(data)
    assert (result.names, result.y.tolist(), result.groups.tolist()) == (expected.names, [1, 0] * 3, [0, 0, 1, 1, 2, 2])
    assert_array_equal(cells(result), cells(expected))
    assert keeping(result, result.names[-1:]).transform(result).names == result.names[-1:]


@pytest.mark.parametrize(("method", "step_texts"), [("top(info_gain, k=4)", ALL_STEPS), ("pca", ("impute",))])
def test_saved_and_pickled_recipes_repeat_the_training_rows(frame, tmp_path, method, step_texts):
    recipe, expected = fitted(frame, method, step_texts, target="left")
    recipe.save(tmp_path / "saved.json")
    for again in (load_recipe(tmp_path / "saved.json"), pickle.loads(pickle.dumps(recipe))):
        assert (again.names, again.method) == (expected.names, method)
        assert_array_equal(cells(again.transform(load(frame, target="left"))), cells(expected))
        assert again.transform(frame[list(again.needs)]).shape == (6, len(expected.names))


def test_only_the_chosen_columns_are_needed_and_a_lacking_one_is_named(frame):
    recipe = keeping(frame, ["spend"], ALL_STEPS, target="left")
    assert recipe.needs == ("spend",)
    with pytest.raises(InputError, match=r"'spend'.*'Spent'"):
        recipe.transform(frame.rename(columns={"spend": "Spent"}))


@pytest.mark.parametrize("step_texts", [(), ("scale",)])
def test_an_empty_selection_keeps_the_rows(frame, step_texts):
    recipe = fitted(frame, "top(info_gain, threshold=9)", step_texts, target="left")[0]
    assert recipe.transform(frame).shape == (6, 0)
    assert recipe.transform(load(frame, target="left")).n_rows == 6


def test_steps_on_rows_are_not_replayed(frame, tmp_path):
    recipe, _ = fitted(frame, step_texts=["clean", "add_noise(columns=1, labels=0)", "balance"], target="left")
    written = recipe.write(frame, tmp_path / "out.csv")
    assert pl.read_csv(written.path).shape == (6, 4)
    assert "noise1" in written.notices[0]
    assert "Every row is kept" in written.notices[1]


def test_format_1_keeps_opening():
    new = pl.DataFrame({"age": [None, 20], "plan": [None, "a"], "note": ["win win", "hello"]})
    result = load_recipe(FORMAT_1).transform(new)
    assert result.columns == ["age", "plan", "win"]
    assert result["plan"].to_list() == ["b", "a"]
    assert_allclose(result["win"], [2 * np.log(2), 0])
    # The training ages fall in two bins of three, on the log scale with 33 in the upper and 20 in the lower.
    assert result["age"][0] > 0 > result["age"][1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"format": "winnowlab selection", "format_version": 2}', "later version: it has format version 2"),
        ('{"format": "winnowlab selection", "format_version": 1}', "damaged"),
        ("a,b\n1,2", "not a saved selection"),
        ("[]", "not a saved selection"),
        ("[" * 100_000, "not a saved selection"),
    ],
    ids=range(5),
)
def test_other_files_are_refused_by_name(tmp_path, text, cause):
    (tmp_path / "bad.json").write_text(text)
    with pytest.raises(InputError, match=rf"bad\.json .*{cause}"):
        load_recipe(tmp_path / "bad.json")


def test_a_list_in_place_of_a_fill_is_refused(frame, tmp_path):
    path = tmp_path / "saved.json"
    fitted(frame, "all", ("impute",), target="left")[0].save(path)
    document = json.loads(path.read_text())
    document["fitted_steps"][0]["state"]["age"] = [30]
    path.write_text(json.dumps(document))
    with pytest.raises(InputError, match="damaged"):
        load_recipe(path)


def places(node, path=()):
    children = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    for key, child in children:
        yield (*path, key)
        yield from places(child, (*path, key))


@pytest.mark.parametrize(("method", "step_texts"), [("all", ALL_STEPS), ("pca", ("impute",))])
def test_a_mangled_file_works_or_gives_an_input_error(frame, tmp_path, method, step_texts):
    path, source, rng = tmp_path / "saved.json", tmp_path / "data.csv", np.random.default_rng(0)
    frame.to_csv(source, index=False)
    fitted(source, method, step_texts, target="left")[0].save(path)
    document, outcomes = json.loads(path.read_text()), set()
    junk = [None, "os.system", "", "\ud800", -1, 1e308, float("nan"), 10**400, True, [], [[1]], ["age"], {}, {"age": 1}]
    for place in places(document):
        mangled = node = copy.deepcopy(document)
        for key in place[:-1]:
            node = node[key]
        if rng.random() < 0.1:
            del node[place[-1]]
        else:
            node[place[-1]] = junk[rng.integers(len(junk))]
        path.write_text(json.dumps(mangled))
        try:
            outcomes.add(load_recipe(path).write(source, tmp_path / "out.arff").n_rows)
        except InputError:
            outcomes.add("refused")
    assert outcomes == {6, "refused"}
