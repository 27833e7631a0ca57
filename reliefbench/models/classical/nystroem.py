"""An approximation of the RBF SVC whose time grows in step with the data."""

import numpy as np
from pydantic import PositiveInt
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

from reliefbench import parallel
from reliefbench.config.settings import Seed
from reliefbench.models.checked_settings import CheckedSettings, Gamma, Positive
from reliefbench.models.classical.kernel import Kernel, as_float32, resolve_gamma
from reliefbench.models.classifier import Classifier, Matrix, TrainingData

_BLOCK_ROWS = 4096
MAX_ITERATIONS = 3000
_OUT_OF_ITERATIONS = 1  # SciPy's status
_SMALLEST_EIGENVALUE = 1e-4
_BIAS_SCALE = 0.1  # brings the bias's curvature near that of the weights


class NystroemSVC(CheckedSettings, Classifier):
    """A linear SVC (squared hinge loss) on the Nyström map of the kernel with some random examples.

    It holds 4 bytes per example and landmark. A multiclass target is one class against the rest.

    Parameters
    ----------
    C, gamma : as in scikit-learn's `SVC`.
    landmarks : the number of training examples that the kernel is taken with.
    seed : for drawing them.
    """

    probabilities_ = False

    def __init__(
        self, C: Positive = 1.0, gamma: Gamma = "scale", landmarks: PositiveInt = 2000, seed: Seed | None = 42
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.landmarks = landmarks
        self.seed = seed

    def _learn(self, training_data: TrainingData) -> None:
        points = as_float32(training_data.inputs)
        self.gamma_ = resolve_gamma(self.gamma, training_data.inputs)
        shuffled_rows = np.random.RandomState(self.seed).permutation(points.shape[0])
        self.landmarks_ = points[shuffled_rows[: self.landmarks]]
        kernel = Kernel(self.landmarks_, self.gamma_)
        signs = training_data.signs().astype(np.float32)
        with threadpool_limits(1):
            eigenvalues, eigenvectors = np.linalg.eigh(kernel.against(self.landmarks_).astype(np.float64))
            is_kept = eigenvalues > _SMALLEST_EIGENVALUE
            whitening = eigenvectors[:, is_kept] / np.sqrt(eigenvalues[is_kept])
            matrix = kernel.matrix(points)
            # Centring takes out the kernel's large constant part, which would slow the descent.
            centre = matrix.mean(axis=0, dtype=np.float64).astype(np.float32)
            matrix -= centre
            weights, bias, converged = _fit_squared_hinge(matrix, whitening, signs, self.C)
            self.coefficients_ = (whitening @ weights).astype(np.float32)
            self.intercepts_ = bias - centre @ self.coefficients_
        if not converged:
            self._note_early_stop("Lower C")

    def _label(self, inputs: Matrix) -> tuple[np.ndarray, np.ndarray]:
        kernel = Kernel(self.landmarks_, self.gamma_)
        with threadpool_limits(1):
            margins = kernel.times(as_float32(inputs), self.coefficients_) + self.intercepts_
        return self.task_.decide(margins, 0), margins


def _fit_squared_hinge(
    matrix: np.ndarray, whitening: np.ndarray, signs: np.ndarray, cost: float
) -> tuple[np.ndarray, np.ndarray, bool]:
    """The weights on `matrix @ whitening`, the biases, and whether L-BFGS converged."""
    shape = (whitening.shape[1] + 1, signs.shape[1])
    blocks = [slice(start, start + _BLOCK_ROWS) for start in range(0, len(matrix), _BLOCK_ROWS)]

    def unpack(parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        by_label = parameters.reshape(shape)
        return by_label[:-1], _BIAS_SCALE * by_label[-1]

    def objective_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        weights, bias = unpack(parameters)
        coefficients = (whitening @ weights).astype(np.float32)

        def sums_over(rows: slice) -> tuple[float, np.ndarray, np.ndarray]:
            margins = matrix[rows] @ coefficients + bias
            slack = np.maximum(1 - signs[rows] * margins, 0) * signs[rows]
            return (slack**2).sum(), matrix[rows].T @ slack.astype(np.float32), slack.sum(axis=0)

        losses, weighted_slacks, slacks = zip(*parallel.in_threads(sums_over, blocks), strict=True)
        weight_gradient = weights - 2 * cost * whitening.T @ sum(weighted_slacks)
        bias_gradient = -2 * cost * _BIAS_SCALE * sum(slacks)
        objective = (weights**2).sum() / 2 + cost * sum(losses)
        return objective, np.vstack([weight_gradient, bias_gradient]).ravel()

    options = {"maxiter": MAX_ITERATIONS, "ftol": 1e-6}
    start = np.zeros(shape).ravel()
    result = minimize(objective_and_gradient, start, jac=True, method="L-BFGS-B", options=options)
    weights, bias = unpack(result.x)
    return weights, bias, result.status != _OUT_OF_ITERATIONS
