"""`multilingual`: `new-event` together with the vectors of a frozen encoder that knows 50 languages."""

from typing import Any, Literal

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from reliefbench.models.checked_settings import CheckedSettings, Positive
from reliefbench.models.classical.logistic import fit_logistic
from reliefbench.models.classical.new_event import NewEvent, class_weights
from reliefbench.models.classifier import Classifier, TrainingData
from reliefbench.models.codebooks.familiarity import known_shares
from reliefbench.models.encoders.catalogue import TEXT_ENCODER
from reliefbench.models.encoders.vectors import encode_texts
from reliefbench.models.features.corpus import as_strings

# The word model's weight for a text whose every word it knows, chosen on CrisisLex's validation events.
_WORD_WEIGHT = 2 / 3
_SMALLEST_PROBABILITY = 1e-12


class Multilingual(CheckedSettings, Classifier):
    """The weighted mean of the log-odds of two logistic regressions, one on words and one on vectors.

    The word model's weight follows the share of a text's words that it knows. So a text in a script that the
    training set never had is labelled by its vector alone.

    Parameters
    ----------
    C : the inverse strength of the L2 penalty of the regression on the vectors.
    encoder : the encoder's name, which is all that a saved model holds of it.
    """

    threshold_ = NewEvent.threshold_

    def __init__(
        self, C: Positive = 3.0, encoder: Literal["multilingual-minilm"] = "multilingual-minilm"
    ) -> None:
        self.C = C
        self.encoder = encoder

    @property
    def encoder_name(self) -> str:
        return self.encoder

    def vectors(self, inputs: Any) -> np.ndarray:
        return encode_texts(as_strings(inputs))

    def unknown(self, texts: Any) -> np.ndarray:
        return self.words_.unknown(texts)

    def _learn(self, training_data: TrainingData) -> None:
        vectors = sparse.csr_array(self.vectors(training_data.inputs))
        costs = self.C * class_weights(training_data)
        self.weights_, self.bias_, converged = fit_logistic(vectors, training_data.signs(), costs)
        self.words_ = NewEvent().learn(training_data, warn=False)
        self.notes_ += self.words_.notes_
        self.notes_.append(f"Weights {TEXT_ENCODER.weights}, revision {TEXT_ENCODER.revision}, in 8 bits.")
        if not converged:
            self._note_early_stop("Lower C")

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        # A dense product would round a row differently in batches of different sizes.
        vector_log_odds = sparse.csr_array(self.vectors(inputs)) @ self.weights_ + self.bias_
        _, word_scores = self.words_.label(inputs)
        word_log_odds = logit(np.clip(word_scores, _SMALLEST_PROBABILITY, 1 - _SMALLEST_PROBABILITY))

        word_weight = _WORD_WEIGHT * known_shares(self.words_, as_strings(inputs))[:, None]
        log_odds = word_weight * word_log_odds + (1 - word_weight) * vector_log_odds
        scores = self.task_.as_shares(expit(log_odds))
        return self.task_.decide(scores, self.threshold_), scores
