"""Whether a model is right as often as its probabilities say."""

import numpy as np

from reliefbench.tasks import UNLABELLED, Task

BINS = 10


def top_labels(task: Task, truth: np.ndarray, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each example and target, the probability of the likeliest answer, and whether that is right."""
    if task.multiclass:
        confidence = np.column_stack([probabilities[:, span].max(axis=1) for span in task.spans()])
    else:
        confidence = np.maximum(probabilities, 1 - probabilities)
    return confidence, task.decide(probabilities, 0.5) == truth


def reliability(probabilities: np.ndarray, came_true: np.ndarray) -> list[dict[str, float]]:
    """For each tenth of the probability scale, its mean probability, the share that came true and a count."""
    bins = np.minimum(probabilities * BINS, BINS - 1).astype(int)
    expected = np.bincount(bins, probabilities)
    observed = np.bincount(bins, came_true)
    return [
        {"probability": expected[i] / size, "observed": observed[i] / size, "count": size}
        for i, size in enumerate(np.bincount(bins).tolist())
        if size
    ]


def calibration_errors(task: Task, truth: np.ndarray, probabilities: np.ndarray) -> dict[str, float]:
    """The top-label expected calibration error of each target that has a labelled example.

    >>> calibration_errors(Task("binary", ["water"]), np.array([[1], [0]]), np.array([[0.75], [0.75]]))
    {'water': 0.25}
    """
    confidence, is_right = top_labels(task, truth, probabilities)
    errors = {}
    for position, target in enumerate(task.targets):
        is_labelled = truth[:, position] != UNLABELLED
        bins = reliability(confidence[is_labelled, position], is_right[is_labelled, position])
        if bins:
            gaps = [abs(row["probability"] - row["observed"]) for row in bins]
            errors[target] = float(np.average(gaps, weights=[row["count"] for row in bins]))
    return errors
