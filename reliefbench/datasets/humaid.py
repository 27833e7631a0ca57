"""HumAID: a file of labelled tweets for each part of each event."""

import filecmp
import re
from pathlib import Path

import pandas as pd

from reliefbench.config.datasets import Dataset
from reliefbench.datasets.prepared import Prepared, unique_ids
from reliefbench.errors import ReliefbenchError, log
from reliefbench.tables.columns import read_columns
from reliefbench.tables.folders import PARTS, files_under
from reliefbench.tables.sources import Source
from reliefbench.tables.table import Table

EVENTS = 19
CLASSES = [
    "caution_and_advice",
    "displaced_people_and_evacuations",
    "infrastructure_and_utility_damage",
    "injured_or_dead_people",
    "missing_or_found_people",
    "not_humanitarian",
    "other_relevant_information",
    "requests_or_urgent_needs",
    "rescue_volunteering_or_donation_effort",
    "sympathy_and_support",
]
_COLUMNS = ["tweet_id", "tweet_text", "class_label"]
# Only an event's name holds a year. flood_train.tsv and all_train.tsv repeat the events' rows.
_NAME = re.compile(r"(?P<event>.*(?<!\d)20\d\d(?!\d).*)_(?P<part>train|dev|test)\.tsv")


def read(dataset: Dataset) -> Prepared:
    table = pd.concat(map(_rows, _files(Path(dataset.path))), ignore_index=True)
    table.insert(0, "id", unique_ids(table["source_id"]))
    if (events := table["group"].nunique()) < EVENTS:
        log.warning(
            "warning: %s has %d of HumAID's %d events, so its figures cannot stand beside published ones.",
            dataset.path,
            events,
            EVENTS,
        )
    counts = {"kept, with a suffix on the id: repeats an id": table["source_id"].duplicated().sum()}
    return Prepared(table, {"class_label": sorted(table["class_label"].unique())}, counts)


def _files(folder: Path) -> list[Path]:
    """Each event's files, from any depth, and once only."""
    files: dict[str, Path] = {}
    for file in files_under(folder, {".tsv"}):
        first = files.setdefault(file.name, file) if _NAME.fullmatch(file.name) else file
        if first != file and not filecmp.cmp(first, file, shallow=False):
            raise ReliefbenchError(f"{first} and {file} differ. Take one of them out.")
    if not files:
        raise ReliefbenchError(
            f"{folder} holds no file named like canada_wildfires_2016_train.tsv. Unpack HumAID into it."
        )
    return [files[name] for name in sorted(files)]


def _rows(file: Path) -> pd.DataFrame:
    name = _NAME.fullmatch(file.name)
    assert name
    ids, texts, labels = read_columns([Table(Source(file), _COLUMNS)], _COLUMNS).values()
    classes = labels.meanings(
        {one: one for one in CLASSES}, "which is not one of HumAID's ten classes.", "str"
    )
    rows = {"text": texts.cells, "source_id": ids.ids(), "class_label": classes}
    return pd.DataFrame(rows).assign(group=name["event"], split=PARTS[name["part"]])
