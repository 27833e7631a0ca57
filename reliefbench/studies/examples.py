"""Choosing a study's rows and targets from a prepared dataset."""

import pandas as pd

from reliefbench.config.studies import Derived, Study
from reliefbench.errors import first_few, log, quoted
from reliefbench.studies.retweets import wording
from reliefbench.studies.row_selection import Counts, StudyError, columns_named, select_rows, values_named
from reliefbench.tasks import Task

# A dataset's label columns, each with its classes, or None if it is yes/no.
Labels = dict[str, list[str] | None]


def select_examples(whole: pd.DataFrame, labels: Labels, study: Study) -> tuple[pd.DataFrame, Task, Counts]:
    """The study's examples with every other column of theirs, its task, and a count of what changed."""
    kind = "image" if "image" in whole else "text"
    table, counts = select_rows(whole, study, "digest" if kind == "image" else "text")
    if table.empty:
        raise StudyError(f"{'keep' if study.keep else 'drop'}: no example is left.")
    chosen = _chosen_labels(whole, table, labels, study)
    targets: dict[str, pd.Series] = {}
    for name, classes in chosen.items():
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
        targets[name], relabelled = _derive(table, name, rule)
        counts |= relabelled
    if not targets or (study.task == "binary" and len(targets) != 1):
        raise StudyError(f"targets: they give {len(targets)} labels, which is no {study.task} task.")

    classes_of = {name: chosen[name] or [] for name in chosen} if study.task == "multiclass" else {}
    task = Task(study.task, list(targets), classes_of, kind)
    others = table.drop(columns=[*labels, *targets], errors="ignore")
    examples = pd.concat([others, pd.DataFrame(targets)], axis=1)
    unlabelled = examples[task.targets].isna().all(axis=1)
    counts["left out: no label for any target"] = int(unlabelled.sum())
    examples = examples[~unlabelled]
    if study.deduplicate == "retweets":
        # Last of all, so that a copy which is left out anyway does not displace a labelled one.
        repeated = (examples["digest"] if kind == "image" else examples["text"].map(wording)).duplicated()
        counts["left out: repeats a text but for links, mentions, RT and case"] = int(repeated.sum())
        examples = examples[~repeated]
    if examples.empty:
        raise StudyError("targets: no example has a label for them.")
    return examples.reset_index(drop=True), task, {reason: count for reason, count in counts.items() if count}


def _chosen_labels(whole: pd.DataFrame, table: pd.DataFrame, labels: Labels, study: Study) -> Labels:
    """The labels to predict, less the classes whose every row the study leaves out or merges away."""
    named = study.targets if study.targets is not None else [] if study.derive else list(labels)
    chosen = {name: labels[name] for name in columns_named("targets", named, labels)}
    if table is whole:
        return chosen
    emptied = []
    for name, classes in chosen.items():
        gone = set(whole[name].dropna().unique()) - set(table[name].dropna().unique())
        if classes is not None:
            chosen[name] = left = [one for one in classes if one not in gone]
            emptied += [name] if gone and len(left) < 2 else []
        elif 1 in gone and study.targets is None:
            emptied.append(name)
    if emptied and len(emptied) == len(chosen) and not study.derive:
        raise StudyError(f"targets: every row that is left has the same {first_few(map(quoted, emptied))}.")
    if emptied:
        log.info("Not predicted, as every row that is left has the same label: %s", first_few(emptied))
    return {name: classes for name, classes in chosen.items() if name not in emptied}


def _derive(table: pd.DataFrame, name: str, rule: Derived) -> tuple[pd.Series, Counts]:
    """The target, and the values other than a plain 0 that it counts as no."""
    sources = table[columns_named(f"derive.{name}", rule.any_of, list(table))]
    (equals,) = values_named(f"derive.{name}", [rule.equals], sources)
    yes = sources.isin([equals]).any(axis=1)
    counts = {
        f"read as {name} = 0: {column} is {value}": int(count)
        for column, cells in sources.items()
        for value, count in cells.value_counts().sort_index().items()
        if value not in (0, equals)
    }
    return yes.astype("Int8").mask(~yes & sources.isna().any(axis=1)), counts
