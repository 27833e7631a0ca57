"""Finding the word or two on which a label rests.

A prior that is the same for every term spreads such a word's weight over all the words around it. Then
"water" counts for little in a long message, and a hundred corrections do not teach it.
"""

import numpy as np
from scipy import sparse

from reliefbench.models.codebooks.example_weights import WeightedExamples

# These were chosen on the Haiti messages of MDRM's training set.
_PRIOR = 0.7  # the standard deviation for a term that the yeses have e times as often as the noes
_SLIGHT_PRIOR = 0.01
_ASSUMED_NOES = 3
# A term that only a few of the yeses have is no keyword.
_FEW_MESSAGES = 1.5
_FEW_OF_THE_YESES = 0.15


def find_keywords(presence: sparse.csc_array, examples: WeightedExamples) -> tuple[np.ndarray, np.ndarray]:
    """The terms that best set some label's yeses apart, and the deviation of their priors in each column."""
    candidates = np.flatnonzero(presence.sum(axis=0) > 1)
    presence = presence[:, candidates]
    is_yes = examples.is_yes
    is_no = (examples.weights > 0) * (1 - examples.targets)
    yes_count = is_yes.sum(axis=0)
    observed = presence.T @ is_yes.astype(float)
    # With few noes, a term is taken to be about as common in them as in the yeses.
    assumed = _ASSUMED_NOES * observed / np.maximum(yes_count, 1)
    expected = yes_count * (presence.T @ is_no + assumed) / (is_no.sum(axis=0) + _ASSUMED_NOES)
    smoothing = _FEW_MESSAGES + _FEW_OF_THE_YESES * yes_count
    log_ratio = np.maximum(np.log((observed + smoothing) / (expected + smoothing)), 0)
    # A long message has many weak terms, which must not add up to a keyword.
    share_of_best = log_ratio / log_ratio.max(axis=0, initial=1e-9)
    priors = _PRIOR * log_ratio**2 * share_of_best**4
    is_keyword = priors.max(axis=1) > _SLIGHT_PRIOR
    return candidates[is_keyword], priors[is_keyword]
