"""A run: one model fitted on each partition of a study, and what it predicts for the scored parts."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import numpy as np

from reliefbench import parallel
from reliefbench.models.classifier import Classifier, TrainingData
from reliefbench.runs.result import Result
from reliefbench.studies import MAIN, Experiment

Fitted = TypeVar("Fitted", bound=Classifier)
Labelled = list[tuple[np.ndarray, np.ndarray]]


def training_data_of(experiment: Experiment, inputs: Any, partition: str) -> TrainingData:
    train, validation = (experiment.rows(partition, part) for part in ("train", "validation"))
    codes, groups = experiment.codes, experiment.groups
    events = experiment.events if experiment.holds_out_events else None
    return TrainingData(
        experiment.task,
        inputs[train],
        codes[train],
        experiment.metric,
        None if groups is None else groups[train],
        (inputs[validation], codes[validation]) if len(validation) else None,
        *(() if events is None else (events[train], events[validation])),
    )


def run_model(
    new_model: Callable[[str], Fitted], experiment: Experiment, inputs: Any
) -> tuple[Fitted, Result]:
    """Fit `new_model(partition)` on each partition. `inputs` has a row for each example.

    The model that comes back is the one fitted on `main`.
    """
    model, labelled = _fit(new_model, experiment, inputs, MAIN)
    others = experiment.partitions[1:]
    # With several targets the fit itself keeps this machine's cores busy.
    heavy = len(experiment.task.targets) == 1 and len(experiment.splits) > 100_000
    for more in parallel.spread(partial(_labels_only, new_model, experiment, inputs), others, heavy=heavy):
        labelled += more
    codes, scores = (np.concatenate(arrays) for arrays in zip(*labelled, strict=True))
    return model, Result(codes, scores, model.probabilities_, model.notes_, model.chose_on_validation_)


def _fit(
    new_model: Callable[[str], Fitted], experiment: Experiment, inputs: Any, partition: str
) -> tuple[Fitted, Labelled]:
    model = new_model(partition).learn(training_data_of(experiment, inputs, partition))
    return model, [model.label(inputs[experiment.rows(partition, part)]) for part in ("validation", "test")]


def _labels_only(*arguments: Any) -> Labelled:
    return _fit(*arguments)[1]
