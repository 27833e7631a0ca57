"""Choosing where a probability becomes a yes."""

import numpy as np
from scipy.special import logit

from reliefbench.metrics import main_scores
from reliefbench.tasks import UNLABELLED, Task

CANDIDATES = np.arange(5, 96) / 100
_EVENT_SHIFT = 0.2  # how far a new event moves the probabilities, as a deviation in log-odds


def best_threshold(
    task: Task, truth: np.ndarray, probabilities: np.ndarray, metric: str, *, steady: bool = False
) -> float:
    """The one threshold for all labels with the best score; among equals, the nearest to a half.

    `steady` is for new events, which shift all the probabilities, and of which there are few to choose on.
    Each candidate is then judged together with its neighbours, and none above half the best F1 is taken:
    that is the best threshold of calibrated probabilities.

    >>> best_threshold(Task("binary", ["water"]), np.array([[1], [0]]), np.array([[0.305], [0.1]]), "f1")
    0.3
    """
    if task.multiclass:
        return 0.5
    scores = main_scores(task, _confusion_counts(truth, probabilities), metric)[:, 0]
    if steady:
        distances = np.subtract.outer(logit(CANDIDATES), logit(CANDIDATES)) / _EVENT_SHIFT
        nearness = np.exp(-(distances**2) / 2)
        smoothed = nearness @ scores / nearness.sum(axis=1)
        highest_allowed = max(scores.max() / 2, CANDIDATES[0])
        scores = np.where(highest_allowed >= CANDIDATES, smoothed, -1).round(9)
    best_candidates = CANDIDATES[scores == scores.max()]
    return float(min(best_candidates, key=lambda threshold: abs(threshold - 0.5)))


def _confusion_counts(truth: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """At each candidate, each label's counts of true positives, false positives and false negatives."""
    is_labelled = truth != UNLABELLED
    candidates_below = np.searchsorted(CANDIDATES, probabilities[is_labelled])
    _, labels = np.nonzero(is_labelled)
    histogram = np.zeros((len(CANDIDATES) + 1, 2, truth.shape[1]), int)
    np.add.at(histogram, (candidates_below, truth[is_labelled].astype(int), labels), 1)
    predicted_no = histogram.cumsum(axis=0)[:-1]
    predicted_yes = histogram.sum(axis=0) - predicted_no
    return np.stack([predicted_yes[:, 1], predicted_yes[:, 0], predicted_no[:, 1]], axis=1)
