import contextlib
import functools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from winnowlab import InputError, methods
from winnowlab.catalog.resolve import resolve, resolve_selector
from winnowlab.core.method import Method

EXAMPLES = [
    "top(relieff(neighbors=5), k=log2)",
    "top(info_gain, threshold=-0.5)",
    "top(forest_importance(forest(trees=500)), k=0.25)",
    "wrapper(learner=knn(k=10), search=forward(speculative_rounds=2), measure=auc)",
    "chain(top(relief(iterations=20), threshold=mean), wrapper(learner=c45, search=las_vegas(patience=50)))",
    "cfs(search=best_first(blocks=[[a, 'b c']]))",
    "impute(median)",
]


@pytest.mark.parametrize("text", EXAMPLES)
def test_text_round_trips(text):
    method = resolve(text, Method)
    assert resolve(str(method), Method) == method
    assert hash(resolve(str(method), Method)) == hash(method)


def test_text_and_objects_name_the_same_method():
    expected = methods.Top(methods.ReliefF(neighbors=5), k=3)
    assert resolve_selector("relieff(neighbors=5)", np.int64(3)) == expected
    assert resolve_selector(methods.Top("relieff(neighbors=5)", k=3)) == expected
    assert str(expected) == "top(relieff(neighbors=5), k=3)"


def test_a_count_and_a_share_stay_apart():
    assert [str(resolve_selector("gini", k)) for k in (1, 1.0)] == ["top(gini, k=1)", "top(gini, k=1.0)"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("info_gian", "did you mean 'info_gain'"),
        ("relieff(neighbours=5)", "did you mean 'neighbors'"),
        ("relieff(neighbors=0)", "neighbors cannot be 0; give 1 or more"),
        ("relieff(neighbors=2.5)", "give a whole number"),
        ("relieff(5)", "name each further value"),
        ("top", "lacks its ranker"),
        ("top(gini, k=1.5)", "a share up to 1.0"),
        ("top(gini, k=lg2)", "log2"),
        ("top(gini, k=1e999)", "cannot be inf"),
        ("knn", "knn is a learner"),
        ("top(gini", "cannot read"),
        ("__import__('os').system('true')", "cannot read"),
        ("top(" * 25 + "gini" + ")" * 25, "nested more than 20"),
        ("top(" * 5000, "cannot read"),
        ("x" * 200_000, "characters long"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_names_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        resolve_selector(text)


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(EXAMPLES),
    st.integers(0, 90),
    st.integers(0, 6),
    st.text("()[]=,'-.*01e_ab \0\n", max_size=4) | st.sampled_from(["None", "True", "[]", "9" * 400, "gini", "[[1]]"]),
)
def test_mangled_text_gives_a_method_or_an_input_error(text, start, length, inserted):
    with contextlib.suppress(InputError):
        method = resolve(text[:start] + inserted + text[start + length :], Method)
        assert resolve(str(method), Method) == method


def test_an_entry_point_names_a_users_function(tmp_path, monkeypatch):
    (tmp_path / "my_scores.py").write_text("def spread(X, y, power=1):\n    return X.std(axis=0) ** power\n")
    (tmp_path / "mine-1.dist-info").mkdir()
    (tmp_path / "mine-1.dist-info" / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (tmp_path / "mine-1.dist-info" / "entry_points.txt").write_text("[winnowlab.methods]\nspread = my_scores:spread\n")
    monkeypatch.syspath_prepend(tmp_path)
    function = resolve_selector("top(spread(power=2), k=1)").ranker.function
    assert isinstance(function, functools.partial)
    assert list(function(np.array([[0.0], [4.0]]), None)) == [4]
