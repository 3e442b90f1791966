"""Lists of different lengths, packed into one array."""

import numpy as np

from winnowlab.core.arrays import Ints


def take_runs(starts: Ints, chosen: Ints) -> tuple[Ints, Ints]:
    """Where the chosen runs of a packed array lie in it, and where they start once packed by themselves."""
    lengths = starts[chosen + 1] - starts[chosen]
    new_starts = np.concatenate(([0], np.cumsum(lengths)))
    return np.arange(new_starts[-1]) + np.repeat(starts[chosen] - new_starts[:-1], lengths), new_starts
