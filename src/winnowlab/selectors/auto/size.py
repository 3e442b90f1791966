"""How many columns of an order to keep, given how they cross-validate and how they rank among their shadows."""

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.selectors.auto.reach import Reach
from winnowlab.selectors.cv_size import Tried, standard_errors

# In standard errors over the folds.
_SLIGHT, _CLEAR = 1.0, 3.0
# With fewer likely columns than this, the signal lies in a handful, and what follows the sure ones is mostly noise.
_HANDFUL = 20
# By luck, about so many columns fall on the wrong side of the first shadow.
_BY_LUCK = 2
# On up to so many rows the folds are too small to overrule the shadows, and their curve is smoothed over one or two
# doublings of the size. On more rows they are trusted ever more, and twice as soon where only a handful matter.
_FEW_ROWS = 400


def best_size(tried: Tried, reach: Reach, n_rows: int) -> tuple[int, str]:
    """The size that is worth most, and why. One that reaches down among the shadows must be clearly so."""
    sizes, distrust = tried.sizes, _FEW_ROWS / n_rows
    if reach.likely < _HANDFUL:
        likely, lead, distrust = min(reach.likely, reach.sure + _BY_LUCK), _CLEAR, distrust / 2
    else:
        likely, lead = reach.likely, _SLIGHT
        tried = tried._replace(scores=_smoothed(tried.scores, sizes, min(distrust, 2)))
    fewest = min((reach.sure - _BY_LUCK) * min(distrust, 1), sizes[-1])
    worth = np.where(sizes >= fewest, tried.worth, -np.inf)
    is_likely = sizes <= max(likely, sizes[np.isfinite(worth)][0])
    safe = np.where(is_likely, worth, -np.inf).argmax()
    is_clear = worth - worth[safe] > lead * standard_errors(tried.scores - tried.scores[safe])
    best = np.where(is_likely | is_clear, worth, -np.inf).argmax()
    if best > tried.worth.argmax():
        why = "they beat shuffled copies of the columns, and the rows are too few to show that some can go"
    elif best < worth.argmax():
        why = "further ones rank among shuffled copies of the columns, and add nothing clear in cross-validation"
    else:
        why = "fewer do worse in cross-validation" + ", and more add next to nothing" * bool(best < len(sizes) - 1)
    return int(sizes[best]), why


def _smoothed(scores: Floats, sizes: Ints, doublings: float) -> Floats:
    """Each fold's curve by local lines, lest one lucky size win. None passes a size that is best in every fold."""
    offsets = np.log2(sizes) - np.log2(sizes)[:, np.newaxis]
    weights = np.exp(-0.5 * (offsets / doublings) ** 2)
    weights *= (weights * offsets**2).sum(1, keepdims=True) - offsets * (weights * offsets).sum(1, keepdims=True)
    weights += 1e-9 * np.eye(len(sizes))  # A size without near ones stays as it is.
    smooth = np.minimum(weights / weights.sum(1, keepdims=True) @ scores, best := scores.max(axis=0))
    return np.where((scores == best).all(axis=1, keepdims=True), scores, smooth)
