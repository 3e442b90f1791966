"""Making principal components out of any rows."""

import dataclasses
from typing import Any, Self

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import Matrix
from winnowlab.data.views.encoding import Encoding
from winnowlab.data.views.standardised import Standardised
from winnowlab.steps.base import Transform
from winnowlab.steps.by_column import finite
from winnowlab.steps.edits import dense, with_more_columns


@dataclasses.dataclass(frozen=True, eq=False)
class Projection(Transform):
    """Gives the `passed` columns as they are, and then the components."""

    passed: tuple[str, ...]
    inputs: tuple[str, ...]
    components: tuple[str, ...]
    encoding: Encoding  # of the inputs
    loadings: Floats  # encoded columns x components; each component has length 1
    eigenvalues: Floats  # falling; those of components that were not kept too, where they were computed

    def apply(self, data: Dataset) -> Dataset:
        inputs = data.take_columns(data.positions(self.inputs))
        made = Standardised.of(inputs, self.encoding, np.ones(data.n_rows)).combine_outputs(self.loadings)
        passed = dense(data.take_columns(data.positions(self.passed)))
        return with_more_columns(passed, Matrix.from_dense(made), self.components)

    def state(self) -> dict[str, Any]:
        return {
            "passed": list(self.passed),
            "inputs": list(self.inputs),
            "components": list(self.components),
            "encoding": self.encoding.state(),
            "loadings": self.loadings.tolist(),
            "eigenvalues": self.eigenvalues.tolist(),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        passed, inputs, components = (tuple(map(str, state[key])) for key in ("passed", "inputs", "components"))
        encoding = Encoding.from_state(state["encoding"])
        # Kernels trust these numbers, and a saved file may have been edited.
        sources, *_, deviations = finite(encoding).reshape(len(encoding), len(encoding.sources))
        if not ((sources >= 0) & (sources < len(inputs)) & (deviations > 0)).all():
            raise ValueError("the components do not fit their input columns")
        loadings = finite(state["loadings"]).reshape(len(sources), len(components))
        return cls(passed, inputs, components, encoding, loadings, finite(state["eigenvalues"]))
