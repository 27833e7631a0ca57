"""How a codebook's words and descriptions become log-odds.

A word is strong evidence, and works in any language. A description ranks the messages, and decides for a
label that has no words. Nothing here depends on the other messages of an inbox.
"""

from collections.abc import Sequence

import numpy as np

from reliefbench.models.codes import Code

_WORDS_IN_A_WORDING = 10

# Yes/no labels.
_WORD_LOG_ODDS = 4.0  # for a label's first word in a message
_NO_WORD_LOG_ODDS = -2.5
_USUAL_SIMILARITY = 0.25  # of a message to a description that is not about it
_LOG_ODDS_PER_SIMILARITY = 6.0
_DESCRIBED_SIMILARITY = 0.4  # from which a label with no words is a yes
_FURTHER_WORDS = 0.15  # what each doubling of the matches adds, as a share of the first

# Classes.
_CLASS_WORD_LOGIT = 3.0
_CLASS_LOGIT_PER_SIMILARITY = 10.0
_TIE_BREAK = 0.01


def wording(code: Code) -> str:
    """The text whose vector stands for a code: its description, or else its name and first words."""
    name = code.label.replace("_", " ")
    return code.description or ", ".join([name, *code.words[:_WORDS_IN_A_WORDING]])


def yes_no_logits(codes: Sequence[Code], counts: np.ndarray, similarity: np.ndarray | None) -> np.ndarray:
    """The log-odds of each yes/no label for each message.

    Parameters
    ----------
    codes : The labels.
    counts : For each message and label, how many times the label's words occur in the message.
    similarity : For each message and label, the cosine to its `wording`. None if there is no encoder.
    """
    from_words = _NO_WORD_LOG_ODDS + _WORD_LOG_ODDS * _word_evidence(counts)
    if similarity is None:
        return from_words
    has_words = np.array([bool(code.words) for code in codes])
    with_words = from_words + _LOG_ODDS_PER_SIMILARITY * (similarity - _USUAL_SIMILARITY)
    without_words = _CLASS_LOGIT_PER_SIMILARITY * (similarity - _DESCRIBED_SIMILARITY)
    return np.where(has_words, with_words, without_words)


def class_logits(codes: Sequence[Code], counts: np.ndarray, similarity: np.ndarray | None) -> np.ndarray:
    """The logit of each class for each message. The parameters are those of `yes_no_logits`.

    Between classes whose words match equally, the more urgent wins. A message that matches nothing goes to
    a class with no words, such as "other", or else to the least urgent.
    """
    least_urgent_first = sorted(range(len(codes)), key=lambda column: (codes[column].priority, -column))
    urgency = np.argsort(least_urgent_first) / len(codes)
    has_words = np.array([bool(code.words) for code in codes])
    tie_break = np.where(counts > 0, urgency, ~has_words - urgency)
    logits = _CLASS_WORD_LOGIT * _word_evidence(counts) + _TIE_BREAK * tie_break
    if similarity is None:
        return logits
    is_catch_all = np.array([not code.words and not code.description for code in codes])
    return logits + _CLASS_LOGIT_PER_SIMILARITY * np.where(is_catch_all, _DESCRIBED_SIMILARITY, similarity)


def _word_evidence(counts: np.ndarray) -> np.ndarray:
    return (counts > 0) + _FURTHER_WORDS * np.log2(np.maximum(counts, 1))
