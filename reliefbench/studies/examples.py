"""Choosing a study's rows and targets from a prepared dataset."""

from collections.abc import Iterable

import pandas as pd

from reliefbench.config.studies import Derived, Study
from reliefbench.errors import ReliefbenchError, nearest, quoted
from reliefbench.studies.retweets import wording
from reliefbench.tasks import Task

Counts = dict[str, int]


class StudyError(ReliefbenchError):
    """A study's settings do not fit its dataset. The message starts with the key inside the study."""


def select_examples(
    table: pd.DataFrame, labels: dict[str, list[str] | None], study: Study
) -> tuple[pd.DataFrame, Task, Counts]:
    """The study's examples with every other column of theirs, its task, and a count of what changed.

    `labels` names the dataset's label columns, each with its classes, or None if it is yes/no.
    """
    kind = "image" if "image" in table else "text"
    table, counts = _select_rows(table, study, "digest" if kind == "image" else "text")
    named = study.targets if study.targets is not None else [] if study.derive else list(labels)
    _require_columns("targets", named, labels)
    targets: dict[str, pd.Series] = {}
    for name in named:
        classes = labels[name]
        if study.task == "multiclass":
            if classes is None:
                raise StudyError(f"task: {quoted(name)} is a yes/no label, so the task is not multiclass.")
            targets[name] = table[name]
        elif classes is None:
            targets[name] = table[name].astype("Int8")
        else:
            for one in classes:
                targets[f"{name}:{one}"] = (table[name] == one).astype("Int8").mask(table[name].isna())
    for name, rule in study.derive.items():
        if name in ("id", "partition", "part") or (name in table and name not in labels):
            raise StudyError(f"derive.{name}: another column has this name. Choose a new one.")
        targets[name] = _derive(table, f"derive.{name}", rule)
        counts |= _relabelled(table, name, rule)
    if not targets or (study.task == "binary" and len(targets) != 1):
        raise StudyError(f"targets: they give {len(targets)} labels, which is no {study.task} task.")

    classes_of = {name: labels[name] or [] for name in named} if study.task == "multiclass" else {}
    task = Task(study.task, list(targets), classes_of, kind)
    others = table.drop(columns=[*labels, *targets], errors="ignore")
    examples = pd.concat([others, pd.DataFrame(targets)], axis=1)
    unlabelled = examples[task.targets].isna().all(axis=1)
    counts["left out: no label for any target"] = int(unlabelled.sum())
    examples = examples[~unlabelled]
    if study.deduplicate == "retweets":
        # Last of all, so that a copy which is left out anyway does not displace a labelled one.
        repeated = (examples["digest"] if kind == "image" else examples["text"].map(wording)).duplicated()
        counts["left out: repeats an earlier example but for links, mentions, RT and case"] = int(
            repeated.sum()
        )
        examples = examples[~repeated]
    examples = examples.reset_index(drop=True)
    if examples.empty:
        raise StudyError("keep: no example is left.")
    return examples, task, {reason: count for reason, count in counts.items() if count}


def _select_rows(table: pd.DataFrame, study: Study, identity: str) -> tuple[pd.DataFrame, Counts]:
    counts, whole = {}, table
    if study.deduplicate is True:
        repeated = table.duplicated(identity)
        counts["left out: repeats an earlier example exactly"] = int(repeated.sum())
        table = table[~repeated]
    for key, filters in (("keep", study.keep), ("drop", study.drop)):
        for column, values in filters.items():
            _require_values(whole, f"{key}.{column}", [column], values)
            unwanted = table[column].isin(values) == (key == "drop")
            verb = "is" if key == "drop" else "is not"
            counts[f"left out: {column} {verb} {' or '.join(map(str, values))}"] = int(unwanted.sum())
            table = table[~unwanted]
    return table, counts


def _derive(table: pd.DataFrame, key: str, rule: Derived) -> pd.Series:
    _require_values(table, key, rule.any_of, [rule.equals])
    yes = table[rule.any_of].isin([rule.equals]).any(axis=1)
    return yes.astype("Int8").mask(~yes & table[rule.any_of].isna().any(axis=1))


def _relabelled(table: pd.DataFrame, name: str, rule: Derived) -> Counts:
    """The values other than a plain 0 that a derived target counts as no."""
    return {
        f"read as {name} = 0: {column} is {value}": int(count)
        for column in rule.any_of
        for value, count in table[column].value_counts().sort_index().items()
        if value not in (0, rule.equals)
    }


def _require_columns(key: str, names: Iterable[str], known: Iterable[str]) -> None:
    for name in names:
        if name not in known:
            raise StudyError(
                f"{key}: the dataset has no such column as {quoted(name)}. {nearest(name, known)}"
            )


def _require_values(table: pd.DataFrame, key: str, columns: list[str], values: list[int | str]) -> None:
    """A value that never occurs is a misspelling, which would silently select nothing."""
    _require_columns(key, columns, list(table))
    seen = {value for column in columns for value in table[column].dropna().unique().tolist()}
    for value in values:
        if value not in seen:
            raise StudyError(f"{key}: no row has the value {value!r}. {nearest(value, map(repr, seen))}")
