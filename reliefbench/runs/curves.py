"""Learning curves: how a model's scores move with the size of its training part."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from reliefbench.metrics import score
from reliefbench.models.classifier import Classifier
from reliefbench.runs.partition_fits import training_data_of
from reliefbench.studies import MAIN, Experiment
from reliefbench.studies.sampling import portion


def learning_curve(
    new_model: Callable[[], Classifier], experiment: Experiment, inputs: Any, shares: Sequence[float]
) -> list[dict[str, Any]]:
    """Scores on the examples trained on and on held-out ones, for nested random shares of a training part.

    A curve guides choices, so it holds out the validation part or a fold where there is one: the first
    of those with the most examples, which is the last where folds move forward in time.
    """
    sizes = experiment.splits["partition"].value_counts()
    folds = [name for name in experiment.partitions if name.startswith("fold-")]
    choices = [(MAIN, "validation"), (max(folds, key=sizes.get, default=MAIN), "test")]
    partition, part = next(choice for choice in choices if len(experiment.rows(*choice)))
    training_data, held = training_data_of(experiment, inputs, partition), experiment.rows(partition, part)
    order = np.random.RandomState(42).permutation(len(training_data.codes))
    exact = "subset_accuracy" if training_data.task.kind == "multilabel" else "accuracy"
    points = []
    for share in shares:
        some = training_data.rows(np.sort(order[: portion(share, len(order))]))
        model = new_model().learn(some, warn=False)
        sides = {"training": (some.inputs, some.codes), "held-out": (inputs[held], experiment.codes[held])}
        for side, (given, truth) in sides.items():
            predicted = model.label(given)[0]
            for metric in (exact, training_data.metric):
                figure = round(score(training_data.task, truth, predicted, metric), 4)
                points.append({"size": len(some.codes), "part": side, "metric": metric, "score": figure})
    return points
