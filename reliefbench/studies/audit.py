"""Whether a study's test part can be trusted: label counts, missing labels and twins."""

from typing import Any

import numpy as np
import pandas as pd

from reliefbench.studies import KEYS, MAIN, PARTS, Experiment

TWINS = ("none", "near", "exact")


def audit(experiment: Experiment) -> tuple[pd.DataFrame, dict[str, Any]]:
    """For each scored example its closest twin in its partition's training part, and the findings."""
    exact, near = _twin_sets(experiment.examples)
    # The same twin set with the same labels.
    agreeing = pd.DataFrame(np.column_stack([near, experiment.codes])).pipe(_number_rows)
    scored = experiment.scored
    closest, conflict = np.zeros(len(scored), int), np.zeros(len(scored), bool)
    for partition, places in scored.groupby("partition").indices.items():
        train, rows = experiment.rows(str(partition), "train"), scored["row"].to_numpy()[places]
        same, similar, alike = (
            np.bincount(ids[train], minlength=len(ids))[ids[rows]] for ids in (exact, near, agreeing)
        )
        closest[places], conflict[places] = (similar > 0).astype(int) + (same > 0), similar > alike
    table = scored[KEYS].assign(twin=np.array(TWINS)[closest], conflict=conflict)

    twins = {
        section: {
            "examples": len(places),
            "exact": int((closest[places] == 2).sum()),
            "near": int((closest[places] > 0).sum()),
            "conflicting": int(conflict[places].sum()),
        }
        for section, places in scored.groupby("section").indices.items()
        if section != "cv"
    }
    labellings = pd.DataFrame({"exact": exact, "labels": agreeing}).drop_duplicates()["exact"]
    repeats = {
        "examples": len(exact),
        "distinct": len(np.unique(exact)),
        "conflicting": int((labellings.value_counts() > 1).sum()),
    }
    return table, {**_label_counts(experiment), "twins": twins, "repeats": repeats}


def _number_rows(table: pd.DataFrame) -> np.ndarray:
    return table.groupby(list(table), sort=False).ngroup().to_numpy()


def _twin_sets(examples: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """A number shared by exact twins, and one shared by texts that differ only in case, spaces and URLs."""
    if "digest" in examples:
        return (pd.factorize(examples["digest"])[0],) * 2
    folded = examples["text"].str.lower().str.replace(r"https?://\S*|www\.\S+|[\s\xa0]", "", regex=True)
    return pd.factorize(examples["text"])[0], pd.factorize(folded)[0]


def _label_counts(experiment: Experiment) -> dict[str, Any]:
    task, has = experiment.task, experiment.task.indicators(experiment.codes)
    parts, missing = {}, []
    for partition in experiment.partitions:
        for part in PARTS:
            if not len(rows := experiment.rows(partition, part)):
                continue
            positives = dict(zip(task.columns, has[rows].sum(axis=0).tolist(), strict=True))
            if partition == MAIN:
                parts[part] = {"examples": len(rows), "positives": positives}
            if absent := [label for label, count in positives.items() if not count]:
                missing.append({"partition": partition, "part": part, "labels": absent})
    return {"parts": parts, "no_positive": missing}
