"""HumAID: a file of labelled tweets for each part of each event."""

import filecmp
import re
from pathlib import Path

import pandas as pd

from reliefbench.config.datasets import Dataset
from reliefbench.datasets.prepared import Prepared, with_unique_ids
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
    files = _event_files(Path(dataset.path))
    table, counts = with_unique_ids(map(_read_file, files))
    events = table["group"].nunique()
    if events < EVENTS:
        log.warning(
            "warning: %s has %d of HumAID's %d events, so its scores cannot be compared with published ones.",
            dataset.path,
            events,
            EVENTS,
        )
    return Prepared(table, {"class_label": sorted(table["class_label"].unique())}, counts)


def _event_files(folder: Path) -> list[Path]:
    """Each event's files, from any depth, and once only."""
    files: dict[str, Path] = {}
    for file in files_under(folder, {".tsv"}):
        if not _NAME.fullmatch(file.name):
            continue
        first = files.setdefault(file.name, file)
        if first != file and not filecmp.cmp(first, file, shallow=False):
            raise ReliefbenchError(f"{first} and {file} differ. Take one of them out.")
    if not files:
        raise ReliefbenchError(
            f"{folder} holds no file named like canada_wildfires_2016_train.tsv. Unpack HumAID into it."
        )
    return [files[name] for name in sorted(files)]


def _read_file(file: Path) -> pd.DataFrame:
    name = _NAME.fullmatch(file.name)
    assert name
    table = Table(Source(file), _COLUMNS)
    ids, texts, labels = read_columns([table], _COLUMNS).values()
    known_classes = {label: label for label in CLASSES}
    classes = labels.meanings(known_classes, "which is not one of HumAID's ten classes.", "str")
    rows = pd.DataFrame({"text": texts.cells, "source_id": ids.ids(), "class_label": classes})
    return rows.assign(group=name["event"], split=PARTS[name["part"]])
