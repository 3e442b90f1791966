"""A standing in a few sentences. It follows the groups, and says where the other tests do not bear them out."""

from collections.abc import Collection, Sequence

from winnowlab.core.errors import listing
from winnowlab.core.scores import score_text
from winnowlab.studies.summary import Place, Standing

_MOST_NAMED = 4


def conclusion(standing: Standing, optimistic: Collection[str], too_few_rows: bool, alpha: float) -> str:
    """An optimistic score never wins over an estimate."""
    field = [place for place in standing.places if place.method not in optimistic] or standing.places
    first, *rivals = [place for place in field if place.group == field[0].group]
    score = f"{standing.measure} {score_text(first.score)}"
    if too_few_rows or (len(field) > 1 and not standing.grouping):
        return "There are too few rows to judge the methods: their scores and their order may be luck."
    if len(field) == 1:
        return f"{first.method} has {score}."
    leader = f"{first.method} ({score})"
    behind = [place for place in rivals if _is_behind(place, first, standing, alpha)]
    telling = [name for at, name in enumerate(standing.data) if len({one.groups_by_data[at] for one in field}) > 1]
    if not rivals:
        sentences = [f"{leader} is alone in the best group."]
    elif behind or len(rivals) + 1 < len(field):
        but = f", though another test puts {_named(behind)} behind it" * bool(behind)
        sentences = [f"{leader} shares the best group with {_named(rivals)}{but}."]
    elif telling or _any_differ(field, standing, alpha):
        differ = f"The methods differ on {listing(telling, _MOST_NAMED)}" if telling else "Some methods differ"
        return f"{differ}, but none is clearly best overall; {leader} comes first."
    else:
        sentences = [f"No method is clearly better than another; {leader} comes first."]
    equals = [first, *(place for place in rivals if place not in behind)]
    smallest = min(equals, key=lambda place: place.size)
    if any(place.size > smallest.size for place in equals):
        size = f"{round(smallest.size, 1):,g}"
        size += f" ({standing.measure} {score_text(smallest.score)})" * (smallest is not first)
        sentences.append(f"Of {'the rest' if behind else 'these'}, {smallest.method} keeps the fewest columns: {size}.")
    if len(rivals) + 1 < len(field) and not _any_differ(field, standing, alpha):
        test = "Friedman's test" if standing.omnibus else "the t-test"
        sentences.append(f"The groups may be luck, as {test} finds no difference.")
    return " ".join(sentences)


def _is_behind(place: Place, first: Place, standing: Standing, alpha: float) -> bool:
    """By its group on every data set, by Nemenyi's test, or by the test of their pair on any data.

    Over a few data sets, the second round may not part even methods that stand in the same order on each.
    """
    if all(own < other for own, other in zip(first.groups_by_data, place.groups_by_data, strict=True)):
        return True
    omnibus, sign = standing.omnibus, 1 if standing.higher_is_better else -1
    if omnibus and omnibus.p < alpha and place.mean_rank - first.mean_rank > omnibus.critical_difference:
        return True
    leads = [
        sign * pair.difference.value * (1 if pair.first == first.method else -1) > 0
        for pair in standing.pairs
        if {pair.first, pair.second} == {first.method, place.method} and pair.holm_p < alpha
    ]
    return bool(leads) and all(leads)


def _any_differ(field: Sequence[Place], standing: Standing, alpha: float) -> bool:
    labels = {place.method for place in field}
    in_pairs = any(pair.holm_p < alpha and {pair.first, pair.second} <= labels for pair in standing.pairs)
    return in_pairs or bool(standing.omnibus and standing.omnibus.p < alpha)


def _named(places: Sequence[Place]) -> str:
    return listing([place.method for place in places], _MOST_NAMED)
