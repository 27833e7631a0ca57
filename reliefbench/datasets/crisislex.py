"""CrisisLex T26: a file of labelled tweets for each event."""

from pathlib import Path

import pandas as pd

from reliefbench.config.datasets import Dataset
from reliefbench.datasets.prepared import Prepared, read_published, require_values, with_unique_ids
from reliefbench.errors import ReliefbenchError

SUFFIX = "-tweets_labeled.csv"
NO_LABEL = "Not labeled"
CLASSES = {
    "Information Source": [
        "Business",
        "Eyewitness",
        "Government",
        "Media",
        "NGOs",
        "Not applicable",
        "Outsiders",
    ],
    "Information Type": [
        "Affected individuals",
        "Caution and advice",
        "Donations and volunteering",
        "Infrastructure and utilities",
        "Not applicable",
        "Other Useful Information",
        "Sympathy and support",
    ],
    "Informativeness": [
        "Not applicable",
        "Not related",
        "Related - but not informative",
        "Related and informative",
    ],
}


def read(dataset: Dataset) -> Prepared:
    """The files may lie side by side, as they are downloaded, or in the repository's folders."""
    files = sorted(Path(dataset.path).rglob(f"[!.]*{SUFFIX}"), key=lambda file: file.name)
    if not files:
        raise ReliefbenchError(f"{dataset.path} holds no file named EVENT{SUFFIX}.")
    table, counts = with_unique_ids(map(_read_event, files))
    return Prepared(table, dict(CLASSES), counts)


def _read_event(path: Path) -> pd.DataFrame:
    rows = read_published(path, ["Tweet ID", "Tweet Text", *CLASSES], skipinitialspace=True)
    for name, classes in CLASSES.items():
        require_values(path, rows[name], [*classes, NO_LABEL])
    labels = {name: rows[name].mask(rows[name] == NO_LABEL) for name in CLASSES}
    event = path.name.removesuffix(SUFFIX)
    return pd.DataFrame({"text": rows["Tweet Text"], "source_id": rows["Tweet ID"], "group": event, **labels})
