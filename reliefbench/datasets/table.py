"""A user's own table: one file, folders of files with the same columns, or a folder of images."""

import os
from collections.abc import Sequence
from dataclasses import replace
from hashlib import blake2s
from pathlib import Path

import numpy as np
import pandas as pd

from reliefbench.config.columns import SLICE_PREFIX, Columns
from reliefbench.config.datasets import Dataset
from reliefbench.datasets.pictures import class_folders, with_checked_images
from reliefbench.datasets.prepared import Prepared, unique_ids
from reliefbench.datasets.user_labels import read_labels
from reliefbench.errors import log
from reliefbench.tables.advice import option
from reliefbench.tables.columns import Column
from reliefbench.tables.dates import read_dates
from reliefbench.tables.folders import PARTS, events_of, parts_of
from reliefbench.tables.label_forms import form_of
from reliefbench.tables.lists import refuse_nested
from reliefbench.tables.rows import Rows, read_rows
from reliefbench.tables.votes import mostly_repeated


def read(dataset: Dataset) -> Prepared:
    """Read a dataset whose reader is `table`. Its entry's defaults count, so the form is never guessed."""
    assert dataset.columns
    stated = {key: getattr(dataset.columns, key) for key in ("form", "separator", "class_names")}
    settings = dataset.columns.model_copy(update=stated)
    prepared, _ = read_files([Path(dataset.path)], settings, dataset.unreadable_images)
    return prepared


def read_files(
    places: Sequence[Path], settings: Columns, unreadable: str = "stop"
) -> tuple[Prepared, Columns]:
    """Read a user's files as one table of examples.

    The settings come back with what was worked out, such as the `form` of the labels, and then give the
    same examples again. `unreadable` is "stop" or "skip", for an image that cannot be read.
    """
    if settings.class_folders:
        rows = Rows(*class_folders(places, settings))
        positions = np.arange(len(rows.inputs.cells))
    else:
        rows, positions = read_rows(places, settings)
    for column in rows.labels:
        refuse_nested(column)
    settings = settings.model_copy(update=form_of(rows.labels, settings))
    is_parquet = any(".parquet" in file.lower() for file in rows.inputs.cells.index.levels[0])
    if is_parquet and "class_names" not in settings.model_fields_set:  # an entry without it reads numbers
        settings = settings.model_copy(update={"class_names": True})

    table = _without_labels(rows, settings)
    messages = _message_numbers(table)
    by_majority = _takes_majority(messages, rows, settings)
    targets = read_labels(rows, settings, messages if by_majority else None)
    if by_majority:
        settings = settings.model_copy(update={"repeats": "majority"})
        if "date" in table:
            table["date"] = table["date"].groupby(messages).transform("min")
        is_first = ~pd.Series(messages).duplicated().to_numpy()
        table = table[is_first].reset_index(drop=True)
        rows = rows.select(is_first)
        positions = positions[is_first]
    elif settings.repeats is None:
        _warn_of_disputes(targets.table, messages)
    table = pd.concat([table, targets.table.reset_index(drop=True)], axis=1)

    counts = rows.counts | targets.counts
    if "id" in rows.roles:
        table = _with_own_ids(table, rows.roles["id"], counts)
    elif settings.ids == "hash":
        table.insert(0, "id", _hashed_ids(table.get("text", rows.inputs.cells), table))
    else:
        table.insert(0, "id", pd.Series(positions + 1).astype("str"))

    is_labelled = targets.table.notna().any(axis=1).to_numpy()
    prepared = replace(targets, table=table[is_labelled].reset_index(drop=True), counts=counts)
    if settings.image:
        prepared = with_checked_images(prepared, unreadable)
    return prepared, settings


