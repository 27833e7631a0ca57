"""Telling people about the columns of a sheet that `adapt` does not read, so that no work goes unnoticed."""

import difflib
from collections.abc import Sequence

from reliefbench.errors import log, quoted
from reliefbench.tables.cells import is_unsure, name_key, tidy, yes_no
from reliefbench.tables.labels import column_named
from reliefbench.tables.table import Table
from reliefbench.tasks import Task
from reliefbench.triage.answers import EXPLANATION, FLAGGED, PREDICTED, SCORE
from reliefbench.triage.corrections import CHECKED
from reliefbench.triage.cutoffs import short_names

_CLOSE = 0.8  # how alike two names are if one is a slip of the other, by difflib's measure


def check_unread_columns(table: Table, task: Task, known: Sequence[str], ours: Sequence[str]) -> list[str]:
    """Name each filled column that is not read, and return the problems with those that look mistyped.

    Parameters
    ----------
    table, task : The sheet, and the labels that it is read for.
    known : The columns that hold the messages or lists of labels.
    ours : The columns that reliefbench reads besides those of the targets, such as `picked_as`.
    """
    expected = [*task.targets, *ours]
    read = {name_key(column_named(table, name) or name) for name in [*known, *expected, EXPLANATION]}
    read |= {name_key(name.partition(".")[0]) for name in known}
    missing = {name_key(name): name for name in expected if not column_named(table, name)}
    predictions = {
        name_key(prefix + name)
        for prefix in (PREDICTED, SCORE, FLAGGED)
        for name in [*task.targets, *task.columns]
    }
    labels = set(map(name_key, short_names(task)))
    has_label_columns = any(column_named(table, target) for target in task.targets)
    reads_lists = not task.multiclass and not has_label_columns and CHECKED not in ours

    problems = []
    others = []
    for name, words in _words_by_column(table):
        if name_key(name) in read or not words:
            continue
        if name_key(name) in predictions:
            if CHECKED not in ours:  # otherwise they are read for corrections
                others.append(quoted(name))
            continue
        if reads_lists and _mostly_mention(words, labels):
            continue
        holds_ticks = all(yes_no(word) is not None or name_key(word) == name_key(name) for word in words)
        holds_labels = 2 * sum(name_key(word) in labels for word in words) > len(words)
        holds_picks = set(map(name_key, words)) <= {"random", "uncertain"}
        close = difflib.get_close_matches(name_key(name), missing, 1, _CLOSE)
        if close and (holds_ticks or holds_labels or holds_picks):
            problems.append(
                f"{table.source} has a column {quoted(name)}, and no column {quoted(missing[close[0]])}. "
                "Correct the header if that is what it means, or else give it a different name."
            )
        elif holds_ticks or holds_labels:
            log.warning(
                "warning: %s: the column %s looks like labels, but the model has no label of that name, so "
                "it is not learnt. If it is one of the model's, correct its header. A new label needs a new "
                "model, from `reliefbench add`.",
                table.source,
                quoted(name),
            )
        else:
            others.append(quoted(name))
    if others:
        log.info("%s: these columns are not read as labels: %s.", table.source, ", ".join(others))
    return problems


def _mostly_mention(words: Sequence[str], labels: set[str]) -> bool:
    mentions = sum(any(label in name_key(word) for label in labels) for word in words)
    return 2 * mentions >= len(words)


def _words_by_column(table: Table) -> list[tuple[str, list[str]]]:
    """Each column's name, and those of its distinct cells in the first rows that say something."""
    _, columns = next(table.chunks(), ([], []))
    return [
        (name, [word for word in set(map(tidy, cells)) if not is_unsure(word)])
        for name, cells in zip(table.header, columns, strict=False)
    ]
