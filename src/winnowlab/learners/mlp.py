"""scikit-learn's multilayer perceptron."""

import warnings
from typing import Any, ClassVar

from winnowlab.core.method import param
from winnowlab.learners.scikit import ScikitLearner


class Mlp(ScikitLearner, name="mlp"):
    """A neural network on standardised columns and numbers."""

    standardises: ClassVar[bool] = True

    units: int = param(default=32, at_least=1, doc="Units in each hidden layer.")
    layers: int = param(default=1, at_least=1, doc="Hidden layers.")
    penalty: float = param(default=1.0, at_least=0, doc="The strength of the L2 penalty.")
    iterations: int = param(default=100, at_least=1, doc="The most steps of L-BFGS, each on all rows.")

    def make(self, class_names: list[str]) -> Any:
        from sklearn.neural_network import MLPClassifier

        return self._network(MLPClassifier)

    def make_regressor(self) -> Any:
        from sklearn.neural_network import MLPRegressor

        return self._network(MLPRegressor)

    def _network(self, kind: Any) -> Any:
        # Stopping at `iterations` is meant. A filter for one fit alone would not be safe under threads.
        warnings.filterwarnings("ignore", "lbfgs failed to converge", module=r"sklearn\.neural_network")
        # The stochastic solvers swallow Ctrl-C, and would hand back a half-trained network.
        layers = (self.units,) * self.layers
        return kind(hidden_layer_sizes=layers, solver="lbfgs", alpha=self.penalty, max_iter=self.iterations)
