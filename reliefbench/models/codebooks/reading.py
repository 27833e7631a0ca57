"""What is worked out about a batch of messages once, for all that then scores them."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from reliefbench.models.codebooks.comprehension import comprehension, is_surely_understood
from reliefbench.models.codebooks.stems import Stems, plain_spellings

# Common words of Haitian Creole, Tagalog and Swahili. A name or a loanword can make such a message seem
# understood. One of the first words shows that it is not, and so do two of the others.
_TELLING_WORDS = (
    "mwen moun genyen bezwen tanpri paske anpil mga kailangan hatuna tafadhali tunahitaji nahitaji"
)
_COMMON_WORDS = "nou gen nan pou ak nap poko kote kay dlo manje ang ng namin wala kwa wangu yetu hakuna watu"
_OF_UNKNOWN_LANGUAGES = [
    tuple(f'"{word}"' for word in words.split()) for words in (_TELLING_WORDS, _COMMON_WORDS)
]


class Reading:
    """Some messages, with their vectors if there is an encoder.

    Attributes
    ----------
    comprehension : How far the encoder understands each, from 0 to 1. It is 0 for one with no word.
    is_understood : Whether it does so fully, in a language that it knows. If not, a codebook's words decide.
    may_overrule_words : Whether it does so surely enough to deny a label whose word is there.
    """

    def __init__(self, texts: Sequence[str], vectors: np.ndarray | None) -> None:
        self.texts = texts
        self.vectors = vectors
        self.spellings = plain_spellings(texts)
        self._counts: dict[tuple[str, ...], np.ndarray] = {}
        self.comprehension = np.zeros(len(texts))
        self.is_understood = self.may_overrule_words = np.zeros(len(texts), bool)
        if vectors is not None:
            self.comprehension = self.has_a_word * comprehension(vectors)
            may_be_known = (self.counts(_OF_UNKNOWN_LANGUAGES) < [1, 2]).all(axis=1)
            self.is_understood = may_be_known & (self.comprehension == 1)
            self.may_overrule_words = self.is_understood & is_surely_understood(vectors)

    @cached_property
    def has_a_word(self) -> np.ndarray:
        return np.array([spelling != " " for spelling in self.spellings.to_pylist()], bool)

    @cached_property
    def doubled_lengths(self) -> np.ndarray:
        """How many times each message's length doubles that of a usual text message, from -2 to 2."""
        lengths = np.array([len(text.strip()) for text in self.texts])
        return np.log2(np.clip(lengths / 80, 1 / 4, 4))

    def counts(self, word_lists: Sequence[tuple[str, ...]]) -> np.ndarray:
        """For each message and list of words, how many times those words occur."""
        for words in word_lists:
            if words not in self._counts:
                self._counts[words] = stems_of(words).counts(self.spellings)
        return np.column_stack([self._counts[words] for words in word_lists])

    def cosines(self, other_vectors: np.ndarray) -> np.ndarray:
        assert self.vectors is not None
        # Products of half-precision numbers add up exactly in double precision, whatever the batch.
        return self.vectors.astype(np.float64) @ other_vectors.T.astype(np.float64)


@lru_cache(maxsize=500)
def stems_of(words: tuple[str, ...]) -> Stems:
    return Stems(words)


def encode(texts: Sequence[str] | np.ndarray) -> np.ndarray:
    """The text encoder's vectors. Outside English it cannot read capitals, so those are made small."""
    from reliefbench.models.encoders.vectors import encode_texts

    return encode_texts([text.lower() if _is_in_capitals(text) else text for text in texts])


def _is_in_capitals(text: str) -> bool:
    beginning = text[:60]
    return sum(map(str.isupper, beginning)) > sum(map(str.islower, beginning))
