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
from reliefbench.models.codebooks.trained import GRAVE_HEADS
from reliefbench.models.encoders.catalogue import TEXT_ENCODER
from reliefbench.models.fit_arguments import as_inputs

_LIKELY_THREAT = 0.5
# A possible threat ranks with the messages that surely have a label of high priority.
_POSSIBLE_THREAT = 0.08
_FAINT_THREAT = 0.055
_RANK_OF_A_POSSIBLE_THREAT = 1.0
# Only what sounds like a rescue or medical case can pass it, so that a common label cannot bury it.
_WEIGHT_IF_NOT_GRAVE = 0.5
_RANK_IF_NOT_UNDERSTOOD = 0.035
_WEIGHT_OF_NEWS = 0.1  # against a request with the same labels
_SURE_REQUEST = 0.3
# By a label's priority from 0 to 4: the weight of its score, and the least that the label counts for.
_WEIGHTS = (0.005, 0.01, 0.02, 1, 1.15)
_FLOORS = (0.08, 0.1, 0.14, 0.5, 0.6)
_CLEAR_LEAD = 0.05
_FURTHER_LABELS = 0.3
_MOST_IN_ALL = 1.4


class Urgency(NamedTuple):
    """For each message: a `score` between 0 and 1 that is higher for one to read sooner, and two warnings.

    `is_threat` marks a possible threat to life. The likely ones among those have the scores above 0.5.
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
    >>> signals = np.array([(0, 1, True, 0), (0, 1, True, 0), (0.9, 1, True, 0)], SIGNALS)
    >>> np.argsort(-urgency(scores > 0.5, scores, [4, 1], signals, one_of=False).score).tolist()
    [2, 1, 0]
    """
    threat = signals["threat"].astype(np.float64)
    is_threat = threat > _POSSIBLE_THREAT
    has_label = flagged.any(axis=1) & (not one_of)
    not_understood = ~(signals["is_understood"] | is_threat | has_label)

    if one_of:  # a message that gives no clue has even shares, and still a class
        even = 1 / max(scores.shape[1], 2)
        scores = (scores - even) / (1 - even)
        flagged = flagged & (scores > _CLEAR_LEAD)
    need = need_of(flagged, scores, priorities)
    need *= np.interp(signals["request"], [0, _SURE_REQUEST], [_WEIGHT_OF_NEWS, 1])
    gravity = expit(signals["heads"][:, GRAVE_HEADS]).sum(axis=1)
    need *= np.interp(gravity, [0, 1], [_WEIGHT_IF_NOT_GRAVE, 1])
    faint_threat = _RANK_OF_A_POSSIBLE_THREAT * np.tanh((threat / _FAINT_THREAT) ** 2)
    floor = np.maximum(faint_threat, _RANK_IF_NOT_UNDERSTOOD * not_understood)
    rank = np.maximum(need, floor) + need / 10 + threat / 2
    score = ((threat > _LIKELY_THREAT) + rank / (1 + rank)) / 2
    return Urgency(score, is_threat, not_understood)


def need_of(flagged: np.ndarray, scores: np.ndarray, priorities: ArrayLike) -> np.ndarray:
    """How much each message's labels weigh, by their scores and their priorities."""
    levels = np.array(priorities, np.float64)
    top = PRIORITIES["critical"]
    if levels.max() > top or levels.min() < 0:  # a team's own scale
        ranks = np.unique(levels, return_inverse=True)[1]
        levels = top * (ranks + 1) / (ranks.max() + 1)
    weights, floors = (np.interp(levels, range(top + 1), values) for values in (_WEIGHTS, _FLOORS))
    weights *= _WEIGHTS[-1] / weights.max()
    # Probabilities stay nearly as they are, and a model's margins keep their order.
    weighed = weights * np.interp(scores, [-20, 0, 1, 20], [0, 1e-4, 1, 1.1])
    heaviest = np.maximum(weighed, flagged * floors).max(axis=1)
    return np.asarray(heaviest + _FURTHER_LABELS * np.minimum(weighed.sum(axis=1), _MOST_IN_ALL))
