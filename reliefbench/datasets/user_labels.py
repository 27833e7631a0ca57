"""A user's labels: yes/no columns, columns of classes, or a column of lists."""

import numpy as np
import pandas as pd

from reliefbench.config.columns import Columns
from reliefbench.datasets.prepared import Prepared
from reliefbench.errors import ReliefbenchError, first_few, log, quoted
from reliefbench.tables.advice import option
from reliefbench.tables.cells import folded, is_no_answer, lower_case, name_key, yes_no
from reliefbench.tables.columns import Column
from reliefbench.tables.label_forms import require_few_classes, without_brackets, without_no_answers
from reliefbench.tables.labels import FEWEST_EXAMPLES, target_name
from reliefbench.tables.lists import flags, labels_in, sole_name
from reliefbench.tables.rows import Rows
from reliefbench.tables.votes import majority_vote

_LEAST_AGREEMENT = 0.05


def read_labels(rows: Rows, settings: Columns, messages: np.ndarray | None) -> Prepared:
    """Turn the label columns into a table of just the targets. A label that is not known is missing.

    Where several people labelled each message, `messages` numbers them in the order in which they first
    appear. The table then has a row for each message, with the majority's labels.
    """
    columns = rows.labels
    counts: dict[str, int] = {}
    answers = [_answers(column, settings, counts) for column in columns]
    tied = 0
    if messages is not None:
        answers, tied = _by_majority(rows, answers, messages, settings)
        counts["merged: another row has the same message"] = len(messages) - len(answers[0])
        counts["left out: the labellers' votes are tied"] = tied

    targets: dict[str, pd.Series] = {}
    for column, table in zip(columns, answers, strict=True):
        for label, values in _learnable(column, table, settings, counts).items():
            name = target_name(label)
            if name in targets:
                raise ReliefbenchError(
                    f"Two label columns both give the label {quoted(name)}. Rename one, or leave one out."
                )
            targets[name] = values
    if not targets:
        raise ReliefbenchError(
            f"{columns[0]}: no label has {FEWEST_EXAMPLES} rows. Label more rows, or name another column."
        )
    labels = {
        name: sorted(values.dropna().unique(), key=lower_case) if values.dtype == "str" else None
        for name, values in targets.items()
    }
    table = pd.DataFrame(targets)
    counts["left out: no label"] = table.isna().all(axis=1).sum() - tied
    return Prepared(table, labels, counts)


def _answers(column: Column, settings: Columns, counts: dict[str, int]) -> pd.DataFrame:
    """Return what each row says: a column of classes, or a column of 0 and 1 for each label."""
    answered = without_no_answers(column, settings)
    is_empty = (answered.cells == "").to_numpy()
    if settings.empty_labels == "stop" and is_empty.any():
        problem = (
            f"expected a label. Fill it in, or add {option('empty_labels', 'skip')} if such rows are not "
            "labelled. Choose none if no label applies to them."
        )
        if sole_name(column.cells[is_empty].iloc[0]):
            problem += f" If that is the name of a class, give it with {option('keep_classes')}."
        column.refuse(is_empty, problem)
    meaning = "not labelled" if settings.empty_labels == "skip" else "no label"
    counts[f"read as {meaning}: {column.name} is empty"] = is_empty.sum()

    if settings.form == "lists":
        answers = _lists(answered, settings, counts)
    elif settings.form == "classes" or settings.positive is not None:
        answers = {lower_case(column.name): _classes(without_brackets(answered), settings)}
    else:
        answers = {lower_case(column.name): _yes_no(without_brackets(answered))}
    table = pd.DataFrame(answers, index=column.cells.index)
    if settings.empty_labels == "skip":
        table.loc[is_empty] = None
    return table


def _yes_no(column: Column) -> pd.Series:
    column.refuse_any(
        (cell for cell in column.counts if cell and yes_no(cell) is None),
        "expected yes or no, true or false, 1 or 0. Correct the cell, "
        f"leave the column out of {option('labels')}, or add {option('form', 'classes')}.",
    )
    return column.each(lambda cell: yes_no(cell) or 0, "Int8")


def _classes(column: Column, settings: Columns) -> pd.Series:
    if all(yes_no(cell) is not None for cell in column.counts if cell):
        column = column.rewritten(lambda cell: {0: "no", 1: "yes", None: ""}[yes_no(cell)])
    names = column.names()
    require_few_classes(column, names.nunique())
    if settings.empty_labels == "none":
        spelt_none = (name for name in names.dropna().unique() if folded(name) == "none")
        return names.fillna(next(spelt_none, "none"))
    return names


def _lists(column: Column, settings: Columns, counts: dict[str, int]) -> dict[str, pd.Series]:
    lists = labels_in(column, settings.separator)
    kept = set(map(name_key, settings.keep_classes or ()))
    labels = {label for labels in lists.values() for label in labels}
    labels = {label for label in labels if name_key(label) in kept or not is_no_answer(label)}
    require_few_classes(column, len(labels))
    undecided = [rows for cell, rows in column.counts.items() if None in lists[cell].values()]
    counts[f"kept, with that label unknown: {column.name} gives a label neither 0 nor 1"] = sum(undecided)
    return {label: flags(column, lists, label) for label in sorted(labels)}


