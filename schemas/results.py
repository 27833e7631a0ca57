"""The tables with a row for each scored example: predictions, scores and the audit's twins."""

import numpy as np
import pandas as pd
import pandera.pandas as pa

from reliefbench.studies import KEYS
from reliefbench.studies.audit import DUPLICATE_KINDS
from reliefbench.tasks import Task
from schemas.rules import Rule, one_of
from schemas.studies import KEY_COLUMNS, label_columns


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


def predictions_schema(task: Task, expected: pd.DataFrame) -> pa.DataFrameSchema:
    return scored_schema(expected, label_columns(task, "int8", nullable=False))


def scores_schema(columns: list[str], expected: pd.DataFrame, probabilities: bool) -> pa.DataFrameSchema:
    low, high = (0, 1) if probabilities else (-np.finfo(float).max, np.finfo(float).max)
    error = "expected a probability" if probabilities else "expected a finite number"
    score = pa.Column("float64", pa.Check.in_range(low, high, error=error))
    return scored_schema(expected, dict.fromkeys(columns, score))


def twins_schema(expected: pd.DataFrame) -> pa.DataFrameSchema:
    return scored_schema(expected, {"twin": one_of(DUPLICATE_KINDS, "str"), "conflict": pa.Column(bool)})
