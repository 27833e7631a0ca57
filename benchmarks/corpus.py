"""Synthetic messages of any number, with MDRM's length and number of labels."""

import numpy as np
import pandas as pd

LABELS = [f"label_{number}" for number in range(33)]
_SYLLABLES = [consonant + vowel for consonant in "bcdfghjklmnprstvw" for vowel in "aeiou"]
_WORDS = 2_000_000


def _word(rank: int) -> str:
    more, last = divmod(rank, len(_SYLLABLES))
    return (_word(more) if more else "") + _SYLLABLES[last]


def messages(count: int) -> pd.DataFrame:
    """Words follow Zipf's law, so the vocabulary keeps growing, as Heaps's law says of real text."""
    random = np.random.default_rng(42)
    lengths = np.clip(random.lognormal(3, 0.55, count), 3, 400).astype(int)
    weights = (np.arange(_WORDS) + 8.0) ** -1.35
    ranks = random.choice(_WORDS, lengths.sum(), p=weights / weights.sum())
    starts = np.cumsum(lengths) - lengths
    labels = random.random((count, len(LABELS))) < np.geomspace(0.35, 0.005, len(LABELS))
    for position, column in enumerate(labels.T):  # most positives hold one of their label's ten cue words
        rows = np.flatnonzero(column & (random.random(count) < 0.75))
        ranks[starts[rows] + random.integers(lengths[rows])] = (
            300 + 10 * position + random.integers(10, size=len(rows))
        )
    distinct, places = np.unique(ranks, return_inverse=True)
    words = np.array([_word(rank) for rank in distinct.tolist()], dtype=object)[places]
    texts = [" ".join(some) for some in np.split(words, starts[1:])]
    return pd.DataFrame({"text": texts, **dict(zip(LABELS, labels.T.astype(np.int8), strict=True))})
