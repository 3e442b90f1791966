"""How much binned columns tell about the target, alone and in pairs, and about each other."""

from winnowlab.core.arrays import Floats, Ints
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
        entropies = self._entropies
        shared = self._shared(entropies.alone[column], entropies.with_column(entropies.every, column))
        entropies.retire(column)
        return shared

    def jointly_with(self, column: int, among: Ints | None = None) -> Floats:
        """I(each, column; target), perhaps only for some rising columns."""
        entropies, every = self._entropies, self._entropies.every
        is_few = among is not None and 2 * len(among) < len(every.columns)  # Else gathering them would not pay.
        scope = every.take(among) if among is not None and is_few else every
        uncertainty = entropies.with_column(scope, column, and_target=True) - entropies.with_column(scope, column)
        entropies.retire(column)
        return entropies.of_target - (uncertainty if among is None or is_few else uncertainty[among])

    def _shared(self, of_other: float, with_other: Floats) -> Floats:
        shared = self._entropies.alone + of_other - with_other
        return shared * (shared > _ROUNDING)
