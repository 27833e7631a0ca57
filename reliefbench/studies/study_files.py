"""A study's examples, splits, slices and audit on disk.

Each function takes the workspace's package `schemas`, and checks the tables against it if it is given.
"""

from collections.abc import Mapping
from dataclasses import asdict
from types import ModuleType
from typing import Any

import pandas as pd

from reliefbench.store import paths
from reliefbench.store.tables import Read, read_parquet, write_parquet
from reliefbench.store.validation import validate
from reliefbench.studies.experiment import Experiment
from reliefbench.tasks import Task


def write_experiment(
    study: str,
    experiment: Experiment,
    prepared_counts: dict[str, int],
    schemas: ModuleType | None = None,
    **promises: bool,
) -> None:
    """Write a study's examples and its splits.

    `prepared_counts` are the rows that the dataset's reader left out or changed. `promises` are those of
    `Protocol.promises`. They are stored with the splits, which every reader then checks for them.
    """
    about: dict[str, Any] = {
        "task": asdict(experiment.task),
        "metric": experiment.metric,
        "counts": prepared_counts | experiment.counts,
    }
    if experiment.pools_folds:
        about["pools_folds"] = True
    if experiment.is_matrix:
        about["is_matrix"] = True
    examples_schema = schemas.examples_schema(experiment.task) if schemas else None
    write_parquet(paths.examples(study), experiment.examples, about, examples_schema)
    splits_schema = schemas.splits_schema(experiment.examples, **promises) if schemas else None
    write_parquet(paths.splits(study), experiment.splits, promises, splits_schema)


def read_experiment(study: str, schemas: ModuleType | None = None, read: Read = read_parquet) -> Experiment:
    """Read what `write_experiment` wrote. `read` may fetch the files from another revision."""
    examples, about = read(paths.examples(study))
    splits, promises = read(paths.splits(study))
    task = Task(**about["task"])
    if schemas:
        validate(examples, schemas.examples_schema(task), paths.examples(study))
        validate(splits, schemas.splits_schema(examples, **promises), paths.splits(study))
    return Experiment(
        task, about["metric"], examples, splits, about["counts"], "pools_folds" in about, "is_matrix" in about
    )


def write_slices(
    study: str, experiment: Experiment, slices: pd.DataFrame, schemas: ModuleType | None = None
) -> None:
    """Write the table of `slices_of`."""
    schema = schemas.slices_schema(experiment.examples, list(slices)) if schemas else None
    write_parquet(paths.slices(study), slices, {}, schema)


def read_slices(study: str, experiment: Experiment, schemas: ModuleType | None = None) -> pd.DataFrame:
    """Read what `write_slices` wrote."""
    slices, _ = read_parquet(paths.slices(study))
    schema = schemas.slices_schema(experiment.examples, list(slices)) if schemas else None
    return validate(slices, schema, paths.slices(study))


def write_audit(
    study: str,
    experiment: Experiment,
    duplicates: pd.DataFrame,
    findings: Mapping[str, object],
    schemas: ModuleType | None = None,
) -> None:
    """Write the table and the findings of `audit`."""
    schema = schemas.duplicates_schema(experiment.scored) if schemas else None
    write_parquet(paths.audit(study), duplicates, dict(findings), schema)


def read_audit(
    study: str, experiment: Experiment, schemas: ModuleType | None = None
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The audit's table, in the order of `experiment.scored`, and its findings."""
    duplicates, findings = read_parquet(paths.audit(study))
    if schemas:
        validate(duplicates, schemas.duplicates_schema(experiment.scored), paths.audit(study))
    return experiment.aligned(duplicates), findings
