"""The columns of a sheet that are not the model's own: new labels, mistyped headers, and the rest.

An inbox may have yes/no columns too, such as "replied". `suggest` and `predict` write the inbox's columns
first, so a column is people's answer only if it lies to the right of the first label or prediction.
"""

import difflib
from collections.abc import Iterable, Sequence
from typing import Any

from reliefbench.errors import ReliefbenchError, quoted
from reliefbench.tables.cells import is_unsure, name_key, tidy, unguarded, yes_no
from reliefbench.tables.labels import column_named
from reliefbench.tables.reviews import review_columns
from reliefbench.tables.table import Table
from reliefbench.tasks import Task
from reliefbench.triage.answers import CUT_OFF, EXPLANATION, FLAGGED, PREDICTED, SCORE, URGENCY_COLUMNS
from reliefbench.triage.corrections import CHECKED, first_position
from reliefbench.triage.cutoffs import short_names
from reliefbench.triage.ticks import NONE_OF_THESE

_NO_LABELS = (CHECKED, EXPLANATION, *URGENCY_COLUMNS)
_CLOSE = 0.8  # how alike two names are if one is a slip of the other, by difflib's measure


def further_columns(table: Table, task: Task, known: Sequence[str]) -> tuple[list[str], list[str]]:
    """A sheet's new yes/no labels, and its filled columns that are not read. A mistyped header is an error.

    `known` names the columns that are read for something else, such as the messages.
    """
    first_label = first_position(table, [*task.targets, NONE_OF_THESE], default=len(table.header))
    first_prediction = first_position(table, [PREDICTED + target for target in task.targets], default=0)
    expected = [*task.targets, NONE_OF_THESE]
    if first_prediction:
        expected.append(CHECKED)
    missing = [name for name in expected if not column_named(table, name)]
    known = [*known, *(name.partition(".")[0] for name in known), *review_columns(table)]
    read = {name_key(column_named(table, name) or name) for name in [*known, *expected, *_NO_LABELS]}
    classes = set(map(name_key, short_names(task)))

    new_labels = []
    unread = []
    _, columns = next(table.chunks(), ([], []))
    for position, (header, cells) in enumerate(zip(table.header, columns, strict=False)):
        name = tidy(unguarded(header))
        words = words_in(cells)
        if not words or name_key(name) in read or name.startswith((PREDICTED, SCORE, FLAGGED, CUT_OFF)):
            continue
        meant = position >= first_prediction and likely_slip(name, missing)
        if meant and (are_ticks(words, name) or classes & set(map(name_key, words))):
            raise ReliefbenchError(
                f"{table.source} has a column {quoted(name)}, and no column {quoted(meant)}. "
                "Correct the header if that is what it means, or else give it a different name."
            )
        is_ours = position > max(first_label, first_prediction)
        has_yes = any(yes_no(word) != 0 for word in words)
        if name and is_ours and has_yes and are_ticks(words, name) and not task.multiclass:
            new_labels.append(name)
        else:
            unread.append(name)
    return new_labels, unread


def words_in(cells: Iterable[Any]) -> list[str]:
    """The distinct cells that say something."""
    return [word for word in set(map(tidy, cells)) if not is_unsure(word)]


def are_ticks(words: Sequence[str], column: str) -> bool:
    """Whether a column's words say yes or no, or repeat its name. One mistyped cell does not change that."""
    others = [word for word in words if yes_no(word) is None and name_key(word) != name_key(column)]
    is_count = any(word.isdigit() for word in others)
    return 2 * len(others) <= len(words) and not is_count


def likely_slip(name: str, expected: Sequence[str]) -> str | None:
    """The expected name of which this one may be a misspelling."""
    spellings = {name_key(other): other for other in expected}
    close = difflib.get_close_matches(name_key(name), spellings, 1, _CLOSE)
    return spellings[close[0]] if close else None
