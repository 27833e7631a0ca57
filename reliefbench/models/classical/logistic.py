"""Logistic regression for many labels in one pass over a sparse matrix.

Coordinate descent on the dual (Yu, Huang and Lin 2011), as in liblinear. Here each example is read
once for all labels, whose weights lie side by side in memory.
"""

from typing import Any

import numpy as np
from numba import njit
from scipy.special import xlogy

from reliefbench import parallel
from reliefbench.models.classifier import Lesson

_ROUND = 15  # passes between two checks
MAX_PASSES = 1500
_TOLERANCE = 1e-4  # how far the loss may be above its minimum, as a share of it


def signs_of(lesson: Lesson) -> np.ndarray:
    """For each example and score column: 1 for yes, -1 for no, and 0 where it is not labelled."""
    task, codes = lesson.task, lesson.codes
    return (np.where(task.indicators(codes), 1, -1) * task.labelled(codes)).astype(np.int8)


def fit_logistic(matrix: Any, signs: np.ndarray, costs: Any) -> tuple[np.ndarray, np.ndarray, bool]:
    """Weights and biases for columns of signs, and whether all converged.

    `costs` is liblinear's C, for all or for each sign. As there, the bias is the penalised weight of a
    constant feature. Each label stops by itself, so how they are dealt to the cores changes nothing.
    """
    matrix, costs = matrix.astype(np.float32, copy=False), np.broadcast_to(np.float64(costs), signs.shape)
    shares = np.array_split(np.arange(signs.shape[1]), min(parallel.cores(), signs.shape[1]))
    spans = [slice(share[0], share[-1] + 1) for share in shares]
    fits = parallel.in_threads(lambda span: _descend(matrix, signs[:, span], costs[:, span]), spans)
    weights = np.hstack([weights for weights, _ in fits])
    return weights[:-1], weights[-1], all(converged for _, converged in fits)


def _descend(matrix: Any, signs: np.ndarray, costs: np.ndarray) -> tuple[np.ndarray, bool]:
    found = np.empty((matrix.shape[1] + 1, signs.shape[1]), np.float32)
    labels, weights, duals = np.arange(signs.shape[1]), np.zeros_like(found), np.zeros(signs.shape)
    rows, signs = (matrix.data, matrix.indices, matrix.indptr), np.ascontiguousarray(signs, np.int8)
    random = np.random.RandomState(42)
    for _ in range(MAX_PASSES // _ROUND):
        for _ in range(_ROUND):
            _one_pass(rows, signs, costs, random.permutation(len(signs)), duals, weights)
        found[:, labels] = weights
        left = _excess(matrix, signs, costs, duals, weights) > _TOLERANCE
        if not left.any():
            return found, True
        labels, signs, costs, duals, weights = (
            each.compress(left, axis=-1) for each in (labels, signs, costs, duals, weights)
        )
    return found, False


def _excess(
    matrix: Any, signs: np.ndarray, costs: np.ndarray, duals: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """For each label the duality gap over the loss: no weights could lower the loss by a larger share."""
    margins = matrix @ weights[:-1] + weights[-1]
    excess = np.empty(signs.shape[1])
    for label, (sign, cost, dual) in enumerate(zip(signs.T, costs.T, duals.T, strict=True)):
        penalty, share = np.square(weights[:, label], dtype=np.float64).sum() / 2, dual / cost
        loss = (
            penalty + (cost * np.logaddexp(0.0, -sign * margins[:, label], dtype=np.float64))[sign != 0].sum()
        )
        bound = -penalty - (cost * (xlogy(share, share) + xlogy(1 - share, 1 - share)))[sign != 0].sum()
        excess[label] = 1 - bound / loss if loss else 0
    return excess


@njit(nogil=True, cache=True)
def _one_pass(
    rows: Any, signs: np.ndarray, costs: np.ndarray, order: np.ndarray, duals: np.ndarray, weights: np.ndarray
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
            cost = costs[i, label]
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
