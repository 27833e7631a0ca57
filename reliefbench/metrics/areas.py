"""The metrics of a ranking: the areas under the precision-recall curve and the ROC curve."""

import numpy as np

from reliefbench.tasks import UNLABELLED


def ranking(is_true: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The numbers of true and of false positives at each distinct score, from the highest down."""
    order = np.argsort(-scores)
    ends = np.append(np.flatnonzero(np.diff(scores[order])), len(order) - 1)
    true_positives = np.cumsum(is_true[order])[ends]
    return true_positives, ends + 1 - true_positives


def ranking_metrics(truth: np.ndarray, scores: np.ndarray, main_metric: str) -> dict[str, float]:
    """The `average_precision` and `roc_auc` of yes/no labels, each where it is defined.

    They are averaged over the labels in the way that `main_metric` is.

    >>> ranking_metrics(np.array([[1], [0]]), np.array([[0.9], [0.2]]), "f1")
    {'average_precision': 1.0, 'roc_auc': 1.0}
    """
    if main_metric in ("f1", "micro_f1"):
        return _micro_areas(truth, scores)
    is_true = truth == 1
    is_labelled = truth != UNLABELLED
    by_label = [_areas(is_true[rows, i], scores[rows, i]) for i, rows in enumerate(is_labelled.T)]
    weights = is_true.sum(axis=0) if main_metric == "weighted_f1" else np.ones(len(by_label))
    averages = {}
    for name in ("average_precision", "roc_auc"):
        defined = [i for i, areas in enumerate(by_label) if name in areas]
        if defined:
            averages[name] = float(np.average([by_label[i][name] for i in defined], weights=weights[defined]))
    return averages


def _micro_areas(truth: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    """The areas of all the labels' cells together. A label with one class is left out of the ROC AUC."""
    is_true = truth == 1
    is_labelled = truth != UNLABELLED
    areas = _areas(is_true[is_labelled], scores[is_labelled])
    has_both_classes = is_labelled & is_true.any(axis=0) & (truth == 0).any(axis=0)
    if (has_both_classes != is_labelled).any():
        areas.pop("roc_auc", None)
        if has_both_classes.any():
            areas["roc_auc"] = _areas(is_true[has_both_classes], scores[has_both_classes])["roc_auc"]
    return areas


def _areas(is_true: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    """Average precision is the sum over the steps in recall, with no interpolation."""
    if not is_true.any():
        return {}
    tp, fp = ranking(is_true, scores)
    precision = tp / (tp + fp)
    areas = {"average_precision": float(np.diff(tp, prepend=0) @ precision / tp[-1])}
    if fp[-1]:
        areas["roc_auc"] = float(np.trapezoid(np.append(0, tp), np.append(0, fp)) / tp[-1] / fp[-1])
    return areas
