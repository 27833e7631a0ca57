"""What an empty cell means on a sheet of yes/no labels.

People who tick the labels that apply leave the others empty. A message that needs nothing then looks
just like one that nobody has read, unless it has a tick under `none_of_these`.
"""

from dataclasses import dataclass

import pandas as pd

from reliefbench.errors import ReliefbenchError, first_few, log
from reliefbench.tables.labels import column_named, read_answers, read_unsure
from reliefbench.tables.table import Table
from reliefbench.tasks import Task

NONE_OF_THESE = "none_of_these"


@dataclass(frozen=True)
class Ticks:
    """A sheet's yes/no answers, once its empty cells have been interpreted.

    Attributes
    ----------
    answers : A column for each label, with 1, 0, or a missing value for "not labelled".
    is_ambiguous : For each row, whether it is empty on a sheet of ticks that never says "none of these".
    """

    answers: pd.DataFrame
    is_ambiguous: pd.Series


def read_marks(table: Table, name: str) -> pd.Series | None:
    """For each row, whether it has a tick in the column of this name. None if there is no such column."""
    if not column_named(table, name):
        return None
    return read_answers(table, Task("binary", [name]))[name].fillna(0).astype(bool)


def with_noes(
    table: Table,
    task: Task,
    answers: pd.DataFrame,
    needs_nothing: pd.Series | None,
    empty_labels: str | None,
    lists: list[str],
) -> Ticks:
    """Put a no into the empty cells that mean one.

    Parameters
    ----------
    table, task, answers : The sheet, and what `read_answers` found in it.
    needs_nothing : For each row, whether it is ticked under `none_of_these`, if the sheet has that column.
    empty_labels : "none" if every empty cell is a no, "skip" if none is, or None to let the sheet decide.
    lists : The columns that may hold lists of labels.
    """
    is_list = not any(column_named(table, target) for target in task.targets)
    is_unsure = read_unsure(table, task, lists=lists)
    is_empty = answers.isna() & ~is_unsure
    is_empty.loc[:, [not is_list and not column_named(table, target) for target in task.targets]] = False
    has_yes = answers.eq(1).any(axis=1)
    has_no = answers.eq(0).any(axis=1)
    is_answered = has_yes | has_no
    is_blank = ~is_answered & ~is_unsure.any(axis=1)
    is_ambiguous = pd.Series(False, answers.index)

    uses_none_of_these = needs_nothing is not None and needs_nothing.any()
    if needs_nothing is not None:
        _refuse_contradictions(table, needs_nothing & has_yes)
        answers = answers.mask(is_empty & _across(needs_nothing, answers), 0)
        is_empty &= answers.isna()
    if empty_labels == "none":
        return Ticks(answers.mask(is_empty, 0), is_ambiguous)
    if empty_labels == "skip":
        return Ticks(answers, is_ambiguous)

    is_ticked = 2 * (has_yes & has_no).sum() < max(has_yes.sum(), 1)
    if (is_ticked or is_list) and not uses_none_of_these and has_yes.any() and has_yes.equals(is_answered):
        is_ambiguous = is_blank
    gaps = is_empty & _across(is_answered, answers)
    if not uses_none_of_these:  # a column that nobody touched may be a label that the team has no use for
        gaps &= answers.notna().any()
    if is_ticked and gaps.any(axis=None):
        log.info("%s: a label that is left empty in a labelled row is read as no.", table.source)
        answers = answers.mask(gaps, 0)
    elif gaps.any(axis=None):
        log.warning(
            "warning: %s: %s empty cell(s) in labelled rows are read as not labelled. If they mean no, "
            "fill them in, or add --empty-labels none.",
            table.source,
            f"{gaps.to_numpy().sum():,}",
        )
    return Ticks(answers, is_ambiguous)


def ambiguity(table: Table, rows: list[int]) -> str:
    """The question to ask about empty rows that may be unread, or may need nothing."""
    return (
        f"{table.source}: every labelled row has a yes, and {len(rows):,} row(s) have no answer "
        f"(row {first_few(rows)}). They may need nothing, or nobody may have read them yet.\n"
        "  If they all need nothing, add --empty-labels none.\n"
        f"  If only some do, give those a no under any label, or a yes in a new column {NONE_OF_THESE}.\n"
        "  To learn only from the cells that are filled in, add --empty-labels skip."
    )


def _across(rows: pd.Series, answers: pd.DataFrame) -> pd.DataFrame:
    """A mark for each row, repeated in every column of the answers."""
    return pd.DataFrame(dict.fromkeys(answers.columns, rows))


def _refuse_contradictions(table: Table, is_contradictory: pd.Series) -> None:
    rows = [row for _, row in is_contradictory.index[is_contradictory]]
    if rows:
        raise ReliefbenchError(
            f"{table.source}, row {first_few(rows)}: found a yes under {NONE_OF_THESE} and also under a "
            "label. Clear the one that is wrong."
        )
