import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.sparse import coo_matrix, csr_array

from tests.files.samples import classes, columns, content, set_aside
from winnowlab import InputError
from winnowlab.data.loading.load import LoadOptions, load
from winnowlab.files.options import ReadingOptions

X = np.array([[1, 0], [0, 1], [1, 1], [0, 0], [1, 0]])
Y = ["b", "a", "b", "a", "b"]
TABLE = {"x": [1.0, 5.0, 3.0, 9.0, 2.0], "w": [1, 0, 2, 1, 1], "ward": list("ppqqr"), "y": Y}


@pytest.mark.parametrize(
    "form",
    [np.asarray, np.asfortranarray, np.bool_, np.float32, np.ndarray.tolist, np.ma.array, csr_array, coo_matrix,
     lambda cells: cells.astype(object), lambda cells: cells.astype(str)],
)  # fmt: skip
def test_every_form_of_a_matrix_is_the_same_data(form):
    assert content(load(form(X), target=Y)) == ({"c1": [1, 0, 1, 0, 1], "c2": [0, 1, 1, 0, 0]}, Y)


def test_the_callers_array_is_neither_changed_nor_shared():
    cells = np.asfortranarray(X, float)
    data = load(cells, target=Y, missing=[0])
    assert (cells == X).all()
    assert not np.shares_memory(load(cells, target=Y).values.cells, cells)
    assert columns(data)["c2"] == [None, 1, 1, None, None]


@pytest.mark.parametrize(
    ("target", "names", "positive"),
    [
        (np.array(Y), ("a", "b"), 0),
        (np.array([True, False, True, False, True]), ("False", "True"), 0),
        ([10, 9, 10, 9, 9.0], ("9", "10"), 1),
        (np.array([[1], [-1], [1], [-1], [0]]), ("-1", "0", "1"), 1),
        (pd.Series(pd.Categorical(Y, ["b", "unused", "a"])), ("b", "a"), 1),
        (pl.Series(["a", "b", "a", "b", None]), ("a", "b"), 1),
        (["a", "b", "a", "b", np.nan], ("a", "b"), 1),
    ],
)
def test_classes_and_the_positive_one(target, names, positive):
    assert (load(X, target=target).target.classes, load(X, target=target).target.positive) == (names, positive)


def test_the_positive_class_may_be_given_as_a_value_or_as_text():
    assert {load(X, target=[1, 1, 1, 0, 0], positive=given).target.positive for given in (1, 1.0, "1", "1.0")} == {1}


def test_frames_keep_their_types():
    frame = pd.DataFrame(
        {
            "count": pd.array([1, None, 3]),
            "flag": pd.array([True, None, False]),
            "size": pd.Categorical(["small", None, "large"], ["small", "large"]),
            "city": ["b", None, "a"],
            "seen": pd.to_datetime(["1970-01-02", None, "1970-01-03"]),
            7: [0.5, np.nan, 1],
        }
    )
    data = load(frame, target=list("aba"), use=["seen"])
    expected = [
        [1, None, 3],
        [1, None, 0],
        ["small", None, "large"],
        ["b", None, "a"],
        [86400, None, 172800],
        [0.5, None, 1],
    ]
    assert columns(data) == dict(zip(["count", "flag", "size", "city", "seen", "7"], expected, strict=True))
    assert data.labels == {2: ("small", "large"), 3: ("a", "b")}


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pl.LazyFrame])
def test_roles_by_name(frame):
    data = load(frame(TABLE), target="last", weights="w", groups="ward", time=[5, 4, 3, 2, 1])
    assert content(data) == ({"x": [1, 3, 9, 2]}, ["b", "b", "a", "b"])
    assert (data.weights.tolist(), data.groups.tolist(), data.time.tolist()) == (
        [1, 2, 1, 1],
        [0, 1, 1, 2],
        [5, 3, 2, 1],
    )
    assert data.notices == ("Left out 1 row of weight zero.",)
    assert data.take_rows([3, 1]).row_numbers.tolist() == [4, 2]
    assert [tuple(one) for one in data.bystanders] == [("w", 1, "weights"), ("ward", 2, "groups"), ("y", 3, "target")]


