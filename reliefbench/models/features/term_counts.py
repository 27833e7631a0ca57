"""The term counts that `CountVectorizer` gives, at a fraction of its time.

It cuts up every text in Python. Here Arrow splits the texts at their spaces, Python cuts up each distinct
chunk once, and n-grams are formed from the words' numbers.
"""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from reliefbench.models.features import scripts

Counted = tuple[sparse.csr_array, pa.Array]

# Patterns that match no space and look at nothing beyond one. Any other is run on whole texts.
_WITHIN_CHUNKS = {r"(?u)\b\w\w+\b", r"\w+", r"\w+|[^\w\s]", "[a-z]{3,}"}
_BLOCK_TEXTS = 10_000
_STRING = pa.large_string()


class _Sequences(NamedTuple):
    """Rows of words or of letters: row i is `codes[starts[i]:starts[i + 1]]`, positions among `names`."""

    starts: np.ndarray
    codes: np.ndarray
    names: pa.Array


def analyser(tokens: dict[str, Any]) -> Callable[[str], list[str]]:
    """What cuts a text into terms, by the settings of `CountVectorizer` or with the analyzer `any-script`."""
    if tokens.get("analyzer") != scripts.ANY_SCRIPT:
        return CountVectorizer(**tokens).build_analyzer()
    words = tokens | {"analyzer": "word", "token_pattern": scripts.word_pattern()}
    return scripts.with_pieces(analyser(words))


def count_terms(texts: Any, tokens: dict[str, Any]) -> Counted:
    """Each text's counts, and the terms in alphabetical order."""
    settings, column = CountVectorizer(**tokens), _column(texts)
    prepare, sizes = settings.build_preprocessor(), settings.ngram_range
    if settings.analyzer == "word" and settings.token_pattern in _WITHIN_CHUNKS:
        words = _words(column, prepare, settings.token_pattern, settings.get_stop_words() or ())
        return _count(words, sizes, " ")
    # From four letters up, scikit-learn also counts the words that are shorter than the shortest n-gram.
    if settings.analyzer == "char_wb" and sizes[0] <= 3:
        by_word, names = _count(_words(column, prepare, r"\S+", ()))
        by_piece, pieces = _count(_letters([f" {name} " for name in names.to_pylist()]), sizes)
        return (by_piece.T.tocsr() @ by_word.T.tocsr()).T.tocsr(), pieces  # turning over sorts each row
    return _count(_analysed(column, analyser(tokens)))


def _column(texts: Any) -> pa.Array:
    try:
        column = pa.array(texts, _STRING)
    except UnicodeEncodeError:  # half of an emoji
        return pa.array([text.encode(errors="replace") for text in texts], _STRING)
    return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column


def _words(texts: pa.Array, prepare: Callable[[str], str], pattern: str, stop_words: Any) -> _Sequences:
    chunks = pc.ascii_split_whitespace(texts)
    distinct = chunks.values.dictionary_encode()
    lines = prepare("\n".join([*distinct.dictionary.to_pylist(), ""]))
    found = pa.array(re.findall(f"{pattern}|\n", lines), _STRING)
    kept = pc.invert(pc.is_in(found, pa.array(["\n", *stop_words], _STRING)))
    ends = np.cumsum(kept)[np.asarray(pc.equal(found, "\n"))]
    words = found.filter(kept).dictionary_encode()
    by_chunk = pa.LargeListArray.from_arrays(np.append(0, ends), words.indices).take(distinct.indices)
    starts = by_chunk.offsets.to_numpy()[chunks.offsets.to_numpy()]
    return _Sequences(starts, by_chunk.values.to_numpy(), words.dictionary)


def _letters(words: list[str]) -> _Sequences:
    codes, points = pd.factorize(np.frombuffer("".join(words).encode("utf-32-le"), "<u4"))
    return _Sequences(np.cumsum([0, *map(len, words)]), codes, pa.array(map(chr, points), _STRING))


def _analysed(texts: pa.Array, analyse: Callable[[str], list[str]]) -> _Sequences:
    blocks = (texts[start : start + _BLOCK_TEXTS].to_pylist() for start in range(0, len(texts), _BLOCK_TEXTS))
    lists = pa.chunked_array(
        ([*map(analyse, block)] for block in blocks), pa.large_list(_STRING)
    ).combine_chunks()
    terms = lists.values.dictionary_encode()
    return _Sequences(lists.offsets.to_numpy(), terms.indices.to_numpy(), terms.dictionary)


def _count(rows: _Sequences, sizes: tuple[int, int] = (1, 1), glue: str = "") -> Counted:
    """The counts of each row's n-grams. An n-gram is a shorter one and the unit that follows it."""
    starts, grams, terms = rows
    places, blocks, names = np.arange(len(grams)), [], []
    for size in range(1, sizes[1] + 1):
        if size > 1:
            fits = places + size <= np.repeat(rows.starts[1:], np.diff(starts))
            places, base = places[fits], len(rows.names)
            starts = np.searchsorted(places, rows.starts)
            grams, pairs = pd.factorize(grams[fits] * np.int64(base) + rows.codes[places + size - 1])
            heads, tails = terms.take(pairs // base), rows.names.take(pairs % base)
            terms = pc.binary_join_element_wise(heads, tails, pa.scalar(glue, _STRING))
        if size >= sizes[0]:
            arrays = np.ones(len(grams), np.int32), grams.astype(np.int32), starts.astype(np.int32)
            blocks.append(sparse.csr_array(arrays, shape=(len(starts) - 1, len(terms))))
            names.append(terms)
    counts, terms = sparse.hstack(blocks, format="csr"), pa.concat_arrays(names)
    order = pc.sort_indices(terms).to_numpy()
    ranks = np.argsort(order).astype(counts.indices.dtype)
    counts = sparse.csr_array((counts.data, ranks[counts.indices], counts.indptr), shape=counts.shape)
    counts.sum_duplicates()
    return counts, terms.take(order)
