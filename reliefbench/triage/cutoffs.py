"""Cut-offs that find a wanted share of each label's messages, and whether that share can be promised."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr

from reliefbench.errors import ReliefbenchError, nearest, quoted
from reliefbench.models.card import HeldOut, card_of
from reliefbench.models.classifier import Classifier
from reliefbench.tables.cells import folded
from reliefbench.tasks import Task

# A promised recall is reached four times in five.
CONFIDENCE = 0.8


@dataclass(frozen=True)
class CutOff:
    """The score from which a message is flagged for one label, with the evidence for it.

    Attributes
    ----------
    score : The cut-off, or None if no held-out example has the label.
    examples : How many held-out examples with the label set it, by where they are from.
    promised : Whether there is enough evidence to expect the recall.
    more_examples : If not, how many more labelled messages of the inbox with this label would do.
        It is None where no number would, as for a recall of 1.
    more_rows : Roughly how many messages must be labelled to meet that many, if that can be told.
    """

    score: float | None
    examples: dict[str, int]
    promised: bool
    more_examples: int | None = None
    more_rows: int | None = None


def short_names(task: Task) -> list[str]:
    """The labels as people call them: a class goes without its target where there is just one."""
    if task.multiclass and len(task.targets) == 1:
        return task.classes[task.targets[0]]
    return task.columns


def chosen_columns(task: Task, labels: Sequence[str]) -> list[int]:
    """The positions of these labels or classes among the task's columns, or of all if none is named."""
    names = short_names(task)
    positions = {folded(name): position for position, name in enumerate(task.columns)}
    positions |= {folded(name): position for position, name in enumerate(names)}
    for label in labels:
        if folded(label) not in positions:
            raise ReliefbenchError(f"The model has no label {quoted(label)}. {nearest(label, names)}")
    if not labels:
        return list(range(len(names)))
    return sorted({positions[folded(label)] for label in labels})


def cut_offs(model: Classifier, recall: float, columns: Sequence[int]) -> dict[int, CutOff]:
    """The cut-off for a recall of each of these columns, from the held-out scores on a model's card.

    A cut-off allows for how few the held-out examples are and, where they come from several events, for
    the spread between those events.
    """
    if not 0 < recall <= 1:
        raise ReliefbenchError(f"--recall is a share above 0 and up to 1, such as 0.9. Found {recall:g}.")
    held_out = card_of(model).held_out
    if not held_out:
        raise ReliefbenchError(
            "--recall needs held-out scores, which are the model's scores on labelled messages that it did "
            "not learn from, and this model has none. Label some messages with `reliefbench suggest` and "
            "`reliefbench adapt`, or train it again in a study that has a validation set or folds."
        )
    return {column: _cut_off(model, held_out, recall, column) for column in columns}


def flags(task: Task, codes: np.ndarray, scores: np.ndarray, cuts: dict[int, CutOff]) -> np.ndarray:
    """Whether each message is flagged for each column: by the model's own answer, or by the cut-off.

    A cut-off only adds to the model's answers. One that rests on too few examples, or on examples that are
    unlike the inbox, may lie above the model's own threshold, and would then hide messages.
    """
    flagged = task.indicators(codes)
    for column, cut in cuts.items():
        if cut.score is not None:
            flagged[:, column] |= scores[:, column] >= cut.score
    return flagged


def _cut_off(model: Classifier, held_out: list[HeldOut], recall: float, column: int) -> CutOff:
    """Only the newest examples can promise. Where they are too few, older ones may lower the cut-off."""
    bounds = []
    examples: dict[str, int] = {}
    promised = False
    for source in held_out:
        is_positive = model.task_.indicators(source.codes)[:, column]
        if not is_positive.any():
            continue
        scores = source.scores[is_positive, column]
        examples[source.about] = examples.get(source.about, 0) + len(scores)
        bound, enough = _tolerance_bound(scores, recall)
        bounds.append(bound)
        if source.events is not None:
            bound, enough_events = _bound_across_events(scores, source.events[is_positive], recall)
            bounds.append(bound)
            enough = enough and enough_events
        if enough and not source.hand_picked:
            promised = source is held_out[0]
            break
    if bounds and not model.task_.multiclass:
        bounds.append(model.threshold_)  # so that the stated cut-off explains every yes: see `flags`
    score = min(bounds, default=None)
    if promised or recall == 1:
        return CutOff(score, examples, promised)
    return CutOff(score, examples, promised, *_shortfall(model, held_out[0], recall, column))


def _tolerance_bound(scores: np.ndarray, recall: float) -> tuple[float, bool]:
    """The highest score that a share `recall` of like examples reach, with the stated confidence.

    If the examples are too few to have such a score, the result is their lowest, and False.
    """
    rank = _tolerance_rank(len(scores), recall)
    return float(np.sort(scores)[max(rank - 1, 0)]), rank > 0


def _tolerance_rank(count: int, share: float) -> int:
    """The rank, from the lowest, of the value that a share of new ones reach, with the stated confidence.

    It is 0 if there are too few values to have one.
    """
    # The chance that each of the sorted values lies above the true bound.
    risks = bdtr(np.arange(count), count, 1 - share)
    return int((risks <= 1 - CONFIDENCE).sum())


def _bound_across_events(scores: np.ndarray, events: np.ndarray, recall: float) -> tuple[float, bool]:
    """The cut-off that a hard event needs, and whether enough events have enough examples to show it.

    Events are a sample just as examples are, so the same bound applies. It takes eight to be confident that
    four new events in five are no harder than the hardest of them.
    """
    bounds = []
    ample_events = 0
    for event in np.unique(events):
        event_scores = np.sort(scores[events == event])
        rank = _conformal_rank(len(event_scores), recall)
        bounds.append(float(event_scores[max(rank - 1, 0)]))
        ample_events += rank > 0
    rank = _tolerance_rank(ample_events, CONFIDENCE)
    return sorted(bounds)[max(rank - 1, 0)], rank > 0


def _conformal_rank(count: int, share: float) -> int:
    """The rank, from the lowest, of the value that a new one reaches with the chance `share`, or 0 for none.

    A new value is as likely to fall in any of the `count` + 1 gaps between the old ones.
    """
    return min(count, math.floor(round((1 - share) * (count + 1), 6)))


def _shortfall(model: Classifier, newest: HeldOut, recall: float, column: int) -> tuple[int, int | None]:
    """How many more examples of a label the sheets need, and roughly how many rows would hold them."""
    needed = math.ceil(math.log(1 - CONFIDENCE) / math.log(recall))
    positives = int(model.task_.indicators(newest.codes)[:, column].sum())
    if newest.from_inbox:
        needed = max(needed - positives, 1)
    if not positives or newest.hand_picked:
        return needed, None
    labelled = int(model.task_.labelled(newest.codes)[:, column].sum())
    rows = math.ceil(needed * labelled / positives)
    return needed, 10 * math.ceil(rows / 10)
