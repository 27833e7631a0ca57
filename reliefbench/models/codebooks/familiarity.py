"""How much of a message's wording a model knows. Far less than usual is a sign of another language."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reliefbench.models.card import card_of
from reliefbench.models.classifier import Classifier
from reliefbench.models.features.scripts import marks, standard

Texts = Sequence[str] | np.ndarray

_MOST_CHECKED = 300  # texts of a batch
_MOST_CHARACTERS = 1_000  # of a text
_FAR_LESS = 0.2
_MANY_UNFAMILIAR = 1 / 3  # at most a tenth of the held-out messages are
_FEWEST_UNFAMILIAR = 3
_MANY_UNKNOWN = 1 / 5
# These are new in every event, whatever its language.
_NOT_WORDS = re.compile(r"https?:\S*|www\.\S+|[@#]\w+|&\w+;|\bRT\b")
# What a model is measured on if its card does not say how familiar its held-out data was.
PLAIN_ENGLISH = (
    "We have had no clean water or food since the storm hit our village on Monday.",
    "Please send a doctor, because two children at the school have a high fever.",
    "The main road is closed and the bridge over the river has collapsed.",
    "Officials say that thousands of families have been told to leave their homes.",
    "Our thoughts are with everyone who lost friends in this terrible disaster.",
    "Where can I donate clothes and blankets for the people in the shelters?",
    "Power is still out across the north of the city, and more rain is expected tonight.",
    "Rescue teams are searching damaged buildings for anyone who may be trapped.",
)


def familiarity_of(model: Classifier, texts: Texts, learnt_from: Texts | None = None) -> np.ndarray:
    """The share of its words that a model knows, for up to 300 texts, or none if it has no vocabulary.

    A word must also appear in any `learnt_from` to count as known. That holds `texts` out of a model that
    has learnt from them, without fitting it again.
    """
    if model.task_.input != "text":
        return np.empty(0)
    sample = even_sample(texts)
    if not sample:
        return np.empty(0)
    return known_shares(model, sample, learnt_from)


def even_sample(texts: Texts) -> list[str]:
    """Up to 300 texts, evenly spaced, and none of them empty."""
    return [text for text in texts[:: len(texts) // _MOST_CHECKED + 1] if text.strip()]


def known_shares(model: Classifier, texts: Texts, learnt_from: Texts | None = None) -> np.ndarray:
    """The share of each text's words that a model knows. It is empty if the model has no vocabulary."""
    words_by_text = _words(texts)
    distinct = sorted(set().union(*words_by_text))
    unknown = model.unknown(np.array(distinct, object))
    if unknown is None:
        return np.empty(0)
    known = {word.lower() for word, is_unknown in zip(distinct, unknown, strict=True) if not is_unknown}
    if learnt_from is not None:
        known &= {word.lower() for words in _words(learnt_from) for word in words}
    return np.array([np.mean([word.lower() in known for word in words]) for words in words_by_text])


def _words(texts: Texts) -> list[list[str]]:
    """Each text's words of two letters or more. A text with none, such as a number, is one word."""
    word = re.compile(rf"[^\W\d_](?:[^\W\d_]|[{marks()}])+")
    beginnings = [standard(text[:_MOST_CHARACTERS]) for text in texts]
    return [word.findall(_NOT_WORDS.sub(" ", text)) or [text] for text in beginnings]


def familiarity_floor(model: Classifier, held_out: Texts, learnt_from: Texts | None = None) -> float | None:
    """The familiarity below which a message is far less familiar to a model than these held-out texts.

    It is 0.2 below their mean, or lower if that would take in more than a tenth of them.
    """
    familiarity = familiarity_of(model, held_out, learnt_from)
    if not len(familiarity):
        return None
    return float(min(familiarity.mean() - _FAR_LESS, np.quantile(familiarity, 0.1)))


def floor_of(model: Classifier) -> float:
    """The floor on a model's card or, where the card has none, the floor on plain English."""
    floor = card_of(model).familiarity_floor
    if floor is None:
        floor = familiarity_floor(model, PLAIN_ENGLISH)
    return floor or 0.0


@dataclass
class FamiliarityCheck:
    """Counts the messages that are far less familiar to a model than its held-out messages were.

    Examples
    --------
    >>> check = FamiliarityCheck(floor=0.75)
    >>> check.add(np.array([0.5, 0.6, 0.4, 1.0]))
    >>> check.language_may_differ
    True
    """

    floor: float
    checked: int = 0
    unfamiliar: int = 0
    unknown: int = 0  # with no known word at all

    def add(self, familiarity: np.ndarray) -> None:
        is_unknown = familiarity == 0
        self.checked += len(familiarity)
        self.unknown += int(is_unknown.sum())
        self.unfamiliar += int((is_unknown | (familiarity < self.floor)).sum())

    @property
    def language_may_differ(self) -> bool:
        if self.unknown > _MANY_UNKNOWN * self.checked:
            return True
        return self.unfamiliar >= _FEWEST_UNFAMILIAR and self.unfamiliar > _MANY_UNFAMILIAR * self.checked
