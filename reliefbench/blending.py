"""An ensemble of two fitted models: the weighted mean of their probabilities."""

from typing import Any, Self

import numpy as np

from reliefbench.classifier import Classifier
from reliefbench.errors import ReliefbenchError
from reliefbench.thresholds import best_threshold


class Blend(Classifier):
    """`weight` is the share of the second model."""

    def __init__(self, first: Classifier, second: Classifier, weight: float = 0.5) -> None:
        self.first = first
        self.second = second
        self.weight = weight

    def mix(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return (1 - self.weight) * first + self.weight * second

    def settle(self, truth: np.ndarray, probabilities: np.ndarray, metric: str) -> Self:
        """Choose the threshold from the validation part's labels and mixed probabilities."""
        if not (self.first.probabilities_ and self.second.probabilities_):
            raise ReliefbenchError("A blend averages probabilities, and one of its models gives margins.")
        if not len(truth):
            raise ReliefbenchError("A blend chooses its threshold on the validation part, and there is none.")
        self.task_, self.sole_classes_ = self.first.task_, []
        self.threshold_ = best_threshold(self.task_, truth, probabilities, metric)
        self.notes_ = [*self.first.notes_, *self.second.notes_, f"Blend threshold {self.threshold_}."]
        return self

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        scores = self.mix(self.first.label(inputs)[1], self.second.label(inputs)[1])
        return self.task_.decide(scores, self.threshold_), scores
