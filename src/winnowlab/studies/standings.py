"""Putting methods in order and in groups, by the tests that fit the number of data sets."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from winnowlab import stats
from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.errors import listing
from winnowlab.stats.ranks import mid_ranks
from winnowlab.studies.keys import Grouping
from winnowlab.studies.pairs import compare_pairs
from winnowlab.studies.summary import PARTS, Cell, DataSummary, MethodSummary, Omnibus, Place, Standing
from winnowlab.validation.measures.base import Measure

# Below this, Friedman's statistic is far from the distribution that its p-value assumes.
_LEAST_FOR_FRIEDMAN = 3
_MOST_NAMED = 4
_GROUPINGS = {"classic": "Scott-Knott", "esd": "Scott-Knott ESD", "esd_nonparametric": "non-parametric Scott-Knott ESD"}


class Rules(NamedTuple):
    grouping: Grouping
    alpha: float


def standing(
    methods: Sequence[MethodSummary], data: Sequence[DataSummary], learner: str, measure: Measure, rules: Rules
) -> Standing:
    name, alpha = str(measure), rules.alpha
    methods, data, cells, notes = _complete_table(methods, data, learner, name)
    heading = (learner, name, measure.higher_is_better, tuple(one.name for one in data))
    if not methods:
        return Standing(*heading, "", (), None, "", (), f"No method has a value of {name} on all the data.", notes)
    scores = [[cell.scores[name] for cell in row] for row in cells]
    means = np.array([[score.mean for score in row] for row in scores])
    replicates = [_defined_rows(np.array([score.replicates for score in row]).T) for row in scores]
    first_round = np.array([_groups(measure.sign * table, rules) for table in replicates])
    groups = first_round[0] if len(data) == 1 else _groups(-1.0 * first_round, rules)
    ranks = np.mean([mid_ranks(-measure.sign * row) for row in means], axis=0)
    places = [
        _place([row[at] for row in cells], int(groups[at]), means[:, at], first_round[:, at], float(ranks[at]))
        for at in range(len(methods))
    ]
    places.sort(key=lambda place: (place.group, place.mean_group, -measure.sign * place.score))
    omnibus = _omnibus(means, alpha) if len(data) >= _LEAST_FOR_FRIEDMAN and len(methods) > 1 else None
    by_split = [
        table if one.replicates == PARTS else _defined_rows(np.array([score.by_fold for score in row]).T)
        for one, table, row in zip(data, replicates, scores, strict=True)
    ]
    pair_test, pairs, pair_notes = compare_pairs(methods, means, data, by_split, alpha)
    can_test = len(methods) > 1 and any(len(table) > 1 for table in replicates)
    if len(methods) > 1:
        notes += (*_limits(data, replicates, omnibus, alpha), *pair_notes)
    grouping = _grouping_in_words(data, rules) if can_test else ""
    conclusion = _conclusion(places, methods, [one.name for one in data], measure, can_test)
    return Standing(*heading, grouping, tuple(places), omnibus, pair_test, pairs, conclusion, notes)


def _complete_table(
    methods: Sequence[MethodSummary], data: Sequence[DataSummary], learner: str, measure: str
) -> tuple[list[MethodSummary], list[DataSummary], list[list[Cell]], tuple[str, ...]]:
    """Leave out data sets on which no method has a score, and then methods that lack one."""
    scored = {
        one: {c.method: c for c in one.cells if c.learner == learner and not np.isnan(c.scores[measure].mean)}
        for one in data
    }
    kept_data = [one for one in data if scored[one]]
    kept = [method for method in methods if kept_data and all(method.label in scored[one] for one in kept_data)]
    left_out = [one.name for one in data if not scored[one]] + [m.label for m in methods if kept_data and m not in kept]
    notes = (f"Left out, as tasks failed or {measure} is undefined: {listing(left_out)}.",) if left_out else ()
    return kept, kept_data, [[scored[one][method.label] for method in kept] for one in kept_data], notes


def _defined_rows(table: Floats) -> Floats:
    return np.asarray(table[~np.isnan(table).any(axis=1)])


def _groups(table: Floats, rules: Rules) -> Ints:
    if len(table) < 2:
        return np.ones(table.shape[1], np.int64)
    if rules.grouping == "classic":
        return stats.scott_knott(table, alpha=rules.alpha)
    return stats.scott_knott_esd(table, variant="parametric" if rules.grouping == "esd" else "nonparametric")


def _place(cells: Sequence[Cell], group: int, means: Floats, groups: Ints, mean_rank: float) -> Place:
    stabilities = [cell.stability.value for cell in cells if not np.isnan(cell.stability.value)]
    return Place(
        method=cells[0].method,
        group=group,
        score=float(means.mean()),
        size=float(np.mean([cell.size for cell in cells])),
        stability=float(np.mean(stabilities)) if stabilities else np.nan,
        seconds=float(np.mean([cell.seconds for cell in cells])),
        groups_by_data=tuple(groups.tolist()),
        mean_group=float(groups.mean()),
        mean_rank=mean_rank,
    )


def _omnibus(means: Floats, alpha: float) -> Omnibus:
    friedman, iman_davenport = stats.friedman(means), stats.iman_davenport(means)
    difference = stats.nemenyi(means, alpha)
    return Omnibus(friedman.statistic, friedman.p, iman_davenport.statistic, iman_davenport.p, difference)


def _grouping_in_words(data: Sequence[DataSummary], rules: Rules) -> str:
    replicates = " or ".join(dict.fromkeys(one.replicates for one in data))
    if len(data) == 1:
        return f"{_GROUPINGS[rules.grouping]} over the {replicates}"
    return f"double {_GROUPINGS[rules.grouping]}: over the {replicates}, then over {len(data)} data sets"


def _limits(
    data: Sequence[DataSummary], replicates: Sequence[Floats], omnibus: Omnibus | None, alpha: float
) -> list[str]:
    notes = []
    if too_small := [one.name for one, table in zip(data, replicates, strict=True) if len(table) < 2]:
        notes.append(f"Too few test rows to tell methods apart on {listing(too_small)}.")
    if any(one.replicates in ("repeats", "splits") for one in data):
        notes.append("Repeats share their rows, so a data set's groups are finer than new data would support.")
    if omnibus is None:
        notes.append(f"Friedman's test is left out, as it needs {_LEAST_FOR_FRIEDMAN} data sets.")
    elif omnibus.p >= alpha:
        notes.append("Friedman's test finds no difference among the methods, so read the groups with care.")
    return notes


def _conclusion(
    places: Sequence[Place], methods: Sequence[MethodSummary], data: Sequence[str], measure: Measure, can_test: bool
) -> str:
    """An optimistic score never wins over an estimate."""
    honest = {method.label for method in methods if not method.optimistic}
    field = [place for place in places if place.method in honest] or places
    first, *rivals = [place for place in field if place.group == field[0].group]
    score = f"{first.score:.3g}" if 0 < abs(first.score) < 0.01 else f"{first.score:.3f}"
    leader = f"{first.method} ({measure} {score})"
    if len(field) == 1:
        return f"{first.method} has {measure} {score}."
    if not can_test:
        return f"{leader} comes first, but there are too few rows to tell the methods apart."
    if not rivals:
        return f"{leader} is alone in the best group."
    # Over a few data sets, the second round may not part even methods that stand in the same order on each.
    beaten = [place for place in rivals if np.less(first.groups_by_data, place.groups_by_data).all()]
    level = [place for place in rivals if place not in beaten]
    telling = [name for at, name in enumerate(data) if len({place.groups_by_data[at] for place in field}) > 1]
    if beaten:
        ahead = f"{leader} is ahead of {_named(beaten)} on each of the {len(data)} data sets"
        found = f"{ahead}, but so few do not part their groups." + f" It is level with {_named(level)}." * bool(level)
    elif len(rivals) + 1 < len(field):
        found = f"{leader} shares the best group with {_named(rivals)}."
    elif telling:
        differ = f"The methods differ on {listing(telling, _MOST_NAMED)}"
        return f"{differ}, but none is clearly better over all {len(data)} data sets; {leader} comes first."
    else:
        found = f"No method is clearly better than another; {leader} comes first."
    smallest = min([first, *level], key=lambda place: place.size)
    if all(place.size == smallest.size for place in [first, *level]):
        return found
    among = "Of those that are level" if beaten else "Of these"
    return f"{found} {among}, {smallest.method} keeps the fewest columns: {round(smallest.size, 1):,g}."


def _named(places: Sequence[Place]) -> str:
    return listing([place.method for place in places], _MOST_NAMED)
