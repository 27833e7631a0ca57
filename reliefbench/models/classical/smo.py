"""The dual problem of a C-SVC, solved to libsvm's stopping rule.

libsvm moves two multipliers at a time and passes over every example after each move. This solver
picks a working set of the few hundred examples that violate the optimality conditions most, runs the
same pairwise steps on their small kernel, and only then updates the others. The optimum is the same.

With signs y, it works on the coefficients y * alpha inside [low, high], and on the residuals
y - kernel @ coefficients.
"""

from typing import Protocol

import numpy as np

from reliefbench.models.classical.compilation import compiled
from reliefbench.models.classical.kernel import Kernel
from reliefbench.models.classifier import Matrix

WORKING_SET = 256


class Gram(Protocol):
    """The kernel between one problem's examples."""

    def among(self, examples: np.ndarray) -> np.ndarray:
        """The kernel of some examples with each other."""

    def combine(self, examples: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """A weighted sum of some examples' kernel rows."""


class StoredGram:
    """One problem's examples within a kernel matrix that all problems share, read in place."""

    def __init__(self, matrix: np.ndarray, members: np.ndarray) -> None:
        self._matrix = matrix
        self._members = members

    def among(self, examples: np.ndarray) -> np.ndarray:
        return _symmetric_submatrix(self._matrix, self._members[examples])

    def combine(self, examples: np.ndarray, weights: np.ndarray) -> np.ndarray:
        total = _weighted_rows(self._matrix, self._members[examples], weights)
        return total if len(total) == len(self._members) else total[self._members]


class ComputedGram:
    """A kernel that is too large to store: rows are computed when they are needed."""

    def __init__(self, points: Matrix, gamma: float) -> None:
        self._points = points
        self._gamma = gamma
        self._kernel = Kernel(points, gamma)

    def among(self, examples: np.ndarray) -> np.ndarray:
        points = self._points[examples]
        return Kernel(points, self._gamma).against(points)

    def combine(self, examples: np.ndarray, weights: np.ndarray) -> np.ndarray:
        kernel_rows = self._kernel.against(self._points[examples])
        return _weighted_rows(kernel_rows, np.arange(len(examples)), weights)


def solve(gram: Gram, signs: np.ndarray, costs: np.ndarray, tolerance: float) -> tuple[np.ndarray, float]:
    """Each example's coefficient in the decision function, and the intercept.

    `signs` are 1 and -1, `costs` holds each example's C, and `tolerance` is libsvm's `tol`.
    """
    low = np.minimum(signs * costs, 0)
    high = np.maximum(signs * costs, 0)
    coefficients = np.zeros(len(signs))
    residuals = signs.astype(np.float64)
    while True:
        rising, upward_violation = _worst_violators(residuals, coefficients, high, 1.0)
        falling, downward_violation = _worst_violators(residuals, coefficients, low, -1.0)
        gap = upward_violation + downward_violation
        if gap < tolerance:
            break
        working = np.union1d(rising, falling)
        moved = coefficients[working]
        target_gap = max(tolerance / 2, gap / 10)
        kernel = gram.among(working)
        _pairwise_steps(kernel, moved, residuals[working], low[working], high[working], target_gap)
        change = moved - coefficients[working]
        coefficients[working] = moved
        residuals -= gram.combine(working[change != 0], change[change != 0])
    is_free = (low < coefficients) & (coefficients < high)
    if is_free.any():
        return coefficients, float(residuals[is_free].mean())
    return coefficients, float((upward_violation - downward_violation) / 2)


@compiled()
def _worst_violators(
    residuals: np.ndarray, coefficients: np.ndarray, bound: np.ndarray, side: float
) -> tuple[np.ndarray, float]:
    """The examples with the largest `side * residual` that are not at their bound, and the largest value."""
    size = WORKING_SET // 2
    violations = np.empty(size)  # kept sorted, the largest first
    examples = np.empty(size, np.int64)
    violations[0] = -np.inf
    smallest_kept = -np.inf
    found = 0
    for k in range(len(coefficients)):
        violation = side * residuals[k]
        if violation > smallest_kept and coefficients[k] != bound[k]:
            found = min(found + 1, size)
            place = found - 1
            while place and violations[place - 1] < violation:
                violations[place] = violations[place - 1]
                examples[place] = examples[place - 1]
                place -= 1
            violations[place] = violation
            examples[place] = k
            if found == size:
                smallest_kept = violations[size - 1]
    return examples[:found], violations[0]


@compiled()
def _pairwise_steps(
    kernel: np.ndarray,
    coefficients: np.ndarray,
    residuals: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    target_gap: float,
) -> None:
    """Sequential minimal optimisation in place, with the second-order choice of Fan, Chen and Lin (2005)."""
    size = len(coefficients)
    for _ in range(20 * size):
        # i has the largest residual among the examples that can rise.
        i = -1
        top = -np.inf
        for k in range(size):
            if coefficients[k] < high[k] and residuals[k] > top:
                i = k
                top = residuals[k]
        # j gains most with it among those that can fall.
        j = -1
        widest_gap = 0.0
        gain = -1.0
        step = 0.0
        for k in range(size):
            gap = top - residuals[k]
            if coefficients[k] > low[k] and gap > 0:
                curvature = max(2.0 - 2.0 * kernel[i, k], 1e-12)
                widest_gap = max(widest_gap, gap)
                if gap * gap > gain * curvature:
                    j = k
                    gain = gap * gap / curvature
                    step = gap / curvature
        if widest_gap < target_gap:
            return
        room_up = high[i] - coefficients[i]
        room_down = coefficients[j] - low[j]
        step = min(step, room_up, room_down)
        # A bound is set exactly, since rounding would leave the example free.
        coefficients[i] = high[i] if step == room_up else coefficients[i] + step
        coefficients[j] = low[j] if step == room_down else coefficients[j] - step
        for k in range(size):
            residuals[k] -= step * (np.float64(kernel[i, k]) - kernel[j, k])


@compiled()
def _symmetric_submatrix(matrix: np.ndarray, rows: np.ndarray) -> np.ndarray:
    out = np.empty((len(rows), len(rows)), np.float32)
    for i in range(len(rows)):
        row = matrix[rows[i]]
        for j in range(i + 1):
            out[i, j] = out[j, i] = row[rows[j]]
    return out


@compiled()
def _weighted_rows(matrix: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Four rows at a time, since reading them from memory is what takes the time."""
    total = np.zeros(matrix.shape[1])
    in_fours = len(rows) - len(rows) % 4
    for k in range(0, in_fours, 4):
        a, b, c, d = matrix[rows[k]], matrix[rows[k + 1]], matrix[rows[k + 2]], matrix[rows[k + 3]]
        p, q, r, s = weights[k], weights[k + 1], weights[k + 2], weights[k + 3]
        for j in range(len(total)):
            total[j] += (p * a[j] + q * b[j]) + (r * c[j] + s * d[j])
    for k in range(in_fours, len(rows)):
        row = matrix[rows[k]]
        weight = weights[k]
        for j in range(len(total)):
            total[j] += weight * row[j]
    return total
