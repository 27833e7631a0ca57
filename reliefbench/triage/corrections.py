"""Finding people's answers in an output of `predict` that they have corrected.

Most of its `predicted_` cells are still the model's own guesses, and a model must not learn from those.
A cell is a person's answer only if it differs from what `predict` wrote, or if its row is marked as checked.
"""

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
_ROUNDING = 1e-4  # of the scores in the file
# Fewer differences than this from the model's own answers are no sign of other cut-offs.
_FEWEST_MOVED = 5
_USUAL_CUT_OFFS = (0.5, 0.0)  # of probabilities, and of margins


def is_output_of_predict(table: Table, model: Classifier) -> bool:
    """Whether the table has a `predicted_` column for one of the model's targets."""
    return any(column_named(table, PREDICTED + target) for target in model.task_.targets)


def read_corrections(table: Table, model: Classifier, task: Task, texts: list[str]) -> pd.DataFrame:
    """The answers in the `predicted_` columns that are people's own. All other cells are missing.

    Parameters
    ----------
    table : An output of `predict`, by this model or by another with the same labels.
    model : The model that is being adapted.
    task : Its task, with any yes/no labels that the sheets add.
    texts : The message of each row.
    """
    cells = read_answers(table, task, new_classes=True, prefix=PREDICTED)
    is_checked = _checked_rows(table, task, len(cells))
    is_filled = cells.notna().to_numpy()

    scores = _read_numbers(table, SCORE)
    if all(name_key(name) in scores for name in _needed_scores(task, cells)):
        is_changed, is_doubtful = _changed_cells(table, model, task, texts, cells, scores)
        _warn_of_doubts(table, cells.index[(is_doubtful & is_filled).any(axis=1) & ~is_checked])
    elif is_checked.any():
        is_changed = np.zeros(cells.shape, bool)
    else:
        raise ReliefbenchError(
            f"{table.source} lacks some of its {SCORE} columns, so its corrections cannot be told from the "
            f"model's guesses. Add a column {quoted(CHECKED)} at the right, and put yes in it for each row "
            "that a person has read."
        )
    log.info(
        "%s is an output of predict, in which people changed %s row(s) and marked %s as checked. Its other "
        "%s cells are the model's own guesses, and are not learnt from. To have a row count as it is, put "
        "yes in a column %s at the right.",
        table.source,
        f"{(is_changed & is_filled).any(axis=1).sum():,}",
        f"{is_checked.sum():,}",
        PREDICTED,
        quoted(CHECKED),
    )
    return cells.where(is_changed | is_checked[:, None])


def _checked_rows(table: Table, task: Task, row_count: int) -> np.ndarray:
    """The inbox may have a column `checked` of its own, which says nothing about the model's guesses."""
    name = column_named(table, CHECKED)
    predicted = filter(None, (column_named(table, PREDICTED + target) for target in task.targets))
    if name and table.position(name) < min(map(table.position, predicted)):
        log.warning(
            "warning: %s: the column %s is to the left of the %s columns, so it is taken for the inbox's own "
            "and is not read. If it marks the rows whose labels a person has read, move it to their right.",
            table.source,
            quoted(name),
            PREDICTED,
        )
        return np.zeros(row_count, bool)
    marks = read_marks(table, CHECKED)
    return np.zeros(row_count, bool) if marks is None else marks.to_numpy()


def _warn_of_doubts(table: Table, places: pd.Index) -> None:
    if len(places):
        log.warning(
            "warning: %s, row %s: a yes or no may be a correction, or a guess that was made with --recall or "
            "by another model, so it is not learnt from. Where a person has read the row, put yes in a "
            "column %s at the right.",
            table.source,
            first_few(row for _, row in places),
            quoted(CHECKED),
        )


def _needed_scores(task: Task, cells: pd.DataFrame) -> list[str]:
    if task.multiclass:
        return task.columns
    return [target for target in cells if cells[target].notna().any()]


def _read_numbers(table: Table, prefix: str) -> dict[str, np.ndarray]:
    """Each column with this prefix, by the `name_key` of its label. A cell that is no number is NaN."""
    names = [name for name in table.header if name_key(name).startswith(name_key(prefix))]
    columns = {}
    for name, column in read_columns([table], names).items() if names else ():
        numbers = pd.to_numeric(column.cells.str.replace(",", "."), errors="coerce")
        columns[name_key(name).removeprefix(name_key(prefix))] = numbers.to_numpy(float)
    return columns


def _side_by_side(columns: dict[str, np.ndarray], task: Task, row_count: int) -> np.ndarray:
    missing = np.full(row_count, np.nan)
    return np.column_stack([columns.get(name_key(name), missing) for name in task.columns])


def _changed_cells(
    table: Table,
    model: Classifier,
    task: Task,
    texts: list[str],
    cells: pd.DataFrame,
    scores: dict[str, np.ndarray],
) -> tuple[np.ndarray, np.ndarray]:
    """Which cells people have changed, and of which others that cannot be told.

    A cell is compared with the cut-off that the file states. Without one, it is compared with the model's
    answer where the row has this model's scores, or else with the scores in the row.
    """
    written_scores = _side_by_side(scores, task, len(cells))
    codes, own_scores = label_in_batches(model, texts)
    differences = abs(written_scores[:, : own_scores.shape[1]] - own_scores)
    is_other_models = (differences > _ROUNDING).any(axis=1, keepdims=True)
    values = task.encode(cells)
    if task.multiclass:
        against_scores = np.column_stack([_not_top_class(cells[target], scores) for target in task.targets])
        return np.where(is_other_models, against_scores, values != codes), np.zeros(cells.shape, bool)

    new_labels = [(0, 0), (0, len(task.targets) - codes.shape[1])]
    is_own = np.pad(np.broadcast_to(~is_other_models, codes.shape), new_labels)
    against_model = cells.notna().to_numpy() & (values != np.pad(codes, new_labels))
    usual = [_against(values, written_scores, cut_off) for cut_off in (model.threshold_, *_USUAL_CUT_OFFS)]
    seems_changed = np.where(is_own, against_model, min(usual, key=np.count_nonzero))
    against_order = _against(
        values, written_scores, np.array(list(map(_best_fit, values.T, written_scores.T)))
    )

    cut_offs = _side_by_side(_read_numbers(table, CUT_OFF), task, len(cells))
    is_stated = ~np.isnan(cut_offs)
    is_known = is_own | is_stated
    # People delete columns, and --recall has not always stated its cut-offs.
    if card_of(model).held_out and not is_stated.any():
        moved = (is_own & seems_changed & ~against_order).sum()
        if moved >= _FEWEST_MOVED and moved > (seems_changed & against_order).sum():
            is_known[:] = False
        elif moved:
            log.info("%s has no %s column, so it is read as written without --recall.", table.source, CUT_OFF)
    is_doubtful = ~is_known & (seems_changed != against_order)
    return np.where(
        is_stated, _against(values, written_scores, cut_offs), seems_changed & ~is_doubtful
    ), is_doubtful


def _not_top_class(classes: pd.Series, scores: dict[str, np.ndarray]) -> np.ndarray:
    """For each row, whether the class in the cell is not the one with the highest score."""
    prefix = name_key(f"{classes.name}:")
    rivals = [values for name, values in scores.items() if name.startswith(prefix)]
    own_score = np.full(len(classes), -np.inf)
    for name in classes.dropna().unique():
        key = name_key(f"{classes.name}:{name}")
        if key in scores:
            has_class = (classes == name).to_numpy()
            own_score[has_class] = scores[key][has_class]
    return own_score < np.max(rivals, axis=0) - _ROUNDING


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
