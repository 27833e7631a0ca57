"""An approximation of the RBF SVC whose time grows in step with the data."""

from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from scipy.optimize import minimize
from sklearn.utils._param_validation import Interval, StrOptions
from threadpoolctl import threadpool_limits

from reliefbench import parallel
from reliefbench.models.classical.kernel import Kernel, resolve_gamma, single
from reliefbench.models.classifier import POSITIVE, Classifier, TrainingData

_BLOCK_ROWS = 4096
MAX_ITERATIONS = 3000


class NystroemSVC(Classifier):
    """A linear SVC (squared hinge loss) on the Nyström map of the kernel with some random examples.

    It holds 4 bytes per example and landmark. A multiclass target is one class against the rest.
    """

    probabilities_ = False
    _parameter_constraints: ClassVar = {
        "C": [POSITIVE],
        "gamma": [POSITIVE, StrOptions({"scale", "auto"})],
        "landmarks": [Interval(Integral, 1, None, closed="left")],
        "seed": ["random_state"],
    }

    def __init__(
        self, C: float = 1.0, gamma: float | str = "scale", landmarks: int = 2000, seed: int = 42
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.landmarks = landmarks
        self.seed = seed

    def _learn(self, training_data: TrainingData) -> None:
        points = single(training_data.inputs)
        self.gamma_ = resolve_gamma(self.gamma, training_data.inputs)
        self.landmarks_ = points[
            np.random.RandomState(self.seed).permutation(len(training_data.codes))[: self.landmarks]
        ]
        kernel = Kernel(self.landmarks_, self.gamma_)
        signs = training_data.signs().astype(np.float32)
        with threadpool_limits(1):
            values, vectors = np.linalg.eigh(kernel.against(self.landmarks_).astype(np.float64))
            kept = values > 1e-4
            whitening = vectors[:, kept] / np.sqrt(values[kept])
            matrix = kernel.matrix(points)
            # Centring takes out the kernel's large constant part, which would slow the descent.
            centre = matrix.mean(axis=0, dtype=np.float64).astype(np.float32)
            matrix -= centre
            weights, bias, converged = _descend(matrix, whitening, signs, self.C)
            self.coefficients_ = (whitening @ weights).astype(np.float32)
            self.intercepts_ = bias - centre @ self.coefficients_
        if not converged:
            self._note_early_stop("Lower C")

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        with threadpool_limits(1):
            margins = (
                Kernel(self.landmarks_, self.gamma_).times(single(inputs), self.coefficients_)
                + self.intercepts_
            )
        return self.task_.decide(margins, 0), margins


def _descend(
    matrix: np.ndarray, whitening: np.ndarray, signs: np.ndarray, cost: float
) -> tuple[np.ndarray, np.ndarray, bool]:
    shape = whitening.shape[1] + 1, signs.shape[1]
    blocks = [slice(start, start + _BLOCK_ROWS) for start in range(0, len(matrix), _BLOCK_ROWS)]
    bias_scale = 0.1  # brings the bias's curvature near that of the weights

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights, bias = flat.reshape(shape)[:-1], bias_scale * flat.reshape(shape)[-1]
        coefficients = (whitening @ weights).astype(np.float32)

        def piece(rows: slice) -> tuple[float, np.ndarray, np.ndarray]:
            slack = np.maximum(1 - signs[rows] * (matrix[rows] @ coefficients + bias), 0) * signs[rows]
            return (slack**2).sum(), matrix[rows].T @ slack.astype(np.float32), slack.sum(axis=0)

        loss, pull, push = (sum(parts) for parts in zip(*parallel.in_threads(piece, blocks), strict=True))
        gradient = np.vstack([weights - 2 * cost * whitening.T @ pull, -2 * cost * bias_scale * push])
        return (weights**2).sum() / 2 + cost * loss, gradient.ravel()

    options = {"maxiter": MAX_ITERATIONS, "ftol": 1e-6}
    found = minimize(objective, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options=options)
    solution = found.x.reshape(shape)
    return solution[:-1], bias_scale * solution[-1], found.status != 1  # 1: it ran out of iterations
