"""A user's labels: yes/no columns, columns of classes, or a column of lists."""

import re
from collections import Counter
from collections.abc import Sequence

import pandas as pd

from reliefbench.config.columns import Columns
from reliefbench.datasets.prepared import Prepared
from reliefbench.errors import ReliefbenchError, quoted
from reliefbench.tables.cells import YES_NO, folded
from reliefbench.tables.columns import Column

MAX_CLASSES = 1000
FEWEST_EXAMPLES = 3  # one for each part
_RESERVED = {
    "id",
    "text",
    "image",
    "digest",
    "split",
    "group",
    "date",
    "genre",
    "source_id",
    "partition",
    "part",
}
_BRACKETED = re.compile(r"\s*\[(.*)\]\s*", re.DOTALL)
_TOO_RARE = (
    f"which fewer than {FEWEST_EXAMPLES} rows have: too rare to split. Correct it, "
    "or add --rare-classes skip."
)


def form_of(columns: Sequence[Column], settings: Columns) -> dict[str, str]:
    """The `form` that label columns are in, and the `separator` of lists."""
    if settings.positive is not None:
        return {"form": "classes"}
    filled = [keys[keys != ""] for keys in (column.each(folded) for column in columns)]
    # A few other words among yes and no are slips, which reading will then name.
    plain = [keys.empty or keys.isin(list(YES_NO)).mean() >= 0.8 for keys in filled]
    numbered = (
        len(columns) == 1
        and filled[0].str.isdigit().all()
        and filled[0].value_counts().min() >= FEWEST_EXAMPLES
    )
    if all(plain) and not (numbered and filled[0].nunique() > 2):
        return {"form": "yes-no"}
    for column, keys in zip(columns, filled, strict=True):
        separators = [mark for mark in ";|" if keys.str.contains(mark, regex=False).any()]
        if separators or (len(keys) and all(map(_BRACKETED.fullmatch, keys))):
            return {"form": "lists", "separator": [*separators, ";"][0]}
        alone = set(keys)
        pieces = {key: set(map(folded, re.split("[,/+]", key))) - {key} for key in alone}
        column.refuse(
            column.each(folded).isin([key for key in alone if pieces[key] & alone]),
            "which could be one class or a list. Add --form classes, or name the --separator of the lists.",
        )
    return {"form": "classes"}


def read_labels(columns: Sequence[Column], settings: Columns) -> Prepared:
    """A table of just the targets, in which a label that is skipped is missing."""
    targets: dict[str, pd.Series] = {}
    counts: dict[str, int] = {}
    meaning = "no label" if settings.empty_labels == "none" else "not labelled"
    for column in columns:
        empty = column.each(folded) == ""
        if settings.empty_labels == "stop":
            column.refuse(
                empty,
                "expected a label. Fill it in, "
                "or add --empty-labels skip (not labelled) or none (no label applies).",
            )
        counts[f"read as {meaning}: {column.name} is empty"] = empty.sum()
        read = {"yes-no": _yes_no, "classes": _classes, "lists": _lists}[settings.form]
        read = read if settings.positive is None else _positive
        for name, values in read(column, settings, counts).items():
            name = f"{name}_label" if name in _RESERVED else name
            if name in targets:
                raise ReliefbenchError(
                    f"Two label columns give a label {quoted(name)}. Rename one, or leave one out."
                )
            targets[name] = values.mask(empty) if settings.empty_labels == "skip" else values
    if not targets:
        raise ReliefbenchError(
            f"The column {quoted(columns[0].name)} holds no label that {FEWEST_EXAMPLES} rows have."
        )
    labels = {
        name: sorted(values.dropna().unique(), key=folded) if values.dtype == "str" else None
        for name, values in targets.items()
    }
    return Prepared(pd.DataFrame(targets), labels, counts)


def _yes_no(column: Column, settings: Columns, counts: dict[str, int]) -> dict[str, pd.Series]:
    problem = (
        "expected yes or no, true or false, 1 or 0. Correct the cell, leave the column out of --label, "
        "or add --form classes."
    )
    values = column.meanings(YES_NO, problem, required=False).astype("Int8").fillna(0)
    if len(settings.labels or ()) == 1:
        _require_two(column, values)
        column.refuse(
            values.map(values.value_counts()) < FEWEST_EXAMPLES,
            _TOO_RARE.replace("Correct it, or add --rare-classes skip", "Label more rows"),
        )
    return {folded(column.name): values}


def _classes(column: Column, settings: Columns, counts: dict[str, int]) -> dict[str, pd.Series]:
    names = column.names()
    if set(map(folded, names.dropna().unique())) <= set(YES_NO):
        names = column.each(lambda cell: {0: "no", 1: "yes"}.get(YES_NO.get(folded(cell), -1))).astype("str")
    if settings.empty_labels == "none":
        names = names.fillna(
            next((name for name in names.dropna().unique() if folded(name) == "none"), "none")
        )
    _require_few(column, names.nunique())
    rare = names.map(names.value_counts()) < FEWEST_EXAMPLES
    if settings.rare_classes == "stop":
        column.refuse(rare, _TOO_RARE)
    counts[f"read as not labelled: {column.name} is a rare class"] = rare.sum()
    _require_two(column, names.mask(rare))
    return {folded(column.name): names.mask(rare)}


def _positive(column: Column, settings: Columns, counts: dict[str, int]) -> dict[str, pd.Series]:
    (names,) = _classes(column, settings, counts).values()
    key = folded(settings.positive)
    return {key: (names.map(folded, na_action="ignore") == key).astype("Int8").mask(names.isna())}


def _lists(column: Column, settings: Columns, counts: dict[str, int]) -> dict[str, pd.Series]:
    def items(cell: str) -> frozenset[str]:
        inside = _BRACKETED.fullmatch(cell)
        parts = (
            re.findall(r""""([^"]*)"|'([^']*)'|([^,\s][^,]*)""", inside[1])
            if inside
            else cell.split(settings.separator)
        )
        return frozenset(filter(None, (folded("".join(part)) for part in parts)))

    lists = column.each(items)
    sizes = Counter(label for labels in lists for label in labels)
    _require_few(column, len(sizes))
    rare = {label for label, size in sizes.items() if size < FEWEST_EXAMPLES}
    if rare and settings.rare_classes == "stop":
        column.refuse(
            lists.map(lambda labels: min(rare) in labels), f"with the label {quoted(min(rare))}, {_TOO_RARE}"
        )
    counts[f"kept, without that label: {column.name} has a rare one"] = (
        lists.map(rare.intersection).map(bool).sum()
    )
    return {
        label: lists.map(lambda labels, label=label: label in labels).astype("Int8")
        for label in sorted(sizes.keys() - rare)
    }


def _require_few(column: Column, classes: int) -> None:
    if classes > MAX_CLASSES:
        raise ReliefbenchError(
            f"{column.cells.index[0][0]}, column {quoted(column.name)}: it has {classes:,} classes, "
            "over the limit "
            f"of {MAX_CLASSES:,}. Is it the label column?"
        )


def _require_two(column: Column, values: pd.Series) -> None:
    if values.nunique() < 2:
        raise ReliefbenchError(
            f"{column.cells.index[0][0]}, column {quoted(column.name)}: every row has the same label, "
            "so there is "
            "nothing to learn. Is it the label column?"
        )
