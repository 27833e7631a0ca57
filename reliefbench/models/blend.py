"""An ensemble of two fitted models: the weighted mean of their probabilities."""

from typing import Any

import numpy as np

from reliefbench.models.classifier import Classifier


class Blend(Classifier):
    """`weight` is the share of the second model."""

    threshold_: float

    def __init__(self, first: Classifier, second: Classifier, weight: float = 0.5) -> None:
        self.first = first
        self.second = second
        self.weight = weight

    def mix(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return (1 - self.weight) * first + self.weight * second

    def unknown(self, texts: Any) -> np.ndarray | None:
        first, second = self.first.unknown(texts), self.second.unknown(texts)
        return None if first is None or second is None else first & second

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        scores = self.mix(self.first.label(inputs)[1], self.second.label(inputs)[1])
        return self.task_.decide(scores, self.threshold_), scores
