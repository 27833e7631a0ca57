"""A user's own table: one file, folders of files with the same columns, or a folder of images."""

import os
from collections.abc import Sequence
from dataclasses import replace
from hashlib import blake2s
from pathlib import Path

import numpy as np
import pandas as pd

from reliefbench.config.columns import Columns
from reliefbench.config.datasets import Dataset
from reliefbench.datasets.pictures import class_folders, with_checked_images
from reliefbench.datasets.prepared import Prepared, unique_ids
from reliefbench.datasets.user_labels import form_of, read_labels
from reliefbench.errors import ReliefbenchError, quoted
from reliefbench.tables.advice import option
from reliefbench.tables.cells import folded, tidy
from reliefbench.tables.columns import Column, read_columns
from reliefbench.tables.dates import read_dates
from reliefbench.tables.folders import PARTS, events_of, files_under, parts_of, tables_with, without_joined
from reliefbench.tables.sources import Source
from reliefbench.tables.table import Table

MAX_BYTES = 2 * 10**9
# The input's column, the columns with other roles, and the label columns.
Cells = tuple[Column, dict[str, Column], list[Column]]


def read(dataset: Dataset) -> Prepared:
    assert dataset.columns
    stated = {key: getattr(dataset.columns, key) for key in ("form", "separator", "subfolders")}
    columns = dataset.columns.model_copy(update=stated)  # so that none is guessed
    return read_files([Path(dataset.path)], columns, dataset.unreadable_images)[0]


def read_files(
    places: Sequence[Path], settings: Columns, unreadable: str = "stop"
) -> tuple[Prepared, Columns]:
    """The files as one table, and the settings with what they left open as it was found."""
    folders = any(place.is_dir() for place in places) and not settings.class_folders
    if folders and "subfolders" not in settings.model_fields_set:
        settings = settings.model_copy(update={"subfolders": True})
    given, roles, labels = (
        class_folders(places, settings) if settings.class_folders else _cells(places, settings)
    )

    there = (given.cells.str.strip() != "").to_numpy()
    given.refuse(~there & ~there.any(), "as in every row. Is it the right column?")
    if not there.all():
        given, *labels = (Column(column.name, column.cells[there]) for column in (given, *labels))
        roles = {role: Column(column.name, column.cells[there]) for role, column in roles.items()}
    settings = settings.model_copy(update=form_of(labels, settings))
    targets = read_labels(labels, settings)

    found = _inputs(given, settings) | {role: _role(role, column, settings) for role, column in roles.items()}
    found |= _from_names(given.cells.index, settings) | dict(targets.table)
    table = pd.DataFrame({name: values.array for name, values in found.items()})
    counts = {}
    if "id" in roles:
        roles["id"].refuse(
            table.filter(["id", "group"]).duplicated(),
            f"which an earlier row has too. Make the ids unique, or leave out {option('id')}.",
        )
        if (again := (ids := table.pop("id")).duplicated()).any():  # one tweet may be about two events
            counts["kept, with a suffix on the id: another group has it too"] = again.sum()
            table["source_id"], ids = ids, unique_ids(ids[table["group"].sort_values().index]).sort_index()
    elif settings.ids == "hash":
        ids = _hashed_ids(found.get("text", given.cells), table)
    else:
        ids = pd.Series(np.flatnonzero(there) + 1).astype("str")
    table.insert(0, "id", ids)
    labelled = targets.table.notna().any(axis=1).to_numpy()
    counts |= {
        f"left out: no {'text' if settings.text else 'image'}": (~there).sum(),
        "left out: no label": (~labelled).sum(),
    }
    table = table if labelled.all() else table[labelled].reset_index(drop=True)
    prepared = replace(targets, table=table, counts=targets.counts | counts)
    return with_checked_images(prepared, unreadable) if settings.image else prepared, settings


