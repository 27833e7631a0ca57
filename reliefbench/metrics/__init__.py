"""The metrics, from counts of true positives, false positives and false negatives.

Functions on counts take arrays of shape (..., 3, columns), so that one call scores every
bootstrap resample at once.
"""

from typing import Any

import numpy as np

from reliefbench.tasks import UNLABELLED, Task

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


def ratio(above: Any, below: Any) -> np.ndarray:
    """A quotient that is 0 where it is undefined."""
    return np.where(below > 0, above / np.where(below > 0, below, 1), 0.0)


def outcomes(task: Task, truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """For each example and column, whether it is a true positive, a false positive or a false negative."""
    actual = task.indicators(truth)
    said = task.indicators(predicted) & task.labelled(truth)
    return np.stack([actual & said, ~actual & said, actual & ~said], axis=1)


def per_column(counts: np.ndarray) -> dict[str, np.ndarray]:
    tp, fp, fn = np.moveaxis(counts, -2, 0)
    return {
        "precision": ratio(tp, tp + fp),
        "recall": ratio(tp, tp + fn),
        "f1": ratio(2 * tp, 2 * tp + fp + fn),
        "support": tp + fn,
    }


def averaged(counts: np.ndarray, metric: str, *, multiclass: bool = False) -> np.ndarray:
    """A metric such as `f1`, `micro_recall` or `weighted_f1` over the columns of one set of counts."""
    average, _, measure = metric.rpartition("_")
    if average in ("", "micro"):
        return per_column(counts.sum(axis=-1, keepdims=True))[measure][..., 0]
    scores = per_column(counts)
    if average == "weighted":
        weights = scores["support"]
    else:  # as in scikit-learn, a class that is neither present nor predicted is not averaged
        weights = counts.sum(axis=-2) > 0 if multiclass else np.ones_like(scores["support"])
    return ratio((scores[measure] * weights).sum(axis=-1), weights.sum(axis=-1))


def headlines(task: Task, counts: np.ndarray, metric: str, *, seen_only: bool = False) -> np.ndarray:
    """The headline along a new last axis; for a multiclass task each target's comes after their mean.

    `seen_only` averages yes/no labels as classes are: without those neither present nor predicted.
    """
    if not task.multiclass:
        return averaged(counts, metric, multiclass=seen_only)[..., None]
    each = np.stack([averaged(counts[..., span], metric, multiclass=True) for span in task.spans()], -1)
    there = np.stack([counts[..., span].sum(axis=(-2, -1)) > 0 for span in task.spans()], -1)
    mean = ratio(each.sum(axis=-1), there.sum(axis=-1))
    return np.concatenate([mean[..., None], np.where(there, each, np.nan)], axis=-1)


def score(task: Task, truth: np.ndarray, predicted: np.ndarray, metric: str) -> float:
    """One metric of predicted labels; for a multiclass task, its mean over the targets."""
    figures = label_metrics(task, truth, predicted)
    return float(np.mean([each[metric] for each in figures.values()])) if task.multiclass else figures[metric]


def label_metrics(
    task: Task, truth: np.ndarray, predicted: np.ndarray, *, seen_only: bool = False
) -> dict[str, Any]:
    """Every metric of predicted labels; for a multiclass task, under each labelled target's name."""
    counts = outcomes(task, truth, predicted).sum(axis=0)
    labelled = truth != UNLABELLED
    wrong = (truth != predicted) & labelled

    def figures(counts: np.ndarray, wrong: np.ndarray, labelled: np.ndarray) -> dict[str, float]:
        missed = wrong.sum() / labelled.sum()
        direct = {"accuracy": 1 - missed, "hamming_loss": missed, "subset_accuracy": 1 - wrong.any(1).mean()}
        return {
            name: float(
                direct[name]
                if name in direct
                else averaged(counts, name, multiclass=task.multiclass or seen_only)
            )
            for name in LABEL_METRICS[task.kind]
        }

    if not task.multiclass:
        return figures(counts, wrong, labelled)
    return {
        target: figures(counts[:, span], wrong[:, [i]], labelled[:, [i]])
        for i, (target, span) in enumerate(zip(task.targets, task.spans(), strict=True))
        if labelled[:, i].any()
    }


def ranking(actual: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """True and false positives when cutting at each distinct score, from the highest down."""
    order = np.argsort(-scores)
    ends = np.append(np.flatnonzero(np.diff(scores[order])), len(order) - 1)
    hits = np.cumsum(actual[order])[ends]
    return hits, ends + 1 - hits


def _areas(actual: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    """Average precision (the step sum over recall) and ROC AUC, each where it is defined."""
    if not actual.any():
        return {}
    hits, alarms = ranking(actual, scores)
    areas = {"average_precision": float(np.diff(hits, prepend=0) @ (hits / (hits + alarms)) / hits[-1])}
    if alarms[-1]:
        areas["roc_auc"] = float(
            np.trapezoid(np.append(0, hits), np.append(0, alarms)) / hits[-1] / alarms[-1]
        )
    return areas


def ranking_metrics(truth: np.ndarray, scores: np.ndarray, headline: str) -> dict[str, float]:
    """Average precision and ROC AUC of yes/no labels, averaged over labels as the headline is."""
    actual, labelled = truth == 1, truth != UNLABELLED
    if headline in ("f1", "micro_f1"):
        areas = _areas(actual[labelled], scores[labelled])
        mixed = labelled & actual.any(axis=0) & (truth == 0).any(axis=0)
        if (mixed != labelled).any():  # a label with one class is left out of the AUC
            areas.pop("roc_auc", None)
            if mixed.any():
                areas["roc_auc"] = _areas(actual[mixed], scores[mixed])["roc_auc"]
        return areas
    each = [_areas(actual[rows, i], scores[rows, i]) for i, rows in enumerate(labelled.T)]
    weights = actual.sum(axis=0) if headline == "weighted_f1" else np.ones(len(each))
    figures = {}
    for name in ("average_precision", "roc_auc"):
        if defined := [i for i, areas in enumerate(each) if name in areas]:
            figures[name] = float(np.average([each[i][name] for i in defined], weights=weights[defined]))
    return figures
