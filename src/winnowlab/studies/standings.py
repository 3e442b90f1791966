"""Putting methods in order and in groups, by the tests that fit the number of data sets."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from winnowlab import stats
from winnowlab.core.arrays import Floats, Ints, mid_ranks
from winnowlab.core.errors import listing
from winnowlab.studies.conclusion import conclusion
from winnowlab.studies.keys import Grouping
from winnowlab.studies.pairs import compare_pairs
from winnowlab.studies.summary import PARTS, Cell, DataSummary, MethodSummary, Omnibus, Place, Standing
from winnowlab.validation.measures.base import Measure

# Below this, Friedman's statistic is far from the distribution that its p-value assumes.
_LEAST_FOR_FRIEDMAN = 3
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
    replicates = [_testable([score.replicates for score in row], one) for one, row in zip(data, scores, strict=True)]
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
        table if one.replicates == PARTS else _testable([score.by_fold for score in row], one)
        for one, table, row in zip(data, replicates, scores, strict=True)
    ]
    pair_test, pairs, pair_notes = compare_pairs(methods, means, data, by_split, alpha)
    can_test = len(methods) > 1 and any(len(table) > 1 for table in replicates)
    if len(methods) > 1:
        notes += (*_limits(data, replicates, omnibus, alpha), *pair_notes)
    grouping = _grouping_in_words(data, rules) if can_test else ""
    found = Standing(*heading, grouping, tuple(places), omnibus, pair_test, pairs, "", notes)
    optimistic = {method.label for method in methods if method.optimistic}
    too_few = all(one.too_few_rows for one in data)
    return dataclasses.replace(found, conclusion=conclusion(found, optimistic, too_few, alpha))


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


def _testable(by_method: Sequence[Floats], data: DataSummary) -> Floats:
    """Replicates x methods, where every method has a score. No number of repeats makes up for too few rows."""
    table = np.transpose(by_method)
    return np.asarray(table[~np.isnan(table).any(axis=1) & (not data.too_few_rows)])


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
    if any(one.replicates in ("repeats", "splits") and not one.too_few_rows for one in data):
        notes.append("Repeats share their rows, so a data set's groups are finer than new data would support.")
    if omnibus is None:
        notes.append(f"Friedman's test is left out, as it needs {_LEAST_FOR_FRIEDMAN} data sets.")
    elif omnibus.p >= alpha:
        notes.append("Friedman's test finds no difference among the methods, so read the groups with care.")
    return notes
