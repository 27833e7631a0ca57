"""Why a message got a label: the codebook's word or example that matched, or the words that weighed most.

To weigh words it asks the model itself, so that holds for any model that reads text.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from reliefbench.models.classifier import Classifier
from reliefbench.models.codebooks.adapted import log_odds_of
from reliefbench.models.codebooks.codebook import CodebookModel, codebook_model_of
from reliefbench.models.codebooks.meanings import wording
from reliefbench.models.codebooks.needs import THREAT, built_in_label, written_examples
from reliefbench.models.codebooks.reading import Reading, encode, stems_of
from reliefbench.models.codebooks.trained import BUILT_IN_WORDS
from reliefbench.models.features.scripts import UNSPACED, marks
from reliefbench.models.fit_arguments import as_inputs
from reliefbench.triage.batches import BATCH_CHARACTERS, label_in_batches
from reliefbench.triage.cutoffs import short_names

WORDS_SHOWN = 3
WORDS_TRIED = 200  # of a long text, the first
# A word that weighs less than this share of the heaviest is not shown. Alone, every word weighs something.
_SLIGHT = 0.1
_SLIGHT_ALONE = 0.5

# For a message's row and a score column, the reason in words.
_Reasons = dict[tuple[int, int], str]


class _Variants(NamedTuple):
    """A message's row and distinct words. `texts` has one to compare with, and then one for each word."""

    row: int
    words: list[str]
    texts: list[str]


def explanations(
    model: Classifier, texts: Sequence[str] | np.ndarray, asked: np.ndarray, is_threat: np.ndarray
) -> list[str]:
    """For each text, the words behind the answers that are `asked` about, and behind a threat to life.

    `asked` has a column for each of the task's: 1 to explain a yes, -1 to explain a no, or 0.
    """
    messages = as_inputs(texts)
    origin = codebook_model_of(model)
    threats = {}
    if origin:
        reasons = _codebook_reasons(model, origin, messages, asked)
        rows = np.flatnonzero(is_threat)
        matches = _matches(origin, messages[rows], BUILT_IN_WORDS[THREAT], _written(THREAT))
        threats = dict(zip(rows.tolist(), matches, strict=True))
    else:
        reasons = _heaviest_words(model, messages, asked)
    names = short_names(model.task_)
    explained = []
    for row, is_asked in enumerate(asked):
        columns = np.flatnonzero(is_asked).tolist()
        names_the_label = len(model.task_.targets) > 1 or len(columns) > 1 or row in threats
        phrases = [
            f"{names[column]}: {reasons[row, column]}" if names_the_label else reasons[row, column]
            for column in columns
            if reasons.get((row, column))
        ]
        if row in threats:
            phrases.insert(0, f"threat to life: {threats[row]}")
        explained.append("; ".join(phrases))
    return explained


def _codebook_reasons(
    model: Classifier, origin: CodebookModel, messages: np.ndarray, asked: np.ndarray
) -> _Reasons:
    """What matched in the codebook or, where only people's labels explain a yes, what they taught."""
    is_unexplained = asked > 0
    is_from_codebook = origin.task_.indicators(label_in_batches(origin, messages)[0])
    reasons: _Reasons = {}
    for own_column, (name, code) in enumerate(zip(origin.task_.columns, origin.entries, strict=True)):
        column = model.task_.columns.index(name)
        rows = np.flatnonzero(is_unexplained[:, column] & is_from_codebook[:, own_column])
        examples = [*code.examples, *_written(built_in_label(code))]
        if code.description or code.words:
            examples.append(wording(code))
        matches = _matches(origin, messages[rows], tuple(code.words), examples)
        reasons |= {(row, column): match for row, match in zip(rows.tolist(), matches, strict=True)}
        is_unexplained[rows, column] = False
    if model is not origin:
        for place, words in _heaviest_words(model, messages, is_unexplained.astype(int)).items():
            reasons[place] = f"learnt from your labels ({words})" if words else "learnt from your labels"
    return reasons


def _matches(
    origin: CodebookModel, messages: np.ndarray, words: tuple[str, ...], examples: list[str]
) -> list[str]:
    """For each message, the words that are in it or, if there are none, the nearest of the examples."""
    reading = Reading(messages.tolist(), None if origin.words_only else encode(messages))
    matches = [", ".join(found[:WORDS_SHOWN]) for found in stems_of(words).found(reading.spellings)]
    if origin.words_only or not examples or all(matches):
        return [match or "nothing else matched" for match in matches]
    nearest = reading.cosines(encode(examples)).argmax(axis=1)
    return [match or f'resembles "{examples[row]}"' for match, row in zip(matches, nearest, strict=True)]


def _written(label: str | None) -> list[str]:
    return [example.text for example in written_examples() if label in example.labels and example.is_english]


def _heaviest_words(model: Classifier, texts: np.ndarray, asked: np.ndarray) -> _Reasons:
    """A word weighs what the score loses without it.

    An encoder would have to read the whole message again for each word. So there a word weighs what it
    scores alone, which is worked out once for all the messages that have it.
    """
    is_alone = model.encoder_name is not None
    reasons: _Reasons = {}
    for batch in _batches(texts, np.flatnonzero(asked.any(axis=1)).tolist(), is_alone):
        all_texts = as_inputs(chain.from_iterable(variants.texts for variants in batch))
        places, distinct_texts = pd.factorize(all_texts)
        log_odds = _log_odds(model, list(distinct_texts))[places]
        ends = np.cumsum([len(variants.texts) for variants in batch])
        for (row, words, _), own_log_odds in zip(batch, np.split(log_odds, ends[:-1]), strict=True):
            gains = own_log_odds[1:] - own_log_odds[0]
            weights = (gains if is_alone else -gains) * asked[row]
            for column in np.flatnonzero(asked[row]).tolist():
                heaviest = _heaviest(words, weights[:, column], _SLIGHT_ALONE if is_alone else _SLIGHT)
                reasons[row, column] = ", ".join(heaviest)
    return reasons


def _heaviest(words: list[str], weights: np.ndarray, slight: float) -> list[str]:
    least = max(1e-6, slight * weights.max(initial=0))
    top = np.argsort(-weights, kind="stable")[:WORDS_SHOWN]
    return [words[position] for position in top if weights[position] > least]


def _batches(texts: np.ndarray, rows: list[int], is_alone: bool) -> Iterator[list[_Variants]]:
    batch: list[_Variants] = []
    characters = 0
    for row in rows:
        batch.append(_variants(row, texts[row], is_alone))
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


def _variants(row: int, text: str, is_alone: bool) -> _Variants:
    """No text and then each word alone, or else the whole text and then it without each word."""
    pieces = _word_pattern().split(text)  # every second piece is a word
    places_of_word: dict[str, list[int]] = {}
    for place in range(1, len(pieces), 2):
        places_of_word.setdefault(pieces[place].casefold(), []).append(place)
    tried_places = list(places_of_word.values())[:WORDS_TRIED]
    words = [pieces[places[0]] for places in tried_places]
    if is_alone:
        return _Variants(row, words, ["", *(word.lower() for word in words)])
    texts = [text]
    for places in tried_places:
        kept = pieces.copy()
        for place in places:
            kept[place] = " "
        texts.append("".join(kept))
    return _Variants(row, words, texts)


@cache
def _word_pattern() -> re.Pattern[str]:
    """A link, a word or, in a script without spaces, a letter."""
    spaced = rf"[^\W{UNSPACED}]"
    return re.compile(
        rf"(https?://\S+|[#@]?{spaced}(?:{spaced}|[{marks()}]|['\u2019](?=\w))*|\w[{marks()}]*)"
    )
