"""How much each example counts in a correction, and what stands against rows that a person picked.

Rows that were picked for their labels do not show how common a label is. Fifteen urgent messages and no
others would teach that every message is urgent. So where a person overruled one of the old model's answers,
the unlabelled messages with that answer stand for the other side.
"""

from typing import NamedTuple

import numpy as np

from reliefbench.models.classifier import TrainingData
from reliefbench.tasks import UNLABELLED

_BALANCE = 0.7  # from 0, where every example weighs the same, to 1, where every class does
_MOST_WEIGHT = 5.0  # of a yes against a no
# The background's weight against that of the corrections. A trained model knows how common its labels are.
_CODEBOOK_BACKGROUND = 2.0
_TRAINED_BACKGROUND = 5.0
_OTHER_CLASSES_WEIGHT = 6.0  # against that of the picked rows
_WEIGHT_PER_FLAGGED_SHARE = 30.0
_MANY_FLAGGED = 0.1
_FEWEST_OTHERS = 5


class WeightedExamples(NamedTuple):
    """Each has a row for each example and a column for each score.

    Attributes
    ----------
    is_yes : Whether a person gave the label or class.
    targets : That as 0 or 1 or, in the background, the old model's probability.
    weights : The weight in the loss.
    is_unopposed : Whether a person picked the row, and the background has too few rows to set against it.
    """

    is_yes: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    is_unopposed: np.ndarray


def weigh(
    data: TrainingData, old_probabilities: np.ndarray, hand_picked: np.ndarray, has_codebook: bool
) -> WeightedExamples:
    """Weigh the examples. Those with no label at all are the background."""
    task = data.task
    in_background = (data.codes == UNLABELLED).all(axis=1)
    is_yes = task.indicators(data.codes)
    old_codes = task.decide(old_probabilities, 0.5)
    if task.multiclass and has_codebook:
        # Its classes often score nearly alike, so scores that stay close could still change the answer.
        old_probabilities = task.indicators(old_codes).astype(float)
    targets = np.where(in_background[:, None], old_probabilities, is_yes)
    weights = _balancing_weights(data)
    is_unopposed = hand_picked & task.labelled(data.codes)
    background_weight = _CODEBOOK_BACKGROUND if has_codebook else _TRAINED_BACKGROUND
    for codes, old_answers, span in zip(data.codes.T, old_codes.T, task.spans(), strict=True):
        is_picked = is_unopposed[:, span.start].copy()
        if task.multiclass and in_background.any():
            # A class that is raised takes messages from every other, and not only from those overruled.
            weights[in_background, span] = _OTHER_CLASSES_WEIGHT * is_picked.sum() / in_background.sum()
        for answer in np.unique(old_answers[is_picked]):
            others = in_background & (old_answers == answer)
            if others.sum() < _FEWEST_OTHERS:
                continue
            weight = background_weight
            if has_codebook and not task.multiclass and answer == 0:
                # The more it finds already, the fewer of the other messages are likely to be misses.
                flagged_share = 1 - others.sum() / in_background.sum()
                weight += _WEIGHT_PER_FLAGGED_SHARE * min(flagged_share, _MANY_FLAGGED)
            picked = is_picked & (old_answers == answer)
            corrected = picked & (codes != answer)
            is_unopposed[picked, span] = False
            weights[corrected, span] = 1
            weights[others, span] += weight * corrected.sum() / others.sum()
    return WeightedExamples(is_yes, targets, weights, is_unopposed)


def _balancing_weights(training_data: TrainingData) -> np.ndarray:
    """For each example and column: more for a rare class, and 0 where there is no label."""
    task = training_data.task
    weights = np.zeros((len(training_data.codes), len(task.columns)))
    for codes, size, span in zip(training_data.codes.T, task.sizes, task.spans(), strict=True):
        labelled = codes != UNLABELLED
        if not labelled.any():
            continue
        class_weights = (np.bincount(codes[labelled], minlength=size) + 2.0) ** -_BALANCE
        if not task.multiclass:
            class_weights = np.array([1, np.clip(class_weights[1] / class_weights[0], 1, _MOST_WEIGHT)])
        row_weights = class_weights[codes[labelled]]
        weights[labelled, span] = (row_weights / row_weights.mean())[:, None]
    return weights
