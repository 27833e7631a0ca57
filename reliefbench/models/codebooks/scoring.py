"""How a codebook's words and descriptions become log-odds.

Words decide, exactly as filters would. A description ranks the messages on either side of that decision, and
decides only where there are no words to go by. Nothing here depends on the other messages of an inbox.
The constants were chosen on the Haiti messages of MDRM's training set and on CrisisLex's training events.
"""

from collections.abc import Sequence

import numpy as np

from reliefbench.models.codebooks.comprehension import comprehension
from reliefbench.models.codebooks.entries import Code

_WORDS_IN_A_WORDING = 10
_USUAL_SIMILARITY = 0.25  # of a message to a description that is not about it
_DESCRIBED_SIMILARITY = 0.4  # from which a description is enough
_LOGIT_PER_SIMILARITY = 10.0  # where a description decides
_FURTHER_WORDS = 0.3  # for each doubling of the matches

# Yes/no labels with words. These are about the odds that filters have, so labels need evidence to turn them.
_WORD_LOG_ODDS = 1.5
_NO_WORD_LOG_ODDS = -3.5
_RANK_PER_SIMILARITY = 5.0
_RANK_FOR_ANOTHER_LABEL = 0.6  # someone who asks for one thing often needs another
_RANK_PER_DOUBLED_LENGTH = 0.4
_USUAL_CHARACTERS = 80

# Classes.
_CLASS_WORD_LOGIT = 3.0
_LEAST_LEAD = 0.5  # of the class that the words decide on, over every other
_TIE_BREAK = 0.01


def wording(code: Code) -> str:
    """The text whose vector stands for a code: its description, or else its name and first words."""
    name = code.label.replace("_", " ")
    return code.description or ", ".join([name, *code.words[:_WORDS_IN_A_WORDING]])


def similarities(vectors: np.ndarray, code_vectors: np.ndarray) -> np.ndarray:
    """Each message's cosine to each code's `wording`, as far as the encoder understands the message.

    A message that it does not understand at all gets the usual similarity to every code, so that
    descriptions say nothing about it.
    """
    # Products of half-precision numbers add up exactly in double precision, whatever the batch.
    cosines = vectors.astype(np.float64) @ code_vectors.T.astype(np.float64)
    return _USUAL_SIMILARITY + comprehension(vectors)[:, None] * (cosines - _USUAL_SIMILARITY)


def yes_no_logits(
    entries: Sequence[Code], counts: np.ndarray, similarity: np.ndarray | None, lengths: np.ndarray
) -> np.ndarray:
    """The log-odds of each yes/no label for each message.

    Parameters
    ----------
    entries : The labels.
    counts : For each message and label, how many times the label's words occur in the message.
    similarity : The result of `similarities`, or None if there is no encoder.
    lengths : Each message's number of characters.
    """
    matches = counts > 0
    matches_another = matches.sum(axis=1, keepdims=True) > matches
    doublings = np.log2(np.clip(lengths / _USUAL_CHARACTERS, 1 / 4, 4))
    rank = _further_words(counts) + _RANK_FOR_ANOTHER_LABEL * matches_another
    rank += _RANK_PER_DOUBLED_LENGTH * doublings[:, None]
    if similarity is not None:
        rank += _RANK_PER_SIMILARITY * (similarity - _USUAL_SIMILARITY)
    # The softplus keeps the order, and never lets a rank carry a message across 0.
    above_zero = np.logaddexp(0, _WORD_LOG_ODDS + rank)
    below_zero = -np.logaddexp(0, -(_NO_WORD_LOG_ODDS + rank))
    by_words = np.where(matches, above_zero, below_zero)
    if similarity is None:
        return by_words
    has_words = np.array([bool(code.words) for code in entries])
    return np.where(has_words, by_words, _LOGIT_PER_SIMILARITY * (similarity - _DESCRIBED_SIMILARITY))


def class_logits(entries: Sequence[Code], counts: np.ndarray, similarity: np.ndarray | None) -> np.ndarray:
    """The logit of each class for each message. The parameters are those of `yes_no_logits`.

    A message with a word of some classes gets the most urgent of those. A message that matches nothing and
    resembles nothing goes to a class with no words, such as "other", or else to the least urgent.
    """
    matches = counts > 0
    least_urgent_first = sorted(range(len(entries)), key=lambda column: (entries[column].priority, -column))
    urgency = np.argsort(least_urgent_first) / len(entries)
    has_words = np.array([bool(code.words) for code in entries])
    logits = _CLASS_WORD_LOGIT * matches + _further_words(counts)
    logits += _TIE_BREAK * np.where(matches, urgency, ~has_words - urgency)
    if similarity is not None:
        is_catch_all = np.array([not code.words and not code.description for code in entries])
        logits += _LOGIT_PER_SIMILARITY * np.where(is_catch_all, _DESCRIBED_SIMILARITY, similarity)

    priorities = np.broadcast_to([float(code.priority) for code in entries], counts.shape)
    must_lead = matches & (priorities == _highest(priorities, matches))
    lead = _highest(logits, must_lead) - _highest(logits, ~must_lead)
    return logits + np.where(must_lead, np.maximum(_LEAST_LEAD - lead, 0), 0)


def _highest(values: np.ndarray, among: np.ndarray) -> np.ndarray:
    return values.max(axis=1, where=among, initial=-np.inf, keepdims=True)


def _further_words(counts: np.ndarray) -> np.ndarray:
    return _FURTHER_WORDS * np.log2(np.maximum(counts, 1))
