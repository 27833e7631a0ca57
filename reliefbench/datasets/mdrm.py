"""Multilingual Disaster Response Messages, in the three forms in which it is shared."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

import pandas as pd

from reliefbench.config.datasets import Dataset
from reliefbench.datasets.prepared import Prepared, read_published, require_values, with_unique_ids
from reliefbench.errors import ReliefbenchError, first_few
from reliefbench.tables.compression import PACKED, members

FILES = {
    "train": "disaster_response_messages_training.csv",
    "validation": "disaster_response_messages_validation.csv",
    "test": "disaster_response_messages_test.csv",
}
LABELS = """related PII request offer aid_related medical_help medical_products search_and_rescue security
military child_alone water food shelter clothing money missing_people refugees death other_aid
infrastructure_related transport buildings electricity tools hospitals shops aid_centers other_infrastructure
weather_related floods storm fire earthquake cold other_weather direct_report""".split()  # noqa: SIM905
_COLUMNS = ["id", "message", "genre"]
_SPLIT_NAMES = {"train": "train", "training": "train", "validation": "validation", "test": "test"}


def read(dataset: Dataset) -> Prepared:
    """The release that the paper used. Rows stay in the order train, validation, test."""
    return _read_release(dataset)


def read_sent(dataset: Dataset) -> Prepared:
    """The text messages that were translated, as they were sent: mostly in Haitian Creole or French."""
    return _read_release(dataset, "original")


def read_translated(dataset: Dataset) -> Prepared:
    """The same messages as `read_sent` gives, in English."""
    return _read_release(dataset, "message")


def _read_release(dataset: Dataset, bilingual_column: str | None = None) -> Prepared:
    """With `bilingual_column`, only the translated messages are read, and their text is from that column."""
    columns = [*_COLUMNS, "original"] if bilingual_column else _COLUMNS
    parts = []
    for split, name in FILES.items():
        path = Path(dataset.path, name)
        rows = read_published(path, [*columns, *LABELS])
        if bilingual_column:
            rows = rows[rows["original"].str.strip() != ""]
            rows = rows.assign(message=rows[bilingual_column])
        parts.append(_tidy(path, rows).assign(split=split))
    return _finish(parts)


def read_2021(dataset: Dataset) -> Prepared:
    """The 2021 release: a file, or a folder of them, with further columns and NULL for no value."""
    source = Path(dataset.path)
    files = sorted(source.glob("*.csv")) if source.is_dir() else [source]
    parts = []
    for path in files:
        rows = read_published(path, [*_COLUMNS, "split", "related"])
        require_values(path, rows["split"], _SPLIT_NAMES)
        part = _tidy(path, rows, missing="NULL").assign(split=rows["split"].map(_SPLIT_NAMES))
        if "event" in rows:
            part["group"] = rows["event"].mask(rows["event"].isin(["", "NULL"]))
        parts.append(part)
    if not parts:
        raise ReliefbenchError(f"{source} holds no CSV file.")
    order = {split: position for position, split in enumerate(FILES)}
    table = pd.concat(parts).sort_values("split", key=lambda splits: splits.map(order), kind="stable")
    return _finish([table])


def read_udacity(dataset: Dataset) -> Prepared:
    """Udacity's two files. They line up by position: ids repeat, so a join on them would add rows."""
    path, member = _udacity_file(Path(dataset.path), "messages")
    messages = read_published(path, _COLUMNS, member)
    path, member = _udacity_file(Path(dataset.path), "categories")
    packed = read_published(path, ["id", "categories"], member)
    if not messages["id"].equals(packed["id"]):
        raise ReliefbenchError(f"{path} does not list the ids of disaster_messages.csv in the same order.")
    labels = pd.DataFrame([_unpacked_labels(cell) for cell in packed["categories"]])
    unknown = [name for name in labels if name not in LABELS]
    if unknown:
        raise ReliefbenchError(
            f"{path} names labels that MDRM does not have: {first_few(map(repr, unknown))}."
        )
    return _finish([_tidy(path, pd.concat([messages, labels], axis=1))])


def _unpacked_labels(cell: str) -> dict[str, str]:
    """The labels in a cell such as `related-1;request-0`."""
    pairs = [pair.rpartition("-") for pair in cell.split(";")]
    return {label: value for label, _, value in pairs}


def udacity_source(places: Sequence[Path]) -> Path | None:
    """The folder or zip, if these places are Udacity's pair of files or hold it."""
    source = places[0]
    if len(places) == 2 and places[0].parent == places[1].parent:
        source = source.parent
        files = list(places)
    elif len(places) == 1 and source.is_dir():
        files = list(source.iterdir())
    elif len(places) == 1 and source.suffix.lower() == ".zip":
        files = [Path(member) for member in members(source)]
    else:
        return None
    names = {file.name.partition(".csv")[0] for file in files}
    return source if {"disaster_messages", "disaster_categories"} <= names else None


def _udacity_file(source: Path, half: str) -> tuple[Path, str | None]:
    """The file, plain or zipped in a folder, or else the zip that holds both and its name in there."""
    names = (f"disaster_{half}.csv", f"{half}.csv")
    if source.is_dir():
        for name, suffix in product(names, ("", *PACKED)):
            file = source / f"{name}{suffix}"
            if file.is_file():
                return file, None
    else:
        for member in members(source):
            if Path(member).name in names:
                return source, member
    raise ReliefbenchError(f"{source} holds no {names[0]}. Name the folder or zip of Udacity's two files.")


def _tidy(path: Path, rows: pd.DataFrame, missing: str | None = None) -> pd.DataFrame:
    """The text, id, genre and labels of one file's rows. `missing` is its word for no value."""
    labels = {}
    for name in LABELS:
        if name not in rows:
            continue
        allowed = ["0", "1", "2"] if name == "related" else ["0", "1"]
        if missing:
            allowed.append(missing)
        require_values(path, rows[name], allowed)
        labels[name] = rows[name].mask(rows[name] == missing).astype("Int8")
    text = rows["message"].mask(rows["message"] == missing, "")
    return pd.DataFrame({"text": text, "source_id": rows["id"], "genre": rows["genre"], **labels})


def _finish(parts: list[pd.DataFrame]) -> Prepared:
    table, counts = with_unique_ids(parts)
    labels = [name for name in LABELS if name in table]
    counts |= {
        "kept: the message is blank": (table["text"].str.strip() == "").sum(),
        "kept: the message is #NAME?": (table["text"] == "#NAME?").sum(),
        "kept: related is 2 (unsure)": (table["related"] == 2).sum(),
        "kept, unlabelled there: a label is NULL": table[labels].isna().any(axis=1).sum(),
    }
    return Prepared(table, dict.fromkeys(labels), counts, {"related": 2})
