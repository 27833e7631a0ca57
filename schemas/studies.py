"""data/studies/<study>/examples.parquet and splits.parquet, and data/slices/<study>.parquet"""

from functools import partial

import numpy as np
import pandas as pd
import pandera.pandas as pa

from reliefbench.studies import MAIN, PARTS
from reliefbench.tasks import Task
from schemas.rules import ID, Rule, one_of

KEY_COLUMNS = {
    "id": pa.Column("str"),
    "partition": pa.Column("str", pa.Check.str_matches(r"(main|(fold|repeat|group)-[1-9]\d*)$")),
    "part": one_of(PARTS, "str"),
}


def input_columns(kind: str) -> dict[str, pa.Column]:
    """A text, or the path of an image with its SHA-256."""
    if kind == "image":
        return {"image": pa.Column("str"), "digest": pa.Column("str", pa.Check.str_length(64, 64))}
    return {"text": pa.Column("str")}


def label_columns(task: Task, integer_type: str, *, nullable: bool) -> dict[str, pa.Column]:
    """A column for each target, which holds one of its classes, or else 0 or 1."""
    if task.multiclass:
        return {target: one_of(task.classes[target], "str", nullable=nullable) for target in task.targets}
    return {target: one_of((0, 1), integer_type, nullable=nullable) for target in task.targets}


def examples_schema(task: Task) -> pa.DataFrameSchema:
    """Each example has an id, an input and at least one label.

    `source_group` is the dataset's own group, and `group` is what the protocol keeps together.
    """
    return pa.DataFrameSchema(
        {
            "id": ID,
            **input_columns(task.input),
            **label_columns(task, "Int8", nullable=True),
            "group": pa.Column("str", required=False),
            "source_group": pa.Column("str", required=False),
        },
        checks=Rule("has no label", lambda table: table["id"][table[task.targets].isna().all(axis=1)]),
        strict=True,
    )


def splits_schema(
    examples: pd.DataFrame, *, thinned: bool, grouped: bool, forward: bool = False
) -> pa.DataFrameSchema:
    """Each example is in one set of each partition, and the folds cover main's training set.

    `thinned` allows examples that `balance` left out, and `forward` folds that leave out later ones.
    `grouped` demands that no group is in two sets.
    """
    ids = pd.Index(examples["id"])
    rules = [
        Rule("is no example of the study", lambda splits: splits["id"][ids.get_indexer(splits["id"]) < 0]),
        Rule(
            "is in its partition twice", lambda splits: splits["id"][splits.duplicated(["id", "partition"])]
        ),
    ]
    if not thinned:
        rules.append(Rule("is in no set of some partition", partial(_unassigned, examples), absent=True))
    if thinned or forward:
        rules.append(Rule("is in a fold, though main holds it out", partial(_leaked, ids)))
    else:
        rules.append(
            Rule("breaks the rule that folds cover main's training set once", partial(_uncovered, ids))
        )
    if grouped:
        rules.append(Rule("is not in the same set as the rest of its group", partial(_divided, examples)))
    return pa.DataFrameSchema(KEY_COLUMNS, checks=rules, strict=True)


def slices_schema(examples: pd.DataFrame, columns: list[str]) -> pa.DataFrameSchema:
    """Each example, in the order of the examples, is in one slice of each of these columns."""

    def out_of_place(table: pd.DataFrame) -> pd.Series:
        return examples["id"][examples["id"] != table["id"].reindex(examples.index)]

    slices = dict.fromkeys(columns, pa.Column("str"))
    rule = Rule("is missing, or out of its place", out_of_place, absent=True)
    return pa.DataFrameSchema(slices | {"id": ID}, checks=rule, strict=True)


def _unassigned(examples: pd.DataFrame, splits: pd.DataFrame) -> pd.Series:
    whole = splits[~_is_fold(splits)]
    partitions = max(whole["partition"].nunique(), 1)
    return examples["id"][_occurrences(pd.Index(examples["id"]), whole["id"]) < partitions]


def _uncovered(ids: pd.Index, splits: pd.DataFrame) -> pd.Series:
    """A training example is in every fold, and is tested in one. Any other is in none."""
    folds = splits[_is_fold(splits)]
    if folds.empty:
        return folds["id"]
    trained = _occurrences(ids, splits["id"][(splits["partition"] == MAIN) & (splits["part"] == "train")])
    is_wrong = _occurrences(ids, folds["id"][folds["part"] == "test"]) != trained
    is_wrong |= _occurrences(ids, folds["id"]) != trained * folds["partition"].nunique()
    return splits["id"][splits["id"].isin(ids[is_wrong])].drop_duplicates()


def _leaked(ids: pd.Index, splits: pd.DataFrame) -> pd.Series:
    held_out = splits["id"][(splits["partition"] == MAIN) & (splits["part"] != "train")]
    is_held_out = _occurrences(ids, held_out) > 0
    return splits["id"][_is_fold(splits) & is_held_out[ids.get_indexer(splits["id"])]]


def _divided(examples: pd.DataFrame, splits: pd.DataFrame) -> pd.Series:
    groups = examples["group"].to_numpy()[pd.Index(examples["id"]).get_indexer(splits["id"])]
    part_of_group = splits.groupby(["partition", groups])["part"].transform("first")
    return splits["id"][splits["part"] != part_of_group]


def _is_fold(splits: pd.DataFrame) -> pd.Series:
    return splits["partition"].str.startswith("fold-")


def _occurrences(ids: pd.Index, found: pd.Series) -> np.ndarray:
    """How often each of `ids` is among `found`."""
    positions = ids.get_indexer(found)
    return np.bincount(positions[positions >= 0], minlength=len(ids))
