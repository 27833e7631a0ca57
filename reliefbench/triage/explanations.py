"""The words that weighed most: those without which a label's score falls furthest.

It asks the model itself, with one word left out at a time, so it holds for any model that reads text.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from reliefbench.models.adapted import log_odds_of
from reliefbench.models.classifier import Classifier
from reliefbench.models.features.scripts import UNSPACED, marks
from reliefbench.triage.batches import BATCH_CHARACTERS, label_in_batches
from reliefbench.triage.cutoffs import short_names

WORDS_SHOWN = 3
WORDS_TRIED = 200  # of a long text, the first
_SLIGHT = 0.1  # a word that weighs less than this share of the heaviest is not shown


class _Variants(NamedTuple):
    """A message's row and distinct words. `texts` has the whole message, and then it without each word."""

    row: int
    words: list[str]
    texts: list[str]


def explanations(model: Classifier, texts: Sequence[str], asked: np.ndarray) -> list[str]:
    """For each text, the words behind the answers that are asked about.

    Parameters
    ----------
    model : A model that reads text.
    texts : The messages.
    asked : For each text and each of the task's columns: 1 to explain a yes, -1 to explain a no, or 0.

    Examples
    --------
    >>> explanations(model, ["We need clean water"], np.array([[1, 0]]))  # doctest: +SKIP
    ['water: water, clean']
    """
    names = short_names(model.task_)
    explained = [""] * len(texts)
    for batch in _batches(texts, np.flatnonzero(asked.any(axis=1))):
        log_odds = _log_odds(model, list(chain.from_iterable(variants.texts for variants in batch)))
        ends = np.cumsum([len(variants.texts) for variants in batch])
        for (row, words, _), own_log_odds in zip(batch, np.split(log_odds, ends[:-1]), strict=True):
            falls = own_log_odds[0] - own_log_odds[1:]
            columns = np.flatnonzero(asked[row])
            names_the_label = len(model.task_.targets) > 1 or len(columns) > 1
            phrases = []
            for column in columns:
                heaviest = ", ".join(_heaviest(words, falls[:, column] * asked[row, column]))
                if heaviest:
                    phrases.append(f"{names[column]}: {heaviest}" if names_the_label else heaviest)
            explained[row] = "; ".join(phrases)
    return explained


def _heaviest(words: list[str], weights: np.ndarray) -> list[str]:
    least = max(1e-6, _SLIGHT * weights.max(initial=0))
    top = np.argsort(-weights, kind="stable")[:WORDS_SHOWN]
    return [words[position] for position in top if weights[position] > least]


def _batches(texts: Sequence[str], rows: np.ndarray) -> Iterator[list[_Variants]]:
    batch: list[_Variants] = []
    characters = 0
    for row in rows:
        batch.append(_variants(row, texts[row]))
        characters += sum(map(len, batch[-1].texts))
        if characters > BATCH_CHARACTERS:
            yield batch
            batch = []
            characters = 0
    if batch:
        yield batch


def _log_odds(model: Classifier, texts: list[str]) -> np.ndarray:
    """A class's are against its best rival, so that they still move where its probability rounds to 1."""
    _, scores = label_in_batches(model, texts)
    log_odds = log_odds_of(model, scores)
    if model.task_.multiclass:
        for span in model.task_.spans():
            best_two = np.sort(log_odds[:, span])[:, -2:]
            second = best_two[:, :1]
            best = best_two[:, -1:]
            log_odds[:, span] -= np.where(log_odds[:, span] == best, second, best)
    return log_odds


def _variants(row: int, text: str) -> _Variants:
    pieces = _word_pattern().split(text)  # every second piece is a word
    places_of_word: dict[str, list[int]] = {}
    for place in range(1, len(pieces), 2):
        places_of_word.setdefault(pieces[place].casefold(), []).append(place)
    variants = _Variants(row, [], [text])
    for places in list(places_of_word.values())[:WORDS_TRIED]:
        kept = pieces.copy()
        for place in places:
            kept[place] = " "
        variants.words.append(pieces[places[0]])
        variants.texts.append("".join(kept))
    return variants


@cache
def _word_pattern() -> re.Pattern[str]:
    """A link, a word or, in a script without spaces, a letter."""
    spaced = rf"[^\W{UNSPACED}]"
    return re.compile(
        rf"(https?://\S+|[#@]?{spaced}(?:{spaced}|[{marks()}]|['\u2019](?=\w))*|\w[{marks()}]*)"
    )
