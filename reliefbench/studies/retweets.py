"""Telling the copies of one message."""

import re

_NOT_WORDING = re.compile(r"^rt\s|https?://\S+|@\w+:?")


def wording(text: str) -> str:
    """What a message and its retweets share: its words, less links, mentions, a leading RT and case."""
    return " ".join(_NOT_WORDING.sub(" ", text.lower()).split())
