import numpy as np
import pytest

from tests.objectives.subset_oracles import cfs_merit, consistency
from tests.support import make_dataset, mixed_table
from winnowlab.core.subsets import Moves
from winnowlab.data.views.redundancy import Redundancy
from winnowlab.objectives import cfs
from winnowlab.objectives.cfs import CfsObjective
from winnowlab.objectives.consistency import ConsistencyObjective


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("kind", "oracle"), [(CfsObjective, cfs_merit), (ConsistencyObjective, consistency)])
def test_any_move_from_any_parent_scores_as_from_nothing(kind, oracle, seed):
    rng = np.random.default_rng(seed)
    X, y, nominal = mixed_table(seed, n_columns=9, n_classes=2 + seed % 2, missing=0.1 * (seed > 0))
    fields = {"nominal": nominal, "weights": rng.uniform(0.5, 3, len(y)) if seed > 1 else None}
    data = make_dataset(X, y, **fields)
    dense, sparse = kind(data), kind(make_dataset(X, y, sparse=True, **fields))
    for size in (0, 4, 9, 2):
        moves = Moves.of(np.sort(rng.permutation(9)[:size]), [rng.permutation(9)[:n] for n in (0, 1, 1, 1, 2, 5, 9)])
        scores = dense.score(moves).overall
        assert scores == pytest.approx([oracle(data, moves.subset(move)) for move in range(7)], abs=1e-9)
        assert sparse.score(moves).overall.tolist() == scores.tolist()


def test_cfs_mixes_columns_of_few_and_of_many_bins():
    X, y, nominal = mixed_table(0, n_rows=200)
    X[:, 5] = np.where(np.isnan(X[:, 5]), np.nan, np.arange(200) % 30)
    data = make_dataset(X, y, nominal=nominal)
    assert CfsObjective(data).score(Moves.of([0, 5], [[1, 2]])).overall == pytest.approx(
        [cfs_merit(data, [0, 1, 2, 5])]
    )


def test_cfs_scores_the_same_with_room_for_only_one_columns_links(monkeypatch):
    X, y, _ = mixed_table(0)
    data = make_dataset(np.abs(np.round(X)), y, nominal=range(6))
    moves = Moves.of([1, 4], [[0, 1, 2], [3], [2, 3, 4, 5]])
    expected = CfsObjective(data).score(moves).overall
    monkeypatch.setattr(cfs, "_MOST_KEPT_PAIRS", 7)
    monkeypatch.setattr(cfs, "_MOST_STACKED_PAIRS", 7)
    assert CfsObjective(data).score(moves).overall.tolist() == expected.tolist()


def test_cfs_compares_columns_only_once_they_are_in_a_parent(monkeypatch):
    asked, between = [], Redundancy.between
    monkeypatch.setattr(Redundancy, "between", lambda self, c, others: asked.append(c) or between(self, c, others))
    X, y, nominal = mixed_table(0)
    objective = CfsObjective(make_dataset(X, y, nominal=nominal))
    for parent in ([], [2], [0, 2], [2]):
        objective.score(Moves.single(parent, range(6)))
    assert asked == [2, 0]


def test_conflicts_are_the_pairs_of_like_rows_with_different_classes():
    data = make_dataset([[0], [0], [0], [1], [1]], [0, 1, 1, 0, 1], nominal=[0])
    assert ConsistencyObjective(data).conflicts(Moves.of([], [[], [0]])).tolist() == [6, 3]
