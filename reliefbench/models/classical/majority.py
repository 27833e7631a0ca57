"""The baseline that every other model must beat."""

from typing import Any

import numpy as np

from reliefbench.models.classifier import Classifier, TrainingData


class Majority(Classifier):
    """Each target's most frequent class in the training part. Its scores are the classes' shares."""

    def _learn(self, training_data: TrainingData) -> None:
        task, codes = training_data.task, training_data.codes
        self.shares_ = task.indicators(codes).sum(axis=0) / task.labelled(codes).sum(axis=0)

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        scores = np.tile(self.shares_, (len(inputs), 1))
        return self.task_.decide(scores, 0.5), scores
