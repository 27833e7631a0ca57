"""Telling people about the columns of a sheet that `adapt` does not read, so that no work goes unnoticed."""

import difflib
from collections.abc import Sequence

from reliefbench.errors import log, quoted
from reliefbench.tables.cells import is_unsure, name_key, tidy, unguarded, yes_no
from reliefbench.tables.labels import column_named
from reliefbench.tables.table import Table
from reliefbench.tasks import Task
from reliefbench.triage.answers import CUT_OFF, EXPLANATION, FLAGGED, PREDICTED, SCORE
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
    missing = [name for name in expected if not column_named(table, name)]
    predictions = {
        name_key(prefix + name)
        for prefix in (PREDICTED, SCORE, FLAGGED, CUT_OFF)
        for name in [*task.targets, *task.columns]
    }
    labels = set(map(name_key, short_names(task)))
    has_label_columns = any(column_named(table, target) for target in task.targets)
    reads_lists = not task.multiclass and not has_label_columns and CHECKED not in ours

    problems = []
    others = []
    for name, words in words_by_column(table):
        if name_key(name) in read or not words:
            continue
        if name_key(name) in predictions:
            if CHECKED not in ours:  # otherwise they are read for corrections
                others.append(quoted(name))
            continue
        if reads_lists and _mostly_mention(words, labels):
            continue
        holds_ticks = all(is_tick(word, name) for word in words)
        holds_labels = 2 * sum(name_key(word) in labels for word in words) > len(words)
        holds_picks = set(map(name_key, words)) <= {"random", "uncertain"}
        meant = likely_slip(name, missing)
        if meant and (holds_ticks or holds_labels or holds_picks):
            problems.append(
                f"{table.source} has a column {quoted(name)}, and no column {quoted(meant)}. "
                "Correct the header if that is what it means, or else give it a different name."
            )
        elif holds_ticks or holds_labels:
            log.warning(
                "warning: %s: the column %s looks like labels, but the model has no label of that name, so "
                "it is not learnt. If it is one of the model's, correct its header. %s",
                table.source,
                quoted(name),
                _how_to_add_a_label(task),
            )
        else:
            others.append(quoted(name))
    if others:
        log.info("%s: these columns are not read as labels: %s.", table.source, ", ".join(others))
    return problems


def is_tick(word: str, column: str) -> bool:
    """Whether a cell says yes or no, or repeats its column's name."""
    return yes_no(word) is not None or name_key(word) == name_key(column)


def likely_slip(name: str, expected: Sequence[str]) -> str | None:
    """The expected name of which this one may be a misspelling."""
    spellings = {name_key(other): other for other in expected}
    close = difflib.get_close_matches(name_key(name), spellings, 1, _CLOSE)
    return spellings[close[0]] if close else None


def _how_to_add_a_label(task: Task) -> str:
    if task.multiclass:
        return f"To add a class, type its name under {quoted(task.targets[0])}."
    return "A new label needs a yes, in a column to the right of the labels on a sheet of `suggest`."


def _mostly_mention(words: Sequence[str], labels: set[str]) -> bool:
    mentions = sum(any(label in name_key(word) for label in labels) for word in words)
    return 2 * mentions >= len(words)


def words_by_column(table: Table) -> list[tuple[str, list[str]]]:
    """Each column's name, and those of its distinct cells in the first rows that say something."""
    _, columns = next(table.chunks(), ([], []))
    return [
        (unguarded(name), [word for word in set(map(tidy, cells)) if not is_unsure(word)])
        for name, cells in zip(table.header, columns, strict=False)
    ]
