"""An ensemble of two fitted models: the weighted mean of their probabilities."""

from typing import Any

import numpy as np

from reliefbench.models.classifier import Classifier


class Blend(Classifier):
    """Two fitted models that give probabilities for one task. `weight` is the second one's share.

    The stage `blend` chooses its `threshold_`.
    """

    def __init__(self, first: Classifier, second: Classifier, weight: float = 0.5) -> None:
        self.first = first
        self.second = second
        self.weight = weight

    def mix(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return (1 - self.weight) * first + self.weight * second

    def unknown(self, texts: Any) -> np.ndarray | None:
        unknown_to_first = self.first.unknown(texts)
        unknown_to_second = self.second.unknown(texts)
        if unknown_to_first is None or unknown_to_second is None:
            return None
        return unknown_to_first & unknown_to_second

    @property
    def encoder_name(self) -> str | None:
        return self.first.encoder_name or self.second.encoder_name

    def vectors(self, inputs: Any) -> np.ndarray:
        model = self.first if self.first.encoder_name else self.second
        return model.vectors(inputs)

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        _, first_scores = self.first.label(inputs)
        _, second_scores = self.second.label(inputs)
        scores = self.mix(first_scores, second_scores)
        return self.task_.decide(scores, self.threshold_), scores
