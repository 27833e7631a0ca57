"""The yes/no labels that people add to a sheet, as columns of their own.

An inbox may have yes/no columns too, such as "replied". `suggest` writes those to the left of the labels, so
a column is a new label only if it lies to the right of the first label.
"""

from collections.abc import Sequence
from dataclasses import replace

from reliefbench.models.card import card_of
from reliefbench.models.classifier import Classifier
from reliefbench.tables.cells import name_key, tidy, yes_no
from reliefbench.tables.labels import column_named
from reliefbench.tables.reviews import review_columns
from reliefbench.tables.table import Table
from reliefbench.tasks import Task
from reliefbench.triage.answers import CUT_OFF, FLAGGED, PREDICTED, SCORE
from reliefbench.triage.corrections import CHECKED
from reliefbench.triage.ticks import NONE_OF_THESE
from reliefbench.triage.unread_columns import is_tick, likely_slip, words_by_column

_OUR_PREFIXES = (PREDICTED, SCORE, FLAGGED, CUT_OFF)


def new_labels(table: Table, model: Classifier, known: Sequence[str]) -> list[str]:
    """The names of a sheet's new labels: its columns that mostly hold ticks, with a yes among them.

    `known` names the columns that are read for something else, such as the messages.
    """
    task = model.task_
    if task.multiclass:
        return []
    expected = [*task.targets, NONE_OF_THESE]
    present = [name for name in (column_named(table, name) for name in expected) if name]
    missing = [name for name in expected if not column_named(table, name)]
    others = [*present, *known, *card_of(model).label_columns, *review_columns(table), CHECKED]
    first_label = min(map(table.position, present), default=len(table.header))
    # In an output of `predict`, the inbox's own columns are all those before the predictions.
    predictions = filter(None, (column_named(table, PREDICTED + target) for target in task.targets))
    first_label = max(first_label, min(map(table.position, predictions), default=0))

    names = []
    for name, words in words_by_column(table)[first_label:]:
        if not tidy(name) or name_key(name) in map(name_key, others) or name.startswith(_OUR_PREFIXES):
            continue
        ticks = [word for word in words if is_tick(word, name)]
        has_yes = any(yes_no(tick) != 0 for tick in ticks)
        is_count = any(word.isdigit() for word in set(words) - set(ticks))
        # One mistyped cell is then reported as such, and does not hide the whole column.
        if has_yes and not is_count and 2 * len(ticks) >= len(words) and not likely_slip(name, missing):
            names.append(tidy(name))
    return names


def with_new_labels(task: Task, names: Sequence[str]) -> Task:
    """The task with these labels after its own. Each comes once, however the sheets spell it."""
    spellings = {name_key(name): name for name in sorted(names, reverse=True)}
    if not spellings:
        return task
    return replace(task, kind="multilabel", targets=[*task.targets, *sorted(spellings.values())])
