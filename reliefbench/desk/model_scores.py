"""What the model says about the messages, and what holds once people's labels are laid over that."""

import io
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from reliefbench.desk.codebooks import Codebook
from reliefbench.desk.history import History
from reliefbench.triage.urgency import SIGNALS, urgency

# As a score, a person's answer outranks any model's.
_CERTAIN = 1e3


@dataclass(frozen=True)
class ModelScores:
    """The model's answers for the first messages of a desk. Those that came later are not sorted yet.

    Attributes
    ----------
    keys : The label of each column.
    flagged : For each message and label, whether the model gives it the label.
    scores : The model's scores.
    groups : For each message, the position of the first of its near-duplicates.
    learnt_up_to : The id of the latest change that the model has learnt from.
    signals : What `urgency.signals_of` gives for each message.
    """

    keys: list[str] = field(default_factory=list)
    flagged: np.ndarray = field(default_factory=lambda: np.empty((0, 0), bool))
    scores: np.ndarray = field(default_factory=lambda: np.empty((0, 0), np.float32))
    groups: np.ndarray = field(default_factory=lambda: np.empty(0, np.int32))
    learnt_up_to: int = 0
    signals: np.ndarray = field(default_factory=lambda: np.empty(0, SIGNALS))

    def __len__(self) -> int:
        return len(self.scores)

    def to_bytes(self) -> bytes:
        content = io.BytesIO()
        np.savez(content, **vars(self))
        return content.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes | None) -> Self:
        if content is None:
            return cls()
        with np.load(io.BytesIO(content)) as saved:
            arrays: dict[str, Any] = dict(saved)
        return cls(arrays.pop("keys").tolist(), learnt_up_to=int(arrays.pop("learnt_up_to")), **arrays)


class MessageLabels(NamedTuple):
    """For each of some messages, and each label of the current codebook: who gave it that label.

    `is_answered` says whether a person has said yes or no. Only where none has is a label `guessed`.
    The last three have one value for each message, as `Urgency` describes them.
    """

    by_people: np.ndarray
    guessed: np.ndarray
    is_answered: np.ndarray
    scores: np.ndarray
    urgency: np.ndarray
    is_threat: np.ndarray
    not_understood: np.ndarray


def message_labels(
    history: History, model_scores: ModelScores, rows: np.ndarray, digests: np.ndarray
) -> MessageLabels:
    """Lay people's labels over the model's, for some `rows` of its scores, which may not exist yet."""
    codebook = history.codebook
    shape = (len(rows), len(codebook.labels))  # stored label by label, since pages count and filter that way
    flagged = np.zeros(shape, bool, order="F")
    scores = np.full(shape, np.nan, np.float32, order="F")
    is_sorted = rows < len(model_scores)
    for column, key in enumerate(codebook.keys):
        if key in model_scores.keys:  # after an edit of the codebook, the model takes a moment to follow
            flagged[is_sorted, column] = model_scores.flagged[rows[is_sorted], model_scores.keys.index(key)]
            scores[is_sorted, column] = model_scores.scores[rows[is_sorted], model_scores.keys.index(key)]

    by_people, is_answered = _answers(history, digests)
    guessed = flagged & ~is_answered
    ranked_by = np.where(is_answered | np.isnan(scores), -_CERTAIN, scores)
    ranked_by[by_people] = _CERTAIN
    # A message that waits to be sorted may be urgent, so it ranks like one that was not understood.
    signals = np.zeros(len(rows), SIGNALS)
    has_signals = rows < len(model_scores.signals)
    signals[has_signals] = model_scores.signals[rows[has_signals]]
    signals["is_understood"] |= is_answered.any(axis=1)
    is_confirmed = by_people.any(axis=1)  # so the model's doubts do not hold the message back
    signals["request"][is_confirmed] = 1
    signals["heads"][is_confirmed] = _CERTAIN
    priorities = [label.priority for label in codebook.labels]
    found = urgency(by_people | guessed, ranked_by, priorities, signals, one_of=bool(codebook.targets))
    found.not_understood[~has_signals] = False
    return MessageLabels(by_people, guessed, is_answered, scores, *found)


def answer_row(codebook: Codebook, answers: dict[str, bool]) -> tuple[list[bool], list[bool]]:
    """For each label, whether a person said yes, and whether they answered at all.

    Choosing a class answers for all the classes of its target, even those that were added later.
    """
    answered_targets = {label.target for label in codebook.labels if label.target and label.key in answers}
    is_yes = [answers.get(label.key, False) for label in codebook.labels]
    return is_yes, [label.key in answers or label.target in answered_targets for label in codebook.labels]


def _answers(history: History, digests: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    shape = (len(digests), len(history.codebook.labels))
    by_people = np.zeros(shape, bool, order="F")
    is_answered = np.zeros(shape, bool, order="F")
    for row in np.flatnonzero(np.isin(digests, history.labelled_digests())):
        change = history.labelling_of(int(digests[row]))
        if change:
            by_people[row], is_answered[row] = answer_row(history.codebook, change.value["answers"])
    return by_people, is_answered
