"""decorrelate, fecar, tc and michac against plain versions that hold the whole matrix of likenesses."""

import math

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from tests.rankers.univariate_oracles import OF_TABLES, class_table
from tests.support import SHARED, make_context, make_dataset, mixed_table, needs_shared
from winnowlab.catalog.resolve import resolve
from winnowlab.core.errors import InputError
from winnowlab.data.loading.load import load
from winnowlab.data.views import correlations
from winnowlab.data.views.bins import mdl_bins
from winnowlab.rankers.base import Ranker
from winnowlab.selectors import decorrelate
from winnowlab.selectors.base import SelectionMethod

NAMES = ["decorrelate", "fecar", "tc", "michac"]


def choose(method, data, **fields):
    selector, context = resolve(method, SelectionMethod), make_context(**fields)
    selector.check(data, context)
    return selector.choose(data, context)


def order_by(ranker, data):
    return resolve(ranker, Ranker).rank(data, make_context()).order.tolist()


@pytest.fixture(params=range(4))
def families(request, monkeypatch):
    """Noisy copies of four signals, and two columns of noise; dense and sparse."""
    monkeypatch.setattr(decorrelate, "_BATCH", 7)
    monkeypatch.setattr(correlations, "_CELLS_AT_ONCE", 60)
    rng, y = np.random.default_rng(request.param), np.arange(200) % 2
    signals = rng.normal(size=(200, 4)) + 1.5 * y[:, np.newaxis]
    copies = signals[:, rng.integers(4, size=18)] + rng.normal(size=(200, 18)) * rng.uniform(0.02, 0.5, 18)
    X = np.maximum(np.column_stack([copies, rng.normal(size=(200, 2))]), 0)
    return X, make_dataset(X, y), make_dataset(X, y, sparse=True)


def uncertainties(data):
    binned = data.view(mdl_bins).matrix.to_columns().astype(np.int64)
    su = OF_TABLES["symmetrical_uncertainty"]
    return np.round([[su(class_table(a, b, "skip")) if a.any() and b.any() else 0 for b in binned] for a in binned], 10)


@pytest.mark.parametrize("threshold", [0.5, 0.9])
def test_decorrelate_keeps_what_is_unlike_all_that_it_kept(families, threshold):
    X, *both = families
    alike, kept = np.abs(np.corrcoef(X.T)), []
    for column in order_by("fisher", both[0]):
        kept += [column] * bool((alike[column, kept] < threshold).all())
    for data in both:
        assert choose(f"decorrelate(threshold={threshold}, by=fisher)", data).columns.tolist() == sorted(kept)
        assert choose(f"decorrelate(threshold={threshold}, by=fisher, k=2)", data).columns.tolist() == sorted(kept[:2])


def test_decorrelate_drops_copies_and_names_the_original():
    X, y, _ = mixed_table(0)
    X = np.column_stack([X[:, [0, 2]], -3 * X[:, 0], (X[:, 2] + 1) % 3, np.ones(len(X))])
    choice = choose("decorrelate(threshold=1.0)", make_dataset(X, y, nominal=[1, 3]), keep=("c3",))
    assert choice.columns.tolist() == [1, 2]
    assert [choice.reasons[at] for at in (0, 3, 4)] == ["correlation 1 with c3", "correlation 1 with c2", "constant"]


@pytest.mark.parametrize("k", [3, 12])
def test_tc_takes_leaders_then_second_members_then_the_rest(families, k):
    _, *both = families
    alike, order, clusters = uncertainties(both[0]), order_by("symmetrical_uncertainty", both[0]), []
    for column in order[:16]:
        home = next((members for members in clusters if alike[members[0], column] >= 0.5), None)
        clusters.append([column]) if home is None else home.append(column)
    picks = [members[depth] for depth in range(16) for members in clusters if depth < len(members)]
    for data in both:
        assert choose(f"tc(k={k}, pool=16)", data).columns.tolist() == sorted(picks[:k])


