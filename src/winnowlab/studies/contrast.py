"""How each method fares in a second collection, against a first."""

from collections.abc import Iterator, Sequence

from winnowlab.studies.summary import CollectionSummary, Contrast, Shift


def contrasts(names: Sequence[str], collections: Sequence[CollectionSummary], measure: str) -> Iterator[Contrast]:
    """One for each learner. There are none if a part was run that lacks one of the two collections."""
    by_name = {collection.name: collection for collection in collections}
    if not names or not by_name.keys() >= set(names):
        return
    first, second = names
    for before, after in zip(by_name[first].standings, by_name[second].standings, strict=True):
        later = {place.method: place for place in after.places}
        shifts = tuple(
            Shift(place.method, (place.group, other.group), (place.score, other.score))
            for place in before.places
            if (other := later.get(place.method))
        )
        if shifts and before.measure == measure:
            yield Contrast((first, second), before.learner, measure, shifts)
