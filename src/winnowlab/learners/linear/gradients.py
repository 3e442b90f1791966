"""Conjugate gradients, with a preconditioner and a rule for stopping that the caller gives."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats

Linear = Callable[[Floats], Floats]


class Progress(NamedTuple):
    n_steps: int
    gain: float  # twice the fall of the quadratic so far
    last_gain: float
    share_left: float  # of the residual's length, as the preconditioner measures it
    residual: Floats


def inner(a: Floats, b: Floats) -> float:
    """Not by BLAS, whose last bits depend on its threads."""
    return float(np.einsum("ij,ij->", a, b))


def conjugate_gradients(
    times: Linear, precondition: Linear, right: Floats, is_enough: Callable[[Progress], bool]
) -> tuple[Floats, Progress]:
    """The x for which `times(x)` is `right`, as nearly as is enough."""
    solution, residual = np.zeros_like(right), right.copy()
    progress = Progress(0, 0.0, 0.0, 0.0, residual)
    direction = precondition(residual)
    size = first_size = inner(residual, direction)
    while size > 0:
        image = times(direction)
        bend = inner(direction, image)
        if not bend > 0:
            break
        length = size / bend
        solution += length * direction
        residual -= length * image
        scaled = precondition(residual)
        gain, size, size_before = length * size, inner(residual, scaled), size
        share_left = (max(size, 0) / first_size) ** 0.5
        progress = Progress(progress.n_steps + 1, progress.gain + gain, gain, share_left, residual)
        if is_enough(progress):
            break
        direction = scaled + size / size_before * direction
    return solution, progress
