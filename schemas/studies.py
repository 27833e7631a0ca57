"""data/studies/<study>/examples.parquet and splits.parquet"""

import pandas as pd
import pandera.pandas as pa

from reliefbench.studies import MAIN, PARTS
from reliefbench.tasks import Task
from schemas.rules import ID, Rule, one_of

KEY_COLUMNS = {
    "id": pa.Column("str"),
    "partition": pa.Column("str", pa.Check.str_matches(r"(main|(fold|repeat)-[1-9]\d*)$")),
    "part": one_of(PARTS, "str"),
}


def input_columns(kind: str) -> dict[str, pa.Column]:
    digest = {"digest": pa.Column("str", pa.Check.str_length(64, 64))} if kind == "image" else {}
    return {kind: pa.Column("str"), **digest}


def label_columns(task: Task, integers: str, *, nullable: bool) -> dict[str, pa.Column]:
    return {
        target: one_of(task.classes[target], "str", nullable=nullable)
        if task.multiclass
        else one_of((0, 1), integers, nullable=nullable)
        for target in task.targets
    }


def examples_schema(task: Task) -> pa.DataFrameSchema:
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
    """`thinned` allows examples that `balance` left out, and `forward` folds that leave out later ones.

    `grouped` demands that no group is in two parts.
    """
    ids = pd.Index(examples["id"])

    def unassigned(splits: pd.DataFrame) -> pd.Series:
        whole = splits[~splits["partition"].str.startswith("fold-")]
        times = _times(ids, whole["id"])
        return examples["id"][times < max(whole["partition"].nunique(), 1)]

    def uncovered(splits: pd.DataFrame) -> pd.Series:
        folds = splits[splits["partition"].str.startswith("fold-")]
        if folds.empty:
            return folds["id"]
        trained = _times(ids, splits["id"][(splits["partition"] == MAIN) & (splits["part"] == "train")])
        wrong = _times(ids, folds["id"][folds["part"] == "test"]) != trained
        wrong |= _times(ids, folds["id"]) != trained * folds["partition"].nunique()
        return splits["id"][splits["id"].isin(ids[wrong])].drop_duplicates()

    def leaked(splits: pd.DataFrame) -> pd.Series:
        in_fold = splits["partition"].str.startswith("fold-")
        held_out = splits["id"][(splits["partition"] == MAIN) & (splits["part"] != "train")]
        return splits["id"][in_fold & (_times(ids, held_out).to_numpy()[ids.get_indexer(splits["id"])] > 0)]

    def divided(splits: pd.DataFrame) -> pd.Series:
        groups = examples["group"].to_numpy()[ids.get_indexer(splits["id"])]
        return splits["id"][
            splits["part"] != splits.groupby(["partition", groups])["part"].transform("first")
        ]

    rules = [
        Rule("is no example of the study", lambda splits: splits["id"][ids.get_indexer(splits["id"]) < 0]),
        Rule(
            "is in its partition twice", lambda splits: splits["id"][splits.duplicated(["id", "partition"])]
        ),
        *([] if thinned else [Rule("is in no part of some partition", unassigned, absent=True)]),
        Rule("is in a fold, though main holds it out", leaked)
        if thinned or forward
        else Rule("breaks the rule that folds cover main's training part once", uncovered),
        *([Rule("is not in the same part as the rest of its group", divided)] if grouped else []),
    ]
    return pa.DataFrameSchema(KEY_COLUMNS, checks=rules, strict=True)


def _times(ids: pd.Index, found: pd.Series) -> pd.Series:
    return pd.Series(ids.get_indexer(found)).value_counts().reindex(range(len(ids)), fill_value=0)
