"""Small synthetic studies, made in memory."""

from random import Random

import numpy as np
import pandas as pd

from reliefbench.config.studies import Study
from reliefbench.models.classifier import TrainingData
from reliefbench.studies import Experiment
from reliefbench.studies.protocols import experiment_of
from reliefbench.tasks import Task
from reliefbench.workspace.sample.texts import NEEDS, message

KINDS = ("binary", "multilabel", "multiclass")


def text_table(kind, count=240, seed=0):
    random = Random(seed)
    needs = [random.sample(NEEDS, 1 if kind == "multiclass" else random.choice([1, 2])) for _ in range(count)]
    table = pd.DataFrame({"id": [f"m{i}" for i in range(count)], "text": [message(random, n) for n in needs]})
    if kind == "multiclass":
        return table.assign(need=[n[0] for n in needs]), {"need": sorted(NEEDS)}
    labels = NEEDS if kind == "multilabel" else NEEDS[:1]
    return table.assign(**{x: pd.array([x in n for n in needs], "Int8") for x in labels}), dict.fromkeys(
        labels
    )


def study(task, **protocol):
    return Study(dataset="d", task=task, protocol={"kind": "holdout"} | protocol)


def text_experiment(kind, count=240, **protocol):
    return experiment_of(*text_table(kind, count), study(kind, **protocol))


def text_training_data(kind, count=240, seed=0):
    one = experiment_of(*text_table(kind, count, seed), study(kind))
    return TrainingData(one.task, one.inputs, one.codes, one.metric)


def scored_only(truth, metric, groups=None, partitions="main"):
    """An experiment on yes/no labels whose every example is in a test part."""
    task = Task("binary" if truth.shape[1] == 1 else "multilabel", [f"l{i}" for i in range(truth.shape[1])])
    examples = pd.DataFrame(truth, columns=task.targets).assign(id=np.arange(len(truth)))
    splits = examples[["id"]].assign(partition=partitions, part="test")
    return Experiment(task, metric, examples if groups is None else examples.assign(group=groups), splits)
