"""What an empty cell means on a sheet of yes/no labels.

People who tick the labels that apply leave the others empty. A message that needs nothing then looks
just like one that nobody has read, unless it has a tick under `none_of_these`.
"""

import numpy as np
import pandas as pd

from reliefbench.errors import ReliefbenchError, first_few, log
from reliefbench.tables.labels import column_named, read_answers, read_unsure
from reliefbench.tables.table import Table
from reliefbench.tasks import Task

NONE_OF_THESE = "none_of_these"


def read_marks(table: Table, name: str, row_count: int) -> np.ndarray:
    """For each row, whether it has a tick in the column of this name, if there is one."""
    if not column_named(table, name):
        return np.zeros(row_count, bool)
    return read_answers(table, Task("binary", [name]))[name].fillna(0).to_numpy(bool)


def with_noes(
    table: Table, task: Task, answers: pd.DataFrame, empty_labels: str | None, lists: list[str]
) -> tuple[pd.DataFrame, np.ndarray]:
    """Put a no into the empty cells that mean one, and mark the empty rows that may need nothing.

    `empty_labels` is "none" if every empty cell is a no, "skip" if none is, or None to let the sheet decide.
    """
    has_column = np.array([bool(column_named(table, target)) for target in task.targets])
    is_list = not has_column.any()
    is_unsure = read_unsure(table, task, lists=lists).to_numpy()
    is_empty = answers.isna().to_numpy() & ~is_unsure & (has_column | is_list)
    has_yes = answers.eq(1).any(axis=1).to_numpy(bool)
    has_no = answers.eq(0).any(axis=1).to_numpy(bool)
    is_answered = has_yes | has_no

    needs_nothing = read_marks(table, NONE_OF_THESE, len(answers))
    if (needs_nothing & has_yes).any():
        rows = first_few(row for _, row in answers.index[needs_nothing & has_yes])
        raise ReliefbenchError(
            f"{table.source}, row {rows}: found a yes under {NONE_OF_THESE} and also under a label. "
            "Clear the one that is wrong."
        )
    is_no = is_empty & (needs_nothing[:, None] | (empty_labels == "none"))
    if empty_labels:
        return answers.mask(is_no, 0), np.zeros(len(answers), bool)

    is_ticked = 2 * (has_yes & has_no).sum() < max(has_yes.sum(), 1)
    gaps = is_empty & ~is_no & is_answered[:, None]
    if not needs_nothing.any():  # a column that nobody touched may be a label that the team has no use for
        gaps &= answers.notna().any().to_numpy()
    if is_ticked and gaps.any():
        log.info("%s: a label that is left empty in a labelled row is read as no.", table.source)
        is_no |= gaps
    elif gaps.any():
        log.warning(
            "warning: %s: %s empty cell(s) in labelled rows are read as not labelled. If they mean no, "
            "fill them in, or add --empty-labels none.",
            table.source,
            f"{gaps.sum():,}",
        )
    never_says_none = has_yes.any() and (has_yes == is_answered).all() and not needs_nothing.any()
    is_blank = ~is_answered & ~is_unsure.any(axis=1)
    return answers.mask(is_no, 0), is_blank & (never_says_none and (is_ticked or is_list))
