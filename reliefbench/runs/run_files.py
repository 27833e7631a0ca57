"""A run's predictions and scores on disk, and the frozen features that a run may read.

Each function takes the workspace's package `schemas`, and checks the tables against it if it is given.
"""

from dataclasses import replace
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

from reliefbench.runs.result import Result
from reliefbench.store import paths
from reliefbench.store.tables import Read, read_parquet, write_parquet
from reliefbench.store.validation import validate
from reliefbench.studies import KEYS, Experiment
from reliefbench.tasks import UNLABELLED

# Only under `seeds`: each seed's rows then follow those of the one before, numbered from 1.
SEED_NUMBER = "seed_number"


def write_result(
    study: str, model: str, experiment: Experiment, result: Result, schemas: ModuleType | None = None
) -> None:
    """Write a run's two tables. The table of scores also describes the run."""
    predictions, scores, about = result_tables(study, model, experiment, result, schemas)
    write_parquet(paths.predictions(study, model), predictions, {})
    write_parquet(paths.scores(study, model), scores, about)


def result_tables(
    study: str, model: str, experiment: Experiment, result: Result, schemas: ModuleType | None = None
) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, Any]]:
    """A run's predictions, its scores and its description."""
    task = experiment.task
    is_covered = (result.codes != UNLABELLED).any(axis=1)
    about = {
        "sections": sorted(experiment.scored["section"][is_covered].unique()),
        "scores": result.scores is not None,
        "probabilities": result.probabilities,
        "notes": result.notes,
        "chose_on_validation": result.chose_on_validation,
        "seeds": len(result.each_seed),
    }
    if result.may_be_unanswered:
        about["may_be_unanswered"] = True
    covered = _covered_rows(experiment, about)
    keys = covered[KEYS].reset_index(drop=True)
    predictions_schema, scores_schema = _schemas(experiment, about, schemas)
    predictions_file = paths.predictions(study, model)
    scores_file = paths.scores(study, model)

    predictions = []
    scores = []
    for seeded in result.each_seed:
        labels = task.decode(seeded.codes[covered.index])
        if result.may_be_unanswered and not task.multiclass:
            labels = labels.astype("Int8")
        table = pd.concat([keys, labels], axis=1)
        predictions.append(validate(table, predictions_schema, predictions_file))
        table = keys
        if seeded.scores is not None:
            table = pd.concat(
                [keys, pd.DataFrame(seeded.scores[covered.index], columns=task.columns)], axis=1
            )
        scores.append(validate(table, scores_schema, scores_file))
    return _join_seeds(predictions), _join_seeds(scores), about


def read_result(
    study: str,
    model: str,
    experiment: Experiment,
    schemas: ModuleType | None = None,
    read: Read = read_parquet,
) -> Result:
    """Read a run's two tables, and match their rows to `experiment.scored` by id.

    `read` may fetch them from another revision.
    """
    task = experiment.task
    predictions_file = paths.predictions(study, model)
    scores_file = paths.scores(study, model)
    all_predictions, _ = read(predictions_file)
    all_scores, about = read(scores_file)
    predictions_schema, scores_schema = _schemas(experiment, about, schemas)
    seeds = about.get("seeds", 1)

    results = []
    for predictions, scores in zip(
        _by_seed(all_predictions, seeds), _by_seed(all_scores, seeds), strict=True
    ):
        predictions = experiment.aligned(validate(predictions, predictions_schema, predictions_file))
        scores = experiment.aligned(validate(scores, scores_schema, scores_file))
        result = Result(
            task.encode(predictions),
            scores[task.columns].to_numpy() if about["scores"] else None,
            about["probabilities"],
            about["notes"],
            about.get("chose_on_validation", False),
            may_be_unanswered="may_be_unanswered" in about,
        )
        results.append(result)
    return replace(results[0], others=tuple(results[1:]))


def _join_seeds(tables: list[pd.DataFrame]) -> pd.DataFrame:
    if len(tables) == 1:
        return tables[0]
    return pd.concat(table.assign(**{SEED_NUMBER: number}) for number, table in enumerate(tables, 1))


def _by_seed(table: pd.DataFrame, seeds: int) -> list[pd.DataFrame]:
    if seeds == 1:
        return [table]
    return [
        table[table[SEED_NUMBER] == number].drop(columns=SEED_NUMBER).reset_index(drop=True)
        for number in range(1, seeds + 1)
    ]


def _covered_rows(experiment: Experiment, about: dict[str, Any]) -> pd.DataFrame:
    """Predictions that were made elsewhere may leave out the validation set and the folds."""
    return experiment.scored[experiment.scored["section"].isin(about["sections"])]


def _schemas(
    experiment: Experiment, about: dict[str, Any], schemas: ModuleType | None
) -> tuple[object, object]:
    """The schemas of a run's predictions and of its scores."""
    if schemas is None:
        return None, None
    covered = _covered_rows(experiment, about)
    columns = experiment.task.columns if about["scores"] else []
    return (
        schemas.predictions_schema(experiment.task, covered, "may_be_unanswered" in about),
        schemas.scores_schema(columns, covered, about["probabilities"]),
    )


def write_features(
    name: str, ids: pd.Series, vectors: np.ndarray, encoder: dict[str, Any], schemas: ModuleType | None = None
) -> None:
    """Write a vector for each id, with the settings of the encoder that made them."""
    table = pd.concat([ids, pd.DataFrame(vectors).rename(columns=str)], axis=1)
    schema = schemas.features_schema(ids) if schemas else None
    write_parquet(paths.features(name), table, {"encoder": encoder}, schema)


def read_features(
    name: str, ids: pd.Series, schemas: ModuleType | None = None
) -> tuple[np.ndarray, dict[str, Any]]:
    """The vectors of these ids, in their order, and the settings of the encoder that made them."""
    table, about = read_parquet(paths.features(name))
    if schemas:
        validate(table, schemas.features_schema(ids), paths.features(name))
    rows = pd.Index(table["id"]).get_indexer(ids)
    return table.drop(columns="id").to_numpy()[rows], about["encoder"]
