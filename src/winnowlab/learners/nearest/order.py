"""Close calls among shortlisted points, settled by exact distances, whatever the layout of the rows."""

from typing import Any

import numpy as np
from numba.extending import overload

from winnowlab.core.arrays import Indices
from winnowlab.core.jit import helper
from winnowlab.learners.nearest.dense import DensePoints, exact_dense
from winnowlab.learners.nearest.shortlist import Shortlist, Slack, blur, tied_up_to
from winnowlab.learners.nearest.sparse import SparsePoints, estimate_sparse, exact_sparse
from winnowlab.learners.nearest.table import TabulatedPoints, estimate_tabulated, exact_tabulated

Points = DensePoints | SparsePoints | TabulatedPoints

_UNKNOWN = -1.0


def by_layout(helpers: dict[type, Any]) -> Any:
    """One helper from several, chosen by the type of the first argument when a kernel is compiled."""

    def either(points: Points, *rest: Any) -> None:
        raise NotImplementedError("only kernels call this")

    @overload(either, strict=False, jit_options={"forceinline": True, "_nrt": False})  # type: ignore[untyped-decorator]
    def choose(points: Any, *rest: Any) -> Any:
        chosen = helpers[points.instance_class]
        return lambda points, *rest: chosen(points, *rest)

    return either


exact_distance = by_layout({DensePoints: exact_dense, SparsePoints: exact_sparse, TabulatedPoints: exact_tabulated})
estimate_line = by_layout({SparsePoints: estimate_sparse, TabulatedPoints: estimate_tabulated})


@helper
def put_nearest_first(
    points: Points, query: int, axes: Indices, squared: bool, found: Shortlist, count: int, k: int, slack: Slack
) -> int:
    """Move a shortlist's k nearest to its front, in order, equals by their number. Returns how many there are.

    An insertion sort that asks for exact distances only where two estimates are too close to tell.
    """
    kept = 0
    for candidate in range(count):
        point, estimate, exact = found.points[candidate], found.estimates[candidate], _UNKNOWN
        width = blur(estimate, slack)
        slot = np.uint64(kept)
        while slot > 0:
            ahead = slot - np.uint64(1)
            if found.estimates[ahead] < estimate - width:
                break
            if found.estimates[ahead] <= estimate + width:
                if exact == _UNKNOWN:
                    exact = exact_distance(points, query, np.int64(point), axes, squared)
                if found.exact[ahead] == _UNKNOWN:
                    found.exact[ahead] = exact_distance(points, query, np.int64(found.points[ahead]), axes, squared)
                rival = found.exact[ahead]
                tied = max(exact, rival) <= tied_up_to(min(exact, rival), squared)
                if found.points[ahead] < point if tied else rival < exact:
                    break
            found.points[slot], found.estimates[slot] = found.points[ahead], found.estimates[ahead]
            found.exact[slot] = found.exact[ahead]
            slot = ahead
        found.points[slot], found.estimates[slot], found.exact[slot] = point, estimate, exact
        kept = min(kept + 1, k)
    return kept
