"""The one rule that says when two texts are near-duplicates.

A text's *wording* is its letters and digits in lower case, without links, mentions, "RT" and "via".
Two texts are near-duplicates if they have the same wording, or if the cosine between their wordings'
sets of character 5-grams is above 0.8. The rule reads those two texts alone, and needs no spaces
between words, so it holds in any script and for a collection that grows.

Comparing every pair would take quadratic time. MinHash therefore proposes pairs, and the rule decides
each. No false pair is ever reported. About 1 in 250 pairs at the very threshold is never proposed,
and practically none above a cosine of 0.85.
"""

import hashlib
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from scipy.sparse.csgraph import connected_components

THRESHOLD = 0.8
GRAM_LENGTH = 5
# `pairs` lists no more than it takes to give each text this many partners and to join its group.
ENOUGH_PARTNERS = 16

_NOT_CONTENT = r"https?://\S*|www\.\S+|@\w+|\b(rt|via)\b"
# The mark in 1.5, 2-3 or 1/2 is part of the wording. One before three digits, as in 1,500, only groups them.
_INSIDE_NUMBER = r"(\pN)[-.,:/\x{2013}\x{066B}](\pN\pN?(?:\PN|$))"
_SEPARATOR = "\N{DECIMAL SEPARATOR KEY SYMBOL}"
# Marks a bare link or mention, which only its exact copies match. No other wording has punctuation.
_VERBATIM = "#"

# A pair is proposed if all the hashes of any one band agree.
_BANDS = 48
_BAND_WIDTH = 5
# A pair above the threshold agrees in at least 64% of its hashes on average, give or take 3%.
_LEAST_AGREEMENT = 0.52
# Where many texts agree in a band, each is compared with this many, so that the time stays linear.
_NEIGHBOURS = 8
_CHARACTERS_AT_ONCE = 200_000
_ROWS_AT_ONCE = 20_000
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Pairs(NamedTuple):
    """Pairs of positions, with `first` below `second`, and the similarity of each pair."""

    first: np.ndarray
    second: np.ndarray
    similarity: np.ndarray


def digests(texts: Iterable[str]) -> np.ndarray:
    """A 64-bit number for each text, which all the texts with its wording share.

    Saved models store these numbers, so the number of an ordinary text must never change.

    >>> first, second, third = digests(["Send 1.5 t of rice", "RT @relief: send 1.5 t of rice!", "Send 15 t"])
    >>> bool(first == second), bool(first == third)
    (True, False)
    """
    return _digests_of(_wordings(texts))


def _digests_of(wordings: np.ndarray) -> np.ndarray:
    hashes = [hashlib.blake2b(wording.encode(), digest_size=8).digest() for wording in wordings]
    return np.frombuffer(b"".join(hashes), "<u8")


def text_digest(text: str) -> int:
    """A number that only the same text has. Letter case and spacing do not count, and all else does.

    A person's answer holds for the texts with this number. Desks and saved models store it.

    >>> [text_digest(text) == text_digest("Trapped?") for text in (" trapped? ", "Trapped!")]
    [True, False]
    """
    plain = " ".join(text.casefold().split())
    return int.from_bytes(hashlib.blake2b(plain.encode(), digest_size=8).digest(), signed=True)


def similarity(first: Iterable[str], second: Iterable[str]) -> np.ndarray:
    """The similarity, from 0 to 1, of each text in `first` to the text at its position in `second`.

    Two texts are near-duplicates if it is above `THRESHOLD`.

    >>> similarity(["Bridge down", "Bridge down"], ["BRIDGE DOWN!", "We need rice"]).tolist()
    [1.0, 0.0]
    """
    first_wordings = _wordings(first)
    second_wordings = _wordings(second)
    cosines = _cosines(first_wordings, second_wordings) * (
        _has_grams(first_wordings) & _has_grams(second_wordings)
    )
    return np.where(first_wordings == second_wordings, 1.0, cosines)


def groups(texts: Iterable[str]) -> np.ndarray:
    """For each text, the position of the first text in its group of near-duplicates.

    A group holds all the texts that a chain of near-duplicates joins, so no pair spans two groups.

    >>> groups(["The north bridge is down", "We need rice", "RT The north bridge is down now"]).tolist()
    [0, 1, 0]
    """
    _, wording_of, group_of_wording = _grouped_wordings(tuple(texts))
    return _first_positions(group_of_wording[wording_of])


