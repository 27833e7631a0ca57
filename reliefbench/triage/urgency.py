"""The one rule for the order of an inbox: threats to life first, then by the priorities of the labels."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from reliefbench.models.classifier import Classifier
from reliefbench.models.codebooks.codebook import codebook_model_of
from reliefbench.models.codebooks.comprehension import comprehension
from reliefbench.models.encoders.catalogue import TEXT_ENCODER
from reliefbench.models.fit_arguments import as_inputs

# What is known of a message whatever its labels are. No correction of a label changes it.
SIGNALS = np.dtype([("threat", np.float32), ("request", np.float32), ("is_understood", bool)])


class Urgency(NamedTuple):
    """For each message: a `score` above 0 that is higher for one to read sooner, and two warnings."""

    score: np.ndarray
    is_threat: np.ndarray
    not_understood: np.ndarray


def signals_of(model: Classifier, texts: Iterable[str]) -> np.ndarray:
    """The `SIGNALS` of each text, for any model that reads text."""
    texts = as_inputs(texts)
    signals = np.zeros(len(texts), SIGNALS)
    if not len(texts):
        return signals
    if model.encoder_name == TEXT_ENCODER.name:
        signals["is_understood"] = comprehension(model.vectors(texts)) >= 0.5
    codebook = codebook_model_of(model)
    if codebook:
        signals["is_understood"] |= codebook.word_counts(texts).any(axis=1)
    elif (unknown := model.unknown(texts)) is not None:
        signals["is_understood"] |= ~unknown
    return signals


def urgency(
    flagged: np.ndarray, scores: np.ndarray, priorities: Sequence[float], signals: np.ndarray
) -> Urgency:
    """How soon each message should be read."""
    scores = np.asarray(scores, np.float64)
    levels = 1 + np.unique(priorities, return_inverse=True)[1]
    between_0_and_1 = (1 + scores / (1 + abs(scores))) / 2
    score = (flagged * levels + between_0_and_1).max(axis=1)
    return Urgency(score, signals["threat"] > 0.5, ~signals["is_understood"])
