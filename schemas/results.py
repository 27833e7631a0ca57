"""The tables with a row for each scored example: predictions, scores and the audit's twins."""

from typing import Any

import numpy as np
import pandas as pd
import pandera.pandas as pa

from reliefbench.frame import paths
from reliefbench.frame.storage import read_parquet
from reliefbench.studies import KEYS, Experiment, Result
from schemas.studies import KEY_COLUMNS, label_columns
from schemas.validation import Rule, one_of, validate, write_table


def scored_schema(expected: pd.DataFrame, columns: dict[str, pa.Column]) -> pa.DataFrameSchema:
    """A table with these columns, for exactly the expected examples."""

    def outside(table: pd.DataFrame, other: pd.DataFrame) -> pd.Series:
        if table[KEYS].equals(other[KEYS]):
            return table["id"][:0]
        return table["id"][~pd.MultiIndex.from_frame(table[KEYS]).isin(pd.MultiIndex.from_frame(other[KEYS]))]

    rules = [
        Rule("is scored, and is missing", lambda table: outside(expected, table), absent=True),
        Rule("is not scored in that partition and part", lambda table: outside(table, expected)),
        Rule("is there twice", lambda table: table["id"][table.duplicated(KEYS)]),
    ]
    return pa.DataFrameSchema(KEY_COLUMNS | columns, checks=rules, strict=True)


def _schemas(experiment: Experiment, about: dict[str, Any]) -> tuple[pd.DataFrame, Any, Any]:
    task, scored = experiment.task, experiment.scored
    expected = scored[scored["section"].isin(about["sections"])]
    low, high = (0, 1) if about["probabilities"] else (-np.finfo(float).max, np.finfo(float).max)
    in_range = pa.Check.in_range(
        low, high, error="expected a probability" if low == 0 else "expected a finite number"
    )
    scores = dict.fromkeys(task.columns if about["scores"] else [], pa.Column("float64", in_range))
    labels = label_columns(task, "int8", nullable=False)
    return expected, scored_schema(expected, labels), scored_schema(expected, scores)


def write_result(study: str, model: str, experiment: Experiment, result: Result) -> None:
    task, sections = experiment.task, experiment.scored["section"][(result.codes >= 0).all(axis=1)]
    about = {
        "sections": sorted(sections.unique()),
        "scores": result.scores is not None,
        "probabilities": result.probabilities,
    }
    expected, predictions_schema, scores_schema = _schemas(experiment, about)
    keys = expected[KEYS].reset_index(drop=True)
    scores = (
        [] if result.scores is None else [pd.DataFrame(result.scores[expected.index], columns=task.columns)]
    )
    predictions = pd.concat([keys, task.decode(result.codes[expected.index])], axis=1)
    write_table(predictions, paths.predictions(study, model), predictions_schema, {})
    write_table(
        pd.concat([keys, *scores], axis=1),
        paths.scores(study, model),
        scores_schema,
        about | {"notes": result.notes},
    )


def read_result(study: str, model: str, experiment: Experiment) -> Result:
    predictions, (scores, about) = (
        read_parquet(paths.predictions(study, model))[0],
        read_parquet(paths.scores(study, model)),
    )
    _, predictions_schema, scores_schema = _schemas(experiment, about)
    predictions = experiment.aligned(
        validate(predictions, predictions_schema, paths.predictions(study, model))
    )
    scores = experiment.aligned(validate(scores, scores_schema, paths.scores(study, model)))
    values = scores[experiment.task.columns].to_numpy() if about["scores"] else None
    return Result(experiment.task.encode(predictions), values, about["probabilities"], about["notes"])


def _twins_schema(experiment: Experiment) -> pa.DataFrameSchema:
    columns = {"twin": one_of(("none", "near", "exact"), "str"), "conflict": pa.Column(bool)}
    return scored_schema(experiment.scored, columns)


def write_audit(study: str, experiment: Experiment, twins: pd.DataFrame, findings: dict[str, Any]) -> None:
    write_table(twins, paths.audit(study), _twins_schema(experiment), findings)


def read_audit(study: str, experiment: Experiment) -> tuple[pd.DataFrame, dict[str, Any]]:
    twins, findings = read_parquet(paths.audit(study))
    return experiment.aligned(validate(twins, _twins_schema(experiment), paths.audit(study))), findings
