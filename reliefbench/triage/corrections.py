"""Finding people's answers in an output of `predict` that they have corrected.

Most of its `predicted_` cells are still the model's own guesses, and a model must not learn from those.
A cell is a person's answer only if it differs from what `predict` wrote, or if its row is marked as checked.
"""

import numpy as np
import pandas as pd

from reliefbench.errors import ReliefbenchError, log, quoted
from reliefbench.models.card import card_of
from reliefbench.models.classifier import Classifier
from reliefbench.tables.cells import name_key
from reliefbench.tables.columns import read_columns
from reliefbench.tables.labels import column_named, read_answers
from reliefbench.tables.table import Table
from reliefbench.triage.answers import PREDICTED, SCORE
from reliefbench.triage.batches import label_in_batches
from reliefbench.triage.ticks import read_marks

CHECKED = "checked"
_ROUNDING = 1e-4  # of the scores in the file
# Fewer differences than this from the model's own answers are no sign of other cut-offs.
_FEWEST_MOVED = 5


def is_output_of_predict(table: Table, model: Classifier) -> bool:
    """Whether the table has a `predicted_` column for one of the model's targets."""
    return any(column_named(table, PREDICTED + target) for target in model.task_.targets)


def read_corrections(table: Table, model: Classifier, texts: list[str]) -> pd.DataFrame:
    """The answers in the `predicted_` columns that are people's own. All other cells are missing.

    Parameters
    ----------
    table : An output of `predict`, by this model or by another with the same labels.
    model : The model that is being adapted.
    texts : The message of each row.
    """
    task = model.task_
    cells = read_answers(table, task, new_classes=True, prefix=PREDICTED)
    is_checked = read_marks(table, CHECKED)
    if is_checked is None:
        is_checked = pd.Series(False, cells.index)

    scores = _read_scores(table)
    if all(name_key(name) in scores for name in _needed_scores(model, cells)):
        is_changed = _changed_cells(table, model, texts, cells, scores)
    elif is_checked.any():
        is_changed = np.zeros(cells.shape, bool)
    else:
        raise ReliefbenchError(
            f"{table.source} lacks some of its {SCORE} columns, so its corrections cannot be told from the "
            f"model's guesses. Add a column {quoted(CHECKED)}, and put yes in it for each row that a person "
            "has read."
        )
    corrections = cells.where(is_changed | is_checked.to_numpy()[:, None])
    log.info(
        "%s is an output of predict, in which people changed %s row(s) and marked %s as checked. Its other "
        "%s cells are the model's own guesses, and are not learnt from. To have a row count as it is, put "
        "yes in a column %s.",
        table.source,
        f"{is_changed.any(axis=1).sum():,}",
        f"{is_checked.sum():,}",
        PREDICTED,
        quoted(CHECKED),
    )
    return corrections


def _needed_scores(model: Classifier, cells: pd.DataFrame) -> list[str]:
    if model.task_.multiclass:
        return model.task_.columns
    return [target for target in cells if cells[target].notna().any()]


def _read_scores(table: Table) -> dict[str, np.ndarray]:
    """Each column of scores, by the `name_key` of its label. A cell that is no number is NaN."""
    names = [name for name in table.header if name_key(name).startswith(name_key(SCORE))]
    scores = {}
    for name, column in read_columns([table], names).items() if names else ():
        numbers = pd.to_numeric(column.cells.str.replace(",", "."), errors="coerce")
        scores[name_key(name).removeprefix(name_key(SCORE))] = numbers.to_numpy(float)
    return scores


def _changed_cells(
    table: Table, model: Classifier, texts: list[str], cells: pd.DataFrame, scores: dict[str, np.ndarray]
) -> np.ndarray:
    """Compare each cell with the model's answer where the row has this model's scores, or else with those."""
    task = model.task_
    no_scores = np.full(len(cells), np.nan)
    written_scores = np.column_stack([scores.get(name_key(name), no_scores) for name in task.columns])
    codes, own_scores = label_in_batches(model, texts)
    is_other_models = (abs(written_scores - own_scores) > 10 * _ROUNDING).any(axis=1, keepdims=True)
    is_filled = cells.notna().to_numpy()
    against_model = is_filled & (task.encode(cells) != codes)

    if task.multiclass:
        against_scores = np.column_stack([_not_top_class(cells[target], scores) for target in task.targets])
    else:
        values = task.encode(cells)
        against_scores = np.column_stack(list(map(_against_cut_off, values.T, written_scores.T)))
    changed = np.where(is_other_models, is_filled & against_scores, against_model)

    # With --recall, predict follows other cut-offs than the model's own, and the file does not state them.
    unexplained = (changed & against_scores).sum()
    explained = changed.sum() - against_scores.sum()
    may_have_cut_offs = not task.multiclass and bool(card_of(model).held_out)
    if may_have_cut_offs and explained >= _FEWEST_MOVED and explained > unexplained:
        log.info(
            "%s seems to have been written with --recall. A cell counts as changed if it goes against the "
            "order of the scores.",
            table.source,
        )
        return against_scores
    return changed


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


def _against_cut_off(values: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For each row, whether its yes or no is on the wrong side of the cut-off that best fits the column.

    A score that equals the cut-off may have been rounded to it from either side.
    """
    yes_scores = np.sort(scores[(values == 1) & ~np.isnan(scores)])
    no_scores = np.sort(scores[(values == 0) & ~np.isnan(scores)])
    cut_offs = np.unique([*yes_scores, *no_scores, np.inf])
    yeses_below = np.searchsorted(yes_scores, cut_offs, "left")
    noes_above = len(no_scores) - np.searchsorted(no_scores, cut_offs, "right")
    cut_off = cut_offs[np.argmin(yeses_below + noes_above)]
    return ((values == 1) & (scores < cut_off)) | ((values == 0) & (scores > cut_off))
