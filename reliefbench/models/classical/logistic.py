"""Logistic regression for many labels in one pass over a sparse matrix.

Coordinate descent on the dual (Yu, Huang and Lin 2011), as in liblinear. Here each example is read
once for sixteen labels, whose weights lie side by side in memory.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic
from scipy.special import xlogy

from reliefbench import parallel

_LANES = 16
_ROUND = 15  # passes between two checks
MAX_PASSES = 1500
_TOLERANCE = 1e-4  # how far the loss may be above its minimum, as a share of it


def fit_logistic(matrix: Any, signs: np.ndarray, costs: Any) -> tuple[np.ndarray, np.ndarray, bool]:
    """Weights and biases for columns of signs, and whether all converged.

    `costs` is liblinear's C, for all or for each sign. As there, the bias is the penalised weight of a
    constant feature. Each label stops by itself, so its weights do not depend on the other labels.
    """
    matrix, costs = matrix.astype(np.float32, copy=False), np.broadcast_to(np.float64(costs), signs.shape)
    spans = [slice(start, start + _LANES) for start in range(0, signs.shape[1], _LANES)]
    fits = parallel.in_threads(lambda span: _descend(matrix, signs[:, span], costs[:, span]), spans)
    weights = np.hstack([weights for weights, _ in fits])
    return weights[:-1], weights[-1], all(converged for _, converged in fits)


def _descend(matrix: Any, signs: np.ndarray, costs: np.ndarray) -> tuple[np.ndarray, bool]:
    signs, costs = np.array(signs, np.int8, order="C"), np.array(costs, order="C")
    weights, duals = np.zeros((matrix.shape[1] + 1, _LANES), np.float32), np.zeros(signs.shape)
    found, left = np.empty((len(weights), signs.shape[1]), np.float32), list(range(signs.shape[1]))
    rows, random = (matrix.data, matrix.indices, matrix.indptr), np.random.RandomState(42)
    for _ in range(MAX_PASSES // _ROUND):
        for _ in range(_ROUND):
            _one_pass(rows, signs, costs, random.permutation(len(signs)), duals, weights)
        found[:, left] = weights[:, left]
        margins, squares = (
            matrix @ weights[:-1] + weights[-1],
            np.einsum("ij,ij->j", weights, weights, dtype=float),
        )
        left = [
            i
            for i in left
            if not _converged(signs[:, i], costs[:, i], duals[:, i], margins[:, i], squares[i])
        ]
        if not left:
            break
    return found, not left


def _converged(
    signs: np.ndarray, costs: np.ndarray, duals: np.ndarray, margins: np.ndarray, square: float
) -> bool:
    """Whether the duality gap, which bounds how far a label's loss can still fall, is small.

    It is summed over the examples. As the loss less the dual's value it would also hold the weights'
    rounding errors, and never close for a very rare label.
    """
    shares, costs, margins = duals / costs, costs * (signs != 0), signs * margins.astype(np.float64)
    losses = np.logaddexp(0, -margins)
    gaps = losses + shares * margins + xlogy(shares, shares) + xlogy(1 - shares, 1 - shares)
    return bool((costs * gaps).sum() <= _TOLERANCE * (square / 2 + (costs * losses).sum()))


@intrinsic
def _add_row(_: Any, target: Any, row: Any, factor: Any, source: Any, source_row: Any) -> Any:
    """`target[row] += factor * source[source_row]` as one vector, which numba makes of no loop this short."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        lanes = ir.VectorType(ir.FloatType(), _LANES)

        def address(array: int) -> Any:
            data = context.make_array(signature.args[array])(context, builder, arguments[array]).data
            return builder.gep(
                builder.bitcast(data, lanes.as_pointer()), [arguments[array + 1]], source_etype=lanes
            )

        def load(array: int) -> Any:
            return builder.load(address(array), align=4, typ=lanes)

        factors = lanes(None)
        for lane in range(_LANES):
            factors = builder.insert_element(factors, arguments[2], ir.IntType(32)(lane))
        builder.store(builder.fadd(load(0), builder.fmul(factors, load(3))), address(0), align=4)

    return types.void(target, types.intp, types.float32, source, types.intp), generate


@njit(nogil=True, cache=True, error_model="numpy")
def _one_pass(
    rows: Any, signs: np.ndarray, costs: np.ndarray, order: np.ndarray, duals: np.ndarray, weights: np.ndarray
) -> None:
    values, terms, starts = rows
    labels, bias = signs.shape[1], len(weights) - 1
    margins, steps = np.empty(_LANES, np.float32), np.zeros(_LANES, np.float32)
    targets, zs, shares, moves = np.empty(labels), np.empty(labels), np.empty(labels), np.empty(labels)
    for i in order:
        length, own = 1.0, range(np.uintp(starts[i]), np.uintp(starts[i + 1]))
        for label in range(_LANES):
            margins[label] = weights[bias, label]
        for k in own:
            length += values[k] * values[k]
            _add_row(margins, 0, values[k], weights, terms[k])
        # The new dual is cost * sigmoid(z), where z + length * cost * sigmoid(z) = target. From the curve's
        # turning point Newton's steps never overshoot. The labels take them in turn, so that they overlap.
        for label in range(labels):
            targets[label] = length * duals[i, label] - signs[i, label] * margins[label]
            zs[label], shares[label], moves[label] = 0.0, 0.5, 1.0
        for _ in range(30):
            settled = True
            for label in range(labels):
                if abs(moves[label]) >= 1e-2:
                    share, pull = shares[label], length * costs[i, label] * shares[label]
                    moves[label] = (zs[label] + pull - targets[label]) / (1 + pull * (1 - share))
                    zs[label] -= moves[label]
                    shares[label] = 1 / (1 + np.exp(-zs[label]))
                    settled = False
            if settled:
                break
        for label in range(labels):
            dual = costs[i, label] * shares[label]
            steps[label] = (dual - duals[i, label]) * signs[i, label]
            duals[i, label] = dual
            weights[bias, label] += steps[label]
        for k in own:
            _add_row(weights, terms[k], values[k], steps, 0)
