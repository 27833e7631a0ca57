"""Choosing where a probability becomes a yes."""

import numpy as np

from reliefbench.metrics import headlines
from reliefbench.tasks import UNLABELLED, Task

CANDIDATES = np.arange(5, 96) / 100


def best_threshold(task: Task, truth: np.ndarray, probabilities: np.ndarray, metric: str) -> float:
    """The one threshold for all labels with the best headline; among equals, the nearest to a half."""
    if task.multiclass:
        return 0.5
    figures = headlines(task, _outcomes(truth, probabilities), metric)[:, 0]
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
