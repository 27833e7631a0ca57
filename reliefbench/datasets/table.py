"""A user's own table: one file, or a folder of files with the same columns."""

import os
from collections.abc import Sequence
from dataclasses import replace
from hashlib import blake2s
from pathlib import Path

import numpy as np
import pandas as pd

from reliefbench.config.columns import Columns
from reliefbench.config.datasets import Dataset
from reliefbench.datasets.pictures import with_checked_images
from reliefbench.datasets.prepared import Prepared
from reliefbench.datasets.user_labels import form_of, read_labels
from reliefbench.errors import ReliefbenchError, quoted
from reliefbench.tables.cells import folded, tidy
from reliefbench.tables.columns import Column, read_columns
from reliefbench.tables.folders import PARTS, events_of, files_under, parts_of, tables_with, without_joined
from reliefbench.tables.formats import Source
from reliefbench.tables.reading import Table

MAX_BYTES = 2 * 10**9


def read(dataset: Dataset) -> Prepared:
    assert dataset.columns
    stated = {key: getattr(dataset.columns, key) for key in ("form", "subfolders")}  # so never guessed
    columns = dataset.columns.model_copy(update=stated)
    return read_files([Path(dataset.path)], columns, dataset.unreadable_images)[0]


def read_files(
    places: Sequence[Path], settings: Columns, unreadable: str = "stop"
) -> tuple[Prepared, Columns]:
    """The files as one table, and the settings with the labels' form: as stated, or else as found."""
    given = settings.text or settings.image or ""
    roles = {role: name for role in ("id", "split", "group", "date") if (name := getattr(settings, role))}
    wanted = [given, *roles.values(), *(settings.labels or ())]
    if twice := [name for name in settings.labels or () if list(map(folded, wanted)).count(folded(name)) > 1]:
        raise ReliefbenchError(
            f"The column {quoted(twice[0])} is named twice. A label column can have no other use."
        )
    if "subfolders" not in settings.model_fields_set and any(place.is_dir() for place in places):
        settings = settings.model_copy(update={"subfolders": True})
    tables = _tables(places, wanted, settings)
    if (labels := settings.labels) is None:  # every other column
        roles = ({"id": "id"} if tables[0].has("id") else {}) | roles
        used = set(map(folded, ["", given, *roles.values()]))
        labels = [tidy(name) for name in tables[0].header if folded(name) not in used]
    if not labels:
        raise ReliefbenchError(f"{tables[0].source} has no label column.")
    columns = read_columns(tables, [given, *roles.values(), *labels])

    there = (columns[given].cells.str.strip() != "").to_numpy()
    columns[given].refuse(pd.Series(~there & ~there.any()), "as in every row. Is it the right column?")
    numbers = pd.Series(range(1, len(there) + 1), columns[given].cells.index).astype("str")[there]
    columns = {name: Column(name, column.cells[there]) for name, column in columns.items()}
    if "form" not in settings.model_fields_set:
        listed = "separator" in settings.model_fields_set
        settings = settings.model_copy(
            update={"form": "lists"} if listed else form_of([columns[name] for name in labels], settings)
        )
    targets = read_labels([columns[name] for name in labels], settings)

    inputs, named = _inputs(columns[given], settings), _from_names(numbers.index, settings)
    table = pd.DataFrame({"id": numbers} | inputs | _roles(roles, columns, settings) | named)
    labelled = targets.table.notna().any(axis=1)
    table = pd.concat([table, targets.table], axis=1)
    if settings.ids == "hash" and "id" not in roles:
        table["id"] = _hashed_ids(inputs.get("text", columns[given].cells), table)
    table = table[labelled].reset_index(drop=True)
    left_out = {
        f"left out: no {'text' if settings.text else 'image'}": (~there).sum(),
        "left out: no label": (~labelled).sum(),
    }
    prepared = replace(targets, table=table, counts=targets.counts | left_out)
    return with_checked_images(prepared, unreadable) if settings.image else prepared, settings


def _tables(places: Sequence[Path], wanted: Sequence[str], settings: Columns) -> list[Table]:
    """In the order of their names, so that a folder and its files give the same table."""
    named = [place for place in places if not place.is_dir()]
    inside = [f for place in places if place.is_dir() for f in files_under(place, deep=settings.subfolders)]
    if not (files := sorted([*named, *inside], key=lambda file: file.name)):
        raise ReliefbenchError(f"{places[0]} holds no table.")
    tables = tables_with(wanted, (Source(file, settings.encoding, settings.sheet) for file in files), named)
    if (size := sum(table.source.path.stat().st_size for table in tables)) > MAX_BYTES:
        raise ReliefbenchError(
            f"{places[0]}: {size / 1e9:.1f} GB is over the limit of {MAX_BYTES / 1e9:.0f} GB. "
            "Add a sample of the rows."
        )
    if settings.subfolders or settings.group_by_file or settings.split_by_file:
        return without_joined(tables, keep_finest=settings.group_by_file)
    return tables


def _from_names(index: pd.Index, settings: Columns) -> dict[str, pd.Series]:
    places, files = index.get_level_values(0).factorize()
    readers = {"split": parts_of, "group": events_of}
    return {
        role: pd.Series(np.array(read(list(map(Path, files))), object)[places], index, dtype="str")
        for role, read in readers.items()
        if getattr(settings, f"{role}_by_file")
    }


def _hashed_ids(inputs: pd.Series, table: pd.DataFrame) -> pd.Series:
    """Repeats of an input are numbered in the order of their other cells, which sorting the file keeps."""
    # The letter keeps a spreadsheet from taking an id for a number.
    hashes = [f"h{blake2s(given.encode(), digest_size=6).hexdigest()}" for given in inputs.tolist()]
    ids = pd.Series(hashes, dtype="str")
    repeats = table.reset_index(drop=True).assign(id=ids)[ids.duplicated(keep=False)]
    ranks = repeats.sort_values(sorted(set(table) - {"id", "text", "image"})).groupby("id").cumcount()
    later = ranks[ranks > 0]
    ids[later.index] = ids[later.index] + "-" + (later + 1).astype("str")
    return ids.set_axis(table.index)


def _inputs(column: Column, settings: Columns) -> dict[str, pd.Series]:
    if settings.text:
        return {"text": column.cells.str.replace(r"\r\n?", "\n", regex=True)}
    places = (Path(file).parent / cell.strip().replace("\\", "/") for (file, _), cell in column.cells.items())
    return {
        "image": pd.Series([Path(os.path.normpath(place)).as_posix() for place in places], column.cells.index)
    }


def _roles(roles: dict[str, str], columns: dict[str, Column], settings: Columns) -> dict[str, pd.Series]:
    found = {}
    for role, name in roles.items():
        column = columns[name]
        if role == "id":
            found[role] = column.ids()
            column.refuse(
                found[role].duplicated(),
                "which an earlier row has too. Make the ids unique, or leave out --id.",
            )
        elif role == "split":
            found[role] = column.meanings(
                PARTS, "expected train, validation or test. Correct the cell."
            ).astype("str")
        else:
            found[role] = column.names() if role == "group" else column.dates(settings.date_order)
    return found
