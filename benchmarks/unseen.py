"""What a random split overstates: the same tweets, labelled by models that did and did not see their events.

The tweets are those of CrisisLex's five validation events. Its six test events take no part.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import clone

from benchmarks.bench import PARAMS, stage, workspace
from reliefbench.config.datasets import Dataset
from reliefbench.config.studies import Protocol, Study
from reliefbench.datasets import read_dataset
from reliefbench.metrics import score
from reliefbench.models.features.corpus import Corpus
from reliefbench.models.kinds import model_of
from reliefbench.runs.partition_fits import training_data_of
from reliefbench.studies import MAIN, Experiment
from reliefbench.studies.protocols import experiment_of
from reliefbench.workspace.presets import entries_of

PRESET = {key: value for key, (value, _) in entries_of("events").items()}
STUDY = Study(**PRESET["studies", "crisislex-later-events"])
MODEL = PARAMS.models["linear-svc"]
# Three quarters of the 20 events' tweets are as many as the 15 earlier events have.
FOLDS = Protocol(kind="leave-one-group-out", folds=4)


def random_split(work: Path) -> None:
    folder = workspace(work / "unseen", downloads={"crisislex": PRESET["downloads", "crisislex"]})
    stage(folder, "download", "crisislex")
    prepared = read_dataset(Dataset(reader="crisislex", path=str(folder / "data/raw/crisislex")))
    later = experiment_of(prepared.table, prepared.labels, STUDY)
    assert later.events is not None
    table = prepared.table[~prepared.table["group"].isin(later.events[later.rows(MAIN, "test")])]
    scored = later.examples["id"].iloc[later.rows(MAIN, "validation")]

    def experiment(table: pd.DataFrame, **changes: object) -> Experiment:
        return experiment_of(table, prepared.labels, STUDY.model_copy(update=changes))

    one_by_one = table.assign(group=table["id"])
    experiments = {
        "random, retweets kept": experiment(one_by_one, protocol=FOLDS, deduplicate=False),
        "random": experiment(one_by_one, protocol=FOLDS),
        "held-out events": experiment(table, protocol=FOLDS),
        "later events": experiment(table, protocol=Protocol(kind="later-groups", order="id", test_groups=5)),
    }
    for name, variant in experiments.items():
        size = len(variant.rows(variant.partitions[-1], "train"))
        print(f"{name}, training on about {size:,}: {variant.metric} {_score(variant, scored):.3f}")


def _score(experiment: Experiment, ids: pd.Series) -> float:
    """The main metric over these examples, each labelled by the partition that holds it out."""
    model = model_of(MODEL)
    wanted = experiment.examples["id"].isin(ids).to_numpy()
    inputs = Corpus(experiment.inputs) if model.counts_terms else experiment.inputs
    truth = []
    predicted = []
    for partition in experiment.partitions:
        rows = experiment.rows(partition, "test")
        rows = rows[wanted[rows]]
        if len(rows):
            fitted = clone(model).learn(training_data_of(experiment, inputs, partition))
            truth.append(experiment.codes[rows])
            predicted.append(fitted.label(inputs[rows])[0])
    assert sum(map(len, truth)) == len(ids)
    return score(experiment.task, np.concatenate(truth), np.concatenate(predicted), experiment.metric)