def _cells(places: Sequence[Path], settings: Columns) -> Cells:
    given = settings.text or settings.image or ""
    roles = {role: name for role in ("id", "split", "group", "date") if (name := getattr(settings, role))}
    wanted = [given, *roles.values(), *(settings.labels or ())]
    if twice := [name for name in settings.labels or () if list(map(folded, wanted)).count(folded(name)) > 1]:
        raise ReliefbenchError(
            f"The column {quoted(twice[0])} is named twice. A label column can have no other use."
        )
    tables = _tables(places, wanted, settings)
    if (labels := settings.labels) is None:  # every other column
        roles = ({"id": "id"} if tables[0].has("id") else {}) | roles
        used = set(map(folded, ["", given, *roles.values()]))
        labels = [tidy(name) for name in tables[0].header if folded(name) not in used]
    if not labels:
        raise ReliefbenchError(f"{tables[0].source} has no label column.")
    columns = read_columns(tables, [given, *roles.values(), *labels])
    return columns[given], {role: columns[name] for role, name in roles.items()}, [columns[n] for n in labels]


def _tables(places: Sequence[Path], wanted: Sequence[str], settings: Columns) -> list[Table]:
    """In the order of their names, so that a folder and its files give the same table."""
    named = [place for place in places if not place.is_dir()]
    inside = [f for place in places if place.is_dir() for f in files_under(place, deep=settings.subfolders)]
    if not (files := sorted([*named, *inside], key=lambda file: file.name)):
        raise ReliefbenchError(f"{places[0]} holds no table.")
    if (size := sum(file.stat().st_size for file in files if file.exists())) > MAX_BYTES:
        raise ReliefbenchError(
            f"{places[0]}: {size / 1e9:.1f} GB is over the limit of {MAX_BYTES / 1e9:.0f} GB. "
            "Add a sample of the rows."
        )
    tables = tables_with(wanted, (Source(file, settings.encoding, settings.sheet) for file in files), named)
    if settings.subfolders or settings.group_by_file or settings.split_by_file:
        return without_joined(tables, keep_finest=settings.group_by_file)
    return tables


def _inputs(column: Column, settings: Columns) -> dict[str, pd.Series]:
    if settings.text:
        return {"text": column.cells.str.replace("\r\n", "\n").str.replace("\r", "\n")}
    places = (Path(file).parent / cell.strip().replace("\\", "/") for (file, _), cell in column.cells.items())
    return {"image": pd.Series([Path(os.path.normpath(place)).as_posix() for place in places])}


def _role(role: str, column: Column, settings: Columns) -> pd.Series:
    if role == "id":
        return column.ids()
    if role == "split":
        return column.meanings(PARTS, "expected train, validation or test. Correct the cell.", "str")
    return column.names() if role == "group" else read_dates(column, settings.date_order)


def _from_names(index: pd.Index, settings: Columns) -> dict[str, pd.Series]:
    found = {}
    for role, read_names in {"split": parts_of, "group": events_of}.items():
        if getattr(settings, f"{role}_by_file"):
            places, files = index.get_level_values(0).factorize()
            found[role] = pd.Series(read_names(list(map(Path, files))), dtype="str").take(places)
    return found


def _hashed_ids(inputs: pd.Series, table: pd.DataFrame) -> pd.Series:
    """Repeats of an input are numbered in the order of their other cells, which sorting the file keeps."""
    places, distinct = inputs.str.strip().str.replace("\xa0", " ").factorize()
    # The letter keeps a spreadsheet from taking an id for a number.
    hashes = [f"h{blake2s(given.encode(), digest_size=8).hexdigest()}" for given in distinct.tolist()]
    ids = pd.Series(hashes, dtype="str").take(places).reset_index(drop=True)
    others = sorted(set(table) - {"text", "image"})
    repeats = table[others].assign(id=places)[np.bincount(places)[places] > 1]
    ranks = repeats.sort_values(others).groupby("id").cumcount() + 1
    return ids + ("-" + ranks[ranks > 1].astype("str")).reindex(ids.index, fill_value="")
