"""Choosing a study's rows and targets from a prepared dataset."""

import re

import pandas as pd

from reliefbench.config.studies import Derived, Study
from reliefbench.errors import first_few, log, quoted
from reliefbench.studies.row_selection import Counts, StudyError, columns_named, select_rows, values_named
from reliefbench.tasks import Task

# A dataset's label columns, each with its classes, or None if it is yes/no.
Labels = dict[str, list[str] | None]
# `deduplicate: retweets` decides the examples of published studies, so its rule must never change.
# It is narrower than that of `reliefbench.duplicates`.
_RETWEET_MARKS = re.compile(r"^rt\s|https?://\S+|@\w+:?")


def select_examples(dataset: pd.DataFrame, labels: Labels, study: Study) -> tuple[pd.DataFrame, Task, Counts]:
    """Apply a study's settings to a prepared table and its label columns.

    Returns
    -------
    examples
        The rows that the study uses, with its targets in place of the labels, and all other columns.
    task
        What is predicted.
    counts
        The number of rows that were left out or changed, by reason.
    """
    input_kind = "image" if "image" in dataset else "text"
    table, counts = select_rows(dataset, study, "digest" if input_kind == "image" else "text")
    if table.empty:
        raise StudyError(f"{'keep' if study.keep else 'drop'}: no example is left.")

    predicted = _predicted_labels(dataset, table, labels, study)
    targets = _label_targets(table, predicted, study.task)
    for name, rule in study.derive.items():
        if name in ("id", "partition", "part") or (name in table and name not in labels):
            raise StudyError(f"derive.{name}: another column has this name. Choose a new one.")
        targets[name] = _derived_target(table, name, rule, counts)
    if not targets or (study.task == "binary" and len(targets) != 1):
        raise StudyError(f"targets: they give {len(targets)} labels, which is no {study.task} task.")
    classes = {name: predicted[name] or [] for name in predicted} if study.task == "multiclass" else {}
    task = Task(study.task, list(targets), classes, input_kind)

    other_columns = table.drop(columns=[*labels, *targets], errors="ignore")
    examples = pd.concat([other_columns, pd.DataFrame(targets)], axis=1)
    is_unlabelled = examples[task.targets].isna().all(axis=1)
    counts["left out: no label for any target"] = int(is_unlabelled.sum())
    examples = examples[~is_unlabelled]
    if study.deduplicate == "retweets":
        # Last of all, so that a copy which is left out anyway does not displace a labelled one.
        keys = examples["digest"] if input_kind == "image" else examples["text"].map(_without_retweet_marks)
        is_repeat = keys.duplicated()
        counts["left out: repeats a text but for links, mentions, RT and case"] = int(is_repeat.sum())
        examples = examples[~is_repeat]
    if examples.empty:
        raise StudyError("targets: no example has a label for them.")
    return examples.reset_index(drop=True), task, {reason: count for reason, count in counts.items() if count}


def _without_retweet_marks(text: str) -> str:
    return " ".join(_RETWEET_MARKS.sub(" ", text.lower()).split())


def _predicted_labels(dataset: pd.DataFrame, table: pd.DataFrame, labels: Labels, study: Study) -> Labels:
    """The labels to predict, less the classes whose every row the study leaves out or merges away."""
    names = study.targets
    if names is None:
        names = [] if study.derive else list(labels)
    predicted = {name: labels[name] for name in columns_named("targets", names, labels)}
    if table is dataset:
        return predicted

    constant = []
    for name, classes in predicted.items():
        gone = set(dataset[name].dropna().unique()) - set(table[name].dropna().unique())
        if classes is not None:
            remaining = [value for value in classes if value not in gone]
            predicted[name] = remaining
            if gone and len(remaining) < 2:
                constant.append(name)
        elif 1 in gone and study.targets is None:
            constant.append(name)
    if constant and len(constant) == len(predicted) and not study.derive:
        raise StudyError(f"targets: every row that is left has the same {first_few(map(quoted, constant))}.")
    if constant:
        log.info("Not predicted, as every row that is left has the same label: %s", first_few(constant))
    return {name: classes for name, classes in predicted.items() if name not in constant}


def _label_targets(table: pd.DataFrame, labels: Labels, task_kind: str) -> dict[str, pd.Series]:
    """In a task that is not multiclass, each class of a label becomes a yes/no target."""
    targets = {}
    for name, classes in labels.items():
        column = table[name]
        if task_kind == "multiclass":
            if classes is None:
                raise StudyError(f"task: {quoted(name)} is a yes/no label, so the task is not multiclass.")
            targets[name] = column
        elif classes is None:
            targets[name] = column.astype("Int8")
        else:
            for value in classes:
                targets[f"{name}:{value}"] = (column == value).astype("Int8").mask(column.isna())
    return targets


def _derived_target(table: pd.DataFrame, name: str, rule: Derived, counts: Counts) -> pd.Series:
    """`counts` gains the values other than a plain 0 that the rule reads as no."""
    sources = table[columns_named(f"derive.{name}", rule.any_of, list(table))]
    (wanted,) = values_named(f"derive.{name}", [rule.equals], sources)
    for column, cells in sources.items():
        for value, count in cells.value_counts().sort_index().items():
            if value not in (0, wanted):
                counts[f"read as {name} = 0: {column} is {value}"] = int(count)
    is_yes = sources.isin([wanted]).any(axis=1)
    is_unknown = ~is_yes & sources.isna().any(axis=1)
    return is_yes.astype("Int8").mask(is_unknown)