def test_rows_without_a_class_are_counted():
    data = load(X, target=["a", "?", "b", "NA", None])
    assert (classes(data), data.notices) == (["a", "b"], ("Left out 3 rows without a class.",))


def test_large_weights_stay_counts_and_say_so():
    data = load(X, target=Y, weights=[900, 1100, 1000, 2000, 1000])
    assert data.weights.sum() == 6000
    assert "5 rows are taken for 6,000. If these are a survey's weights" in data.notices[0]


def test_a_matrix_with_a_sample_in_each_column_is_pointed_out():
    with pytest.raises(InputError, match=r"5 values of the target for 2 rows; .* transpose"):
        load(X.T, target=Y)


def test_a_label_in_wide_letters_is_the_same_label_but_a_square_is_not():
    data = load(pl.DataFrame({"unit": ["m2", "m2", "\uff4d\uff12", "m²", "m²"]}), target=Y)
    assert columns(data) == {"unit": ["m2", "m2", "m2", "m²", "m²"]}


def test_weights_that_are_shares_count_as_rows():
    assert load(X, target=Y, weights=np.array([1, 1, 2, 4, 2]) / 10).weights.tolist() == [0.5, 0.5, 1, 2, 1]


def test_a_column_called_last_is_meant_by_its_name():
    assert load(pl.DataFrame({"last": Y, "x": TABLE["x"]}), target="last").names == ("x",)


def test_options_apply_to_a_dataset():
    data = load(pl.DataFrame(TABLE), target="y")
    assert load(data) is load(data, target="y", keep=["x"]) is data
    changed = load(data, groups="ward", drop="w", positive="b")
    assert (changed.names, changed.groups.tolist(), changed.target.positive) == (("x",), [0, 0, 1, 1, 2], 1)
    assert changed.schema.features == ("x",)
    assert load(changed, groups="none").groups is None
    for options in ({"use": "w"}, {"decimal": ","}):
        with pytest.raises(InputError, match="when reading"):
            load(changed, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": None}, r"give target= \(likely: y, "),
        ({"target": "yy"}, "unknown target 'yy'; did you mean 'y'"),
        ({"target": ["a"] * 5}, "only one class"),
        ({"target": Y[:4]}, "4 values of the target for 5 rows"),
        ({"target": pd.Series(Y)[::-1]}, "index in another order"),
        ({"positive": "c"}, "unknown positive class 'c'"),
        ({"weights": [1, 1, -1, 1, 1]}, "row 3.*negative"),
        ({"weights": [0] * 5}, "every row.*weight zero"),
        ({"time": "ward"}, "neither numbers nor dates"),
        ({"time": [1, 2, np.nan, 4, 5]}, "row 3.*the time is missing"),
        ({"groups": "y"}, "both the target and the groups"),
        ({"keep": "x", "drop": "x"}, "'x' is dropped"),
        ({"drop": ["x", "w", "ward"]}, "no features"),
        ({"sheet": "a"}, "an option for files"),
        ({"traget": "y"}, "did you mean 'target'"),
    ],
)
def test_mistakes(options, message):
    with pytest.raises(InputError, match=message):
        load(pd.DataFrame(TABLE), **{"target": "y", **options})


@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_infinity_is_named(form):
    with pytest.raises(InputError, match="row 2, column 'c2': the value is infinite"):
        load(form(np.array([[1, 0], [0, -np.inf]])), target=[0, 1])


def test_the_built_in_sets():
    from sklearn.datasets import load_breast_cancer, load_wine

    for name, bundled in (("wine", load_wine()), ("wdbc", load_breast_cancer())):
        data = load(f"builtin:{name}")
        assert (bundled.data == data.values.to_columns().T).all()
        assert (data.y == bundled.target).all()
    planted = load("builtin:planted")
    strength = np.abs(np.corrcoef(planted.values.to_columns(), planted.y)[-1, :-1])
    assert {planted.names[column].split("_")[0] for column in strength.argsort()[-8:]} == {"relevant", "redundant"}


def test_every_reading_option_is_a_keyword():
    assert vars(ReadingOptions()).keys() <= LoadOptions.__annotations__.keys()


def test_a_bare_array_has_nothing_set_aside():
    assert set_aside(load(np.arange(60).reshape(2, 30).T, target=np.arange(30) % 2)) == {}
