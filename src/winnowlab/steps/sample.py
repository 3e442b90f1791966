"""Training on fewer rows, for methods that would take too long on all."""

import numpy as np

from winnowlab.core.arrays import stable_order
from winnowlab.core.errors import counted
from winnowlab.core.method import param
from winnowlab.core.seeds import generator
from winnowlab.data.dataset import Dataset
from winnowlab.steps.base import Step
from winnowlab.steps.edits import noted


class Sample(Step, name="sample"):
    """Keep some training rows, drawn at random. Classes keep their shares, and each keeps a row."""

    rows: int = param(doc="how many rows stay", default=5000, at_least=2, kw_only=False)

    def fit(self, train: Dataset, seed: int) -> tuple[Dataset, None]:
        if train.n_rows <= self.rows:
            return train, None
        shuffled = generator(seed, self.name).permutation(train.n_rows)
        in_line = shuffled[stable_order(train.strata[shuffled])]
        sizes = np.bincount(train.strata)
        sizes = sizes[sizes > 0]
        firsts = sizes.cumsum() - sizes
        # Each stratum's first row, and then evenly spaced ones among the rest.
        rest, n_more = np.delete(in_line, firsts), max(self.rows - len(firsts), 0)
        spaced = rest[((np.arange(n_more) + 0.5) * len(rest) / max(n_more, 1)).astype(np.int64)]
        kept = train.take_rows(np.sort(np.concatenate((in_line[firsts], spaced))))
        return noted(kept, f"sample dropped {counted(train.n_rows - kept.n_rows, 'row')}."), None
