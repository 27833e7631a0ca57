"""IDRISI's Arabic tweets: a folder of labelled tweets for each event.

The files also say who wrote each tweet and which places it names. Neither is read.
"""

from pathlib import Path

import pandas as pd

from reliefbench.config.datasets import Dataset
from reliefbench.datasets.prepared import Prepared, with_unique_ids
from reliefbench.errors import ReliefbenchError
from reliefbench.tables.columns import read_columns
from reliefbench.tables.folders import files_under
from reliefbench.tables.sources import Source
from reliefbench.tables.table import Table

# The label and its classes take CrisisLex's names, so that a model trained there can be scored here.
LABEL = "Information Type"
CLASSES = {
    "affected_individuals_and_help": "Affected individuals",
    "caution_advice_and_crisis_updates": "Caution and advice",
    "infrastructure_and_utilities_damage": "Infrastructure and utilities",
}
_COLUMNS = ["tweet_id", "text", "info_class"]


def read(dataset: Dataset) -> Prepared:
    """A tweet that has several classes is kept without a label."""
    files = sorted(files_under(Path(dataset.path), {".jsonl"}))
    if not files:
        raise ReliefbenchError(f"{dataset.path} holds no file named like EVENT/train.jsonl.")
    table, counts = with_unique_ids(map(_read_file, files))
    counts["kept, with no label: has several classes"] = table[LABEL].isna().sum()
    return Prepared(table, {LABEL: list(CLASSES.values())}, counts)


def _read_file(file: Path) -> pd.DataFrame:
    ids, texts, class_lists = read_columns([Table(Source(file), _COLUMNS)], _COLUMNS).values()
    unknown = [cell for cell in class_lists.counts if not set(cell.split(",")) <= CLASSES.keys()]
    class_lists.refuse_any(unknown, f"expected one or more of {', '.join(CLASSES)}.")
    classes = class_lists.each(CLASSES.get, "str")
    rows = pd.DataFrame({"text": texts.cells, "source_id": ids.ids(), LABEL: classes})
    return rows.assign(group=file.parent.name)
