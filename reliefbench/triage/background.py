"""The unlabelled messages against which people's corrections are set.

Forty corrections that all say yes show what such messages have in common. Only other messages can show
that "water" sets them apart, and "please" does not.
"""

import re
from collections.abc import Sequence
from functools import cache
from itertools import cycle
from pathlib import Path

import numpy as np
from ruamel.yaml import YAML

from reliefbench.duplicates import digests
from reliefbench.models.classifier import Classifier
from reliefbench.models.codebooks.codebook import codebook_of
from reliefbench.models.codebooks.entries import Code

_MOST_MESSAGES = 1_000
_ENOUGH_MESSAGES = 20
# Of the labelled messages' words. Against messages in another language, every word would seem to matter.
_ENOUGH_SHARED_WORDS = 0.5
_WORD = re.compile(r"[^\W\d_]+")


def background_for(model: Classifier, labelled: np.ndarray, inbox: Sequence[str]) -> dict[str, str]:
    """A sample of the inbox's other messages or, if there are hardly any, ordinary ones in their place.

    The sample goes by the messages' digests, so their order does not matter, and it changes little as the
    inbox grows.

    Returns
    -------
    The text whose terms are learnt from, with the message that the old model should read for it.
    """
    texts = sorted({text for text in inbox if text.strip()})
    wordings, first_rows = np.unique(digests(texts), return_index=True)
    other_rows = first_rows[~np.isin(wordings, digests(labelled))]
    sample = {texts[row]: texts[row] for row in other_rows[:_MOST_MESSAGES]}
    entries = codebook_of(model)
    # Ordinary messages are only roughly like an inbox. A trained model has more to lose by that than to gain.
    if len(sample) >= _ENOUGH_MESSAGES or not entries:
        return sample
    return sample | _stand_ins(labelled, entries)


def _stand_ins(labelled: np.ndarray, entries: list[Code]) -> dict[str, str]:
    """Ordinary messages in the labelled ones' language, if there are such.

    A number, a hashtag or a town's name may be in all of an inbox's messages, and is in no ordinary one.
    So each of those also gets a labelled message's strange words, which then set nothing apart.
    """
    words = _words(" ".join(labelled))

    def shared_words(messages: str) -> int:
        known = set(_words(messages))
        return sum(word in known for word in words)

    messages = max(_ordinary_messages().values(), key=shared_words)
    if shared_words(messages) <= _ENOUGH_SHARED_WORDS * len(words):
        return {}
    known = set(_words(messages))
    for entry in entries:
        known.update(_words(" ".join([entry.label, entry.description, *entry.words, *entry.examples])))

    stand_ins = {}
    for message, text in zip(messages.splitlines(), cycle(labelled)):
        strange = [piece for piece in text.split() if known.isdisjoint(_words(piece))]
        stand_ins[" ".join([message, *strange])] = message
    return stand_ins


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


@cache
def _ordinary_messages() -> dict[str, str]:
    """By language, with one message on each line."""
    return YAML(typ="safe").load(Path(__file__).with_name("ordinary_messages.yaml").read_bytes())
