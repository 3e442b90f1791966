import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse, stats
from sklearn.feature_selection import f_classif

import winnowlab as wl
from tests.support import make_context, make_dataset, make_numeric_dataset, mixed_numbers, mixed_table
from winnowlab.catalog.resolve import resolve
from winnowlab.cli.app import run
from winnowlab.rankers.base import Ranker

TESTED = ["correlation", "welch_t", "spearman", "kendall", "chi_squared", "info_gain"]


def evidence(method, data):
    return resolve(method, Ranker).rank(data, make_context()).evidence


def by_class(x, y):
    return [x[y == label] for label in np.unique(y)]


def table_test(x, y, **options):
    bins = x if len(np.unique(x)) <= 10 else ((stats.rankdata(x) - 0.5) / len(x) * 5).astype(int)
    table = stats.contingency.crosstab(bins, y).count
    assert stats.contingency.expected_freq(table).min() >= 5
    return stats.chi2_contingency(table, correction=False, **options).pvalue


def welch(x, y):
    each = [stats.ttest_ind(x[y == label], x[y != label], equal_var=False).pvalue for label in np.unique(y)]
    return min(1, min(each) * (len(each) if len(each) > 2 else 1))


def anova(x, y):
    return stats.f_oneway(*by_class(x, y)).pvalue


def kruskal(x, y):
    return stats.kruskal(*by_class(x, y)).pvalue


OF_NUMBERS = {
    "correlation": lambda x, y: stats.pearsonr(x, y).pvalue,
    "fisher": lambda x, y: stats.linregress(x, y).pvalue,
    "spearman": lambda x, y: stats.spearmanr(x, y).pvalue,
    "kendall": lambda x, y: stats.kendalltau(x, y, method="asymptotic").pvalue,
    "gamma": lambda x, y: stats.kendalltau(x, y, method="asymptotic").pvalue,
}
OF_CLASSES = {
    "welch_t": welch,
    "chi_squared": table_test,
    "info_gain": lambda x, y: table_test(x, y, lambda_="log-likelihood"),
}
OF_MANY = {"correlation": anova, "fisher": anova, "spearman": kruskal, "kendall": kruskal}


def on_known_rows(test, X, y):
    return [test(column[~np.isnan(column)], y[~np.isnan(column)]) for column in X.T]


@pytest.mark.parametrize(
    ("n_classes", "method", "test"),
    [(2, *pair) for pair in (OF_NUMBERS | OF_CLASSES).items()]
    + [(3, *pair) for pair in (OF_MANY | OF_CLASSES).items()],
)
def test_p_and_q_for_classes_are_scipys(n_classes, method, test):
    X, y, nominal = mixed_table(0, 400, 9, n_classes)
    X[:, 1::3] = X[:, 1::3].clip(-1, 2)
    X[:, 0] *= -1
    expected = np.array(on_known_rows(test, X, y))
    if method not in ("chi_squared", "info_gain"):
        expected[nominal] = on_known_rows(table_test, X[:, nominal], y)
    for is_sparse in (False, True):
        data = make_dataset(X, y, nominal=nominal, sparse=is_sparse)
        found = evidence(method, data)
        np.testing.assert_allclose(found.p, expected, rtol=1e-8)
        np.testing.assert_allclose(found.q, stats.false_discovery_control(expected), rtol=1e-8)
        rising = 0 if n_classes > 2 else 1 if data.target.positive else -1
        assert found.direction[:3].tolist() == [-rising, rising, 0]


@pytest.mark.parametrize("method", OF_NUMBERS)
def test_p_for_numbers_is_scipys(method):
    X, y, nominal = mixed_numbers(0, 200, 9)
    X[:, nominal] = np.nan_to_num(X[:, nominal])
    X[:, 0] *= -1
    expected = np.array(on_known_rows(OF_NUMBERS[method], X, y))
    of_labels = anova if method in ("correlation", "fisher") else kruskal
    expected[nominal] = [of_labels(y, X[:, column]) for column in nominal]
    for is_sparse in (False, True):
        found = evidence(method, make_numeric_dataset(X, y, nominal=nominal, sparse=is_sparse))
        np.testing.assert_allclose(found.p, expected, rtol=1e-8)
        assert found.direction[:3].tolist() == [-1, 1, 0]


@pytest.mark.parametrize("method", TESTED)
def test_whole_weights_are_counts(method):
    X, y, nominal = mixed_table(1, 60)
    copies = np.random.default_rng(0).integers(1, 4, 60)
    expected = evidence(method, make_dataset(X.repeat(copies, axis=0), y.repeat(copies), nominal=nominal)).p
    np.testing.assert_allclose(evidence(method, make_dataset(X, y, nominal=nominal, weights=copies)).p, expected, 1e-8)


def noise(kind):
    rng = np.random.default_rng(0)
    X, y, options = rng.normal(size=(150, 2000)), rng.random(150) < 0.25, {}
    if kind == "labels":
        return {"data": make_dataset(rng.integers(25, size=X.shape), y, nominal=range(2000))}
    if kind == "words":
        X, y = sparse.random_array((600, 10_000), density=0.02, rng=rng).ceil(), rng.random(600) < 0.1
    if kind == "groups":
        X, y, options = X[:50].repeat(6, axis=0), y[:50].repeat(6), {"groups": np.arange(50).repeat(6)}
    if kind == "weights":
        options = {"weights": rng.uniform(5, 50, 150)}
    return {"data": X, "target": y, **options, **({"steps": "balance(over)"} if kind == "balanced" else {})}


