"""Choosing the messages that are most worth labelling. It works on arrays, and reads no file."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import expit
from sklearn.preprocessing import normalize

from reliefbench import duplicates
from reliefbench.errors import ReliefbenchError
from reliefbench.models.card import card_of
from reliefbench.models.classifier import Classifier
from reliefbench.models.codebooks.adapted import log_odds_of, term_features
from reliefbench.models.features.corpus import Corpus
from reliefbench.models.features.text import TextFeatures
from reliefbench.models.fit_arguments import as_inputs
from reliefbench.triage.batches import label_in_batches
from reliefbench.triage.photos import input_digests

# Of a larger inbox, a random sample is scored: its most uncertain rows teach as much.
_MOST_SCORED = {"text": 10_000, "image": 2_000}
_MOST_COMPARED = 2_000
_CHARACTERS_COMPARED = 1_000  # of a long text, the first
_ONE_RANDOM_IN = 3


def choose(
    model: Classifier, texts: np.ndarray, count: int, seed: int, labelled: Sequence[str] = ()
) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the texts to label next, in order, and for each whether it was drawn at random.

    Every third is drawn at random, so that someone who stops early still gives a fair sample. The others
    stand for as many as possible of the texts that the model is unsure of. No two are near-duplicates, and
    none is one of a `labelled` or a learnt text, so there may be fewer than `count`. `texts` may be the paths
    of photos, of which only exact copies are duplicates.
    """
    candidates = _candidates(model, texts, seed, labelled)
    count = min(count, len(candidates))
    if count == 0:
        return np.empty(0, int), np.empty(0, bool)

    random_count = math.ceil(count / _ONE_RANDOM_IN)
    uncertainty = _uncertainty(model, texts[candidates])
    most_uncertain_first = random_count + np.argsort(-uncertainty[random_count:], kind="stable")
    shortlist = np.append(np.arange(random_count), most_uncertain_first)[: max(_MOST_COMPARED, count)]
    similarity = _similarity(model, texts[candidates[shortlist]])
    picks = _cover(similarity, uncertainty[shortlist], count, random_count)

    is_random = np.arange(count) % _ONE_RANDOM_IN == 0
    in_order = np.empty(count, int)
    in_order[is_random] = picks[:random_count]
    in_order[~is_random] = picks[random_count:]
    return candidates[shortlist[in_order]], is_random


def _candidates(model: Classifier, texts: np.ndarray, seed: int, labelled: Sequence[str]) -> np.ndarray:
    """The positions of the new messages in a random order, with one of each group of near-duplicates."""
    digests = input_digests(model, texts)
    distinct = np.sort(np.unique(digests, return_index=True)[1])
    is_learnt = np.isin(digests[distinct], card_of(model).seen)
    is_done = is_learnt | np.isin(digests[distinct], input_digests(model, [*labelled, ""]))
    sample = np.random.default_rng(seed).permutation(distinct[~is_done])[: _MOST_SCORED[model.task_.input]]
    if model.task_.input == "image":
        return sample

    done = [*labelled, *texts[distinct[is_learnt]]]
    first_of_group = duplicates.groups([*done, *texts[sample]])[len(done) :]
    return sample[first_of_group == len(done) + np.arange(len(sample))]


def _uncertainty(model: Classifier, texts: np.ndarray) -> np.ndarray:
    """From 0 for a text whose labels are all clear, up by 1 for each target that is a toss-up."""
    task = model.task_
    _, scores = label_in_batches(model, texts)
    log_odds = log_odds_of(model, scores)
    if not task.multiclass:
        return 2 * expit(-abs(log_odds)).sum(axis=1)
    uncertainty = np.zeros(len(texts))
    for span in task.spans():
        best_two = np.sort(log_odds[:, span])[:, -2:]
        uncertainty += 2 * expit(best_two[:, 0] - best_two[:, -1])
    return uncertainty


def _similarity(model: Classifier, inputs: np.ndarray) -> np.ndarray:
    """From 0 to 1 for each pair, by the words and pieces of words that they share, and by their vectors."""
    views = []
    if model.task_.input == "text":
        corpus = Corpus(as_inputs(text[:_CHARACTERS_COMPARED] for text in inputs))
        views.append(np.mean([_shared_terms(features, corpus) for features in term_features()], axis=0))
    if model.encoder_name:
        vectors = model.vectors(inputs)
        # The inputs of one event all point much the same way, which says nothing about any pair.
        centred = normalize(vectors - vectors.mean(axis=0))
        views.append(np.maximum(centred @ centred.T, 0))
    similarity = np.mean(views, axis=0) if views else np.zeros((len(inputs), len(inputs)))
    np.fill_diagonal(similarity, 1)
    return similarity


def _shared_terms(features: TextFeatures, corpus: Corpus) -> np.ndarray:
    try:
        matrix = features.fit_transform(corpus).astype(np.float32)
    except ReliefbenchError:  # no message has a word, as when only emoji are left
        return np.zeros((len(corpus), len(corpus)), np.float32)
    return (matrix @ matrix.T).toarray()


def _cover(similarity: np.ndarray, uncertainty: np.ndarray, count: int, random_count: int) -> list[int]:
    """Take the first `random_count` rows, and then add picks until there are `count`.

    Each is the row most similar to the uncertain rows that no pick resembles yet (facility location).
    """
    picks = list(range(random_count))
    covered = similarity[:random_count].max(axis=0)
    gains = np.full(len(uncertainty), np.inf)
    gains[picks] = -1
    while len(picks) < count:
        # A gain can only fall, so the best is found once it stays the best after being worked out anew.
        row = int(gains.argmax())
        gains[row] = (np.maximum(similarity[row] - covered, 0) * uncertainty).sum()
        if row == gains.argmax():
            picks.append(row)
            gains[row] = -1
            covered = np.maximum(covered, similarity[row])
    return picks
