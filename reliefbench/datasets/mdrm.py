"""Multilingual Disaster Response Messages, in the three forms in which it goes round."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from reliefbench.config.datasets import Dataset
from reliefbench.datasets.prepared import Prepared, read_published, require_values, unique_ids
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
    parts = []
    for split, name in FILES.items():
        path = Path(dataset.path, name)
        parts.append(_tidy(path, read_published(path, [*_COLUMNS, *LABELS])).assign(split=split))
    return _finish(pd.concat(parts, ignore_index=True))


def read_2021(dataset: Dataset) -> Prepared:
    """The 2021 release: a file, or a folder of them, with further columns and NULL for no value."""
    source = Path(dataset.path)
    parts = []
    for path in sorted(source.glob("*.csv")) if source.is_dir() else [source]:
        rows = read_published(path, [*_COLUMNS, "split", "related"])
        require_values(path, rows["split"], _SPLIT_NAMES)
        part = _tidy(path, rows, missing="NULL").assign(split=rows["split"].map(_SPLIT_NAMES))
        if "event" in rows:
            part["group"] = rows["event"].mask(rows["event"].isin(["", "NULL"]))
        parts.append(part)
    if not parts:
        raise ReliefbenchError(f"{source} holds no CSV file.")
    table = pd.concat(parts).sort_values("split", key=lambda s: s.map(list(FILES).index), kind="stable")
    return _finish(table.reset_index(drop=True))


def read_udacity(dataset: Dataset) -> Prepared:
    """Udacity's two files. They line up by position: ids repeat, so a join on them would add rows."""
    path, member = _udacity_file(Path(dataset.path), "messages")
    messages = read_published(path, _COLUMNS, member)
    path, member = _udacity_file(Path(dataset.path), "categories")
    packed = read_published(path, ["id", "categories"], member)
    if not messages["id"].equals(packed["id"]):
        raise ReliefbenchError(f"{path} does not list the ids of disaster_messages.csv in the same order.")
    labels = pd.DataFrame(
        [dict(pair.rpartition("-")[::2] for pair in cell.split(";")) for cell in packed["categories"]]
    )
    if unknown := [name for name in labels if name not in LABELS]:
        raise ReliefbenchError(
            f"{path} names labels that MDRM does not have: {first_few(map(repr, unknown))}."
        )
    return _finish(_tidy(path, pd.concat([messages, labels], axis=1)))


def udacity_source(places: Sequence[Path]) -> Path | None:
    """The folder or zip, if these places are Udacity's pair of files or hold it."""
    source, inside = places[0], list(places)
    if len(places) > 1:
        source = source.parent
        inside = [place for place in places if place.parent == source and len(places) == 2]
    elif source.is_dir():
        inside = list(source.iterdir())
    elif source.suffix.lower() == ".zip":
        inside = list(map(Path, members(source)))
    names = {file.name.partition(".csv")[0] for file in inside}
    return source if {"disaster_messages", "disaster_categories"} <= names else None


def _udacity_file(source: Path, half: str) -> tuple[Path, str | None]:
    """The file, plain or zipped in a folder, or else the zip that holds both and its name in there."""
    names = (f"disaster_{half}.csv", f"{half}.csv")
    if source.is_dir():
        files = (source / f"{name}{suffix}" for name in names for suffix in ("", *PACKED))
        found: list[tuple[Path, str | None]] = [(file, None) for file in files if file.is_file()]
    else:
        found = [(source, member) for member in members(source) if Path(member).name in names]
    if not found:
        raise ReliefbenchError(
            f"{source} holds no {names[0]}. Name the folder or zip of Udacity's two files."
        )
    return found[0]


def _tidy(path: Path, rows: pd.DataFrame, missing: str | None = None) -> pd.DataFrame:
    labels = {}
    for name in filter(rows.columns.__contains__, LABELS):
        allowed = ["0", "1", *(["2"] if name == "related" else []), *([missing] if missing else [])]
        require_values(path, rows[name], allowed)
        labels[name] = rows[name].mask(rows[name] == missing).astype("Int8")
    text = rows["message"].mask(rows["message"] == missing, "")
    return pd.DataFrame({"text": text, "source_id": rows["id"], "genre": rows["genre"], **labels})


def _finish(table: pd.DataFrame) -> Prepared:
    table.insert(0, "id", unique_ids(table["source_id"]))
    labels = [name for name in LABELS if name in table]
    counts = {
        "kept, with a suffix on the id: repeats an id": table["source_id"].duplicated().sum(),
        "kept: the message is blank": (table["text"].str.strip() == "").sum(),
        "kept: the message is #NAME?": (table["text"] == "#NAME?").sum(),
        "kept: related is 2 (unsure)": (table["related"] == 2).sum(),
        "kept, unlabelled there: a label is NULL": table[labels].isna().any(axis=1).sum(),
    }
    return Prepared(table, dict.fromkeys(labels), counts, {"related": 2})
