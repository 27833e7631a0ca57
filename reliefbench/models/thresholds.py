"""Choosing where a probability becomes a yes."""

import numpy as np
from scipy.special import logit

from reliefbench.metrics import headlines
from reliefbench.tasks import UNLABELLED, Task

CANDIDATES = np.arange(5, 96) / 100
_SHIFT = 0.2  # in log odds


def best_threshold(
    task: Task, truth: np.ndarray, probabilities: np.ndarray, metric: str, *, steady: bool = False
) -> float:
    """The one threshold for all labels with the best headline; among equals, the nearest to a half.

    `steady` is for new events, which shift all the probabilities, and of which there are few to choose on.
    Each candidate is then judged together with its neighbours, and none above half the best F1 is taken:
    that is the best threshold of calibrated probabilities.
    """
    if task.multiclass:
        return 0.5
    figures = headlines(task, _outcomes(truth, probabilities), metric)[:, 0]
    if steady:
        nearness = np.exp(-((np.subtract.outer(logit(CANDIDATES), logit(CANDIDATES)) / _SHIFT) ** 2) / 2)
        allowed = max(figures.max() / 2, CANDIDATES[0]) >= CANDIDATES
        figures = np.where(allowed, nearness @ figures / nearness.sum(axis=1), -1).round(9)
    return float(min(CANDIDATES[figures == figures.max()], key=lambda threshold: abs(threshold - 0.5)))


def _outcomes(truth: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """At each candidate, each label's counts of true positives, false positives and false negatives."""
    passed = np.searchsorted(CANDIDATES, probabilities)  # how many candidates lie below each probability
    tally = np.zeros((len(CANDIDATES) + 1, 2, truth.shape[1]), int)
    labelled = truth != UNLABELLED
    np.add.at(tally, (passed[labelled], truth[labelled].astype(int), np.nonzero(labelled)[1]), 1)
    said_no = tally.cumsum(axis=0)
    said_yes = said_no[-1] - said_no
    return np.stack([said_yes[:-1, 1], said_yes[:-1, 0], said_no[:-1, 1]], axis=1)
