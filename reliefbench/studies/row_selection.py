"""A study's `deduplicate`, `keep`, `drop` and `merge`, and finding the columns and values that it names."""

from collections.abc import Collection, Iterable

import pandas as pd

from reliefbench.config.studies import Study, Value
from reliefbench.errors import ReliefbenchError, nearest, quoted
from reliefbench.tables.cells import YES_NO, as_text, folded

# The number of rows that were left out or changed, by reason.
Counts = dict[str, int]


class StudyError(ReliefbenchError):
    """A study's settings do not fit its dataset. The message starts with the key inside the study."""


def select_rows(dataset: pd.DataFrame, study: Study, identity: str) -> tuple[pd.DataFrame, Counts]:
    """The rows that a study keeps, with its classes merged, and a count of what each step changed.

    `identity` is the column in which two examples must be equal for `deduplicate: true`.
    """
    table = dataset
    counts = {}
    if study.deduplicate is True:
        is_repeat = table.duplicated(identity)
        counts["left out: repeats an earlier example exactly"] = int(is_repeat.sum())
        table = table[~is_repeat]
    for key, filters in (("keep", study.keep), ("drop", study.drop)):
        for name, named_values in filters.items():
            (column,) = columns_named(f"{key}.{name}", [name], list(table))
            values = values_named(f"{key}.{name}", named_values, dataset[[column]])
            matches = table[column].isin(values)
            is_unwanted = matches if key == "drop" else ~matches
            verb = "is" if key == "drop" else "is not"
            counts[f"left out: {column} {verb} {' or '.join(map(str, values))}"] = int(is_unwanted.sum())
            table = table[~is_unwanted]
    for name, merges in study.merge.items():
        (column,) = columns_named(f"merge.{name}", [name], list(table))
        for pair in merges.items():
            old, new = values_named(f"merge.{name}", pair, dataset[[column]])
            is_merged = table[column].isin([old])
            counts[f"read as {new}: {column} is {old}"] = int(is_merged.sum())
            table = table.assign(**{column: table[column].mask(is_merged, new)})
    return table, counts


def columns_named(key: str, names: Iterable[str], known: Collection[str]) -> list[str]:
    """The dataset's own spelling of each name, in any letter case. `key` is where params.yaml has them."""
    spellings = {folded(column): column for column in known}
    columns = []
    for name in names:
        column = name if name in known else spellings.get(folded(name))
        if column is None:
            raise StudyError(
                f"{key}: the dataset has no such column as {quoted(name)}. {nearest(name, known)}"
            )
        columns.append(column)
    return columns


def values_named(key: str, values: Collection[Value], columns: pd.DataFrame) -> list[Value]:
    """The values as the columns hold them: YAML reads the class 3 as a number, and the class true as a flag.

    A value that never occurs is an error, since a misspelling would silently select nothing.
    """
    column_of = {cell: name for name, cells in columns.items() for cell in cells.dropna().unique().tolist()}
    if all(isinstance(value, str) and value in column_of for value in values):
        return list(values)
    spellings = _spellings(column_of)
    for value in values:
        if folded(value) not in spellings:
            hint = nearest(value, map(as_text, column_of))
            raise StudyError(f"{key}: no row has the value {value!r}. {hint}")
    return [spellings[folded(value)] for value in values]


def _spellings(column_of: dict[Value, str]) -> dict[str, Value]:
    """Each way to name a cell. Where two cells could share one, the later and more literal way prevails."""
    yes_and_no = {YES_NO[folded(cell)]: cell for cell in column_of if folded(cell) in ("0", "1", "no", "yes")}
    spellings = {word: yes_and_no[flag] for word, flag in YES_NO.items() if flag in yes_and_no}
    spellings |= {
        folded(f"{name}:{cell}"): cell for cell, name in column_of.items()
    }  # as `add` lists classes
    spellings |= {folded(cell): cell for cell in column_of}
    return spellings