@pytest.mark.parametrize("k", [5, 8])
def test_fecar_shares_places_among_the_clusters_of_k_medoids(families, k):
    _, *both = families
    alike = uncertainties(both[0])
    pool = [column for column in order_by("info_gain", both[0]) if alike[column, column]]
    medoids = pool[: math.ceil(k / 2)]
    for _ in range(100):
        home = {at: at if at in medoids else max(medoids, key=alike[at].__getitem__) for at in pool}
        clusters = [[at for at in pool if home[at] == medoid] for medoid in medoids]
        centres = [members[alike[np.ix_(members, members)].sum(axis=1).round(8).argmax()] for members in clusters]
        medoids = sorted(centres, key=pool.index)
    clusters.sort(key=lambda members: pool.index(members[0]))
    shares, places = np.array([len(members) * k / len(pool) for members in clusters]), np.ones(len(clusters), int)
    while places.sum() < k:
        places[(shares - places).round(9).argmax()] += 1
    for quota, counts in [("exact", places), ("ceiling", np.ceil(shares).astype(int))]:
        expected = sorted(at for members, count in zip(clusters, counts, strict=True) for at in members[:count])
        for data in both:
            assert choose(f"fecar(k={k}, quota={quota})", data).columns.tolist() == expected


def test_fecar_says_when_it_fills_up_with_uncut_columns():
    y, context = np.arange(40) % 2, make_context()
    data = make_dataset(np.column_stack([np.ones(40), np.arange(40) // 2, np.arange(40) // 4, y]), y)
    assert resolve("fecar", SelectionMethod).choose(data, context).columns.tolist() == [1, 3]
    assert "only 1 column" in context.notices[0]


@pytest.mark.parametrize("k", [None, 6])
def test_michac_keeps_the_best_of_each_of_scipys_clusters(families, k):
    X, *both = families
    pool = np.array(order_by("mic", both[0])[:17])
    merges = hierarchy.linkage(squareform(1 - np.abs(np.corrcoef(X.T[pool])), checks=False), "average")
    steepest_merge = np.diff(hierarchy.inconsistent(merges)[:, 3]).round(6).argmax() + 2
    clusters = hierarchy.fcluster(merges, k or len(pool) - steepest_merge + 1, "maxclust")
    expected = sorted(pool[np.unique(clusters, return_index=True)[1]])
    for data in both:
        assert choose(f"michac(k={k})", data).columns.tolist() == expected


def test_michac_refuses_more_distances_than_fit():
    with pytest.raises(InputError, match="smaller pool"):
        choose("michac", make_dataset(np.tile([[0], [1]], 20_000), [0, 1]))


@pytest.mark.parametrize("name", NAMES)
def test_forced_columns_stay_and_count_towards_k(name):
    X, y, nominal = mixed_table(0, n_rows=200, n_columns=9, n_classes=3)
    data = make_dataset(np.column_stack([X, X[:, 0], np.ones(len(X))]), y, nominal=nominal)
    choice = choose(f"{name}(k=4)", data, keep=("c1", "c10", "c11"))
    assert len(choice.columns) == 4
    assert [column for column, reason in enumerate(choice.reasons) if reason == "forced in"] == [0, 9, 10]
    assert {0, 9, 10} < set(choice.columns)
    with pytest.raises(InputError, match="forced in"):
        choose(f"{name}(k=1)", data, keep=("c1", "c2"))


@pytest.mark.parametrize("X", [[[1], [2], [3], [4]], [[1, 4], [2, 3], [3, 0], [4, 1]], np.ones((4, 3))])
@pytest.mark.parametrize("name", [*NAMES, "pca"])
def test_tiny_and_constant_tables_get_a_reason_for_each_column(name, X):
    data = make_dataset(X, [0, 0, 1, 1])
    choice = choose(name, data)
    assert len(choice.reasons) == data.n_features
    assert choice.apply(data).n_features >= (not data.constant.all())


@needs_shared
@pytest.mark.parametrize("project", ["CM1", "KC1", "KC3", "MC2", "MW1", "PC1", "PC3", "PC4"])
def test_sizes_on_the_clean_nasa_projects(project):
    data = load(SHARED / "data" / "nasa-clean" / f"{project}.arff")
    assert 7 <= len(choose("michac", data).columns) <= 26
    assert {len(choose(name, data).columns) for name in ("fecar", "tc")} == {math.ceil(math.log2(data.n_features))}
