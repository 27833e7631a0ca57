"""Finding people's answers in an output of `predict` that they have corrected.

Most of its `predicted_` cells are still the model's own guesses, and a model must not learn from those.
A cell is a person's answer only if it goes against the scores in its row, or if the row is marked as checked.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from reliefbench.errors import ReliefbenchError, first_few, log, quoted
from reliefbench.models.card import card_of
from reliefbench.models.classifier import Classifier
from reliefbench.tables.cells import name_key
from reliefbench.tables.columns import read_columns
from reliefbench.tables.labels import column_named, read_answers
from reliefbench.tables.table import Table
from reliefbench.tasks import Task
from reliefbench.triage.answers import CUT_OFF, PREDICTED, SCORE
from reliefbench.triage.batches import label_in_batches
from reliefbench.triage.ticks import read_marks

CHECKED = "checked"
_HOW_TO_CHECK = f"Where a person has read a row, put yes in a column {quoted(CHECKED)} at the far right."
_ROUNDING = 1e-4  # of the scores in the file
# Fewer differences than this from the usual cut-off are no sign of another one.
_FEWEST_MOVED = 5
_USUAL_CUT_OFFS = (0.5, 0.0)  # of probabilities, and of margins


def first_position(table: Table, names: Iterable[str], default: int) -> int:
    """Where the first of these columns is."""
    found = filter(None, (column_named(table, name) for name in names))
    return min(map(table.position, found), default=default)


def read_corrections(table: Table, model: Classifier, task: Task, texts: list[str]) -> pd.DataFrame:
    """The answers in the `predicted_` columns that are people's own. All other cells are missing.

    The table may be the output of another model with the same labels.
    """
    cells = read_answers(table, task, new_classes=True, prefix=PREDICTED)
    first_prediction = first_position(table, [PREDICTED + target for target in task.targets], default=0)
    if first_position(table, [CHECKED], default=first_prediction) < first_prediction:
        log.warning(
            "warning: %s: %s is left of the predictions, so it is taken for the inbox's own and is not read.",
            table.source,
            quoted(CHECKED),
        )
        is_checked = np.zeros(len(cells), bool)
    else:
        is_checked = read_marks(table, CHECKED, len(cells))
    scores = _read_numbers(table, SCORE, cells.index)
    needed = task.columns if task.multiclass else cells.columns[cells.notna().any()]
    if not set(map(name_key, needed)) <= set(scores):
        if not is_checked.any():
            raise ReliefbenchError(
                f"{table.source} lacks some of its {SCORE} columns, so its corrections cannot be told from "
                f"the model's guesses. {_HOW_TO_CHECK}"
            )
        is_changed = np.zeros(cells.shape, bool)
    elif task.multiclass:
        is_changed = np.column_stack([_is_not_top_class(cells[target], scores) for target in task.targets])
    else:
        is_changed = _changed_ticks(table, model, task, texts, cells, scores)
    log.info(
        "%s is an output of predict, in which people changed %s row(s) and marked %s as checked. Its other "
        "cells are the model's own guesses, and are not learnt from. %s",
        table.source,
        f"{is_changed.any(axis=1).sum():,}",
        f"{is_checked.sum():,}",
        _HOW_TO_CHECK,
    )
    return cells.where(is_changed | is_checked[:, None])


def _read_numbers(table: Table, prefix: str, index: pd.Index) -> pd.DataFrame:
    """The columns with this prefix, by the `name_key` of their labels. A cell that is no number is NaN."""
    names = [name for name in table.header if name_key(name).startswith(name_key(prefix))]
    numbers = {}
    for name, column in read_columns([table], names).items() if names else ():
        label = name_key(name).removeprefix(name_key(prefix))
        numbers[label] = pd.to_numeric(column.cells.str.replace(",", "."), errors="coerce")
    return pd.DataFrame(numbers, index, dtype=float)


def _is_not_top_class(classes: pd.Series, scores: pd.DataFrame) -> np.ndarray:
    """For each row, whether the class in the cell is not the one with the highest score."""
    rivals = scores.loc[:, scores.columns.str.startswith(name_key(f"{classes.name}:"))]
    is_top = rivals.ge(rivals.max(axis=1) - _ROUNDING, axis=0) | rivals.isna()
    keys = np.array([name_key(f"{classes.name}:{name}") for name in classes])
    is_in_cell = keys[:, None] == rivals.columns.to_numpy(str)
    return classes.notna().to_numpy() & ~(is_top.to_numpy() & is_in_cell).any(axis=1)


def _changed_ticks(
    table: Table, model: Classifier, task: Task, texts: list[str], cells: pd.DataFrame, numbers: pd.DataFrame
) -> np.ndarray:
    """Which yeses and noes go against their cut-off: the one that the file states, or else the usual one."""
    labels = list(map(name_key, task.targets))
    scores = numbers.reindex(columns=labels).to_numpy()
    stated = _read_numbers(table, CUT_OFF, cells.index).reindex(columns=labels).to_numpy()
    values = task.encode(cells)
    against_usual = [_against(values, scores, cut_off) for cut_off in (model.threshold_, *_USUAL_CUT_OFFS)]
    is_changed = min(against_usual, key=np.count_nonzero)
    if not np.isnan(stated).all():
        return np.where(np.isnan(stated), is_changed, _against(values, scores, stated))

    # People delete columns, and --recall has not always stated its cut-offs.
    is_out_of_order = _against(values, scores, np.array(list(map(_best_fit, values.T, scores.T))))
    is_doubtful = is_changed & ~is_out_of_order
    seems_moved = is_doubtful.sum() >= _FEWEST_MOVED and 2 * is_doubtful.sum() > is_changed.sum()
    if not seems_moved or not _may_have_used_recall(model, texts, scores):
        return is_changed
    log.warning(
        "warning: %s, row %s: a yes or no may be a correction, or a guess that was made with --recall, so it "
        "is learnt from only if its row is checked.",
        table.source,
        first_few(row for _, row in cells.index[is_doubtful.any(axis=1)]),
    )
    return is_changed & is_out_of_order


def _may_have_used_recall(model: Classifier, texts: list[str], scores: np.ndarray) -> bool:
    """Only a model with held-out examples can move its cut-offs, and the file may be another model's."""
    if card_of(model).held_out:
        return True
    own_scores = label_in_batches(model, texts)[1]
    return bool((abs(scores[:, : own_scores.shape[1]] - own_scores) > _ROUNDING).any())


def _against(values: np.ndarray, scores: np.ndarray, cut_offs: np.ndarray | float) -> np.ndarray:
    """Whether each yes or no is on the wrong side of its cut-off.

    A score that equals the cut-off may have been rounded to it from either side.
    """
    margins = scores - cut_offs
    return ((values == 1) & (margins < -_ROUNDING / 2)) | ((values == 0) & (margins > _ROUNDING / 2))


def _best_fit(values: np.ndarray, scores: np.ndarray) -> float:
    """The cut-off that the fewest of a column's yeses and noes go against."""
    yes_scores = np.sort(scores[(values == 1) & ~np.isnan(scores)])
    no_scores = np.sort(scores[(values == 0) & ~np.isnan(scores)])
    cut_offs = np.unique([*yes_scores, *no_scores, np.inf])
    yeses_below = np.searchsorted(yes_scores, cut_offs, "left")
    noes_above = len(no_scores) - np.searchsorted(no_scores, cut_offs, "right")
    return float(cut_offs[np.argmin(yeses_below + noes_above)])
