"""A study's examples, splits and audit on disk."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from reliefbench.store import paths
from reliefbench.store.tables import Read, read_parquet, write_parquet
from reliefbench.store.validation import validate
from reliefbench.studies.experiment import Experiment
from reliefbench.tasks import Task


def write_experiment(
    study: str, experiment: Experiment, prepared_counts: dict[str, int], schemas: Any = None, **promises: bool
) -> None:
    """`promises` are what the protocol claims of the splits. They are kept with them, and checked."""
    task, examples = experiment.task, experiment.examples
    about = {"task": asdict(task), "metric": experiment.metric, "counts": prepared_counts | experiment.counts}
    if experiment.pools_folds:
        about["pools_folds"] = True
    write_parquet(paths.examples(study), examples, about, schemas and schemas.examples_schema(task))
    contract = schemas and schemas.splits_schema(examples, **promises)
    write_parquet(paths.splits(study), experiment.splits, promises, contract)


def read_experiment(study: str, schemas: Any = None, read: Read = read_parquet) -> Experiment:
    (examples, about), (splits, promises) = read(paths.examples(study)), read(paths.splits(study))
    task = Task(**about["task"])
    validate(examples, schemas and schemas.examples_schema(task), paths.examples(study))
    validate(splits, schemas and schemas.splits_schema(examples, **promises), paths.splits(study))
    return Experiment(
        task, about["metric"], examples, splits, about["counts"], about.get("pools_folds", False)
    )


def write_audit(
    study: str, experiment: Experiment, twins: pd.DataFrame, findings: dict[str, Any], schemas: Any = None
) -> None:
    write_parquet(paths.audit(study), twins, findings, schemas and schemas.twins_schema(experiment.scored))


def read_audit(
    study: str, experiment: Experiment, schemas: Any = None
) -> tuple[pd.DataFrame, dict[str, Any]]:
    twins, findings = read_parquet(paths.audit(study))
    validate(twins, schemas and schemas.twins_schema(experiment.scored), paths.audit(study))
    return experiment.aligned(twins), findings
