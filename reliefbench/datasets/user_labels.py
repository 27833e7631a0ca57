"""A user's labels: yes/no columns, columns of classes, or a column of lists."""

from collections.abc import Sequence

import pandas as pd

from reliefbench.config.columns import Columns
from reliefbench.datasets.prepared import Prepared
from reliefbench.errors import ReliefbenchError, first_few, log, quoted
from reliefbench.tables.advice import option
from reliefbench.tables.cells import YES_NO, folded
from reliefbench.tables.columns import Column
from reliefbench.tables.labels import FEWEST_EXAMPLES, target_name
from reliefbench.tables.lists import MARKS, flags, items, labels_in, separator_of

MAX_CLASSES = 1000
_TOO_RARE = f"which fewer than {FEWEST_EXAMPLES} rows have: too rare to split."


def form_of(columns: Sequence[Column], settings: Columns) -> dict[str, str]:
    """The `form` of the label columns and the `separator` of lists, where the settings leave them open."""
    stated = settings.model_fields_set
    if "separator" in stated:
        return {} if "form" in stated else {"form": "lists"}
    if "form" in stated and settings.form != "lists":
        return {}
    if settings.positive is not None or settings.class_folders:
        return {"form": "classes"}
    if "form" not in stated and _are_yes_no(columns):
        return {"form": "yes-no"}
    if separator := next(filter(None, map(separator_of, columns)), MARKS[0] * ("form" in stated)):
        return {"form": "lists", "separator": separator}
    if len(columns) == 1 and len(names := columns[0].names().value_counts()) == 2:
        log.info(
            "%s has two classes. If you are looking for one of them, add %s, or name the other: "
            "a binary task is scored by how well it finds that class.",
            columns[0],
            option("positive", quoted(names.index[-1])),
        )
    return {"form": "classes"}


def _are_yes_no(columns: Sequence[Column]) -> bool:
    """A few other words among yes and no are slips, which reading will then name."""
    tallies = [column.tally(lambda cell: [folded(cell)]) for column in columns]
    words = tallies[0]
    if len(columns) == 1 and len(words) > 2 and all(map(str.isdigit, words)):
        return min(words.values()) < FEWEST_EXAMPLES and sum(words[w] for w in YES_NO) >= 0.8 * words.total()
    return all(sum(words[word] for word in YES_NO) >= 0.8 * words.total() for words in tallies)


def read_labels(columns: Sequence[Column], settings: Columns) -> Prepared:
    """A table of just the targets, in which a label that is skipped is missing."""
    targets: dict[str, pd.Series] = {}
    counts: dict[str, int] = {}
    read = {"yes-no": _yes_no, "classes": _classes, "lists": _lists}[settings.form]
    meaning = "not labelled" if settings.empty_labels == "skip" else "no label"
    for column in columns:
        empty = column.each(lambda cell: not folded(cell), bool)
        if settings.empty_labels == "stop":
            column.refuse(
                empty,
                f"expected a label. Fill it in, or add {option('empty_labels', 'skip')} (not labelled) "
                "or none (no label applies).",
            )
        if settings.form == "lists":
            empty = column.each(lambda cell: not items(cell, settings.separator), bool)
        counts[f"read as {meaning}: {column.name} is empty"] = empty.sum()
        for label, values in (read if settings.positive is None else _positive)(
            column, settings, counts
        ).items():
            if (name := target_name(label)) in targets:
                raise ReliefbenchError(
                    f"Two label columns give a label {quoted(name)}. Rename one, or leave one out."
                )
            targets[name] = values.mask(empty) if settings.empty_labels == "skip" else values
    if not targets:
        raise ReliefbenchError(f"{columns[0]} holds no label that {FEWEST_EXAMPLES} rows have.")
    labels = {
        name: sorted(values.dropna().unique(), key=folded) if values.dtype == "str" else None
        for name, values in targets.items()
    }
    return Prepared(pd.DataFrame(targets), labels, counts)


