"""Hiding what names one event and no other: its links, mentions and numbers."""

import html
import re
from typing import Any

import numpy as np

from reliefbench.models.features.corpus import as_strings
from reliefbench.models.features.scripts import marks, standard

_LINK = re.compile(r"https?:\S*")
_MENTION = re.compile(r"@\w+", re.ASCII)
_DIGIT = re.compile(r"\d")
_HASHTAG = re.compile(r"#\w+")
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def masked(texts: Any) -> np.ndarray:
    """Texts with one word for every link and for every mention, one digit for all, and hashtags as words.

    Examples
    --------
    >>> masked(["@aid 17 hurt #PrayForTown"])[0].split()
    ['@', '00', 'hurt', '#', 'Pray', 'For', 'Town']
    """
    punctuation = re.compile(rf"[^\w\s{marks()}]")

    def mask(text: str) -> str:
        text = standard(html.unescape(text))
        text = _LINK.sub(" _link ", text)
        text = _MENTION.sub("@", text)
        text = _HASHTAG.sub(lambda hashtag: _CAMEL_CASE_BOUNDARY.sub(" ", hashtag[0]), text)
        text = _DIGIT.sub("0", text)
        return punctuation.sub(r" \g<0> ", text)

    return np.array([mask(text) for text in as_strings(texts)], object)
