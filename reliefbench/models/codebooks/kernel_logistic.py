"""Kernel logistic regression with an offset, in time that grows linearly with the examples.

The kernel is never built. The solver only multiplies by it, which for a view of the examples, sparse or
dense, is `view @ (view.T @ duals)`.
"""

from collections.abc import Callable

import numpy as np

from reliefbench.models.logits import probabilities_of
from reliefbench.tasks import Task

_TOLERANCE = 1e-4  # of the gradient's length, for each example
_MOST_STEPS = 500
_LINE_STEPS = 30


def fit_duals(
    task: Task,
    times_kernel: Callable[[np.ndarray], np.ndarray],
    offsets: np.ndarray,
    actual: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """Find the duals whose logits, `offsets + times_kernel(duals)`, have the least regularised log loss.

    The method is conjugate gradients with the kernel as the preconditioner. Targets are separate problems
    that share each product with the kernel, so each has a step size of its own.

    Parameters
    ----------
    task : Says which columns are the classes of one target.
    times_kernel : A positive semi-definite linear map that does not mix targets.
    offsets : The logits before any correction, with a row for each example and a column for each score.
    actual : Whether each example has each label or class.
    weights : The weight of each example in each column's loss, which is 0 where it has no label.
    """
    duals = np.zeros_like(offsets)
    logits = offsets.copy()
    direction = np.zeros_like(offsets)
    change = np.zeros_like(offsets)  # always the kernel times the direction
    last_gradient = np.zeros_like(offsets)
    last_squared_length = np.zeros(offsets.shape[1])
    for _ in range(_MOST_STEPS):
        gradient = weights * (probabilities_of(task, logits) - actual) + duals
        kernel_gradient = times_kernel(gradient)
        squared_length = target_sums(task, gradient * kernel_gradient)
        if squared_length.max() < (_TOLERANCE * len(offsets)) ** 2:
            break
        # Polak and Ribière's rule.
        progress = target_sums(task, (gradient - last_gradient) * kernel_gradient)
        momentum = np.maximum(_ratio(progress, last_squared_length), 0)
        direction = momentum * direction - gradient
        change = momentum * change - kernel_gradient
        step = _best_step(task, logits, change, duals, direction, actual, weights)
        duals += step * direction
        logits += step * change
        last_gradient = gradient
        last_squared_length = squared_length
    return duals


def target_sums(task: Task, values: np.ndarray) -> np.ndarray:
    """For each column, the sum of `values` over all rows and over all the columns of its target."""
    return _across_classes(task, values.sum(axis=0, keepdims=True))[0]


def _across_classes(task: Task, values: np.ndarray) -> np.ndarray:
    """In each row, every column gets the sum over the columns of its target."""
    if not task.multiclass:
        return values
    starts = [span.start for span in task.spans()]
    return np.repeat(np.add.reduceat(values, starts, axis=1), task.sizes, axis=1)


def _best_step(
    task: Task,
    logits: np.ndarray,
    change: np.ndarray,
    duals: np.ndarray,
    direction: np.ndarray,
    actual: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """Each target's step along the direction, by Newton's method inside a bracket that narrows."""
    penalty_slope = target_sums(task, duals * change)
    penalty_curvature = target_sums(task, direction * change)
    step = np.zeros(logits.shape[1])
    low = np.full_like(step, -np.inf)
    high = np.full_like(step, np.inf)
    for _ in range(_LINE_STEPS):
        predicted = probabilities_of(task, logits + step * change)
        loss_slope = target_sums(task, weights * (predicted - actual) * change)
        slope = loss_slope + penalty_slope + step * penalty_curvature
        mean_change = _across_classes(task, predicted * change)
        loss_curvature = target_sums(task, weights * predicted * change * (change - mean_change))
        newton = step - _ratio(slope, loss_curvature + penalty_curvature)
        settled = abs(newton - step) <= 0.01 * abs(step)
        if settled.all():
            return newton
        low = np.where(slope < 0, step, low)
        high = np.where(slope > 0, step, high)
        # Where the loss is nearly flat, Newton's steps can swing from one end of the bracket to the other.
        wild = ~settled & (abs(newton - step) > (high - low) / 2)
        step = newton
        step[wild] = (low[wild] + high[wild]) / 2
    return step


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """The quotient, or 0 for a target that has nothing left to learn."""
    return np.divide(above, below, out=np.zeros_like(above), where=below > 1e-20)
