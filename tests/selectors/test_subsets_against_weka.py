import numpy as np
import pytest

from tests.objectives.subset_oracles import cfs_merit
from tests.support import WEKA_SETS, make_context, needs_shared, weka_reference
from winnowlab.catalog.resolve import resolve
from winnowlab.core.subsets import Moves
from winnowlab.objectives.cfs import CfsObjective
from winnowlab.objectives.consistency import ConsistencyObjective
from winnowlab.selectors.base import SelectionMethod

pytestmark = [needs_shared, pytest.mark.parametrize("name", WEKA_SETS)]

SEARCHES = {"bestfirst": "best_first", "greedy_forward": "forward", "greedy_backward": "backward"}


def choose(text, data):
    return resolve(text, SelectionMethod).choose(data, make_context())


def positions(reference, features):
    return sorted(reference["features"].index(feature) for feature in features)


@pytest.mark.parametrize("search", SEARCHES)
def test_cfs_equals_weka(name, search):
    reference, data = weka_reference(name)
    expected = reference["subsets"][f"cfs_{search}"]
    if name == "weather-nominal":
        # Windy is exactly independent of humidity. Weka takes the two for duplicates; here it is locally predictive.
        assert expected["features"] == ["outlook", "humidity"]
        merit = cfs_merit(data, [0, 2, 3])
        expected |= {"features": ["outlook", "humidity", "windy"], "merit": merit}
    for local, prefix in [(False, "search_"), (True, "")]:
        choice = choose(f"cfs(search={SEARCHES[search]}, locally_predictive={local})", data)
        assert choice.columns.tolist() == positions(reference, expected[f"{prefix}features"])
        assert choice.trace.scores[choice.trace.path[-1]] == pytest.approx(expected[f"{prefix}merit"], abs=1e-9)


@pytest.mark.parametrize("search", ["bestfirst", "greedy_forward"])
def test_consistency_finds_wekas_subset_and_goes_on_to_full_consistency(name, search):
    reference, data = weka_reference(name)
    expected = reference["subsets"][f"consistency_{search}"]
    choice = choose(f"consistency(search={SEARCHES[search]})", data)
    found = [column for column in choice.columns if not choice.reasons[column].startswith("added")]
    assert found == positions(reference, expected["features"])
    merits = ConsistencyObjective(data).score(Moves.of([], [found, choice.columns])).overall
    assert merits == pytest.approx([expected["merit"], reference["all_features_merit"]["consistency"]], abs=1e-9)


def test_cfs_merit_of_all_columns_differs_only_where_weka_takes_independent_ones_for_duplicates(name):
    reference, data = weka_reference(name)
    objective, columns = CfsObjective(data), np.arange(data.n_features)
    merit = objective.score(Moves.of(columns, [[]])).overall[0]
    n_independent = sum(objective.links(a)[objective.places[b]] == 0 for a in columns for b in range(a))
    total = objective.relevance.sum()
    as_weka = total / np.sqrt((total / merit) ** 2 + 2 * n_independent)
    assert as_weka == pytest.approx(reference["all_features_merit"]["cfs"], abs=1e-9)
