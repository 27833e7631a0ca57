"""Choosing where a probability becomes a yes."""

import numpy as np

from reliefbench.metrics import headlines, outcomes
from reliefbench.tasks import Task

CANDIDATES = np.arange(5, 96) / 100


def best_threshold(task: Task, truth: np.ndarray, probabilities: np.ndarray, metric: str) -> float:
    """The one threshold for all labels with the best headline; among equals, the nearest to a half."""
    if task.multiclass:
        return 0.5
    counts = np.stack([outcomes(task, truth, task.decide(probabilities, t)).sum(axis=0) for t in CANDIDATES])
    figures = headlines(task, counts, metric)[:, 0]
    return float(min(CANDIDATES[figures == figures.max()], key=lambda threshold: abs(threshold - 0.5)))
