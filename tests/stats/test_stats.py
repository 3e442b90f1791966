"""The statistics beside SciPy's and their definitions, and what they make of bad input."""

import itertools
import math
import subprocess
import sys

import numpy as np
import pytest
import scipy.stats

from winnowlab import stats
from winnowlab.core.errors import InputError


def planted(seed, means=(0.5, 0.9, 0.5, 0.7, 0.9), n_rows=12):
    """Columns with exactly these means, and one spread."""
    noise = np.random.default_rng(seed).normal(0, 0.02, n_rows)
    return np.column_stack([mean + np.roll(noise, shift) for shift, mean in enumerate(means)])


@pytest.mark.parametrize("seed", range(5))
def test_friedman_equals_scipy_with_ties(seed):
    table = np.random.default_rng(seed).integers(0, 4, (9, 5))
    ours, theirs = stats.friedman(table), scipy.stats.friedmanchisquare(*table.T)
    assert (ours.statistic, ours.p) == pytest.approx((theirs.statistic, theirs.pvalue))
    assert stats.friedman(table, False).mean_ranks == pytest.approx(scipy.stats.rankdata(table, axis=1).mean(axis=0))
    assert stats.iman_davenport(table).statistic == pytest.approx(8 * ours.statistic / (9 * 4 - ours.statistic))


def test_nemenyi_has_demsars_value_and_joins_longest_runs():
    assert stats.nemenyi(np.zeros((14, 4))) == pytest.approx(1.25, abs=0.005)
    assert stats.nemenyi_cliques([3.0, 1.0, 2.0, 2.5, 9.0], 1.0) == [[1, 2], [2, 3, 0]]


@pytest.mark.parametrize(
    ("n_pairs", "decimals", "method"), [(3, 9, "exact"), (20, 9, "exact"), (20, 0, "approx"), (60, 9, "approx")]
)
def test_wilcoxon_equals_scipy(n_pairs, decimals, method):
    a, b = np.random.default_rng(n_pairs).normal(0, 2, (2, n_pairs)).round(decimals)
    result = stats.wilcoxon(a, b)
    assert result.p == pytest.approx(scipy.stats.wilcoxon(a, b, method=method, correction=True).pvalue)
    assert result.exact == (method == "exact")


def test_holm_and_its_families():
    assert stats.holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])
    pairs = stats.wilcoxon_holm(planted(0, (0.1, 0.5, 0.9)), control=1)
    assert [(pair.a, pair.b) for pair in pairs] == [(0, 1), (2, 1)]
    assert [pair.holm_p for pair in pairs] == [stats.smallest_holm_p(12, 2)] * 2 == [2 / 2**11] * 2


def test_effect_sizes():
    a, b = [1, 2, 3, 4], [2, 2, 6]
    assert stats.cliffs_delta(a, b) == pytest.approx(np.sign(np.subtract.outer(a, b)).mean())
    assert stats.cohens_d(a, b) == pytest.approx(scipy.stats.ttest_ind(a, b).statistic * math.sqrt(1 / 4 + 1 / 3))
    assert (stats.cohens_d([0.1] * 3, [0.1] * 7), stats.cohens_d([0.1] * 3, [0.2] * 3)) == (0, -math.inf)
    assert [stats.cliffs_magnitude(delta) for delta in (0.1, -0.147, 0.4, 1)] == [
        "negligible",
        "small",
        "medium",
        "large",
    ]
    assert [stats.cohens_magnitude(d) for d in (0.19, -0.2, 0.5, 0.8)] == ["negligible", "small", "medium", "large"]


@pytest.mark.parametrize("seed", range(3))
def test_scott_knott_finds_planted_groups(seed):
    table = planted(seed)
    assert stats.scott_knott(table).tolist() == [3, 1, 3, 2, 1]
    assert stats.scott_knott(table, higher_is_better=False).tolist() == [1, 3, 1, 2, 3]
    for variant in ("parametric", "parametric_all_pairs", "nonparametric"):
        assert stats.scott_knott_esd(table, variant=variant).tolist() == [3, 1, 3, 2, 1]
    assert stats.double_scott_knott([table, table / 2, table + 5]).groups.tolist() == [3, 1, 3, 2, 1]
    table[:4, 3] = np.nan
    assert stats.scott_knott(table).tolist() == stats.scott_knott_esd(table).tolist() == [3, 1, 3, 2, 1]


