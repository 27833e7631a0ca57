"""The dual problem of a C-SVC, solved to libsvm's stopping rule.

libsvm moves two multipliers at a time and passes over every example after each move. This solver
picks the few hundred examples that break the optimality conditions most, runs the same pairwise
steps on their small kernel, and only then updates the others. The optimum is the same.

With signs y, it works on b = y * alpha inside [low, high], and on the residuals y - K b.
"""

from typing import Any, Protocol

import numpy as np
from numba import njit

from reliefbench.models.classical.kernel import Kernel

WORKING_SET = 256


class Gram(Protocol):
    def among(self, chosen: np.ndarray) -> np.ndarray:
        """The kernel of some of the problem's examples with each other."""

    def combine(self, chosen: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """A weighted sum of some examples' kernel rows."""


class Stored:
    """One problem's examples within a kernel matrix that all problems share, read in place."""

    def __init__(self, matrix: np.ndarray, members: np.ndarray) -> None:
        self._matrix, self._members = matrix, members

    def among(self, chosen: np.ndarray) -> np.ndarray:
        return _gather(self._matrix, self._members[chosen])

    def combine(self, chosen: np.ndarray, weights: np.ndarray) -> np.ndarray:
        total = _weighted_rows(self._matrix, self._members[chosen], weights)
        return total if len(total) == len(self._members) else total[self._members]


class Computed:
    """The same for a kernel that is too large to store: rows are computed when they are needed."""

    def __init__(self, points: Any, gamma: float) -> None:
        self._points, self._gamma, self._kernel = points, gamma, Kernel(points, gamma)

    def among(self, chosen: np.ndarray) -> np.ndarray:
        return Kernel(self._points[chosen], self._gamma).against(self._points[chosen])

    def combine(self, chosen: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return _weighted_rows(self._kernel.against(self._points[chosen]), np.arange(len(chosen)), weights)


def solve(gram: Gram, signs: np.ndarray, costs: np.ndarray, tolerance: float) -> tuple[np.ndarray, float]:
    """Each example's coefficient in the decision function, and the intercept."""
    low, high = np.minimum(signs * costs, 0), np.maximum(signs * costs, 0)
    coefficients, residuals = np.zeros(len(signs)), signs.astype(np.float64)
    while True:
        rising, top = _highest(residuals, coefficients, high, 1.0)
        falling, depth = _highest(residuals, coefficients, low, -1.0)
        if top + depth < tolerance:
            break
        chosen = np.union1d(rising, falling)
        moved = coefficients[chosen]
        enough = max(tolerance / 2, (top + depth) / 10)
        _pairwise_steps(gram.among(chosen), moved, residuals[chosen], low[chosen], high[chosen], enough)
        change = moved - coefficients[chosen]
        coefficients[chosen] = moved
        residuals -= gram.combine(chosen[change != 0], change[change != 0])
    free = (low < coefficients) & (coefficients < high)
    return coefficients, float(residuals[free].mean() if free.any() else (top - depth) / 2)


@njit(nogil=True, cache=True)
def _highest(
    residuals: np.ndarray, b: np.ndarray, bound: np.ndarray, side: float
) -> tuple[np.ndarray, float]:
    """The examples that pull most to one side and have room to move there, and the hardest pull."""
    size, found = WORKING_SET // 2, 0
    pulls, places = np.empty(size), np.empty(size, np.int64)
    least = pulls[0] = -np.inf
    for k in range(len(b)):
        pull = side * residuals[k]
        if pull > least and b[k] != bound[k]:
            found = min(found + 1, size)
            at = found - 1
            while at and pulls[at - 1] < pull:
                pulls[at], places[at] = pulls[at - 1], places[at - 1]
                at -= 1
            pulls[at], places[at] = pull, k
            if found == size:
                least = pulls[size - 1]
    return places[:found], pulls[0]


@njit(nogil=True, cache=True)
def _pairwise_steps(
    kernel: np.ndarray, b: np.ndarray, residuals: np.ndarray, low: np.ndarray, high: np.ndarray, enough: float
) -> None:
    """Sequential minimal optimisation in place, with the second-order choice of Fan, Chen and Lin (2005)."""
    size = len(b)
    for _ in range(20 * size):
        i, top = -1, -np.inf
        for k in range(size):
            if b[k] < high[k] and residuals[k] > top:
                i, top = k, residuals[k]
        j, widest, gain, step = -1, 0.0, -1.0, 0.0
        for k in range(size):
            gap = top - residuals[k]
            if b[k] > low[k] and gap > 0:
                curvature = max(2.0 - 2.0 * kernel[i, k], 1e-12)
                widest = max(widest, gap)
                if gap * gap > gain * curvature:
                    j, gain, step = k, gap * gap / curvature, gap / curvature
        if widest < enough:
            return
        room_up, room_down = high[i] - b[i], b[j] - low[j]
        step = min(step, room_up, room_down)
        b[i] = high[i] if step == room_up else b[i] + step
        b[j] = low[j] if step == room_down else b[j] - step
        for k in range(size):
            residuals[k] -= step * (np.float64(kernel[i, k]) - kernel[j, k])


@njit(nogil=True, cache=True)
def _gather(matrix: np.ndarray, rows: np.ndarray) -> np.ndarray:
    out = np.empty((len(rows), len(rows)), np.float32)
    for i in range(len(rows)):
        row = matrix[rows[i]]
        for j in range(i + 1):
            out[i, j] = out[j, i] = row[rows[j]]
    return out


@njit(nogil=True, cache=True)
def _weighted_rows(matrix: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Four rows at a time, since reading them from memory is what takes the time."""
    total = np.zeros(matrix.shape[1])
    whole = len(rows) - len(rows) % 4
    for k in range(0, whole, 4):
        a, b, c, d = matrix[rows[k]], matrix[rows[k + 1]], matrix[rows[k + 2]], matrix[rows[k + 3]]
        p, q, r, s = weights[k], weights[k + 1], weights[k + 2], weights[k + 3]
        for j in range(len(total)):
            total[j] += (p * a[j] + q * b[j]) + (r * c[j] + s * d[j])
    for k in range(whole, len(rows)):
        a, p = matrix[rows[k]], weights[k]
        for j in range(len(total)):
            total[j] += p * a[j]
    return total