def group_digests(texts: Iterable[str]) -> np.ndarray:
    """For each text, the least of the `digests` in its group. The order of the texts does not change it."""
    wordings, wording_of, group_of_wording = _grouped_wordings(tuple(texts))
    least = pd.Series(_digests_of(wordings)).groupby(group_of_wording).transform("min")
    return least.to_numpy()[wording_of]


@lru_cache(maxsize=1)  # `add` groups a table to choose its protocol, and then again to split it
def _grouped_wordings(texts: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct wordings, each text's position among them, and a number for each wording's group."""
    wording_of, wordings = pd.factorize(_wordings(texts))
    _, group_of_wording = _search(wordings, 0, _signatures(wordings))
    return wordings, wording_of, group_of_wording


def pairs(texts: Iterable[str]) -> Pairs:
    """The pairs of near-duplicates among some texts, in the order of their positions.

    Their number grows linearly, however many copies a message has. A text that repeats an earlier
    wording is paired with the first such text alone, which stands for it in all other pairs. A text with
    more than `ENOUGH_PARTNERS` near-duplicates may be listed with only some of them.

    >>> found = pairs(["The north bridge is down", "We need rice", "RT The north bridge is down now"])
    >>> found.first.tolist(), found.second.tolist()
    ([0], [2])
    """
    wording_of, wordings = pd.factorize(_wordings(texts))
    similar, _ = _search(wordings, ENOUGH_PARTNERS, _signatures(wordings))
    first_copy = _first_positions(wording_of)
    is_repeat = first_copy < np.arange(len(first_copy))
    originals = np.flatnonzero(~is_repeat)
    repeats = np.flatnonzero(is_repeat)

    first = np.concatenate([originals[similar.first], first_copy[repeats]])
    second = np.concatenate([originals[similar.second], repeats])
    similarities = np.concatenate([similar.similarity, np.ones(len(repeats))])
    order = np.lexsort((second, first))
    return Pairs(first[order], second[order], similarities[order])


class GrowingGroups:
    """The `groups` of a collection that grows. New texts are compared only with those that they may match.

    >>> collection = GrowingGroups()
    >>> collection.add(["The north bridge is down", "We need rice"])
    >>> collection.add(["RT The north bridge is down now"])
    >>> collection.firsts.tolist()
    [0, 1, 0]
    """

    def __init__(self) -> None:
        self.firsts = np.empty(0, int)
        self._number_of: dict[str, int] = {}  # of each distinct wording
        self._wording_of = np.empty(0, int)
        self._group_of = np.empty(0, int)
        self._signatures = np.empty((0, _BANDS * _BAND_WIDTH), np.uint8)

    def add(self, texts: Iterable[str]) -> None:
        """Add texts to the end. That may join groups which were apart."""
        known = len(self._number_of)
        numbers = [self._number_of.setdefault(wording, len(self._number_of)) for wording in _wordings(texts)]
        self._wording_of = np.append(self._wording_of, np.array(numbers, int))
        if len(self._number_of) > known:
            self._join_new_wordings(known)
        self.firsts = _first_positions(self._group_of[self._wording_of])

    def _join_new_wordings(self, known: int) -> None:
        wordings = np.array(list(self._number_of), object)
        new_signatures = _signatures(wordings[known:])
        may_match = np.zeros(known, bool)
        for band in range(_BANDS):
            may_match |= pd.Index(_buckets(self._signatures, band)).isin(_buckets(new_signatures, band))
        self._signatures = np.concatenate([self._signatures, new_signatures])

        compared = np.append(np.flatnonzero(may_match), np.arange(known, len(wordings)))
        _, group_of_compared = _search(wordings[compared], 0, self._signatures[compared])
        group_of = np.append(self._group_of, np.arange(known, len(wordings)))
        self._group_of = _joined(group_of, compared, compared[_first_positions(group_of_compared)])


def _first_positions(numbers: np.ndarray) -> np.ndarray:
    """For each number, the position at which it first appears."""
    _, firsts, inverse = np.unique(numbers, return_index=True, return_inverse=True)
    return firsts[inverse]


def _wordings(texts: Iterable[str]) -> np.ndarray:
    """A text with no letter or digit is known by its emoji, and one with no emoji either by all of it."""
    whole = pa.array((unicodedata.normalize("NFC", text) for text in texts), pa.large_string())
    lower = pc.utf8_lower(whole)
    for _ in range(2):  # matches cannot overlap, so one pass would miss the second dot of 1.2.3
        lower = pc.replace_substring_regex(lower, _INSIDE_NUMBER, rf"\1{_SEPARATOR}\2")
    letters = pc.replace_substring_regex(lower, rf"{_NOT_CONTENT}|[^\pL\pM\pN{_SEPARATOR}]", "")
    wordings = letters.to_numpy(zero_copy_only=False)

    is_wordless = pc.invert(pc.match_substring_regex(letters, r"[\pL\pN]"))
    emoji = pc.replace_substring_regex(lower.filter(is_wordless), rf"{_NOT_CONTENT}|[\pP\pZ\pM\s]", "")
    verbatim = pc.replace_substring_regex(
        whole.filter(is_wordless), r"(?s)^\s*(.*?\S)\s*$", rf"{_VERBATIM}\1"
    )
    symbols = pc.if_else(pc.equal(emoji, ""), pc.utf8_trim_whitespace(verbatim), emoji)
    wordings[is_wordless.to_numpy(zero_copy_only=False)] = symbols.to_numpy(zero_copy_only=False)
    return wordings


def _has_grams(wordings: np.ndarray) -> np.ndarray:
    return np.array([len(text) >= GRAM_LENGTH and not text.startswith(_VERBATIM) for text in wordings], bool)


def _search(wordings: np.ndarray, enough_partners: int, signatures: np.ndarray) -> tuple[Pairs, np.ndarray]:
    """The similar pairs among distinct wordings, and a number for each wording that its group shares.

    A proposed pair is passed over if it is in one group already, and both sides have enough partners.
    """
    count = len(wordings)
    searched = np.flatnonzero(_has_grams(wordings))
    signatures = signatures[searched]
    group_of = np.arange(count)
    partners = np.zeros(count, int)
    keys = np.empty(0, np.int64)  # first * count + second, sorted
    cosines = np.empty(0)
    for left, right in _proposals(signatures):
        first = searched[left]
        second = searched[right]
        wanted = group_of[first] != group_of[second]
        wanted |= np.minimum(partners[first], partners[second]) < enough_partners
        wanted[wanted] = ~_is_among(first[wanted] * count + second[wanted], keys)
        wanted[wanted] = _agreement(signatures, left[wanted], right[wanted]) >= _LEAST_AGREEMENT
        first = first[wanted]
        second = second[wanted]

        measured = _cosines(wordings[first], wordings[second])
        is_similar = measured > THRESHOLD
        if not is_similar.any():
            continue
        first = first[is_similar]
        second = second[is_similar]
        partners += np.bincount(np.concatenate([first, second]), minlength=count)
        group_of = _joined(group_of, first, second)
        keys = np.concatenate([keys, first * count + second])
        order = np.argsort(keys, kind="stable")
        keys = keys[order]
        cosines = np.concatenate([cosines, measured[is_similar]])[order]
    return Pairs(keys // count, keys % count, cosines), group_of


def _is_among(values: np.ndarray, sorted_values: np.ndarray) -> np.ndarray:
    return np.searchsorted(sorted_values, values, "right") > np.searchsorted(sorted_values, values, "left")


def _joined(group_of: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The groups once those of each pair are merged."""
    edges = (group_of[first], group_of[second])
    graph = sparse.coo_array((np.ones(len(first), bool), edges), shape=(len(group_of), len(group_of)))
    return connected_components(graph, directed=False)[1][group_of]


def _signatures(wordings: np.ndarray) -> np.ndarray:
    """For each wording, one byte of its least 5-gram under each of many hash functions (MinHash)."""
    multipliers = np.random.RandomState(42).randint(2**32, size=_BANDS * _BAND_WIDTH, dtype=np.uint32) | 1
    signatures = np.zeros((len(wordings), len(multipliers)), np.uint8)
    with_grams = np.flatnonzero(_has_grams(wordings))
    for batch in _batches_of_one_length(_lengths(wordings[with_grams])):
        grams = _gram_columns(wordings[with_grams[batch]])
        least = [(grams * multiplier).min(axis=0) for multiplier in multipliers]
        signatures[with_grams[batch]] = np.array(least).astype(np.uint8).T
    return signatures


def _batches_of_one_length(lengths: np.ndarray) -> Iterator[np.ndarray]:
    """The positions of texts in batches, of which none has a text twice as long as another."""
    by_length = np.argsort(lengths)
    doublings = np.flatnonzero(np.diff(np.log2(lengths[by_length]).astype(int))) + 1
    for alike in np.split(by_length, doublings):
        yield from (alike[batch] for batch in _batches(lengths[alike]))


def _gram_columns(wordings: np.ndarray) -> np.ndarray:
    """A column of 5-grams for each wording, whose minima vectorise. A short one repeats its last."""
    _, hashes = _grams(wordings)
    counts = _lengths(wordings) - GRAM_LENGTH + 1
    places = np.minimum(np.arange(counts.max())[:, None], counts - 1)
    return hashes[np.cumsum(counts) - counts + places]


def _proposals(signatures: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batches of pairs of rows that agree in a band, each with the lower row first."""
    for band in range(_BANDS):
        # Most rows are alone in their bucket, and need no sorting.
        crowded = np.flatnonzero(_is_repeated(_buckets(signatures, band)))
        order = crowded[np.argsort(_sort_keys(signatures[crowded], band), kind="stable")]
        buckets = _buckets(signatures[order], band)
        for distance in range(1, _NEIGHBOURS + 1):
            places = np.flatnonzero(buckets[:-distance] == buckets[distance:])
            if not len(places):
                break
            left = order[places]
            right = order[places + distance]
            yield np.minimum(left, right), np.maximum(left, right)


def _is_repeated(values: np.ndarray) -> np.ndarray:
    in_order = np.sort(values)
    return pd.Index(values).isin(in_order[1:][in_order[1:] == in_order[:-1]])


def _sort_keys(signatures: np.ndarray, band: int) -> np.ndarray:
    """The next band's bytes break ties, so that the neighbours in a crowd are its most alike."""
    start = band * _BAND_WIDTH
    eight_bytes = signatures[:, start : start + 8]
    if eight_bytes.shape[1] < 8:  # the last band goes on with the first
        eight_bytes = np.hstack([eight_bytes, signatures[:, : 8 - eight_bytes.shape[1]]])
    return eight_bytes.view(">u8")[:, 0].astype(np.uint64)


def _buckets(signatures: np.ndarray, band: int) -> np.ndarray:
    """A number for each row, which the rows that agree in this band share."""
    return _sort_keys(signatures, band) >> 8 * (8 - _BAND_WIDTH)


def _agreement(signatures: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The share of the hashes in which each pair of rows agrees. It estimates their Jaccard index."""
    shares = np.empty(len(left))
    for start in range(0, len(left), _ROWS_AT_ONCE):
        batch = slice(start, start + _ROWS_AT_ONCE)
        agrees = signatures[left[batch]] == signatures[right[batch]]
        shares[batch] = agrees.sum(axis=1, dtype=np.uint16) / signatures.shape[1]
    return shares


def _cosines(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The cosine between the sets of 5-grams of each pair of wordings. It is 0 if either has none."""
    cosines = np.empty(len(first))
    for batch in _batches(_lengths(first) + _lengths(second)):
        first_grams = _gram_sets(first[batch])
        second_grams = _gram_sets(second[batch])
        shared_grams = np.intersect1d(first_grams, second_grams, assume_unique=True)
        first_size, second_size, shared_size = (
            np.bincount(grams >> 32, minlength=len(first[batch]))
            for grams in (first_grams, second_grams, shared_grams)
        )
        cosines[batch] = shared_size / np.sqrt(np.maximum(first_size * second_size, 1))
    return cosines


def _gram_sets(wordings: np.ndarray) -> np.ndarray:
    """Each wording's distinct 5-grams, with the wording's position in the high 32 bits."""
    owners, hashes = _grams(wordings)
    grams = np.sort(owners << 32 | hashes)
    return grams[np.diff(grams, prepend=-1) != 0]


def _grams(wordings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For every 5-gram of some wordings, the position of its wording and a 32-bit hash."""
    characters = np.frombuffer("".join(wordings).encode("utf-32-le"), "<u4")
    owners = np.repeat(np.arange(len(wordings)), _lengths(wordings))
    count = max(len(characters) - GRAM_LENGTH + 1, 0)
    hashes = np.zeros(count, np.uint64)
    for offset in range(GRAM_LENGTH):
        hashes += characters[offset : offset + count]
        hashes *= _MIXER
    hashes = (hashes ^ (hashes >> 32)) * _MIXER
    is_in_one_wording = owners[:count] == owners[GRAM_LENGTH - 1 :]
    return owners[:count][is_in_one_wording], (hashes[is_in_one_wording] >> 32).astype(np.uint32)


def _lengths(wordings: np.ndarray) -> np.ndarray:
    return np.fromiter(map(len, wordings), np.int64, len(wordings))


def _batches(lengths: np.ndarray) -> Iterator[slice]:
    """Runs of consecutive texts with about `_CHARACTERS_AT_ONCE` characters in each."""
    batch_of = np.cumsum(lengths) // _CHARACTERS_AT_ONCE
    bounds = [*np.flatnonzero(np.diff(batch_of, prepend=-1)), len(lengths)]
    return map(slice, bounds[:-1], bounds[1:])
