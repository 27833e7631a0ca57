"""Whether a study's test set can be trusted: its label counts, and its duplicates in training."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from reliefbench import duplicates
from reliefbench.studies import KEYS, MAIN, PARTS, Experiment

# The values of the audit's column `twin`: an example's closest duplicate in training.
DUPLICATE_KINDS = ("none", "near", "exact")


def audit(experiment: Experiment) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Look for each scored example's duplicates in the training set of its partition.

    Returns
    -------
    table
        A row for each of `experiment.scored`. `twin` is one of `DUPLICATE_KINDS`, and `conflict` says
        whether any of those duplicates has other labels.
    findings
        What the report shows: the label counts, the `twins` of the test and the validation set, and under
        `repeats` the whole study's distinct inputs, with how many were labelled in more than one way.
    """
    examples = experiment.examples
    input_of = pd.factorize(examples["digest" if "digest" in examples else "text"])[0]
    labels = pd.DataFrame(experiment.codes)
    labelling_of = labels.groupby(list(labels), sort=False).ngroup().to_numpy()
    table = _duplicates_in_training(experiment, input_of, labelling_of)
    leaks = {
        str(section): _leaks(table.iloc[places])
        for section, places in experiment.scored.groupby("section").indices.items()
        if section != "cv"
    }
    labellings_per_input = pd.Series(labelling_of).groupby(input_of).nunique()
    repeats = {
        "examples": len(examples),
        "distinct": len(labellings_per_input),
        "conflicting": int((labellings_per_input > 1).sum()),
    }
    parts, absent = _label_counts(experiment)
    return table, {"parts": parts, "no_positive": absent, "twins": leaks, "repeats": repeats}


def _duplicates_in_training(
    experiment: Experiment, input_of: np.ndarray, labelling_of: np.ndarray
) -> pd.DataFrame:
    scored = experiment.scored
    wording_of, similar = _similar_wordings(experiment, input_of)
    kinds = np.full(len(scored), "none", object)
    conflicts = np.zeros(len(scored), bool)
    for partition, places in scored.groupby("partition").indices.items():
        train = experiment.rows(str(partition), "train")
        rows = scored["row"].to_numpy()[places]
        # A row's duplicates all share its labelling if the highest and the lowest of theirs do.
        highest, negated_lowest = (
            _highest_nearby(values, wording_of[train], similar, len(wording_of))[wording_of[rows]]
            for values in (labelling_of[train], -labelling_of[train])
        )
        has_near = np.isfinite(highest)
        has_exact = np.isin(input_of[rows], input_of[train])
        kinds[places] = np.select([has_exact, has_near], ["exact", "near"], "none")
        agrees = (highest == labelling_of[rows]) & (-negated_lowest == labelling_of[rows])
        conflicts[places] = has_near & ~agrees
    return scored[KEYS].assign(twin=pd.array(kinds, "str"), conflict=conflicts)


def _similar_wordings(experiment: Experiment, input_of: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The number of each example's wording, and two rows that list the pairs of near-duplicate wordings.

    An image is a duplicate only of an identical file.
    """
    if experiment.task.input == "image":
        return input_of, np.empty((2, 0), int)
    texts = experiment.inputs
    _, firsts, wording_of = np.unique(duplicates.digests(texts), return_index=True, return_inverse=True)
    pairs = duplicates.pairs(texts[firsts])
    return wording_of, np.stack([pairs.first, pairs.second])


def _highest_nearby(values: np.ndarray, wordings: np.ndarray, similar: np.ndarray, count: int) -> np.ndarray:
    """For each wording, the highest of the values that belong to it or to a near-duplicate of it."""
    own = np.full(count, -np.inf)
    np.maximum.at(own, wordings, values.astype(float))
    nearby = own.copy()
    np.maximum.at(nearby, similar[0], own[similar[1]])
    np.maximum.at(nearby, similar[1], own[similar[0]])
    return nearby


def _leaks(table: pd.DataFrame) -> dict[str, int]:
    """How many scored examples have a duplicate in training. `near` includes `exact`."""
    return {
        "examples": len(table),
        "exact": int((table["twin"] == "exact").sum()),
        "near": int((table["twin"] != "none").sum()),
        "conflicting": int(table["conflict"].sum()),
    }


def _label_counts(experiment: Experiment) -> tuple[Mapping[str, object], Sequence[object]]:
    """The examples with each label or class in `main`'s sets, and the labels that any set wholly lacks."""
    task = experiment.task
    indicators = task.indicators(experiment.codes)
    parts = {}
    absences = []
    for partition in experiment.partitions:
        for part in PARTS:
            rows = experiment.rows(partition, part)
            if not len(rows):
                continue
            positives = dict(zip(task.columns, indicators[rows].sum(axis=0).tolist(), strict=True))
            if partition == MAIN:
                parts[part] = {"examples": len(rows), "positives": positives}
            absent = [label for label, count in positives.items() if not count]
            if absent:
                absences.append({"partition": partition, "part": part, "labels": absent})
    return parts, absences
