"""How much binned columns tell about the target, alone and in pairs, and about each other."""

from winnowlab.core.arrays import Floats, Indices
from winnowlab.data.dataset import Dataset
from winnowlab.data.views.entropies import Entropies, crossed
from winnowlab.data.views.even_bins import even_bins, target_bins

# Less information than this is what rounding leaves of none.
_ROUNDING = 1e-12


class Information:
    """The mutual informations that greedy criteria are made of, for every column at once."""

    def __init__(self, data: Dataset, n_bins: int) -> None:
        self.entropies, self.target = Entropies(data, even_bins(data, n_bins)), target_bins(data, n_bins)
        self.relevance = self._about(self.target)

    def shared_with(self, column: int) -> Floats:
        """I(each; column)."""
        return self._about(self.entropies.rows_of(column))

    def jointly_with(self, column: int) -> Floats:
        """I(each, column; target)."""
        entropies, own = self.entropies, self.entropies.rows_of(column)
        uncertainty = entropies.with_groups(crossed(own, self.target)) - entropies.with_groups(own)
        return entropies.of_groups(self.target) - uncertainty

    def _about(self, groups: Indices) -> Floats:
        shared = self.entropies.alone + self.entropies.of_groups(groups) - self.entropies.with_groups(groups)
        return shared * (shared > _ROUNDING)
