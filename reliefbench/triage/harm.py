"""Checks that adapting has not made a model much worse. Each gives a warning in plain words, or ""."""

from dataclasses import replace

import numpy as np
from scipy.special import bdtr

from reliefbench.metrics import score
from reliefbench.models.card import card_of
from reliefbench.models.classifier import TrainingData
from reliefbench.models.codebooks.adapted import Adapted
from reliefbench.models.codebooks.familiarity import FamiliarityCheck, floor_of
from reliefbench.triage.coverage import coverage_of
from reliefbench.triage.estimates import errors_by_row

_SIGNIFICANCE = 0.05
_MUCH_WORSE = 0.05  # in accuracy or in the main metric


def harm_on_new_rows(rows: TrainingData, before: np.ndarray, after: np.ndarray) -> str:
    """Warn if the main metric falls, and by a sign test too many rows get worse for that to be chance.

    `before` and `after` are the rows' codes from the old model, and from fits that did not see them.
    """
    extra_errors = errors_by_row(rows.codes, after) - errors_by_row(rows.codes, before)
    better = int((extra_errors < 0).sum())
    worse = int((extra_errors > 0).sum())
    if not worse or bdtr(better, better + worse, 0.5) > _SIGNIFICANCE:
        return ""
    old_score = score(rows.task, rows.codes, before, rows.metric)
    new_score = score(rows.task, rows.codes, after, rows.metric)
    if old_score - new_score < _MUCH_WORSE:
        return ""
    return (
        f"the new model is worse than the old one on your own labels. It is worse on {worse:,} of "
        f"{len(rows.codes):,} rows and better on {better:,}. Check the labels."
    )


def harm_on_old_data(model: Adapted, training_data: TrainingData) -> str:
    """Warn if the new class mix would spoil the old model's held-out examples. This needs no random row.

    It catches a sheet that passes for a fair sample and is not, such as one whose dull rows were deleted.
    """
    parent = model.parent
    held_out = [rows for rows in card_of(parent).held_out if not rows.hand_picked]
    familiarity = FamiliarityCheck(floor_of(parent))
    familiarity.add(coverage_of(parent, training_data.inputs))
    # The old examples say nothing about an inbox in another language.
    if not held_out or familiarity.language_may_differ:
        return ""
    old = held_out[0]
    new = replace(old, scores=model.carried_over(old.scores))
    old_accuracy = (errors_by_row(old.codes, old.predicted(parent)) == 0).mean()
    old_targets = len(parent.task_.targets)
    new_accuracy = (errors_by_row(old.codes, new.predicted(model)[:, :old_targets]) == 0).mean()
    if old_accuracy - new_accuracy < _MUCH_WORSE:
        return ""
    return (
        "the new model may be much worse than the old one. Your labels have a very different mix from its "
        f"earlier examples, of which it would now get about {new_accuracy:.0%} right instead of "
        f"{old_accuracy:.0%}. That is fine only if the labelled rows are a fair sample of the inbox, with "
        "none skipped or deleted for being unimportant."
    )
