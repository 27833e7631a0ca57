"""Logistic regression for many labels in one pass over a sparse matrix.

Coordinate descent on the dual (Yu, Huang and Lin 2011), as in liblinear. Here each example is read
once for sixteen labels, whose weights lie side by side in memory.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from scipy import sparse
from scipy.special import xlogy

from reliefbench import parallel
from reliefbench.models.classical.compilation import compiled

_LANES = 16  # the labels that one pass fits
_PASSES_PER_CHECK = 15
MAX_PASSES = 1500
_TOLERANCE = 1e-4  # how far the loss may be above its minimum, as a share of it


def fit_logistic(
    matrix: sparse.csr_array, signs: np.ndarray, costs: float | np.ndarray
) -> tuple[np.ndarray, np.ndarray, bool]:
    """Fit an L2-penalised logistic regression for each column of `signs`: 1, -1, or 0 for no label.

    Return the weights, with a column per label, the biases, and whether every label converged. `costs` is
    liblinear's C, as one number or one for each sign. As in liblinear, the bias is the penalised weight of a
    constant feature. Each label stops by itself, so its weights do not depend on the other labels.
    """
    matrix = matrix.astype(np.float32, copy=False)
    cost_of_sign = np.broadcast_to(np.asarray(costs, np.float64), signs.shape)
    spans = [slice(start, start + _LANES) for start in range(0, signs.shape[1], _LANES)]
    fits = parallel.in_threads(lambda span: _descend(matrix, signs[:, span], cost_of_sign[:, span]), spans)
    weights = np.hstack([weights for weights, _ in fits])
    return weights[:-1], weights[-1], all(converged for _, converged in fits)


def _descend(matrix: sparse.csr_array, signs: np.ndarray, costs: np.ndarray) -> tuple[np.ndarray, bool]:
    """The weights of up to `_LANES` labels, with the biases in the last row, and whether all converged."""
    signs = np.array(signs, np.int8, order="C")
    costs = np.array(costs, order="C")
    examples, labels = signs.shape
    weights = np.zeros((matrix.shape[1] + 1, _LANES), np.float32)
    duals = np.zeros(signs.shape)
    final_weights = np.empty((len(weights), labels), np.float32)
    unconverged = list(range(labels))
    rows = (matrix.data, matrix.indices, matrix.indptr)
    random = np.random.RandomState(42)
    for _ in range(MAX_PASSES // _PASSES_PER_CHECK):
        for _ in range(_PASSES_PER_CHECK):
            _one_pass(rows, signs, costs, random.permutation(examples), duals, weights)
        final_weights[:, unconverged] = weights[:, unconverged]
        logits = matrix @ weights[:-1] + weights[-1]
        squared_norms = np.einsum("ij,ij->j", weights, weights, dtype=float)
        unconverged = [
            i
            for i in unconverged
            if not _has_converged(signs[:, i], costs[:, i], duals[:, i], logits[:, i], squared_norms[i])
        ]
        if not unconverged:
            break
    return final_weights, not unconverged


def _has_converged(
    signs: np.ndarray, costs: np.ndarray, duals: np.ndarray, logits: np.ndarray, squared_norm: float
) -> bool:
    """Whether the duality gap, which bounds how far a label's loss can still fall, is small.

    It is summed over the examples. As the loss less the dual's value it would also hold the weights'
    rounding errors, and never close for a very rare label.
    """
    shares = duals / costs
    costs = costs * (signs != 0)
    margins = signs * logits.astype(np.float64)
    losses = np.logaddexp(0, -margins)
    gaps = losses + shares * margins + xlogy(shares, shares) + xlogy(1 - shares, 1 - shares)
    objective = squared_norm / 2 + (costs * losses).sum()
    return bool((costs * gaps).sum() <= _TOLERANCE * objective)


@intrinsic
def _add_row(_: Any, target: Any, row: Any, factor: Any, source: Any, source_row: Any) -> Any:
    """`target[row] += factor * source[source_row]`, as one vector instruction.

    numba does not vectorise a loop this short. With one, `tuned` takes a quarter longer on MDRM.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        lanes = ir.VectorType(ir.FloatType(), _LANES)

        def address(argument: int) -> Any:
            """Of the row that the next argument names, in the array that this one is."""
            array = context.make_array(signature.args[argument])(context, builder, arguments[argument])
            rows = builder.bitcast(array.data, lanes.as_pointer())
            return builder.gep(rows, [arguments[argument + 1]], source_etype=lanes)

        target_address = address(0)
        target_values = builder.load(target_address, align=4, typ=lanes)
        source_values = builder.load(address(3), align=4, typ=lanes)
        factors = lanes(None)
        for lane in range(_LANES):
            factors = builder.insert_element(factors, arguments[2], ir.IntType(32)(lane))
        total = builder.fadd(target_values, builder.fmul(factors, source_values))
        builder.store(total, target_address, align=4)

    return types.void(target, types.intp, types.float32, source, types.intp), generate


@compiled(error_model="numpy")
def _one_pass(
    rows: tuple[np.ndarray, np.ndarray, np.ndarray],
    signs: np.ndarray,
    costs: np.ndarray,
    order: np.ndarray,
    duals: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Move each example's duals to their optimum, in the given order, and keep the weights in step."""
    values, terms, starts = rows
    labels = signs.shape[1]
    bias_row = len(weights) - 1
    logits = np.empty(_LANES, np.float32)
    steps = np.zeros(_LANES, np.float32)
    targets = np.empty(labels)
    roots = np.empty(labels)
    shares = np.empty(labels)
    moves = np.empty(labels)
    for i in order:
        entries = range(np.uintp(starts[i]), np.uintp(starts[i + 1]))
        squared_norm = 1.0
        for label in range(_LANES):
            logits[label] = weights[bias_row, label]
        for k in entries:
            squared_norm += values[k] * values[k]
            _add_row(logits, 0, values[k], weights, terms[k])

        # The new dual is cost * sigmoid(z), for the root z of z + squared_norm * cost * sigmoid(z) = target.
        # From the curve's turning point Newton's steps never overshoot. The labels take them in turn, so
        # that the CPU works on several at once.
        for label in range(labels):
            targets[label] = squared_norm * duals[i, label] - signs[i, label] * logits[label]
            roots[label] = 0.0
            shares[label] = 0.5
            moves[label] = 1.0
        for _ in range(30):
            all_settled = True
            for label in range(labels):
                if abs(moves[label]) >= 1e-2:
                    sigmoid_term = squared_norm * costs[i, label] * shares[label]
                    slope = 1 + sigmoid_term * (1 - shares[label])
                    moves[label] = (roots[label] + sigmoid_term - targets[label]) / slope
                    roots[label] -= moves[label]
                    shares[label] = 1 / (1 + np.exp(-roots[label]))
                    all_settled = False
            if all_settled:
                break

        for label in range(labels):
            dual = costs[i, label] * shares[label]
            steps[label] = (dual - duals[i, label]) * signs[i, label]
            duals[i, label] = dual
            weights[bias_row, label] += steps[label]
        for k in entries:
            _add_row(weights, terms[k], values[k], steps, 0)
