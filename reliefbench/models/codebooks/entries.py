"""One entry of a codebook."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from reliefbench.models.codebooks.stems import split_words

PRIORITIES = {"critical": 4, "high": 3, "medium": 2, "low": 1}
GROUP_SEPARATOR = " / "
# From this score on a message may have a sensitive label. To hold back too many is the lesser harm.
MAY_BE_SENSITIVE = 0.2


@dataclass(frozen=True)
class Code:
    """A label, with what a team knows about it before any message has been labelled.

    Parameters
    ----------
    label : The name of the yes/no label or of the class.
    description : A sentence on what such a message says, in any of the encoder's 50 languages.
    words : The stems that mark such a message, in any language. One string is split as a table's cell is.
    priority : A number that is higher for a more urgent label.
    examples : Messages that have the label. One string holds one message a line.
    counter_examples : Messages that look as if they had it, and do not.
    sensitive : Whether its messages must be left out of copies for sharing.
    groups : The wider categories that it belongs to, the widest first.

    Examples
    --------
    >>> Code("water", "We need drinking water", words="water; thirst; dlo", priority=2).words
    ('water', 'thirst', 'dlo')
    """

    label: str
    description: str = ""
    words: Sequence[str] = ()
    priority: float = 0
    examples: Sequence[str] = ()
    counter_examples: Sequence[str] = ()
    sensitive: bool = False
    groups: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name in ("words", "examples", "counter_examples", "groups"):
            value = getattr(self, name)
            if isinstance(value, str):
                value = split_words(value) if name == "words" else split_lines(value)
            object.__setattr__(self, name, tuple(value))  # which is how a frozen dataclass sets a field


def split_lines(cell: str) -> list[str]:
    r"""The distinct messages in a cell that has one on each line.

    >>> split_lines("We need water \n\nThe well is dry")
    ['We need water', 'The well is dry']
    """
    lines = (" ".join(line.split()) for line in cell.splitlines())
    return list(dict.fromkeys(filter(None, lines)))


def group_members(groups_of_labels: Iterable[Sequence[str]]) -> dict[str, list[int]]:
    """The positions of each group's labels. A group's name includes those of the wider groups.

    >>> group_members([("Question", "Cash"), ("Question", "Food"), ()])
    {'Question': [0, 1], 'Question / Cash': [0], 'Question / Food': [1]}
    """
    members: dict[str, list[int]] = {}
    for position, groups in enumerate(groups_of_labels):
        for depth in range(1, len(groups) + 1):
            members.setdefault(GROUP_SEPARATOR.join(groups[:depth]), []).append(position)
    return members
