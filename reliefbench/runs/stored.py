"""A run's predictions and scores on disk, and the frozen features that a run may read."""

from typing import Any

import numpy as np
import pandas as pd

from reliefbench.runs.result import Result
from reliefbench.store import paths
from reliefbench.store.tables import Read, read_parquet, write_parquet
from reliefbench.store.validation import validate
from reliefbench.studies import KEYS, Experiment


def write_result(study: str, model: str, experiment: Experiment, result: Result, schemas: Any = None) -> None:
    task, sections = experiment.task, experiment.scored["section"][(result.codes >= 0).all(axis=1)]
    about = {
        "sections": sorted(sections.unique()),
        "scores": result.scores is not None,
        "probabilities": result.probabilities,
        "notes": result.notes,
    }
    covered, of_predictions, of_scores = _contracts(experiment, about, schemas)
    scores = keys = covered[KEYS].reset_index(drop=True)
    if result.scores is not None:
        scores = pd.concat([keys, pd.DataFrame(result.scores[covered.index], columns=task.columns)], axis=1)
    predictions = pd.concat([keys, task.decode(result.codes[covered.index])], axis=1)
    write_parquet(paths.predictions(study, model), predictions, {}, of_predictions)
    write_parquet(paths.scores(study, model), scores, about, of_scores)


def read_result(
    study: str, model: str, experiment: Experiment, schemas: Any = None, read: Read = read_parquet
) -> Result:
    files = paths.predictions(study, model), paths.scores(study, model)
    (predictions, _), (scores, about) = map(read, files)
    _, of_predictions, of_scores = _contracts(experiment, about, schemas)
    predictions = experiment.aligned(validate(predictions, of_predictions, files[0]))
    scores = experiment.aligned(validate(scores, of_scores, files[1]))
    values = scores[experiment.task.columns].to_numpy() if about["scores"] else None
    return Result(experiment.task.encode(predictions), values, about["probabilities"], about["notes"])


def _contracts(experiment: Experiment, about: dict[str, Any], schemas: Any) -> tuple[pd.DataFrame, Any, Any]:
    """The scored rows that a run covers, and the contracts of its two tables."""
    task, scored = experiment.task, experiment.scored
    covered, columns = scored[scored["section"].isin(about["sections"])], task.columns * about["scores"]
    return (
        covered,
        schemas and schemas.predictions_schema(task, covered),
        schemas and schemas.scores_schema(columns, covered, about["probabilities"]),
    )


def write_features(
    name: str, ids: pd.Series, vectors: np.ndarray, encoder: dict[str, Any], schemas: Any = None
) -> None:
    table = pd.concat([ids, pd.DataFrame(vectors).rename(columns=str)], axis=1)
    write_parquet(paths.features(name), table, {"encoder": encoder}, schemas and schemas.features_schema(ids))


def read_features(name: str, ids: pd.Series, schemas: Any = None) -> tuple[np.ndarray, dict[str, Any]]:
    """The vectors of these examples, and the encoder that made them."""
    table, about = read_parquet(paths.features(name))
    validate(table, schemas and schemas.features_schema(ids), paths.features(name))
    return table.drop(columns="id").to_numpy()[pd.Index(table["id"]).get_indexer(ids)], about["encoder"]
