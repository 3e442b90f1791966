import numpy as np
import pytest

import winnowlab as wl

SCORES = np.array([0.1, 0.9, 0.2, 0.8, 0.0, 0.85, 0.15, 0.3, 0.05, 0.2])


def cut(**parameters):
    keep = parameters.pop("keep", ())
    X = np.random.default_rng(0).normal(size=(20, 10))
    top = wl.methods.Top(lambda X, y: SCORES, **parameters)
    return list(wl.select(X, top, target=np.arange(20) % 2, keep=keep).indices)


@pytest.mark.parametrize(
    ("parameters", "kept"),
    [
        ({"k": 2}, [1, 5]),
        ({"k": 5}, [1, 2, 3, 5, 7]),
        ({"k": 0.21}, [1, 3, 5]),
        ({"k": "log2"}, [1, 3, 5, 7]),
        ({"k": 99}, list(range(10))),
        ({"threshold": 0.2}, [1, 3, 5, 7]),
        ({"threshold": "mean"}, [1, 3, 5]),
        ({"threshold": "split"}, [1, 3, 5]),
        ({"threshold": 0.2, "k": 2}, [1, 5]),
        ({"threshold": 5}, []),
        ({"k": 2, "keep": ["c5"]}, [1, 4]),
    ],
)
def test_cuts(parameters, kept):
    assert cut(**parameters) == kept


def test_more_forced_columns_than_k_are_refused():
    with pytest.raises(wl.InputError, match="2 columns are forced in"):
        cut(k=1, keep=["c1", "c2"])


@pytest.fixture(params=["top(forest_importance)", "auto"])
def method(request):
    """The methods that choose their own size."""
    return request.param


@pytest.mark.parametrize("seed", range(3))
def test_where_every_column_matters_all_are_kept(method, seed):
    X = np.random.default_rng(seed).normal(size=(500, 5))
    assert len(wl.select(X, method, target=X.sum(axis=1) > 0).names) == 5


def test_where_no_column_matters_none_is_kept_and_the_result_says_so(method):
    rng = np.random.default_rng(0)
    selections = [wl.select(rng.normal(size=(150, 12)), method, target=rng.integers(2, size=150)) for _ in range(10)]
    empty = [selection for selection in selections if not selection.names]
    assert len(empty) >= 9
    assert "no column helps" in empty[0].choice.summary
    assert empty[0].transform(np.ones((3, 12))).shape == (3, 0)


def test_a_class_that_only_differs_by_group_is_not_taken_for_signal(method):
    rng = np.random.default_rng(1)
    groups = np.repeat(np.arange(60), 8)
    X = rng.normal(size=(60, 6))[groups] + 0.01 * rng.normal(size=(480, 6))
    y = rng.integers(2, size=60)[groups]
    assert wl.select(X, method, target=y).names
    assert not wl.select(X, method, target=y, groups=groups).names


def test_with_too_few_rows_nothing_is_dropped(method):
    selection = wl.select(np.random.default_rng(0).normal(size=(8, 3)), method, target=np.arange(8) % 2)
    assert len(selection.names) == 3
    assert "too few rows" in selection.choice.summary


@pytest.mark.parametrize("seed", range(3))
def test_yes_no_columns_that_matter_come_before_noise_with_many_values(method, seed):
    import polars as pl

    rng = np.random.default_rng(seed)
    real = rng.integers(2, size=(600, 3))
    columns = {f"noise{j}": rng.normal(size=600) for j in range(20)}
    columns |= {"label": [f"l{code}" for code in rng.integers(50, size=600)]}
    frame = pl.DataFrame(columns | {f"real{j}": real[:, j] for j in range(3)})
    y = real.sum(axis=1) + rng.normal(size=600) > 1.5
    assert set(wl.rank(frame, "forest_importance", target=y).ranked[:3]) == {"real0", "real1", "real2"}
    first = wl.select(frame, method, target=y).verdicts()[:3]
    assert {(one.column, one.status) for one in first} == {(f"real{j}", "kept") for j in range(3)}
