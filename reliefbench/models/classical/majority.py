"""The baseline that every other model must beat."""

from typing import Any

import numpy as np

from reliefbench.models.classifier import Classifier, TrainingData


class Majority(Classifier):
    """Each target's most frequent class in the training set. Its scores are the classes' shares."""

    def _learn(self, training_data: TrainingData) -> None:
        class_sizes = self.task_.indicators(training_data.codes).sum(axis=0)
        labelled_examples = self.task_.labelled(training_data.codes).sum(axis=0)
        self.shares_ = class_sizes / labelled_examples

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        scores = np.tile(self.shares_, (len(inputs), 1))
        return self.task_.decide(scores, self.threshold_), scores
