"""What a saved model says of itself, so that its file stands alone. It holds no text of a message."""

import hashlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# Wider than `studies.retweets`, whose rule decides a study's examples and so cannot change: a sheet's
# texts may come back with other punctuation, and a retweet of a retweet is no new message either.
_NOT_WORDING = r"https?://\S*|www\.\S+|@\w+|\b(rt|via)\b|[^\pL\pM\pN]"


@dataclass(frozen=True)
class HeldOut:
    """Labels, and scores from a fit that did not see them. `about` says which examples they are."""

    about: str
    codes: np.ndarray
    scores: np.ndarray


@dataclass(frozen=True)
class Card:
    """A file of format 1, and a model that was fitted from Python, have the empty one."""

    name: str = ""
    release: str = ""  # that wrote the file
    # Each source's `about`, `licence`, `citation` and `synthetic`.
    data: list[dict[str, Any]] = field(default_factory=list)
    # What the training tables call their inputs, and their labels.
    input_columns: list[str] = field(default_factory=list)
    label_columns: list[str] = field(default_factory=list)
    # The number of training examples, and of those with each of the task's `columns`.
    examples: int = 0
    positives: dict[str, int] = field(default_factory=dict)
    metric: str = ""
    # A sentence for each held-out figure.
    figures: list[str] = field(default_factory=list)
    # For cut-offs, with those that are most like new messages first.
    held_out: list[HeldOut] = field(default_factory=list)
    # The sorted digests of the texts that it has learnt from.
    seen: np.ndarray = field(default_factory=lambda: np.empty(0, np.uint64))
    # For each adaptation the SHA-256 of its `parent` and of its `sheets`, and its number of `labels`.
    adaptations: list[dict[str, Any]] = field(default_factory=list)

    @property
    def synthetic(self) -> bool:
        return any(source["synthetic"] for source in self.data)


def card_of(model: Any) -> Card:
    return model.card_ or Card()


def digests(texts: Any) -> np.ndarray:
    """A number for each text, which its retweets share, and copies in another case or punctuation."""
    lower = pc.utf8_lower(pa.array(texts, pa.large_string()))
    letters = pc.replace_substring_regex(lower, _NOT_WORDING, "").cast(pa.large_binary()).to_pylist()
    return np.frombuffer(b"".join(hashlib.blake2b(one, digest_size=8).digest() for one in letters), "<u8")
