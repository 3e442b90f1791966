"""Class shares for models that give only margins."""

import numpy as np

from winnowlab.core.arrays import Floats


def shares_of_margins(margins: Floats) -> Floats:
    """Shares that order rows and classes as the margins do. A sigmoid would round all large margins to a tie.

    Classes run along the last axis. A single margin is that of the second of two.
    """
    by_class = np.moveaxis(margins, -1, 0)  # NumPy is slow along a short last axis.
    by_class = np.concatenate([-by_class, by_class]) if len(by_class) == 1 else np.ascontiguousarray(by_class)
    shares = np.abs(by_class)
    shares += 1
    np.divide(0.5, shares, out=shares)
    np.abs(np.subtract(by_class > 0, shares, out=shares), out=shares)
    shares /= shares.sum(axis=0)
    return np.moveaxis(shares, 0, -1)