def test_corrected_t_test_widens_the_plain_one():
    a, b = np.random.default_rng(0).normal(0.8, 0.05, (2, 30))
    plain, uncorrected = scipy.stats.ttest_rel(a, b), stats.corrected_t_test(a, b, 0)
    assert (uncorrected.statistic, uncorrected.p) == pytest.approx((plain.statistic, plain.pvalue))
    assert (uncorrected.lower, uncorrected.upper) == pytest.approx(tuple(plain.confidence_interval()))
    assert stats.corrected_t_test(a, b, 1 / 9).statistic == pytest.approx(plain.statistic / math.sqrt(1 + 30 / 9))
    assert (stats.corrected_t_test(a, a, 1 / 9).p, stats.corrected_t_test(a + 0.1, a, 1 / 9).p) == (1, 0)


def test_subset_indices_follow_their_definitions():
    rng = np.random.default_rng(0)
    selected = np.array([rng.permutation(10) < 4 for _ in range(6)])
    shared = np.array([np.sum(a & b) for a, b in itertools.combinations(selected, 2)])
    assert stats.kuncheva(selected) == pytest.approx(np.mean((shared * 10 - 16) / (4 * 6)))
    assert stats.jaccard(selected) == pytest.approx(np.mean(shared / (8 - shared)))
    assert stats.jaccard(np.zeros((3, 4))) == 1
    random, fixed = stats.stability(selected), stats.stability([selected[0]] * 6)
    assert random.lower < random.value < random.upper < fixed.lower == 1
    assert stats.compare_stability(random, fixed) < 0.001
    assert stats.compare_stability(fixed, fixed) == 1


def test_stability_says_why_it_is_undefined():
    result = stats.stability(np.ones((3, 4)))
    assert math.isnan(result.value)
    assert result.undefined == "every run chose all the features"


@pytest.mark.parametrize(
    ("function", "arguments", "cause"),
    [
        (stats.scott_knott, ([1, 2, 3],), "1 dimension"),
        (stats.scott_knott, ([[1, 2]],), "1 score"),
        (stats.scott_knott, ([[1, 2], [3]],), "rows of one length"),
        (stats.scott_knott, ([["a", "b"]],), "not numbers"),
        (stats.scott_knott, (np.eye(2), True, 5), "alpha is 5"),
        (stats.scott_knott_esd, (np.eye(2), True, "nonparametic"), "did you mean 'nonparametric'"),
        (stats.double_scott_knott, ([np.eye(2)],), "1 data set"),
        (stats.double_scott_knott, ([np.eye(2), np.eye(3)],), "different numbers of methods"),
        (stats.friedman, ([[1, np.nan], [2, 3]],), "missing"),
        (stats.friedman, ([[1], [2]],), "1 method"),
        (stats.wilcoxon, ([1, 2], [1, 2, 3]), "in pairs"),
        (stats.wilcoxon_holm, (np.eye(2), 2), "control is 2"),
        (stats.holm, ([0.5, 2],), "outside 0 to 1"),
        (stats.cliffs_delta, ([], [1]), "0 values"),
        (stats.cohens_d, ([1, np.inf], [1, 2]), "infinite"),
        (stats.corrected_t_test, ([1, 2], [2, 1], -1), "test_to_train"),
        (stats.stability, ([[0, 3], [1, 2]],), "not 0 and 1"),
        (stats.jaccard, ([[0, 1]],), "1 run"),
        (stats.kuncheva, ([[0, 1], [1, 1]],), "one size"),
    ],
)
def test_bad_input_names_its_cause(function, arguments, cause):
    with pytest.raises(InputError, match=cause):
        function(*arguments)


def test_importing_leaves_scipy_alone():
    subprocess.run([sys.executable, "-c", "import sys, winnowlab.stats; sys.exit('scipy' in sys.modules)"], check=True)
