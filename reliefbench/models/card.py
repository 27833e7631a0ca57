"""What a saved model says of itself, so that its file stands alone. It holds no text of a message."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from reliefbench.metrics import score
from reliefbench.models.classifier import Classifier
from reliefbench.tasks import UNLABELLED, Task


@dataclass(frozen=True)
class HeldOut:
    """Labelled examples, with their scores from a fit that did not see them.

    Attributes
    ----------
    about : Which examples they are, in words that can follow "in".
    codes : Their true labels.
    scores : A column for each label or class.
    events : A number for each example's event, if the model was scored on events that were new to it.
    hand_picked : Whether a person chose them, so that they need not be like other messages.
    from_inbox : Whether they are labelled messages of the inbox itself, so that more labels add to them.
    """

    about: str
    codes: np.ndarray
    scores: np.ndarray
    events: np.ndarray | None = None
    hand_picked: bool = False
    from_inbox: bool = False

    def predicted(self, model: Classifier) -> np.ndarray:
        """The codes that the model, whose scores these are, gives to the examples."""
        threshold = model.threshold_ if model.probabilities_ else 0.0
        return model.task_.decide(self.scores, threshold)


@dataclass(frozen=True)
class Card:
    """A model's data, scores and history. A model that was fitted from Python has the empty card.

    Attributes
    ----------
    name : The model's name and its study's.
    release : The release that wrote the file.
    data : Each source's `about`, `licence`, `citation` and `synthetic`.
    input_columns : What the training tables call their inputs.
    label_columns : What they call their labels.
    examples : The number of training examples.
    positives : How many of those have each label or class.
    metric : The main metric.
    score_sentences : A sentence for each held-out score.
    score : The main metric on held-out examples.
    score_origin : Whether those are a study's, or the random rows of the sheets that it was adapted to.
    majority_score : What the majority class scores on the same examples.
    familiarity_floor : The share of known words below which a message is far less familiar to the model
        than its held-out messages were.
    held_out : The scores that set cut-offs, with those that are most like new messages first.
    seen : The sorted digests of the texts that the model has learnt from.
    adaptations : For each, the SHA-256 of its `parent` and of its `sheets`, and its number of `labels`.
    """

    name: str = ""
    release: str = ""
    data: list[dict[str, Any]] = field(default_factory=list)
    input_columns: list[str] = field(default_factory=list)
    label_columns: list[str] = field(default_factory=list)
    examples: int = 0
    positives: dict[str, int] = field(default_factory=dict)
    metric: str = ""
    score_sentences: list[str] = field(default_factory=list)
    score: float | None = None
    score_origin: Literal["study", "sheets"] = "study"
    majority_score: float | None = None
    familiarity_floor: float | None = None
    held_out: list[HeldOut] = field(default_factory=list)
    seen: np.ndarray = field(default_factory=lambda: np.empty(0, np.uint64))
    adaptations: list[dict[str, Any]] = field(default_factory=list)

    @property
    def synthetic(self) -> bool:
        return any(source["synthetic"] for source in self.data)


def card_of(model: Classifier) -> Card:
    """A model's card, or the empty card if it has none."""
    return model.card_ or Card()


def majority_score(task: Task, truth: np.ndarray, metric: str) -> float:
    """The score of giving every example each target's most common class among the codes `truth`."""
    most_common = [np.bincount(codes[codes != UNLABELLED], minlength=1).argmax() for codes in truth.T]
    return score(task, truth, np.tile(most_common, (len(truth), 1)), metric)
