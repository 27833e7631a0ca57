"""How a codebook's words, descriptions and examples, and what `needs` has learnt, become log-odds.

Where the encoder understands a message, its meaning and its words decide together. Elsewhere words decide,
exactly as filters would. Nothing here depends on the other messages of an inbox. The constants were chosen
on the Haiti messages of MDRM's training set, on CrisisLex's validation events and on synthetic feedback.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import log_softmax

from reliefbench.models.codebooks.entries import Code
from reliefbench.models.codebooks.meanings import USUAL_SIMILARITY, Resemblance
from reliefbench.models.codebooks.reading import Reading

_FURTHER_WORDS = 0.3  # for each doubling of the matches

# Yes/no labels where words decide. These are about the odds that filters have.
_WORD_LOG_ODDS = 1.5
_NO_WORD_LOG_ODDS = -3.5
_RANK_PER_SIMILARITY = 5.0
_RANK_FOR_ANOTHER_LABEL = 0.6  # someone who asks for one thing often needs another
_RANK_PER_DOUBLED_LENGTH = 0.4

# Yes/no labels where meaning decides too: the similarity to the description from which one is given.
_ENOUGH_WITH_A_WORD = 0.23
_DILUTION = 0.7  # log-odds for each doubling of the length, as a longer message resembles any one thing less
_ENOUGH_WITHOUT_ITS_WORDS = 0.45
_ENOUGH_IF_WORDLESS = 0.4
_EXAMPLE_DISCOUNT = 0.15  # the nearest of several messages is nearer than one description, by chance
_LOGIT_PER_SIMILARITY = 10.0
_SHARPNESS_OF_RIVALRY = 2.0
_LEAST_SHARE = 0.15  # of that rivalry, so that a large codebook gives a message few labels

# Examples overrule everything else for the messages that are this close to them.
_NEAR_AN_EXAMPLE = 0.75
_NEAR_A_COUNTER_EXAMPLE = 0.6
_LOGIT_PER_NEARNESS = 20.0

# Classes.
_CLASS_WORD_LOGIT = 3.0
_CATCH_ALL_LOGIT = 4.0
_LEAST_LEAD = 0.5  # of the class that the words decide on, over every other
_TIE_BREAK = 0.01

# For some labels' columns, the log-odds that `needs` has learnt.
Learnt = dict[int, np.ndarray]


def yes_no_logits(
    entries: Sequence[Code],
    reading: Reading,
    counts: np.ndarray,
    resemblance: Resemblance | None,
    learnt: Learnt,
) -> np.ndarray:
    """The log-odds of each yes/no label, whose words occur `counts` times. `resemblance` needs an encoder."""
    matches = counts > 0
    matches_another = matches.sum(axis=1, keepdims=True) > matches
    rank = _further_words(counts) + _RANK_FOR_ANOTHER_LABEL * matches_another
    rank += _RANK_PER_DOUBLED_LENGTH * reading.doubled_lengths[:, None]
    logits = np.where(matches, _WORD_LOG_ODDS, _NO_WORD_LOG_ODDS) + rank
    words_decide = np.ones(counts.shape, bool)
    if resemblance:
        has_words = np.array([bool(code.words) for code in entries])
        words_decide = has_words & ~reading.is_understood[:, None]
        words_decide |= matches & ~_meaning_may_overrule(entries, reading)
        logits += _RANK_PER_SIMILARITY * (resemblance.description - USUAL_SIMILARITY)
        rank += _DILUTION * reading.doubled_lengths[:, None]
        logits = np.where(words_decide, logits, _by_meaning(resemblance, matches, has_words, rank))
    for column, log_odds in learnt.items():
        logits[:, column] = log_odds
    # The softplus keeps the order, and never lets a message cross 0.
    as_filters = np.where(matches, np.logaddexp(0, logits), -np.logaddexp(0, -logits))
    logits = np.where(words_decide, as_filters, logits)
    if resemblance:
        floor, ceiling = _limits(resemblance)
        logits = np.minimum(np.maximum(logits, floor), ceiling)
    return np.where(reading.has_a_word[:, None], logits, np.minimum(logits, _NO_WORD_LOG_ODDS))


def class_logits(
    entries: Sequence[Code],
    reading: Reading,
    counts: np.ndarray,
    resemblance: Resemblance | None,
    learnt: Learnt,
) -> np.ndarray:
    """The logit of each class for each message.

    Where words decide, a message with a word of some classes gets the most urgent of those. One that matches
    nothing and resembles nothing goes to a class with no words, such as "other", or else to the least urgent.
    """
    matches = counts > 0
    least_urgent_first = sorted(range(len(entries)), key=lambda column: (entries[column].priority, -column))
    urgency = np.argsort(least_urgent_first) / len(entries)
    has_words = np.array([bool(code.words) for code in entries])
    logits = _CLASS_WORD_LOGIT * matches + _further_words(counts)
    if resemblance:
        is_catch_all = [not (code.words or code.description or code.examples) for code in entries]
        logits += np.where(is_catch_all, _CATCH_ALL_LOGIT, resemblance.rivalry)
        for column, log_odds in learnt.items():
            logits[:, column] = _CATCH_ALL_LOGIT + log_odds
        floor, ceiling = _limits(resemblance)
        logits += np.maximum(floor, 0) + np.minimum(ceiling, 0)
    logits += _TIE_BREAK * np.where(matches, urgency, ~has_words - urgency)

    deciding = matches & ~_meaning_may_overrule(entries, reading)
    priorities = np.broadcast_to([float(code.priority) for code in entries], counts.shape)
    must_lead = deciding & (priorities == _highest(priorities, matches))
    lead = _highest(logits, must_lead) - _highest(logits, ~must_lead)
    return logits + np.where(must_lead, np.maximum(_LEAST_LEAD - lead, 0), 0)


def _meaning_may_overrule(entries: Sequence[Code], reading: Reading) -> np.ndarray:
    """A label that has only words, such as the names of places, has no meaning that could overrule them."""
    has_meaning = np.array([bool(code.description or code.examples) for code in entries])
    return np.asarray(reading.may_overrule_words[:, None] & has_meaning)


def _by_meaning(
    resemblance: Resemblance, matches: np.ndarray, has_words: np.ndarray, rank: np.ndarray
) -> np.ndarray:
    """A message must be close enough to a label and, without a word of it, not far closer to others."""
    closeness = np.maximum(resemblance.description, resemblance.example - _EXAMPLE_DISCOUNT)
    enough = np.where(has_words, _ENOUGH_WITHOUT_ITS_WORDS, _ENOUGH_IF_WORDLESS)
    log_shares = log_softmax(_SHARPNESS_OF_RIVALRY * resemblance.rivalry, axis=1)
    without_a_word = _LOGIT_PER_SIMILARITY * (closeness - enough)
    without_a_word = np.minimum(without_a_word, log_shares - np.log(_LEAST_SHARE))
    with_a_word = _LOGIT_PER_SIMILARITY * (closeness - _ENOUGH_WITH_A_WORD) + rank
    return np.where(matches, with_a_word, without_a_word)


def _limits(resemblance: Resemblance) -> tuple[np.ndarray, np.ndarray]:
    """The least log-odds that a near example allows, and the most that a nearer counter-example does."""
    description, example, counter_example, _ = resemblance
    is_near = (example > _NEAR_AN_EXAMPLE) & (example == example.max(axis=1, keepdims=True))
    floor = np.where(is_near, _LOGIT_PER_NEARNESS * (example - _NEAR_AN_EXAMPLE), -np.inf)
    nearest_for = np.maximum(np.maximum(description, example), _NEAR_A_COUNTER_EXAMPLE)
    lead = counter_example - nearest_for
    return floor, np.where(lead > 0, -_LOGIT_PER_NEARNESS * lead, np.inf)


def _highest(values: np.ndarray, among: np.ndarray) -> np.ndarray:
    return values.max(axis=1, where=among, initial=-np.inf, keepdims=True)


def _further_words(counts: np.ndarray) -> np.ndarray:
    return _FURTHER_WORDS * np.log2(np.maximum(counts, 1))