def _by_majority(
    rows: Rows, answers: list[pd.DataFrame], messages: np.ndarray, settings: Columns
) -> tuple[list[pd.DataFrame], int]:
    """Return the tables with a row for each message, and how many messages a tie leaves unlabelled."""
    column = rows.labels[0]
    vote = majority_vote(pd.concat(answers, axis=1, ignore_index=True), messages)
    # A table that has a row for each of a message's labels would lose all the messages with several.
    if settings.repeats is None and not rows.names_labellers and vote.agreement < _LEAST_AGREEMENT:
        raise ReliefbenchError(
            f"{column}: most messages appear in several rows, which hardly ever have the same label. "
            "If each row gives one of its labels, put them in one cell, as water;food. "
            f"To learn from the rows as they are, add {option('repeats', 'keep')}."
        )
    log.warning("Each message is one example, with the majority's label. %s", vote.summary())

    first_rows = column.cells.index[~pd.Series(messages).duplicated()]
    winners = (values.array for _, values in vote.answers.items())  # in the order of the tables' columns
    tables = [pd.DataFrame({name: next(winners) for name in table}, first_rows) for table in answers]
    return tables, (vote.tied & vote.answers.isna().all(axis=1)).sum()


def _learnable(
    column: Column, answers: pd.DataFrame, settings: Columns, counts: dict[str, int]
) -> dict[str, pd.Series]:
    """Return the column's targets, without the classes and labels that are too rare to split."""
    if settings.form == "lists":
        sizes = answers.sum()
        rare = list(sizes.index[(sizes > 0) & (sizes < FEWEST_EXAMPLES)])
        has_rare = answers[rare].fillna(0).astype(bool).any(axis=1)
        _refuse_rare(column, has_rare, rare, settings)
        counts[f"kept, without that label: {column.name} has a rare one"] = has_rare.sum()
        unused = list(sizes.index[sizes == 0])
        if unused:
            log.warning("These labels are left out, as no example has them: %s", first_few(unused))
        return {label: answers[label] for label in sizes.index[sizes >= FEWEST_EXAMPLES]}

    name = answers.columns[0]
    values = answers[name]
    sizes = values.value_counts()
    if values.dtype != "str":
        if len(settings.labels or ()) == 1:
            _require_two(column, values)
        return {name: values}
    is_rare = values.isin(sizes.index[sizes < FEWEST_EXAMPLES])
    _refuse_rare(column, is_rare, list(values[is_rare].unique()), settings)
    counts[f"read as not labelled: {column.name} is a rare class"] = is_rare.sum()
    values = values.mask(is_rare)
    _require_two(column, values)
    return {name: values} if settings.positive is None else _positive(column, name, values, settings)


def _refuse_rare(column: Column, is_rare: pd.Series, names: list[str], settings: Columns) -> None:
    if not names or settings.rare_classes == "skip":
        return
    file, row = is_rare.index[is_rare.to_numpy()][0]
    singular, plural = ("label", "labels") if settings.form == "lists" else ("class", "classes")
    if len(names) == 1:
        problem = f"1 {singular} has fewer than {FEWEST_EXAMPLES} rows: {quoted(names[0])}"
        way_out = "Correct it, add rows, or leave it out"
    else:
        listing = first_few(map(quoted, names))
        problem = f"{len(names):,} {plural} have fewer than {FEWEST_EXAMPLES} rows each: {listing}"
        way_out = "Add rows, or leave them out"
    raise ReliefbenchError(
        f"{file}, row {row}, column {quoted(column.name)}: {problem}. "
        f"{way_out} with {option('rare_classes', 'skip')}."
    )


def _positive(column: Column, name: str, values: pd.Series, settings: Columns) -> dict[str, pd.Series]:
    """Turn two classes into one yes/no label, named after the positive class where that says enough."""
    classes = {name_key(known): known for known in values.value_counts().index}
    wanted = name_key(settings.positive)
    if wanted not in classes and yes_no(wanted) is not None:
        wanted = "yes" if yes_no(wanted) else "no"
    if wanted not in classes or len(classes) > 2:
        raise ReliefbenchError(
            f"{column} has the classes {first_few(map(quoted, classes.values()))}. "
            f"{option('positive', quoted(settings.positive))} must name one of just two."
        )
    positive = lower_case(classes[wanted])
    says_enough = yes_no(positive) is None and not positive.isdigit() and len(settings.labels or ()) == 1
    if says_enough:
        name = positive
    elif positive != "yes":
        name = f"{name}_{positive}"
    return {name: (values == classes[wanted]).astype("Int8").mask(values.isna())}


def _require_two(column: Column, values: pd.Series) -> None:
    sizes = values.value_counts()
    if (sizes >= FEWEST_EXAMPLES).sum() < 2:
        raise ReliefbenchError(
            f"{column}: the rows do not have two different labels with {FEWEST_EXAMPLES} rows each, so there "
            "is nothing to learn. Is it the label column? If so, label more rows."
        )
