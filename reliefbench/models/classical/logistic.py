"""Logistic regression for many labels in one pass over a sparse matrix.

Coordinate descent on the dual (Yu, Huang and Lin 2011), as in liblinear. Here each example is read
once for all labels, whose weights lie side by side in memory.
"""

from typing import Any

import numpy as np
from numba import njit

_PASSES = 15


def fit_logistic(matrix: Any, signs: np.ndarray, cost: float) -> tuple[np.ndarray, np.ndarray]:
    """Weights and biases for columns of signs: 1 for yes, -1 for no, and 0 to leave an example out.

    As in liblinear, the bias is the penalised weight of a constant feature.
    """
    weights = np.zeros((matrix.shape[1] + 1, signs.shape[1]), np.float32)
    duals = np.zeros(signs.shape)
    rows = matrix.data.astype(np.float32, copy=False), matrix.indices, matrix.indptr
    random = np.random.RandomState(42)
    for _ in range(_PASSES):
        _one_pass(rows, signs.astype(np.int8), float(cost), random.permutation(len(signs)), duals, weights)
    return weights[:-1], weights[-1]


@njit(nogil=True, cache=True)
def _one_pass(
    rows: Any, signs: np.ndarray, cost: float, order: np.ndarray, duals: np.ndarray, weights: np.ndarray
) -> None:
    values, terms, starts = rows
    labels, bias = signs.shape[1], weights[-1]
    margins, steps = np.empty(labels, np.float32), np.empty(labels, np.float32)
    for i in order:
        length = 1.0
        for label in range(labels):
            margins[label] = bias[label]
        for k in range(starts[i], starts[i + 1]):
            value, row = values[k], weights[terms[k]]
            length += value * value
            for label in range(labels):
                margins[label] += value * row[label]
        for label in range(labels):
            # The new dual is cost * sigmoid(z), where z + length * cost * sigmoid(z) = target.
            target = length * duals[i, label] - signs[i, label] * margins[label]
            z = 0.0  # the curve's turning point: from there Newton's steps never overshoot
            share = 0.5
            for _ in range(30):
                move = (z + length * cost * share - target) / (1 + length * cost * share * (1 - share))
                z -= move
                share = 1 / (1 + np.exp(-z))
                if abs(move) < 1e-2:
                    break
            steps[label] = (cost * share - duals[i, label]) * signs[i, label]
            duals[i, label] = cost * share
            bias[label] += steps[label]
        for k in range(starts[i], starts[i + 1]):
            value, row = values[k], weights[terms[k]]
            for label in range(labels):
                row[label] += value * steps[label]
