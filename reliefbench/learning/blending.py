"""An ensemble of two fitted models: the weighted mean of their probabilities."""

from typing import Any

import numpy as np

from reliefbench.frame.errors import ReliefbenchError
from reliefbench.learning.classifier import Classifier
from reliefbench.learning.thresholds import best_threshold
from reliefbench.studies import MAIN, Experiment, Result


class Blend(Classifier):
    """`weight` is the share of the second model."""

    def __init__(self, first: Classifier, second: Classifier, weight: float = 0.5) -> None:
        self.first = first
        self.second = second
        self.weight = weight

    def mix(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return (1 - self.weight) * first + self.weight * second

    def settle(self, experiment: Experiment, first: Result, second: Result) -> Result:
        """Mix the two models' stored scores, with each partition's threshold from its validation part.

        A fold has none, and takes that of `main`, whose validation part is in no fold.
        """
        if (
            first.scores is None
            or second.scores is None
            or not (first.probabilities and second.probabilities)
        ):
            raise ReliefbenchError("A blend averages probabilities, and one of its models gives margins.")
        task, scored, scores = experiment.task, experiment.scored, self.mix(first.scores, second.scores)
        thresholds = {
            name: best_threshold(task, experiment.codes[rows["row"]], scores[rows.index], experiment.metric)
            for name, rows in scored[scored["part"] == "validation"].groupby("partition")
        }
        if MAIN not in thresholds:
            raise ReliefbenchError("A blend chooses its threshold on the validation part, and there is none.")
        self.task_, self.sole_classes_, self.threshold_ = task, [], thresholds[MAIN]
        self.notes_ = [f"Blend threshold {self.threshold_}, chosen on the validation part."]
        cuts = scored["partition"].map(thresholds).fillna(self.threshold_).to_numpy(float)
        return Result(task.decide(scores, cuts[:, None]), scores, True, self.notes_)

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        scores = self.mix(self.first.label(inputs)[1], self.second.label(inputs)[1])
        return self.task_.decide(scores, self.threshold_), scores
