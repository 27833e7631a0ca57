"""Cut-offs that find a wanted share of each label's messages."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reliefbench.errors import ReliefbenchError, nearest, quoted
from reliefbench.models.card import card_of
from reliefbench.models.classifier import Classifier
from reliefbench.tables.cells import folded
from reliefbench.tasks import Task


@dataclass(frozen=True)
class CutOff:
    """A score from which a message is flagged. `examples` counts, by origin, the positives that set it."""

    score: float
    examples: dict[str, int]
    enough: bool


def short_names(task: Task) -> list[str]:
    """The labels as people call them: a class goes without its target where there is just one."""
    return task.classes[task.targets[0]] if task.multiclass and len(task.targets) == 1 else task.columns


def chosen_columns(task: Task, labels: Sequence[str]) -> list[int]:
    """The positions of these labels or classes among the task's columns, or of all if none is named."""
    names = short_names(task)
    known = {folded(name): i for spelt in (task.columns, names) for i, name in enumerate(spelt)}
    for label in labels:
        if folded(label) not in known:
            raise ReliefbenchError(f"The model has no label {quoted(label)}. {nearest(label, names)}")
    return sorted({known[folded(label)] for label in labels}) or list(range(len(names)))


def cut_offs(model: Classifier, recall: float, columns: Sequence[int]) -> dict[int, CutOff]:
    """The cut-off of each of these columns that has a positive among the card's held-out scores.

    A new positive is as likely to fall in any of the n + 1 gaps between n held-out ones. So the cut-off
    leaves at most a share of 1 - `recall` of those gaps below it. Where the newest examples are too few
    for that, it lies under them all, and older ones may lower it.
    """
    if not 0 < recall <= 1:
        raise ReliefbenchError(f"--recall is a share above 0 and up to 1, such as 0.9. Found {recall:g}.")
    if not (held_out := card_of(model).held_out):
        raise ReliefbenchError(
            "--recall needs held-out scores, and this model has none: it was saved by release 0.1 or from "
            "Python, or its study has neither a validation part nor folds. Train it again with one of those, "
            "or label some messages with `reliefbench suggest` and `reliefbench adapt`."
        )
    found, actual = {}, [model.task_.indicators(one.codes) for one in held_out]
    for column in columns:
        cut, rank = math.inf, 0
        examples: dict[str, int] = {}
        for one, has in zip(held_out, actual, strict=True):
            if not rank and len(scores := np.sort(one.scores[has[:, column], column])):
                rank = math.floor(round((1 - recall) * (len(scores) + 1), 6))
                cut = min(cut, float(scores[max(rank - 1, 0)]))
                examples[one.about] = examples.get(one.about, 0) + len(scores)
        if examples:
            found[column] = CutOff(cut, examples, enough=rank > 0)
    return found


def flags(task: Task, codes: np.ndarray, scores: np.ndarray, cuts: dict[int, CutOff]) -> np.ndarray:
    """Whether each message is flagged for each column. One with no cut-off keeps the model's own answer."""
    flagged = task.indicators(codes)
    for column, cut in cuts.items():
        flagged[:, column] = scores[:, column] >= cut.score
    return flagged
