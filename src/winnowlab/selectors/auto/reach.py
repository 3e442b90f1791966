"""How far down an order the columns are better than noise, found by letting their shadows compete with them."""

from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Ints
from winnowlab.core.seeds import derive, generator
from winnowlab.data.dataset import Dataset
from winnowlab.data.shadows import with_shadows
from winnowlab.selectors.auto.orders import SCREENED, Orders

# A narrow table gets several shadows of each column, as one would leave much to luck.
_MOST_SHADOWS_EACH, _SHADOWS = 3, 400
_MOST_NOISE = 0.4


class Reach(NamedTuple):
    sure: int  # how many columns come before the first shadow
    likely: int  # the most columns of which, even with bad luck, well under half are noise

    @classmethod
    def of(cls, data: Dataset, order_name: str, forced: Ints, seed: int, deadline: float) -> "Reach":
        """Above any place in the order there are about as many columns of noise as shadows of one copy of the table."""
        varying = np.flatnonzero(~data.constant)
        n_each = min(max(_SHADOWS // len(varying), 1), _MOST_SHADOWS_EACH)
        both = with_shadows(data, np.tile(varying, n_each), generator(seed, "shadows"))
        order = Orders(both, forced, derive(seed, "shadows"), deadline).named(order_name)
        is_real = order[: min(SCREENED, len(varying) * (1 + n_each))] < data.n_features
        real, noise = is_real.cumsum(), (~is_real).cumsum() / n_each
        is_likely = noise + 2 * np.sqrt(noise) <= _MOST_NOISE * real
        return cls(int(real[noise == 0].max(initial=0)), int(real[is_likely].max(initial=0)))
