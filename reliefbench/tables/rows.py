"""The cells of a user's files, without the rows that have no message or that their labeller rejected."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from reliefbench.config.columns import SLICE_PREFIX, Columns
from reliefbench.errors import ReliefbenchError, first_few, log, quoted
from reliefbench.tables.advice import option
from reliefbench.tables.cells import folded, lower_case, tidy
from reliefbench.tables.columns import Column, read_columns
from reliefbench.tables.folders import readable_files, redundant_tables, tables_with
from reliefbench.tables.reviews import names_labellers, rejections
from reliefbench.tables.sources import Source
from reliefbench.tables.table import Table
from reliefbench.tables.votes import mostly_repeated

MAX_BYTES = 2 * 10**9


@dataclass(frozen=True)
class Rows:
    """The columns that the settings name, still as text.

    `inputs` holds the messages or the images' paths. `roles` holds the id, split, group, date and
    slices, where there are such columns. `counts` says how many rows were left out, and why.
    """

    inputs: Column
    roles: dict[str, Column]
    labels: list[Column]
    names_labellers: bool = False
    counts: dict[str, int] = field(default_factory=dict)

    def select(self, rows: np.ndarray) -> "Rows":
        """Keep only the rows that a mask marks."""
        return replace(
            self,
            inputs=self.inputs.select(rows),
            roles={role: column.select(rows) for role, column in self.roles.items()},
            labels=[column.select(rows) for column in self.labels],
        )


def read_rows(places: Sequence[Path], settings: Columns) -> tuple[Rows, np.ndarray]:
    """Return the rows that can be examples, and the position of each among all the files' rows."""
    roles = {role: getattr(settings, role) for role in ("id", "split", "group", "date")}
    roles = {role: name for role, name in roles.items() if name}
    wanted = [*settings.input_columns, *roles.values(), *(settings.labels or ())]
    for name in settings.labels or ():
        if list(map(folded, wanted)).count(folded(name)) > 1:
            raise ReliefbenchError(
                f"The column {quoted(name)} is named twice. A label column can have no other use."
            )
    slices = settings.slices or []
    for name in slices:
        if folded(name) in map(folded, settings.input_columns):
            raise ReliefbenchError(
                f"The column {quoted(name)} holds the messages, so each would be a slice of its own. "
                "Slice by a column that many messages share, or by length."
            )
    # A study can be sliced by its group, split or date, wherever that comes from.
    in_use = {*roles, *(role for role in ("group", "split") if getattr(settings, f"{role}_by_file"))}
    tables = _tables(places, [*wanted, *(name for name in slices if folded(name) not in in_use)], settings)
    slices = [name for name in slices if all(table.has(name) for table in tables)]
    roles |= {SLICE_PREFIX + lower_case(name): name for name in slices}
    labels = settings.labels
    if labels is None:  # every other column
        if tables[0].has("id"):
            roles = {"id": "id"} | roles
        used = set(map(folded, ["", *settings.input_columns, *roles.values()]))
        labels = [tidy(name) for name in tables[0].header if folded(name) not in used]
    if not labels:
        raise ReliefbenchError(f"{tables[0].source} has no label column.")

    columns = read_columns(tables, [*roles.values(), *labels], messages=settings.input_columns)
    inputs = columns[settings.input_columns[0]]
    is_empty = (inputs.cells.str.strip() == "").to_numpy()
    if is_empty.all():
        inputs.refuse(is_empty, "as in every row. Is it the right column?")
    counts = {f"left out: no {'text' if settings.text else 'image'}": is_empty.sum()}
    is_kept = ~is_empty & ~_rejected(tables, inputs.cells.index, labels, settings, counts)
    if not is_kept.any():
        raise ReliefbenchError(
            f"{tables[0].source}: every row is marked as rejected or skipped. "
            f"To learn from them all the same, add {option('rejected_rows', 'keep')}."
        )
    rows = Rows(
        inputs,
        {role: columns[name] for role, name in roles.items()},
        [columns[name] for name in labels],
        any(map(names_labellers, tables)),
        counts,
    )
    return rows.select(is_kept), np.flatnonzero(is_kept)


def _tables(places: Sequence[Path], wanted: Sequence[str], settings: Columns) -> list[Table]:
    """Open the files in the order of their names, so that a folder and its files give the same table."""
    named = [place for place in places if not place.is_dir()]
    folders = [place for place in places if place.is_dir()]
    inside = [file for folder in folders for file in readable_files(folder, deep=settings.subfolders)]
    files = sorted([*named, *inside], key=lambda file: file.name)
    if not files:
        raise ReliefbenchError(f"{places[0]} holds no table.")
    size = sum(file.stat().st_size for file in files if file.exists())
    if size > MAX_BYTES:
        raise ReliefbenchError(
            f"{places[0]}: {size / 1e9:.1f} GB is over the limit of {MAX_BYTES / 1e9:.0f} GB. "
            "Add a sample of the rows."
        )
    class_names = settings.class_names or "class_names" not in settings.model_fields_set
    sources = [Source(file, settings.encoding, settings.sheet, class_names=class_names) for file in files]
    tables = tables_with(wanted, sources, named)
    if settings.subfolders or settings.group_by_file or settings.split_by_file:
        return _without_redundant(tables, settings)
    return tables


def _without_redundant(tables: list[Table], settings: Columns) -> list[Table]:
    redundant = redundant_tables(tables, keep_finest=settings.group_by_file)
    if not redundant:
        return tables
    distinct = [table for table in tables if table not in redundant]
    # Two labellers who always agree have the same file, and each of them has a vote.
    may_be_labellers = not settings.group_by_file and settings.repeats != "keep" and len(distinct) > 1
    if may_be_labellers and _share_messages(distinct, settings):
        return tables
    for table, own_rows in redundant.items():
        if own_rows:
            log.warning(
                "warning: %s joins other files and is left out, though %s of its rows are in none of them.",
                table.source,
                f"{own_rows:,}",
            )
    log.warning(
        "Left out, as they repeat other files' rows: %s", first_few(table.source for table in redundant)
    )
    return distinct


def _share_messages(tables: list[Table], settings: Columns) -> bool:
    columns = read_columns(tables, [], messages=settings.input_columns)
    return mostly_repeated(columns[settings.input_columns[0]].cells)


def _rejected(
    tables: Sequence[Table], index: pd.Index, labels: Sequence[str], settings: Columns, counts: dict[str, int]
) -> np.ndarray:
    """Mark the rows that a labelling tool recorded as rejected or skipped, and count them."""
    rejected = np.zeros(len(index), bool)
    if settings.rejected_rows == "keep":
        return rejected
    files = index.get_level_values(0)
    by_column: Counter[str] = Counter()
    for table in tables:
        in_table = files == str(table.source)
        for column, marked, is_doubtful in rejections(table, labels) if in_table.any() else ():
            if is_doubtful and settings.rejected_rows is None:
                column.refuse(
                    marked,
                    "which may mean that the row's label was rejected. To leave such rows out, "
                    f"add {option('rejected_rows', 'skip')}. To learn from them, choose keep.",
                )
            by_column[column.name] += (marked & ~rejected[in_table]).sum()
            rejected[in_table] |= marked
    for name, count in by_column.items():
        counts[f"left out: the column {name} marks it as rejected or skipped"] = count
    return rejected
