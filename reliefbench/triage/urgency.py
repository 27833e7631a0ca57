"""The one rule for the order of an inbox: threats to life first, then needs by their priorities.

The constants were chosen with the weights of `needs`, as `runs.needs_training` says.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from reliefbench.models.classifier import Classifier
from reliefbench.models.codebooks.codebook import SIGNALS as SIGNALS
from reliefbench.models.codebooks.codebook import CodebookModel, codebook_model_of
from reliefbench.models.codebooks.entries import PRIORITIES
from reliefbench.models.codebooks.needs import needs
from reliefbench.models.encoders.catalogue import TEXT_ENCODER
from reliefbench.models.fit_arguments import as_inputs

_LIKELY_THREAT = 0.5
_FAINT_THREAT = 0.15  # from about here, a threat counts in full with the lift below
_LIFT_FOR_A_THREAT = 0.5
_LIFT_FOR_A_LABEL = 0.1
_LIFT_IF_NOT_UNDERSTOOD = 0.05
_WEIGHT_OF_NEWS = 0.2  # against a request with the same labels
# Priorities weigh on a logistic curve: critical and high count nearly alike, and far more than the rest.
_HALF_WEIGHT_PRIORITY = 2.7
_STEEPNESS = 4.0
_LEAST_WEIGHT = 0.02


class Urgency(NamedTuple):
    """For each message: a `score` between 0 and 1 that is higher for one to read sooner, and two warnings.

    A score is above 0.5 exactly if the message `is_threat`.
    """

    score: np.ndarray
    is_threat: np.ndarray
    not_understood: np.ndarray


def signals_of(model: Classifier, texts: Iterable[str]) -> np.ndarray:
    """The `SIGNALS` of each text. A model that has no codebook borrows them from `needs`."""
    texts = as_inputs(texts)
    codebook = codebook_model_of(model)
    if codebook:
        return codebook.signals(texts)
    signals = CodebookModel(needs(), words_only=model.encoder_name != TEXT_ENCODER.name).signals(texts)
    unknown = model.unknown(texts) if len(texts) else None
    if unknown is not None:
        signals["is_understood"] |= ~unknown
    return signals


def urgency(
    flagged: np.ndarray, scores: np.ndarray, priorities: ArrayLike, signals: np.ndarray, one_of: bool
) -> Urgency:
    """How soon each message should be read.

    `flagged` and `scores` have a column for each of the labels' `priorities`. With `one_of` they are classes,
    of which even a message that nothing understood has one.

    >>> scores = np.array([[0.1, 0.99], [0.6, 0.1], [0.1, 0.1]])
    >>> signals = np.array([(0, 1, True), (0, 1, True), (0.9, 1, True)], SIGNALS)
    >>> np.argsort(-urgency(scores > 0.5, scores, [4, 1], signals, one_of=False).score).tolist()
    [2, 1, 0]
    """
    threat = signals["threat"].astype(np.float64)
    is_threat = threat > _LIKELY_THREAT
    has_label = flagged.any(axis=1) & (not one_of)
    not_understood = ~(signals["is_understood"] | is_threat | has_label)

    need = need_of(flagged, scores, priorities)
    need *= _WEIGHT_OF_NEWS + (1 - _WEIGHT_OF_NEWS) * signals["request"]
    need += _LIFT_FOR_A_LABEL * has_label + _LIFT_IF_NOT_UNDERSTOOD * not_understood
    need += _LIFT_FOR_A_THREAT * np.tanh(threat / _FAINT_THREAT) + is_threat * threat
    return Urgency((is_threat + need / (1 + need)) / 2, is_threat, not_understood)


def need_of(flagged: np.ndarray, scores: np.ndarray, priorities: ArrayLike) -> np.ndarray:
    """The sum of each message's scores, weighed by their labels' priorities."""
    levels = np.array(priorities, np.float64)
    if levels.max() > PRIORITIES["critical"] or levels.min() < 0:  # a team's own scale
        ranks = np.unique(levels, return_inverse=True)[1]
        levels = PRIORITIES["critical"] * (ranks + 1) / (ranks.max() + 1)
    weights = expit(_STEEPNESS * (levels - _HALF_WEIGHT_PRIORITY))
    weights = _LEAST_WEIGHT + weights / weights.max()
    # Probabilities stay nearly as they are, and margins keep their order. A flag counts for at least a half.
    chances = np.interp(scores, [-20, 0, 1, 20], [0, 1e-4, 1, 1.1])
    chances = np.where(flagged, np.maximum(chances, 0.5 + chances / 100), chances)
    return np.asarray((chances * weights).sum(axis=1))