def _yes_no(column: Column, settings: Columns, counts: dict[str, int]) -> dict[str, pd.Series]:
    problem = (
        "expected yes or no, true or false, 1 or 0. Correct the cell, "
        f"leave the column out of {option('labels')}, or add {option('form', 'classes')}."
    )
    values = column.meanings(YES_NO | {"": 0}, problem, "Int8")
    if len(settings.labels or ()) == 1:
        _require_two(column, values)
        column.refuse(_rare(values), f"{_TOO_RARE} Label more rows.")
    return {folded(column.name): values}


def _classes(column: Column, settings: Columns, counts: dict[str, int]) -> dict[str, pd.Series]:
    names = column.names()
    if set(map(folded, column.counts)) <= {"", *YES_NO}:
        names = column.each(lambda cell: {0: "no", 1: "yes"}.get(YES_NO.get(folded(cell), -1)), "str")
    if settings.empty_labels == "none":
        names = names.fillna(
            next((name for name in names.dropna().unique() if folded(name) == "none"), "none")
        )
    _require_few(column, names.nunique())
    rare = _rare(names)
    if settings.rare_classes == "stop":
        column.refuse(rare, f"{_TOO_RARE} Correct it, or add {option('rare_classes', 'skip')}.")
    counts[f"read as not labelled: {column.name} is a rare class"] = rare.sum()
    _require_two(column, names := names.mask(rare))
    return {folded(column.name): names}


def _positive(column: Column, settings: Columns, counts: dict[str, int]) -> dict[str, pd.Series]:
    """One yes/no label, named after the class where that says enough."""
    ((name, names),) = _classes(column, settings, counts).items()
    classes = {folded(one): one for one in names.value_counts().index}
    if (wanted := folded(settings.positive)) not in classes and wanted in YES_NO:
        wanted = "yes" if YES_NO[wanted] else "no"
    if wanted not in classes or len(classes) > 2:
        raise ReliefbenchError(
            f"{column} has the classes {first_few(map(quoted, classes.values()))}. "
            f"{option('positive', quoted(settings.positive))} must name one of just two."
        )
    telling = wanted not in YES_NO and not wanted.isdigit() and len(settings.labels or ()) == 1
    label = name if wanted == "yes" else wanted if telling else f"{name}_{wanted}"
    return {label: (names == classes[wanted]).astype("Int8").mask(names.isna())}


def _lists(column: Column, settings: Columns, counts: dict[str, int]) -> dict[str, pd.Series]:
    lists = labels_in(column, settings.separator)
    sizes = column.tally(lambda cell: [label for label, value in lists[cell].items() if value])
    _require_few(column, len(sizes))
    rare = {label for label, size in sizes.items() if size < FEWEST_EXAMPLES}
    if rare and settings.rare_classes == "stop":
        column.refuse_any(
            (cell for cell, labels in lists.items() if labels.get(min(rare))),
            f"with the label {quoted(min(rare))}, {_TOO_RARE} "
            f"Correct it, or add {option('rare_classes', 'skip')}.",
        )
    counts[f"kept, without that label: {column.name} has a rare one"] = sum(
        rows for cell, rows in column.counts.items() if any(map(lists[cell].get, rare))
    )
    counts[f"kept, unlabelled there: {column.name} gives a label neither 0 nor 1"] = sum(
        rows for cell, rows in column.counts.items() if None in lists[cell].values()
    )
    if unused := sorted({label for labels in lists.values() for label in labels} - sizes.keys()):
        log.warning("Left out, as no row has them: the labels %s", first_few(unused))
    return {label: flags(column, lists, label) for label in sorted(sizes.keys() - rare)}


def _rare(values: pd.Series) -> pd.Series:
    sizes = values.value_counts()
    return values.isin(sizes.index[sizes < FEWEST_EXAMPLES]).astype(bool)


def _require_few(column: Column, classes: int) -> None:
    if classes > MAX_CLASSES:
        raise ReliefbenchError(
            f"{column}: it has {classes:,} classes, over the limit of {MAX_CLASSES:,}. "
            "Is it the label column?"
        )


def _require_two(column: Column, values: pd.Series) -> None:
    if values.nunique() < 2:
        raise ReliefbenchError(
            f"{column}: every row has the same label, so there is nothing to learn. Is it the label column?"
        )
