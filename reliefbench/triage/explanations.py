"""The words that weighed most: those without which a label's score falls furthest.

It asks the model itself, with one word left out at a time, so it holds for any model that reads text.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from reliefbench.models.adapted import log_odds_of
from reliefbench.models.classifier import Classifier
from reliefbench.models.features.scripts import UNSPACED, marks
from reliefbench.models.fit_arguments import as_inputs
from reliefbench.triage.cutoffs import short_names

WORDS_SHOWN = 3
WORDS_TRIED = 200  # of a long text, the first
_CHARACTERS_AT_ONCE = 1_000_000
_SLIGHT = 0.1  # a word that weighs less than this share of the heaviest is not shown


def explanations(model: Classifier, texts: Sequence[str], asked: np.ndarray) -> list[str]:
    """For each text the words behind the columns that are `asked` for it: 1 for a yes, -1 for a no."""
    names, named = short_names(model.task_), len(model.task_.targets) > 1
    explained = [""] * len(texts)
    for row, words, falls in _falls(model, texts, np.flatnonzero(asked.any(axis=1))):
        columns, parts = np.flatnonzero(asked[row]), []
        for column in columns:
            weights = falls[:, column] * asked[row, column]
            least = max(1e-6, _SLIGHT * weights.max(initial=0))
            if top := [
                words[i] for i in np.argsort(-weights, kind="stable")[:WORDS_SHOWN] if weights[i] > least
            ]:
                parts.append(f"{names[column]}: " * (named or len(columns) > 1) + ", ".join(top))
        explained[row] = "; ".join(parts)
    return explained


def _falls(
    model: Classifier, texts: Sequence[str], rows: np.ndarray
) -> Iterator[tuple[int, list[str], np.ndarray]]:
    """Each row's words, and for each of them how far every column's log-odds fall without it."""
    waiting: list[tuple[int, list[str], int]] = []
    versions: list[str] = []
    size = 0
    for row in rows:
        words, shorter = _without_each(texts[row])
        waiting.append((row, words, len(versions)))
        versions += [texts[row], *shorter]
        size += len(texts[row]) * len(words)
        if size > _CHARACTERS_AT_ONCE or row == rows[-1]:
            odds = _log_odds(model, as_inputs(versions))
            for one, its_words, start in waiting:
                yield one, its_words, odds[start] - odds[start + 1 : start + 1 + len(its_words)]
            waiting, versions, size = [], [], 0


def _log_odds(model: Classifier, texts: np.ndarray) -> np.ndarray:
    """A class's are against its best rival, so that they still move where its probability rounds to 1."""
    odds = log_odds_of(model, model.label(texts)[1])
    for span in model.task_.spans() if model.task_.multiclass else ():
        two = np.sort(odds[:, span])[:, -2:]
        odds[:, span] -= np.where(odds[:, span] == two[:, -1:], two[:, :1], two[:, -1:])
    return odds


def _without_each(text: str) -> tuple[list[str], list[str]]:
    """A text's distinct words, and the text with each of them gone wherever it stands."""
    pieces = _word().split(text)
    places: dict[str, list[int]] = {}
    for place in range(1, len(pieces), 2):
        places.setdefault(pieces[place].casefold(), []).append(place)
    words, shorter = [], []
    for own in list(places.values())[:WORDS_TRIED]:
        kept = pieces.copy()
        for place in own:
            kept[place] = " "
        words.append(pieces[own[0]])
        shorter.append("".join(kept))
    return words, shorter


@cache
def _word() -> re.Pattern[str]:
    """A link, a word or, in a script without spaces, a letter."""
    spaced = rf"[^\W{UNSPACED}]"
    return re.compile(
        rf"(https?://\S+|[#@]?{spaced}(?:{spaced}|[{marks()}]|['\u2019](?=\w))*|\w[{marks()}]*)"
    )
