"""scikit-learn's support vector machine."""

from typing import Any, ClassVar, Literal

from winnowlab.core.method import param
from winnowlab.data.dataset import Dataset
from winnowlab.data.forecast import Quadratic
from winnowlab.learners.scikit import ScikitLearner


class Svm(ScikitLearner, name="svm"):
    """A support vector machine on standardised columns and numbers. Its class scores are not calibrated."""

    standardises: ClassVar[bool] = True

    kernel: Literal["rbf", "linear"] = param(default="rbf", doc="A Gaussian kernel, or a plain hyperplane.")
    c: float = param(default=1.0, above=0, doc="The cost of a row on the wrong side of the margin.")
    gamma: float | None = param(default=None, above=0, doc="The Gaussian's sharpness; by default 1 / columns.")

    def cost(self, train: Dataset) -> Quadratic:
        return Quadratic.of_distances(train, effort=5)

    def make(self, class_names: list[str]) -> Any:
        return self._machine(regresses=False)

    def make_regressor(self) -> Any:
        return self._machine(regresses=True)

    def _machine(self, regresses: bool) -> Any:
        from winnowlab.learners.kernel_machine import KernelMachine

        return KernelMachine(self.kernel, self.c, self.gamma, regresses)
