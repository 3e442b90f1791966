"""Whether two subsets' scores differ by more than their folds do."""

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.stats.paired import corrected_t_test


def p_value(test: str, new: Floats, last: Floats, test_to_train: float) -> float:
    """Two-sided, over the folds in which both scores are defined. With under two of those, nothing is shown."""
    defined = np.isfinite(new) & np.isfinite(last)
    new, last = new[defined], last[defined]
    if len(new) < 2:
        return 1.0
    if test == "corrected":
        return corrected_t_test(new, last, test_to_train).p
    return _anova(new, last)


def _anova(new: Floats, last: Floats) -> float:
    from scipy.special import fdtrc

    difference, variance = new.mean() - last.mean(), new.var(ddof=1) + last.var(ddof=1)
    if variance == 0:
        return float(difference == 0)
    return float(fdtrc(1, 2 * len(new) - 2, len(new) * difference**2 / variance))
