import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes

from tests.files.samples import load_like
from winnowlab.core.errors import InputError
from winnowlab.data.loading.load import load
from winnowlab.data.schema import Schema

RNG = np.random.default_rng(0)
ROWS = np.arange(2000)


def load_target(target, name="y", **options):
    return load(pd.DataFrame({"x": np.sin(np.arange(len(target))), name: target}), target=name, **options)


@pytest.mark.parametrize(
    "target",
    [
        RNG.normal(size=2000),
        RNG.geometric(0.1, 2000),
        RNG.integers(18, 80, 2000),
        RNG.integers(0, 101, 2000),
        RNG.choice(10**6, 2000, replace=False),
        RNG.integers(2, 11, 2000) / 2,
        load_diabetes().target,
        [120, 340, 95, 410, 230],
    ],
)
def test_quantities_are_numbers(target):
    data = load_target(target)
    assert (data.target.task, data.target.positive_class, data.n_classes) == ("numbers", None, 1)
    assert data.outcome.tolist() == list(target)
    assert data.take_rows([3, 1]).actual.tolist() == [target[3], target[1]]


@pytest.mark.parametrize("target", [ROWS % 2, ROWS % 2 / 2, RNG.integers(3, 10, 2000), ROWS % 26 + 1, ROWS % 100])
def test_few_values_and_even_numberings_are_classes(target):
    assert load_target(target).n_classes == len(set(target))
    assert load_target(target, task="regression").outcome.tolist() == list(target)


@pytest.mark.parametrize(
    ("target", "name"),
    [
        (ROWS, "y"),
        (RNG.permutation(ROWS) + 5000, "y"),
        (ROWS // 4, "y"),
        ([f"id{row}" for row in ROWS], "y"),
        (RNG.choice(10**6, 2000, replace=False), "customer_id"),
        (ROWS // 40, "PatientID"),
        ([f"p{row // 10}" for row in ROWS], "patient"),
    ],
)
def test_an_id_is_no_target(target, name):
    with pytest.raises(InputError, match=r"different values.* an id"):
        load_target(target, name)


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        (ROWS / 7, {"task": "classes"}, "too many for classes; give --task numbers"),
        (["a", "b"] * 5, {"task": "numbers"}, "holds 'a', 'b', not numbers"),
        (ROWS / 7, {"task": "regresion"}, "did you mean 'regression'"),
        (ROWS / 7, {"positive": 1}, "no class is positive"),
        ([2.5] * 4, {"task": "numbers"}, "is 2.5 in every row"),
        ([0.5, np.inf, 1.5, 2], {}, "row 2.*infinite"),
        ([0.5, 1e200, 1.5, 2], {}, "scale it down"),
    ],
)
def test_mistakes(target, options, message):
    with pytest.raises(InputError, match=message):
        load_target(target, **options)


def test_the_task_of_a_dataset_can_change():
    grades = load_target([3, 5, 5, 8, 3, 8])
    numbers = load(grades, task="numbers")
    assert (numbers.outcome.tolist(), numbers.schema.target.numeric) == ([3, 5, 5, 8, 3, 8], True)
    assert load(numbers, task="numbers") is numbers
    again = load(numbers, task="classes")
    assert (again.target, again.y.tolist(), len(again.outcome)) == (grades.target, grades.y.tolist(), 0)


def test_a_test_file_follows_the_task_and_the_decimal_mark_of_the_first(tmp_path):
    (tmp_path / "a.csv").write_text("x;y\n1;0,5\n2;\n3;1,25\n5;7\n")
    (tmp_path / "b.csv").write_text("x;y\n1;1\n2;1,5\n")
    (tmp_path / "c.csv").write_text("x;y\n1;1\n2;high\n")
    data = load(tmp_path / "a.csv", target="y")
    assert (data.outcome.tolist(), data.notices) == ([0.5, 1.25, 7], ("Left out 1 row without a target.",))
    schema = Schema.from_json(data.schema.to_json())
    assert load_like(tmp_path / "b.csv", schema).outcome.tolist() == [1, 1.5]
    with pytest.raises(InputError, match="high"):
        load_like(tmp_path / "c.csv", schema)


def test_strata_are_tenths_that_keep_equal_numbers_together():
    data = load_target(np.round(RNG.normal(size=2000), 2))
    assert np.abs(np.bincount(data.strata) - 200).max() < 20
    assert (np.diff(data.strata[data.outcome.argsort()].astype(int)) >= 0).all()


@pytest.mark.parametrize(("unit", "cure"), [(1e200, "scale it down"), (1e-200, "scale it up")])
def test_a_target_whose_squares_no_float_holds_is_refused(unit, cure):
    with pytest.raises(InputError, match=cure):
        load(np.eye(3), target=unit * np.array([1, 2, 4]), task="numbers")
