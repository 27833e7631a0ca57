"""The tables with a row for each scored example: predictions, scores and the audit's duplicates."""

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
        keys = pd.MultiIndex.from_frame(table[KEYS])
        return table["id"][~keys.isin(pd.MultiIndex.from_frame(other[KEYS]))]

    rules = [
        Rule("is scored, and is missing", lambda table: outside(expected, table), absent=True),
        Rule("is not scored in that partition and part", lambda table: outside(table, expected)),
        Rule("is there twice", lambda table: table["id"][table.duplicated(KEYS)]),
    ]
    return pa.DataFrameSchema(KEY_COLUMNS | columns, checks=rules, strict=True)


def predictions_schema(
    task: Task, expected: pd.DataFrame, may_be_unanswered: bool = False
) -> pa.DataFrameSchema:
    """data/predictions/<study>/<model>.parquet: an answer for every target, or an empty cell for none."""
    integer_type = "Int8" if may_be_unanswered else "int8"
    return scored_schema(expected, label_columns(task, integer_type, nullable=may_be_unanswered))


def scores_schema(columns: list[str], expected: pd.DataFrame, probabilities: bool) -> pa.DataFrameSchema:
    """data/scores/<study>/<model>.parquet: a probability or a margin for each label or class."""
    if probabilities:
        check = pa.Check.in_range(0, 1, error="expected a probability")
    else:
        largest = np.finfo(float).max
        check = pa.Check.in_range(-largest, largest, error="expected a finite number")
    return scored_schema(expected, dict.fromkeys(columns, pa.Column("float64", check)))


def duplicates_schema(expected: pd.DataFrame) -> pa.DataFrameSchema:
    """data/audits/<study>.parquet: the closest duplicate in training, and whether any has other labels."""
    return scored_schema(expected, {"twin": one_of(DUPLICATE_KINDS, "str"), "conflict": pa.Column(bool)})
