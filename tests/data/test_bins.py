import numpy as np
import pytest
from scipy.stats import entropy

from tests.support import WEKA_SETS, cuts_of, make_dataset, mixed_table, needs_shared, weka_reference
from winnowlab.data.views.bins import mdl_bins, published_mdl_bins
from winnowlab.data.views.even_bins import even_bins


def slow_cuts(x, y, weights, charge_rows):
    def describe(rows):
        counts = np.bincount(y[rows], weights[rows])
        return counts.sum(), entropy(counts, base=2), np.count_nonzero(counts)

    def cut(rows):
        levels = np.unique(x[rows])
        candidates = (levels[1:] + levels[:-1]) / 2
        if not len(candidates):
            return []
        halves = [(describe(rows & (x <= at)), describe(rows & (x > at))) for at in candidates]
        best = np.argmin([round(a[0] * a[1] + b[0] * b[1], 9) for a, b in halves])
        (n, h, c), ((n1, h1, c1), (n2, h2, c2)), at = describe(rows), halves[best], candidates[best]
        cost = np.log2(n - 1 if charge_rows else len(candidates)) + np.log2(3**c - 2) - c * h + c1 * h1 + c2 * h2
        if n * h - n1 * h1 - n2 * h2 <= max(cost, 1e-9):
            return []
        return [*cut(rows & (x <= at)), at, *cut(rows & (x > at))]

    return cut(~np.isnan(x))


def binned_column(bins, column):
    start, stop = bins.matrix.starts[column : column + 2]
    binned = np.full(bins.matrix.n_rows, bins.zero_codes[column])
    binned[bins.matrix.rows[start:stop] if bins.matrix.sparse else slice(None)] = bins.matrix.cells[start:stop]
    return binned


@pytest.mark.parametrize("view", [mdl_bins, published_mdl_bins])
@pytest.mark.parametrize("seed", range(4))
def test_bins_equal_the_slow_recursion_dense_or_sparse(seed, view):
    X, y, nominal = mixed_table(seed, n_rows=60, n_classes=2 + seed)
    X = np.column_stack([X, np.zeros(len(X)), np.full(len(X), np.nan)])
    weights = np.random.default_rng(seed).integers(2, 9, len(X)) / 4 if seed % 2 else np.ones(len(X))
    both = [view(make_dataset(X, y, nominal=nominal, weights=weights, sparse=sparse)) for sparse in (False, True)]
    for column, x in enumerate(X.T):
        edges = np.unique(x[~np.isnan(x)])[:-1] if column in nominal else slow_cuts(x, y, weights, view is not mdl_bins)
        for bins in both:
            np.testing.assert_array_equal(cuts_of(bins, column), edges)
            expected = np.where(np.isnan(x), bins.level_counts[column], np.searchsorted(edges, x))
            np.testing.assert_array_equal(binned_column(bins, column), expected)


@pytest.mark.parametrize(
    "levels", [(0, 1, 1e9), (1e9, 1e9 + 0.001, 1e9 + 0.002), (1e308, 1.5e308, 1.7e308), 1 + np.arange(3) * 2.0**-52]
)
def test_close_and_huge_values_stay_apart(levels):
    y = np.arange(60) % 3
    x = np.array(levels)[y]
    cuts = cuts_of(mdl_bins(make_dataset(x[:, np.newaxis], y)), 0)
    np.testing.assert_array_equal(np.searchsorted(cuts, x), y)


@needs_shared
@pytest.mark.parametrize("name", WEKA_SETS)
def test_cuts_equal_wekas(name):
    reference, data = weka_reference(name)
    for encoding, view in [("better_encoding", mdl_bins), ("filter_default", published_mdl_bins)]:
        for feature, cuts in reference["mdl_cuts"][encoding].items():
            assert cuts_of(data.view(view), reference["features"].index(feature)).tolist() == cuts


def obvious_even_bins(column, weights, n_bins, is_nominal):
    known = ~np.isnan(column)
    levels, of_row = np.unique(column[known], return_inverse=True)
    if len(levels) > 10 and not is_nominal:
        own = np.bincount(of_row, weights[known])
        parts = ((own.cumsum() - own / 2) / own.sum() * n_bins).astype(int)
        of_row = np.unique(parts, return_inverse=True)[1][of_row]
    bins = np.full(len(column), of_row.max(initial=-1) + 1)
    bins[known] = of_row
    return bins


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("seed", range(24))
def test_even_bins_put_each_value_where_its_middle_falls(seed, sparse):
    rng = np.random.default_rng(seed)
    n_rows, n_bins = [15, 40, 100, 2500][seed % 4], [2, 5, 30][seed % 3]
    X = (rng.normal(size=(n_rows, 8)) * [1e6, 1e6, 30, 6, 4, 1, 0, 1]).round() / 4
    X[rng.random(X.shape) < [0, 0.6, 0.3, 0, 0, 0, 0, 0]] = 0
    X[rng.random(X.shape) < [0, 0.1, 0, 0.2, 0, 0, 0, 1]] = np.nan
    X[:, 4] = rng.integers(20, size=n_rows)
    weights = rng.integers(1, 6, n_rows) if seed % 5 == 0 else np.ones(n_rows)
    data = make_dataset(X, np.arange(n_rows) % 2, weights=weights, sparse=sparse)
    bins = even_bins(data.replace(labels={4: tuple("abcdefghijklmnopqrst")}), n_bins)
    found = np.tile(bins.zero_codes, (n_rows, 1))
    rows = bins.matrix.rows if sparse else np.tile(bins.matrix.rows, 8)
    found[rows, bins.matrix.column_of_each_cell()] = bins.matrix.cells
    for column in range(8):
        assert found[:, column].tolist() == obvious_even_bins(X[:, column], weights, n_bins, column == 4).tolist()
    assert bins.has_missing.tolist() == np.isnan(X).any(axis=0).tolist()
