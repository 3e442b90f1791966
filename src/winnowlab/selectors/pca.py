"""Principal components of the correlation matrix."""

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.errors import InputError, counted
from winnowlab.core.method import Takes, param
from winnowlab.core.seeds import generator
from winnowlab.data.dataset import Dataset
from winnowlab.data.views.encoding import Encoding
from winnowlab.data.views.standardised import Standardised
from winnowlab.selectors.base import FORCED, Choice, SelectionMethod, forced_columns
from winnowlab.selectors.projection import Projection
from winnowlab.selectors.sizes import Size, check_room, count_of
from winnowlab.steps.edits import names_of, taken_names, unused_names
from winnowlab.validation.context import Context

# Limits on the matrix that is decomposed whole, and on the loadings: each keeps memory to a few gigabytes.
_LARGEST_SIDE = 8_000
_MOST_LOADINGS = 250_000_000
# Iteration is the quicker way to a few components of a matrix with a side this many times their number, or more.
_SIDE_PER_COMPONENT = 100
_ROUNDING = 1e-12


class Pca(SelectionMethod, name="pca"):
    """Make new columns: the leading principal components of the standardised ones. The target plays no part.

    Columns that are forced in stay as they are, beside the components of the others. A column's score is the share
    of its variance that the components hold.
    """

    takes = Takes.ANY_TARGET

    variance: float = param(default=0.95, above=0, at_most=1, doc="Keep the fewest components that hold this share.")
    k: Size | None = param(
        default=None, above=0, or_share=True, doc="A count, a share of the columns, or `log2`, in its place."
    )

    @property
    def uses_target(self) -> bool:
        return False

    def check(self, data: Dataset, context: Context) -> None:
        forced = forced_columns(data, context)
        check_room(self, self.k, data, context)
        n_outputs = len(_encoding(data, _inputs(data, forced)).sources)
        side, wanted = min(n_outputs, data.n_rows), self._wanted(data, forced)
        most = min(_MOST_LOADINGS // max(n_outputs, 1), side if side <= _LARGEST_SIDE else side // _SIDE_PER_COMPONENT)
        if (side if wanted is None else min(wanted, side)) > most:
            shape = f"{data.n_rows:,} rows and {n_outputs:,} encoded columns"
            raise InputError(f"pca can find at most {most:,} components of {shape}; give k, or select columns first")

    def choose(self, data: Dataset, context: Context) -> Choice:
        forced = forced_columns(data, context)
        inputs, wanted = _inputs(data, forced), self._wanted(data, forced)
        reasons = np.where(data.constant, "constant", "the forced columns fill k").astype(object)
        reasons[forced] = FORCED
        if wanted == 0 or len(inputs) == 0:
            return Choice(forced, reasons.tolist(), summary="No column is left to make components of.")
        encoding = _encoding(data, inputs)
        eigenvalues, loadings = self._components(Standardised.to_length_one(data, encoding), wanted)
        count = loadings.shape[1]
        names = unused_names((f"PC{number + 1}" for number in range(count)), taken_names(data), "_")
        owners, of_inputs = encoding.sources, encoding._replace(sources=inputs.searchsorted(encoding.sources))
        passed, used = names_of(data, forced), names_of(data, inputs)
        projection = Projection(passed, used, tuple(names), of_inputs, loadings, eigenvalues)
        held = np.einsum("ij,ij,j->i", loadings, loadings, eigenvalues[:count])
        scores = np.bincount(owners, held / np.bincount(owners)[owners], data.n_features).astype(np.float64)
        scores[forced], reasons[inputs] = np.nan, "goes into the components"
        summary = (
            f"Made {counted(count, 'new column')} out of {len(inputs):,}: "
            f"principal components that hold {held.mean():.1%} of their variance."
        )
        return Choice(np.sort(np.append(forced, inputs)), reasons.tolist(), scores, summary, projection=projection)

    def _wanted(self, data: Dataset, forced: Ints) -> int | None:
        return None if self.k is None else count_of(self.k, data.n_features) - len(forced)

    def _components(self, table: Standardised, wanted: int | None) -> tuple[Floats, Floats]:
        """Eigenvalues and loadings, from the products of the columns or of the rows, whichever are fewer."""
        n_outputs, n_rows = table.n_outputs, len(table.row_scales)
        by_rows = n_rows < n_outputs
        if wanted and wanted * _SIDE_PER_COMPONENT <= min(n_rows, n_outputs):
            values, vectors = _leading_eigenvectors(table, by_rows, wanted)
        else:
            values, vectors = np.linalg.eigh(table.row_products() if by_rows else table.products(table))
        values, vectors = np.maximum(values[::-1], 0.0), vectors[:, ::-1]
        # Each standardised column has variance 1.
        enough = int(np.searchsorted(values.cumsum() / n_outputs, self.variance - _ROUNDING)) + 1
        count = min(wanted or enough, np.count_nonzero(values > _ROUNDING * values[0]))
        vectors = vectors[:, :count]
        loadings = table.combine_rows(vectors / np.sqrt(values[:count])) if by_rows else vectors.copy()
        return values, _with_fixed_signs(loadings)


def _inputs(data: Dataset, forced: Ints) -> Ints:
    return np.setdiff1d(np.flatnonzero(~data.constant), forced, assume_unique=True)


def _encoding(data: Dataset, inputs: Ints) -> Encoding:
    every = data.view(Encoding.fit).varying()
    return every.take(np.flatnonzero(np.isin(every.sources, inputs)))


def _leading_eigenvectors(table: Standardised, by_rows: bool, count: int) -> tuple[Floats, Floats]:
    """By Lanczos iteration, which needs only products with vectors. They come rising, as from `eigh`."""
    from scipy.sparse.linalg import LinearOperator, eigsh

    first, second = table.combine_rows, table.combine_outputs
    first, second, side = (first, second, len(table.row_scales)) if by_rows else (second, first, table.n_outputs)

    def multiply(vector: Floats) -> Floats:
        return second(first(vector.reshape(side, 1)))

    square = LinearOperator((side, side), matvec=multiply, dtype=np.float64)
    values, vectors = eigsh(square, count, v0=generator(0, "pca").normal(size=side))
    return values, vectors


def _with_fixed_signs(loadings: Floats) -> Floats:
    """Turn each component so that its largest loading, the first of equals, is positive."""
    for component in loadings.T:
        sizes = np.abs(component)
        component *= np.sign(component[np.argmax(sizes >= sizes.max() * (1 - 1e-6))])
    return loadings
