"""A run's predictions and scores on disk, and the frozen features that a run may read."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from reliefbench.runs.result import Result
from reliefbench.store import paths
from reliefbench.store.tables import Read, read_parquet, write_parquet
from reliefbench.store.validation import validate
from reliefbench.studies import KEYS, Experiment

# Only under `seeds`: each seed's rows then follow those of the one before, numbered from 1.
SEED_NUMBER = "seed_number"


def write_result(study: str, model: str, experiment: Experiment, result: Result, schemas: Any = None) -> None:
    task, sections = experiment.task, experiment.scored["section"][(result.codes >= 0).all(axis=1)]
    about = {
        "sections": sorted(sections.unique()),
        "scores": result.scores is not None,
        "probabilities": result.probabilities,
        "notes": result.notes,
        "chose_on_validation": result.chose_on_validation,
        "seeds": len(result.each_seed),
    }
    covered, of_predictions, of_scores = _contracts(experiment, about, schemas)
    files = paths.predictions(study, model), paths.scores(study, model)
    keys, predictions, scores = covered[KEYS].reset_index(drop=True), [], []
    for one in result.each_seed:
        said = task.decode(one.codes[covered.index])
        values = None if one.scores is None else pd.DataFrame(one.scores[covered.index], columns=task.columns)
        predictions.append(validate(pd.concat([keys, said], axis=1), of_predictions, files[0]))
        scores.append(validate(pd.concat([keys, values], axis=1), of_scores, files[1]))
    write_parquet(files[0], _stacked(predictions), {})
    write_parquet(files[1], _stacked(scores), about)


def read_result(
    study: str, model: str, experiment: Experiment, schemas: Any = None, read: Read = read_parquet
) -> Result:
    files = paths.predictions(study, model), paths.scores(study, model)
    (predictions, _), (scores, about) = map(read, files)
    _, of_predictions, of_scores = _contracts(experiment, about, schemas)
    seeds, results = about.get("seeds", 1), []
    told = about["probabilities"], about["notes"], about.get("chose_on_validation", False)
    for number in range(1, seeds + 1):
        said, values = (table if seeds == 1 else _of_seed(table, number) for table in (predictions, scores))
        codes = experiment.task.encode(experiment.aligned(validate(said, of_predictions, files[0])))
        values = experiment.aligned(validate(values, of_scores, files[1]))
        results.append(
            Result(codes, values[experiment.task.columns].to_numpy() if about["scores"] else None, *told)
        )
    return replace(results[0], others=tuple(results[1:]))


def _stacked(tables: list[pd.DataFrame]) -> pd.DataFrame:
    if len(tables) == 1:
        return tables[0]
    return pd.concat(table.assign(**{SEED_NUMBER: number}) for number, table in enumerate(tables, 1))


def _of_seed(table: pd.DataFrame, number: int) -> pd.DataFrame:
    return table[table[SEED_NUMBER] == number].drop(columns=SEED_NUMBER).reset_index(drop=True)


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
