"""How much binned columns tell about the target, alone and in pairs, and about each other."""

from winnowlab.core.arrays import Floats
from winnowlab.data.dataset import Dataset
from winnowlab.data.views.entropies import Entropies
from winnowlab.data.views.even_bins import even_bins, target_bins

# Less information than this is what rounding leaves of none.
_ROUNDING = 1e-12


class Information:
    """The mutual informations that greedy criteria are made of, at once for all columns not yet asked about."""

    def __init__(self, data: Dataset, n_bins: int) -> None:
        self._entropies = entropies = Entropies(data, even_bins(data, n_bins), target_bins(data, n_bins))
        self.relevance = self._shared(entropies.of_target, entropies.with_target)

    def shared_with(self, column: int) -> Floats:
        """I(each; column)."""
        shared = self._shared(self._entropies.alone[column], self._entropies.with_column(column))
        self._entropies.retire(column)
        return shared

    def jointly_with(self, column: int) -> Floats:
        """I(each, column; target)."""
        uncertainty = self._entropies.with_column(column, and_target=True) - self._entropies.with_column(column)
        self._entropies.retire(column)
        return self._entropies.of_target - uncertainty

    def _shared(self, of_other: float, with_other: Floats) -> Floats:
        shared = self._entropies.alone + of_other - with_other
        return shared * (shared > _ROUNDING)
