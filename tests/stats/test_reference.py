"""The statistics beside R's, and beside Nogueira's own code."""

import json
import math

import numpy as np
import pytest

from tests.support import SHARED, needs_shared
from winnowlab import stats

pytestmark = needs_shared


def read(pattern):
    (path,) = (SHARED / "reference" / "stats").glob(f"{pattern}.json")
    return json.loads(path.read_text())


def close(expected):
    return pytest.approx(expected, rel=1e-7, abs=1e-9)


@pytest.fixture(params=range(1, 14))
def case(request):
    return read(f"case-{request.param:02}-*")


def test_scott_knott(case):
    groups = stats.scott_knott(case["values"], case["higher_is_better"])
    assert groups.tolist() == case["expected"]["scott_knott"]["groups"]


@pytest.mark.parametrize("variant", ["parametric", "parametric_all_pairs", "nonparametric"])
def test_scott_knott_esd(case, variant):
    expected = case["expected"][f"esd_{variant}"]["groups"]
    groups = stats.scott_knott_esd(case["values"], case["higher_is_better"], variant)
    if expected is None:  # R stops at equal constant columns, which belong together.
        columns = [tuple(column) for column in np.transpose(case["values"])]
        assert len(set(zip(columns, groups, strict=True))) == len(set(columns))
    else:
        assert groups.tolist() == expected


def test_rank_tests(case):
    values, expected = case["values"], case["expected"]
    friedman, f_test = stats.friedman(values, case["higher_is_better"]), stats.iman_davenport(values)
    assert friedman.mean_ranks.tolist() == close(expected["friedman"]["mean_ranks"])
    assert stats.nemenyi(values) == close(expected["nemenyi_cd"])
    if expected["friedman"]["statistic"] is None:
        assert (friedman.statistic, friedman.p, f_test.statistic, f_test.p) == (0, 1, 0, 1)
        return
    assert list(friedman[:3]) == close([expected["friedman"][key] for key in ("statistic", "df", "p")])
    statistic, *rest = (expected["iman_davenport"][key] for key in ("F", "df1", "df2", "p"))
    assert list(f_test) == close([math.inf if statistic is None else statistic, *rest])


@pytest.mark.parametrize("number", [1, 2, 3, 4, 5, 8, 9, 10, 11, 12])
def test_pairs(number):
    case = read(f"case-{number:02}-*")
    columns = np.transpose(case["values"])
    for pair, expected in zip(stats.wilcoxon_holm(case["values"]), case["expected"]["pairs"], strict=True):
        a, b = columns[pair.a], columns[pair.b]
        assert (case["treatments"][pair.a], case["treatments"][pair.b]) == (expected["a"], expected["b"])
        assert (pair.p, pair.holm_p) == close((expected["wilcoxon_p"], expected["holm_p"]))
        assert stats.wilcoxon(a, b).statistic == (expected["wilcoxon_v"] or 0)
        assert stats.wilcoxon(a, b).exact == bool(expected["wilcoxon_exact"])
        assert stats.cliffs_delta(a, b) == close(expected["cliffs_delta"])
        if expected["cohens_d"] is None:
            assert abs(stats.cohens_d(a, b)) == (0 if a[0] == b[0] else math.inf)
        else:
            assert stats.cohens_d(a, b) == close(expected["cohens_d"])


@pytest.mark.parametrize("name", ["double-4-by-8", "double-11-by-32"])
def test_double_scott_knott(name):
    case = read(name)
    result, expected = stats.double_scott_knott(case["datasets"], case["higher_is_better"]), case["expected"]
    assert result.first_round.tolist() == list(expected["first_round"].values())
    assert result.mean_ranks.tolist() == close(expected["mean_ranks"])
    assert result.groups.tolist() == expected["final"]["groups"]


def test_stability():
    for case in read("stability").values():
        expected = [case["expected"][key] for key in ("stability", "lower", "upper", "variance")]
        assert list(stats.stability(case["selected"])[:4]) == close(expected)
