"""A run: one model fitted on each partition of a study, and what it predicts for the scored sets."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np

from reliefbench import parallel
from reliefbench.models.classifier import Classifier, TrainingData
from reliefbench.models.features.corpus import Corpus
from reliefbench.runs.result import Result
from reliefbench.studies import MAIN, Experiment

AnyClassifier = TypeVar("AnyClassifier", bound=Classifier)
# Texts, paths of images or vectors, with a row for each of a study's examples.
Inputs = np.ndarray | Corpus
# The codes and the scores of a partition's validation set, and then of its test set.
Answers = list[tuple[np.ndarray, np.ndarray]]
# Below this many rows of splits, starting processes for the partitions costs more than it saves.
_WORTH_PROCESSES = 100_000


def training_data_of(experiment: Experiment, inputs: Inputs, partition: str) -> TrainingData:
    """All that a model may learn from in one partition. The test set is never in it."""
    train = experiment.rows(partition, "train")
    validation = experiment.rows(partition, "validation")
    groups = experiment.groups
    events = experiment.events if experiment.holds_out_events else None
    return TrainingData(
        experiment.task,
        inputs[train],
        experiment.codes[train],
        experiment.metric,
        groups=None if groups is None else groups[train],
        validation=(inputs[validation], experiment.codes[validation]) if len(validation) else None,
        events=None if events is None else events[train],
        validation_events=None if events is None else events[validation],
    )


def run_model(
    new_model: Callable[[str], AnyClassifier], experiment: Experiment, inputs: Inputs
) -> tuple[AnyClassifier, Result]:
    """Fit `new_model(partition)` on each partition. Return the model of `main`, and all their predictions.

    For example, `run_model(lambda partition: Majority(), experiment, experiment.inputs)`.
    """
    model, answers = _fit(new_model, experiment, inputs, MAIN)
    # With several targets the fit itself keeps this machine's cores busy.
    heavy = len(experiment.task.targets) == 1 and len(experiment.splits) > _WORTH_PROCESSES
    fit_and_predict = partial(_answers_only, new_model, experiment, inputs)
    for further_answers in parallel.spread(fit_and_predict, experiment.partitions[1:], heavy=heavy):
        answers += further_answers
    codes = np.concatenate([codes for codes, _ in answers])
    scores = np.concatenate([scores for _, scores in answers])
    return model, Result(codes, scores, model.probabilities_, model.notes_, model.chose_on_validation_)


def _fit(
    new_model: Callable[[str], AnyClassifier], experiment: Experiment, inputs: Inputs, partition: str
) -> tuple[AnyClassifier, Answers]:
    model = new_model(partition).learn(training_data_of(experiment, inputs, partition))
    return model, [model.label(inputs[experiment.rows(partition, part)]) for part in ("validation", "test")]


def _answers_only(
    new_model: Callable[[str], Classifier], experiment: Experiment, inputs: Inputs, partition: str
) -> Answers:
    """The model stays in the worker that fitted it."""
    return _fit(new_model, experiment, inputs, partition)[1]