@pytest.mark.parametrize("kind", ["numbers", "labels", "words", "groups", "weights", "balanced"])
def test_small_p_values_are_as_rare_on_noise_as_they_claim(kind):
    for method, ranking in wl.rank(method=TESTED, **noise(kind)).by_method.items():
        p = ranking.evidence.p
        for level in (0.05, 0.01, 0.001):
            assert (p <= level).sum() <= stats.binom.ppf(0.9999, len(p), level), (method, level)
        # Exact p-values of small counts are coarse, so they may well be rarer than they claim.
        assert kind == "words" or (p <= 0.05).mean() > 0.01, method


def test_welchs_test_holds_on_skewed_noise_where_the_plain_one_does_not():
    rng = np.random.default_rng(0)
    X, y = rng.lognormal(size=(200, 5000)), np.arange(200) < 30
    most = stats.binom.ppf(0.9999, 5000, 0.001)
    assert (stats.ttest_ind(X[y], X[~y], equal_var=False).pvalue <= 0.001).sum() > most
    assert (evidence("welch_t", make_dataset(X, y)).p <= 0.001).sum() <= most


@pytest.mark.parametrize("method", TESTED)
def test_a_rare_word_that_tells_the_class_is_the_one_discovery(method):
    words = noise("words")
    X, y = words["data"].tolil(), words["target"]
    X[np.flatnonzero(y)[:25], 7] = 1
    assert wl.select(X, f"top({method}, fdr=0.01)", target=y).indices.tolist() == [7]


def test_fdr_keeps_the_columns_that_pass_and_k_the_best_of_them():
    X, y, _ = mixed_table(0, 300, 40, missing=0)
    data = make_dataset(X, y)
    passing = np.flatnonzero(stats.false_discovery_control(f_classif(X, y)[1]) <= 0.05)
    assert 2 < len(passing) < 10
    assert wl.select(data, "top(fisher, fdr=0.05)").indices.tolist() == passing.tolist()
    assert wl.select(data, wl.methods.Top(f_classif, fdr=0.05)).indices.tolist() == passing.tolist()
    assert wl.select(data, "top(fisher, fdr=0.05, k=2)").indices.tolist() == [0, 1]
    forced = wl.select(data, "top(fisher, fdr=0.05)", keep="c40")
    assert forced.indices.tolist() == [*passing, 39]
    assert forced.choice.reasons[38] == "does not have a q of at most 0.05"


def test_fdr_needs_a_test():
    data = make_dataset(*mixed_table(0, missing=0)[:2])
    with pytest.raises(wl.InputError, match="relieff has no test"):
        wl.select(data, "top(relieff, fdr=0.05)")
    with pytest.raises(wl.InputError, match="gave none"):
        wl.select(data, wl.methods.Top(lambda X, y: X.var(axis=0), fdr=0.05))
    with pytest.raises(wl.InputError, match="outside 0 to 1"):
        wl.rank(data, lambda X, y: f_classif(X, y)[::-1])


@pytest.mark.parametrize("method", TESTED)
def test_columns_with_nothing_to_test_have_a_p_of_1(method):
    X = np.array([[1, np.nan, 5, 0], [1, np.nan, np.nan, 0], [1, np.nan, 6, 0], [1, np.nan, np.nan, 0]])
    found = evidence(method, make_dataset(X, [0, 1, 0, 1], nominal=[3]))
    assert (found.p.tolist(), found.direction.tolist()) == ([1] * 4, [0] * 4)


def test_rank_shows_the_test_in_every_form(capsys):
    ranked = wl.rank("builtin:wdbc", "welch_t")
    best, frame = ranked.names.index(ranked.ranked[0]), ranked.to_frame()
    assert list(frame.columns) == ["column", "rank", "welch_t", "direction", "p", "q"]
    assert (frame["direction"][0], frame["p"][0], frame["q"][0]) == (1, ranked.p[best], ranked.q[best])
    assert f"{ranked.q[best]:#.4g}" in repr(ranked)
    assert pickle.loads(pickle.dumps(ranked)).p.tolist() == ranked.p.tolist()
    assert run(["rank", "builtin:wdbc", "-m", "variance", "-m", "welch_t", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["q"] == {"welch_t": dict(zip(ranked.names, ranked.q, strict=True))}
    several = wl.rank("builtin:wdbc", ["variance", "welch_t"])
    assert list(several.to_frame().columns)[-3:] == ["welch_t direction", "welch_t p", "welch_t q"]
    assert np.isnan(several.p[0]).all()


def test_no_test_is_run_until_it_is_asked_for():
    code = (
        "import sys, winnowlab as wl; wl.rank([[1, 2], [2, 1], [3, 3]], 'welch_t', target=[0, 1, 1]).scores;"
        "sys.exit('winnowlab.rankers.hypotheses.run' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
