"""From a model's logits to its probabilities."""

import numpy as np
from scipy.special import expit, softmax

from reliefbench.tasks import Task


def probabilities_of(task: Task, logits: np.ndarray) -> np.ndarray:
    """The sigmoid of each yes/no label's logit, or the softmax over each target's classes."""
    if not task.multiclass:
        return expit(logits)
    return np.hstack([softmax(logits[:, span], axis=1) for span in task.spans()])
