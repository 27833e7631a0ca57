"""A run: one model fitted on each partition of a study, and what it predicts for the scored parts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from reliefbench import parallel
from reliefbench.classifier import Classifier, Lesson
from reliefbench.studies import KEYS, MAIN, Experiment


@dataclass(frozen=True)
class Outcome:
    model: Classifier
    predictions: pd.DataFrame
    scores: pd.DataFrame


def lesson_of(experiment: Experiment, inputs: Any, partition: str) -> Lesson:
    train, validation = (experiment.rows(partition, part) for part in ("train", "validation"))
    codes, groups = experiment.codes, experiment.groups
    return Lesson(
        experiment.task,
        inputs[train],
        codes[train],
        experiment.metric,
        None if groups is None else groups[train],
        (inputs[validation], codes[validation]) if len(validation) else None,
    )


def run_model(new_model: Callable[[str], Classifier], experiment: Experiment, inputs: Any) -> Outcome:
    """Fit `new_model(partition)` on each partition. `inputs` has a row for each example."""
    model, labelled = _fit(new_model, experiment, inputs, MAIN)
    others = experiment.partitions[1:]
    # With several targets the fit itself keeps this machine's cores busy.
    heavy = len(experiment.task.targets) == 1 and len(experiment.splits) > 100_000
    for more in parallel.spread(partial(_labels_only, new_model, experiment, inputs), others, heavy=heavy):
        labelled += more
    codes, scores = (np.concatenate(arrays) for arrays in zip(*labelled, strict=True))
    return outcome_of(model, experiment.scored[KEYS], codes, scores)


def outcome_of(model: Classifier, keys: pd.DataFrame, codes: np.ndarray, scores: np.ndarray) -> Outcome:
    tables = model.task_.decode(codes), pd.DataFrame(scores, columns=model.task_.columns)
    return Outcome(model, *(pd.concat([keys, table], axis=1) for table in tables))


Labelled = list[tuple[np.ndarray, np.ndarray]]


def _fit(
    new_model: Callable[[str], Classifier], experiment: Experiment, inputs: Any, partition: str
) -> tuple[Classifier, Labelled]:
    model = new_model(partition).learn(lesson_of(experiment, inputs, partition))
    return model, [model.label(inputs[experiment.rows(partition, part)]) for part in ("validation", "test")]


def _labels_only(*arguments: Any) -> Labelled:
    return _fit(*arguments)[1]
