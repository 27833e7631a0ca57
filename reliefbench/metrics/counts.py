"""The metrics of predicted labels, from counts of true positives, false positives and false negatives.

Functions on counts take arrays of shape (..., 3, columns), so that one call scores every bootstrap
resample at once. `truth` and `predicted` are codes, as `reliefbench.tasks` describes them.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from reliefbench.tasks import UNLABELLED, Task

# Positions on the axis of outcomes.
TRUE_POSITIVE, FALSE_POSITIVE, FALSE_NEGATIVE = range(3)

LABEL_METRICS = {
    "binary": ["precision", "recall", "f1", "accuracy"],
    "multilabel": [
        "micro_precision",
        "micro_recall",
        "micro_f1",
        "macro_f1",
        "weighted_f1",
        "hamming_loss",
        "subset_accuracy",
    ],
    "multiclass": ["weighted_precision", "weighted_recall", "weighted_f1", "macro_f1", "accuracy"],
}


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> np.ndarray:
    """A quotient that is 0 where it is undefined."""
    is_defined = np.greater(denominator, 0)
    return np.where(is_defined, np.divide(numerator, np.where(is_defined, denominator, 1)), 0.0)


def outcomes(task: Task, truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Whether each cell is a true positive, a false positive or a false negative.

    The result has the shape (examples, 3, columns). Its sum over the examples is a set of counts.
    """
    is_true = task.indicators(truth)
    is_predicted = task.indicators(predicted) & task.labelled(truth)
    return np.stack([is_true & is_predicted, ~is_true & is_predicted, is_true & ~is_predicted], axis=1)


def per_column(counts: np.ndarray) -> dict[str, np.ndarray]:
    """The `precision`, `recall`, `f1` and `support` of each label or class."""
    tp, fp, fn = np.moveaxis(counts, -2, 0)
    return {
        "precision": ratio(tp, tp + fp),
        "recall": ratio(tp, tp + fn),
        "f1": ratio(2 * tp, 2 * tp + fp + fn),
        "support": tp + fn,
    }


def averaged(counts: np.ndarray, metric: str, *, seen_only: bool = False) -> np.ndarray:
    """A metric such as `f1`, `micro_recall` or `weighted_f1` over the columns of some counts.

    With `seen_only`, a macro average leaves out the columns that are neither present nor predicted, as
    scikit-learn's does for classes.
    """
    average, _, measure = metric.rpartition("_")
    if average in ("", "micro"):
        return per_column(counts.sum(axis=-1, keepdims=True))[measure][..., 0]
    scores = per_column(counts)
    if average == "weighted":
        weights = scores["support"]
    elif seen_only:
        weights = counts.sum(axis=-2) > 0
    else:
        weights = np.ones_like(scores["support"])
    return ratio((scores[measure] * weights).sum(axis=-1), weights.sum(axis=-1))


def main_scores(task: Task, counts: np.ndarray, metric: str, *, seen_only: bool = False) -> np.ndarray:
    """The main metric of some counts, along a new last axis.

    For a multiclass task that axis holds the mean over the targets and then each target's own score,
    which is NaN if the target has no labelled example. For other tasks it has one entry.
    `seen_only` is as in `averaged`, and always holds for classes.
    """
    if not task.multiclass:
        return averaged(counts, metric, seen_only=seen_only)[..., None]
    by_target = [counts[..., span] for span in task.spans()]
    scores = np.stack([averaged(own, metric, seen_only=True) for own in by_target], axis=-1)
    is_labelled = np.stack([own.sum(axis=(-2, -1)) > 0 for own in by_target], axis=-1)
    mean = ratio(scores.sum(axis=-1), is_labelled.sum(axis=-1))
    return np.concatenate([mean[..., None], np.where(is_labelled, scores, np.nan)], axis=-1)


def score(task: Task, truth: np.ndarray, predicted: np.ndarray, metric: str) -> float:
    """One of `LABEL_METRICS`. For a multiclass task it is the mean over the targets.

    >>> score(Task("binary", ["water"]), np.array([[1], [1], [0]]), np.array([[1], [0], [0]]), "recall")
    0.5
    """
    scores = label_metrics(task, truth, predicted)
    if task.multiclass:
        return float(np.mean([of_target[metric] for of_target in scores.values()]))
    return scores[metric]


def label_metrics(
    task: Task, truth: np.ndarray, predicted: np.ndarray, *, seen_only: bool = False
) -> dict[str, Any]:
    """All of `LABEL_METRICS` by name. For a multiclass task they lie under each labelled target's name."""
    counts = outcomes(task, truth, predicted).sum(axis=0)
    is_labelled = truth != UNLABELLED
    is_wrong = (truth != predicted) & is_labelled
    names = LABEL_METRICS[task.kind]
    if not task.multiclass:
        return _named_metrics(names, counts, is_wrong, is_labelled, seen_only=seen_only)
    return {
        target: _named_metrics(names, counts[:, span], is_wrong[:, [i]], is_labelled[:, [i]], seen_only=True)
        for i, (target, span) in enumerate(zip(task.targets, task.spans(), strict=True))
        if is_labelled[:, i].any()
    }


def _named_metrics(
    names: list[str], counts: np.ndarray, is_wrong: np.ndarray, is_labelled: np.ndarray, *, seen_only: bool
) -> dict[str, float]:
    error_rate = is_wrong.sum() / is_labelled.sum()
    scores = {
        "accuracy": 1 - error_rate,
        "hamming_loss": error_rate,
        "subset_accuracy": 1 - is_wrong.any(axis=1).mean(),
    }
    scores |= {name: averaged(counts, name, seen_only=seen_only) for name in names if name not in scores}
    return {name: float(scores[name]) for name in names}
