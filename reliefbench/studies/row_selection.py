"""A study's `deduplicate`, `keep`, `drop` and `merge`, and finding the columns and values that it names."""

from collections.abc import Collection, Iterable
from typing import Any

import pandas as pd

from reliefbench.config.studies import Study, Value
from reliefbench.errors import ReliefbenchError, nearest, quoted
from reliefbench.tables.cells import YES_NO, as_text, folded

Counts = dict[str, int]


class StudyError(ReliefbenchError):
    """A study's settings do not fit its dataset. The message starts with the key inside the study."""


def select_rows(table: pd.DataFrame, study: Study, identity: str) -> tuple[pd.DataFrame, Counts]:
    counts, whole = {}, table
    if study.deduplicate is True:
        repeated = table.duplicated(identity)
        counts["left out: repeats an earlier example exactly"] = int(repeated.sum())
        table = table[~repeated]
    for key, filters in (("keep", study.keep), ("drop", study.drop)):
        for name, named in filters.items():
            (column,) = columns_named(f"{key}.{name}", [name], list(table))
            values = values_named(f"{key}.{name}", named, whole[[column]])
            unwanted = table[column].isin(values) == (key == "drop")
            verb = "is" if key == "drop" else "is not"
            counts[f"left out: {column} {verb} {' or '.join(map(str, values))}"] = int(unwanted.sum())
            table = table[~unwanted]
    for name, merges in study.merge.items():
        (column,) = columns_named(f"merge.{name}", [name], list(table))
        for pair in merges.items():
            old, new = values_named(f"merge.{name}", pair, whole[[column]])
            merged = table[column].isin([old])
            counts[f"read as {new}: {column} is {old}"] = int(merged.sum())
            table = table.assign(**{column: table[column].mask(merged, new)})
    return table, counts


def columns_named(key: str, names: Iterable[str], known: Collection[str]) -> list[str]:
    """The dataset's own spelling of each name. `add` puts a user's headers in lower case."""
    spellings = {folded(column): column for column in known}
    columns = []
    for name in names:
        if (column := name if name in known else spellings.get(folded(name))) is None:
            raise StudyError(
                f"{key}: the dataset has no such column as {quoted(name)}. {nearest(name, known)}"
            )
        columns.append(column)
    return columns


def values_named(key: str, values: Collection[Value], columns: pd.DataFrame) -> list[Any]:
    """The values as the columns hold them: YAML reads the class 3 as a number, and the class true as a flag.

    A value that never occurs is a misspelling, which would silently select nothing.
    """
    seen = {one: name for name, cells in columns.items() for one in cells.dropna().unique().tolist()}
    if all(isinstance(value, str) and value in seen for value in values):
        return list(values)
    answers = {YES_NO[folded(one)]: one for one in seen if folded(one) in ("0", "1", "no", "yes")}
    spellings = {word: answers[flag] for word, flag in YES_NO.items() if flag in answers}
    spellings |= {folded(f"{name}:{one}"): one for one, name in seen.items()}  # as `add` lists the classes
    spellings |= {folded(one): one for one in seen}
    for value in values:
        if folded(value) not in spellings:
            raise StudyError(f"{key}: no row has the value {value!r}. {nearest(value, map(as_text, seen))}")
    return [spellings[folded(value)] for value in values]
