"""The one rule for the order of an inbox: by priority, and within a priority by score."""

from collections.abc import Sequence

import numpy as np


def urgency(flagged: np.ndarray, scores: np.ndarray, priorities: Sequence[float]) -> np.ndarray:
    """A number for each message, which is higher for one that should be read sooner.

    Messages that have a label come first, by their label of the highest priority and then by its score.
    Their numbers are above 1. The others follow by their highest score, with numbers between 0 and 1.

    Parameters
    ----------
    flagged : For each message and label, whether the message has the label.
    scores : For each message and label, a probability or a margin.
    priorities : For each label, a number that is higher for a more urgent one.

    Examples
    --------
    >>> scores = np.array([[0.1, 0.99], [0.6, 0.1], [0.4, 0.4]])
    >>> np.argsort(-urgency(scores > 0.5, scores, priorities=[3, 1])).tolist()
    [1, 0, 2]
    """
    scores = np.asarray(scores, np.float64)
    levels = 1 + np.unique(priorities, return_inverse=True)[1]
    between_0_and_1 = (1 + scores / (1 + abs(scores))) / 2
    return (flagged * levels + between_0_and_1).max(axis=1)
