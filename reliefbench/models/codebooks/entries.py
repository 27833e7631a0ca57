"""One entry of a codebook."""

from collections.abc import Sequence
from dataclasses import dataclass

from reliefbench.models.codebooks.stems import split_words

PRIORITIES = {"critical": 4, "high": 3, "medium": 2, "low": 1}


@dataclass(frozen=True)
class Code:
    """A label, with what a team knows about it before any message has been labelled.

    Parameters
    ----------
    label : The name of the yes/no label or of the class.
    description : A sentence on what such a message says, in any of the encoder's 50 languages.
    words : The stems that mark such a message, in any language. One string is split as a table's cell is.
    priority : A number that is higher for a more urgent label.

    Examples
    --------
    >>> Code("water", "We need drinking water", words="water; thirst; dlo", priority=2).words
    ('water', 'thirst', 'dlo')
    """

    label: str
    description: str = ""
    words: Sequence[str] = ()
    priority: float = 0

    def __post_init__(self) -> None:
        words = split_words(self.words) if isinstance(self.words, str) else self.words
        object.__setattr__(self, "words", tuple(words))  # which is how a frozen dataclass sets a field