def _without_labels(rows: Rows, settings: Columns) -> pd.DataFrame:
    """Return each row's text or image, and its id, split, group, date and slices where it has them."""
    columns = {}
    if settings.text:
        columns["text"] = rows.inputs.cells.str.replace("\r\n", "\n").str.replace("\r", "\n")
    else:
        columns["image"] = pd.Series(
            [_image_path(file, cell) for (file, _), cell in rows.inputs.cells.items()]
        )
    for role, column in rows.roles.items():
        columns[role] = _read_role(role, column, settings)
    if settings.split_by_file or settings.group_by_file:
        file_of_row, names = rows.inputs.cells.index.get_level_values(0).factorize()
        files = [Path(name) for name in names]
        if settings.split_by_file:
            columns["split"] = pd.Series(parts_of(files), dtype="str").take(file_of_row)
        if settings.group_by_file:
            columns["group"] = pd.Series(events_of(files), dtype="str").take(file_of_row)
    # Slices come last, so that a user's own column named group takes the place of the role there.
    names = sorted(columns, key=lambda name: name.startswith(SLICE_PREFIX))
    return pd.DataFrame({name: columns[name].array for name in names})


def _image_path(table_file: str, cell: str) -> str:
    path = Path(table_file).parent / cell.strip().replace("\\", "/")
    return Path(os.path.normpath(path)).as_posix()


def _read_role(role: str, column: Column, settings: Columns) -> pd.Series:
    match role:
        case "id":
            return column.ids()
        case "split":
            return column.meanings(PARTS, "expected train, validation or test. Correct the cell.", "str")
        case "date":
            return read_dates(column, settings.date_order, settings.time_zones)
    return column.names()


def _message_numbers(table: pd.DataFrame) -> np.ndarray:
    """Number the distinct messages from 0. The same text in another event or split is another message."""
    keys = table.filter(["group", "split"])
    keys["input"] = _comparable(table["text" if "text" in table else "image"])
    return keys.groupby(list(keys), sort=False, dropna=False).ngroup().to_numpy()


def _takes_majority(messages: np.ndarray, rows: Rows, settings: Columns) -> bool:
    """Say whether the rows of one message are several people's answers."""
    if settings.repeats == "keep" or pd.Series(messages).is_unique:
        return False
    return settings.repeats == "majority" or rows.names_labellers or mostly_repeated(messages)


def _warn_of_disputes(labels: pd.DataFrame, messages: np.ndarray) -> None:
    is_duplicate = np.bincount(messages)[messages] > 1
    is_disputed = (labels[is_duplicate].groupby(messages[is_duplicate]).nunique() > 1).any(axis=1)
    if is_disputed.any():
        log.warning(
            "warning: some messages appear in several rows with different labels (%s of them). Each row is "
            "kept as an example. To take the majority's label instead, add %s.",
            f"{is_disputed.sum():,}",
            option("repeats", "majority"),
        )


def _comparable(inputs: pd.Series) -> pd.Series:
    return inputs.str.strip().str.replace("\xa0", " ")


def _with_own_ids(table: pd.DataFrame, column: Column, counts: dict[str, int]) -> pd.DataFrame:
    """Move the user's ids to the front. One tweet may be about two events, and then gets a suffix."""
    column.refuse(
        table.filter(["id", "group"]).duplicated(),
        f"which an earlier row has too. Make the ids unique, or leave out {option('id')}.",
    )
    ids = table.pop("id")
    if not ids.is_unique:
        counts["kept, with a suffix on the id: another group has it too"] = ids.duplicated().sum()
        table["source_id"] = ids
        by_group = ids[table["group"].sort_values().index]
        ids = unique_ids(by_group).sort_index()
    table.insert(0, "id", ids)
    return table


def _hashed_ids(inputs: pd.Series, table: pd.DataFrame) -> pd.Series:
    """Duplicates are numbered in the order of their other cells, which sorting the file does not change."""
    codes, distinct = _comparable(inputs).factorize()
    # The letter keeps a spreadsheet from taking an id for a number.
    hashes = [f"h{blake2s(text.encode(), digest_size=8).hexdigest()}" for text in distinct.tolist()]
    ids = pd.Series(hashes, dtype="str").take(codes).reset_index(drop=True)

    # Not by the columns of slices, since keeping one must change no id.
    other_columns = sorted(
        name for name in set(table) - {"text", "image"} if not name.startswith(SLICE_PREFIX)
    )
    is_duplicate = np.bincount(codes)[codes] > 1
    duplicates = table[other_columns].assign(id=codes)[is_duplicate]
    ranks = duplicates.sort_values(other_columns).groupby("id").cumcount() + 1
    suffixes = "-" + ranks[ranks > 1].astype("str")
    return ids + suffixes.reindex(ids.index, fill_value="")
