"""The least estimates of 32 queries, one query in each lane: rung r holds each one's r-th least. Nothing branches."""

from winnowlab.core.jit import helper
from winnowlab.core.lanes import WIDTH, Lanes, Singles, farther, load, nearer, spread, store
from winnowlab.learners.nearest.dense import Four

# Above every estimate. Unlike infinity, it stays a number when it is tagged or multiplied by 0.
FAR = 2.0**126


@helper
def clear(ladder: Singles, n_rungs: int) -> None:
    for number in range(n_rungs):
        store(ladder, number * WIDTH, spread(FAR))


@helper
def rung(ladder: Singles, number: int) -> Lanes:
    return load(ladder, number * WIDTH)


@helper
def insert_four(ladder: Singles, n_rungs: int, estimates: Four) -> None:
    """Each rung keeps the lesser, and hands on the other."""
    a, b, c, d = estimates
    for number in range(n_rungs - 1):
        kept = rung(ladder, number)
        kept, a = nearer(kept, a), farther(kept, a)
        kept, b = nearer(kept, b), farther(kept, b)
        kept, c = nearer(kept, c), farther(kept, c)
        kept, d = nearer(kept, d), farther(kept, d)
        store(ladder, number * WIDTH, kept)
    store(ladder, (n_rungs - 1) * WIDTH, nearer(rung(ladder, n_rungs - 1), nearer(nearer(a, b), nearer(c, d))))


@helper
def insert_copies(ladder: Singles, n_rungs: int, estimates: Lanes, copies: int) -> None:
    """What is greater moves down by `copies` rungs."""
    for number in range(n_rungs - 1, -1, -1):
        arriving = farther(rung(ladder, number - copies), estimates) if number >= copies else estimates
        store(ladder, number * WIDTH, nearer(rung(ladder, number), arriving))
