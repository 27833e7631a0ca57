"""Learning curves: how a model's scores move with the size of its training set."""

from collections.abc import Callable, Sequence
from typing import TypedDict

import numpy as np

from reliefbench.metrics import score
from reliefbench.models.classifier import Classifier
from reliefbench.runs.partition_fits import Inputs, training_data_of
from reliefbench.studies import MAIN, Experiment
from reliefbench.studies.sampling import portion


class Point(TypedDict):
    """One score of a model that was trained on `size` examples. `part` is "training" or "held-out"."""

    size: int
    part: str
    metric: str
    score: float


def learning_curve(
    new_model: Callable[[], Classifier], experiment: Experiment, inputs: Inputs, shares: Sequence[float]
) -> list[Point]:
    """Fit a new model on each of some nested random `shares` of a training set.

    Each is scored by accuracy and by the main metric, on its own examples and on held-out ones.
    `inputs` has a row for each of the study's examples.
    """
    partition, part = _held_out_set(experiment)
    training_data = training_data_of(experiment, inputs, partition)
    held_out = experiment.rows(partition, part)
    order = np.random.RandomState(42).permutation(len(training_data.codes))
    accuracy = "subset_accuracy" if experiment.task.kind == "multilabel" else "accuracy"
    points = []
    for share in shares:
        size = portion(share, len(order))
        subset = training_data.rows(np.sort(order[:size]))
        model = new_model().learn(subset, warn=False)
        sides = {
            "training": (subset.codes, model.label(subset.inputs)[0]),
            "held-out": (experiment.codes[held_out], model.label(inputs[held_out])[0]),
        }
        for side, (truth, predicted) in sides.items():
            for metric in (accuracy, experiment.metric):
                value = round(score(experiment.task, truth, predicted, metric), 4)
                points.append(Point(size=size, part=side, metric=metric, score=value))
    return points


def _held_out_set(experiment: Experiment) -> tuple[str, str]:
    """A curve guides choices, so it holds out the validation set or a fold where there is one."""
    if len(experiment.rows(MAIN, "validation")):
        return MAIN, "validation"
    folds = [name for name in experiment.partitions if name.startswith("fold-")]
    # Where folds move forward in time, the last has the most examples. Otherwise they tie.
    sizes = experiment.splits["partition"].value_counts()
    return max(folds, key=sizes.get, default=MAIN), "test"
