"""Class shares for models that give only margins."""

import numpy as np

from winnowlab.core.arrays import Floats


def shares_of_margins(margins: Floats) -> Floats:
    """Shares that order rows and classes as the margins do. A sigmoid would round all large margins to a tie.

    Classes run along the last axis. A single margin is that of the second of two.
    """
    margins = np.concatenate([-margins, margins], axis=-1) if margins.shape[-1] == 1 else margins
    tail = 0.5 / (1 + abs(margins))
    shares = np.where(margins > 0, 1 - tail, tail)
    return np.asarray(shares / shares.sum(axis=-1, keepdims=True))
