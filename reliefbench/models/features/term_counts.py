"""The term counts that `CountVectorizer` gives, at a fraction of its time.

It cuts up every text in Python. Here Arrow splits the texts at their spaces, Python cuts up each distinct
chunk once, and n-grams are formed from the words' numbers.
"""

import re
from collections.abc import Callable, Iterable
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
    """Each text's counts, and the terms in alphabetical order. `tokens` holds `CountVectorizer`'s settings.

    Examples
    --------
    >>> counts, terms = count_terms(["need water", "water, water"], {})
    >>> counts.toarray().tolist(), terms.to_pylist()
    ([[1, 1], [0, 2]], ['need', 'water'])
    """
    vectorizer = CountVectorizer(**tokens)
    column = _as_arrow(texts)
    preprocess = vectorizer.build_preprocessor()
    if vectorizer.analyzer == "word" and vectorizer.token_pattern in _WITHIN_CHUNKS:
        words = _words(column, preprocess, vectorizer.token_pattern, vectorizer.get_stop_words() or ())
        return _count_ngrams(words, vectorizer.ngram_range, separator=" ")
    # From four letters up, scikit-learn also counts the words that are shorter than the shortest n-gram.
    if vectorizer.analyzer == "char_wb" and vectorizer.ngram_range[0] <= 3:
        words_per_text, distinct_words = _count_ngrams(_words(column, preprocess, r"\S+", ()))
        letters = _letters([f" {word} " for word in distinct_words.to_pylist()])
        ngrams_per_word, ngrams = _count_ngrams(letters, vectorizer.ngram_range)
        # Transposing the product back sorts each row's indices.
        transposed = ngrams_per_word.T.tocsr() @ words_per_text.T.tocsr()
        return transposed.T.tocsr(), ngrams
    return _count_ngrams(_analysed(column, analyser(tokens)))


def _as_arrow(texts: Any) -> pa.Array:
    try:
        column = pa.array(texts, _STRING)
    except UnicodeEncodeError:  # half of an emoji
        return pa.array([text.encode(errors="replace") for text in texts], _STRING)
    return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column


def _words(
    texts: pa.Array, preprocess: Callable[[str], str], pattern: str, stop_words: Iterable[str]
) -> _Sequences:
    """Each text's words. The distinct chunks between spaces are searched all at once, one on each line."""
    chunks = pc.ascii_split_whitespace(texts)
    distinct_chunks = chunks.values.dictionary_encode()
    lines = preprocess("\n".join([*distinct_chunks.dictionary.to_pylist(), ""]))
    matches = pa.array(re.findall(f"{pattern}|\n", lines), _STRING)
    is_word = pc.invert(pc.is_in(matches, pa.array(["\n", *stop_words], _STRING)))
    is_line_end = np.asarray(pc.equal(matches, "\n"))
    words = matches.filter(is_word).dictionary_encode()

    line_starts = np.append(0, np.cumsum(is_word)[is_line_end])
    words_by_line = pa.LargeListArray.from_arrays(line_starts, words.indices)
    words_by_chunk = words_by_line.take(distinct_chunks.indices)
    text_starts = words_by_chunk.offsets.to_numpy()[chunks.offsets.to_numpy()]
    return _Sequences(text_starts, words_by_chunk.values.to_numpy(), words.dictionary)


def _letters(words: list[str]) -> _Sequences:
    code_points = np.frombuffer("".join(words).encode("utf-32-le"), "<u4")
    codes, distinct_points = pd.factorize(code_points)
    starts = np.cumsum([0, *map(len, words)])
    return _Sequences(starts, codes, pa.array(map(chr, distinct_points), _STRING))


def _analysed(texts: pa.Array, analyse: Callable[[str], list[str]]) -> _Sequences:
    """Each text's terms, by any analyzer. Only one block of them is held as Python strings at a time."""
    list_type = pa.large_list(_STRING)
    blocks = []
    for start in range(0, len(texts), _BLOCK_TEXTS):
        block = texts[start : start + _BLOCK_TEXTS].to_pylist()
        blocks.append(pa.array([analyse(text) for text in block], list_type))
    terms_by_text = pa.chunked_array(blocks, list_type).combine_chunks()
    terms = terms_by_text.values.dictionary_encode()
    return _Sequences(terms_by_text.offsets.to_numpy(), terms.indices.to_numpy(), terms.dictionary)


def _count_ngrams(units: _Sequences, sizes: tuple[int, int] = (1, 1), separator: str = "") -> Counted:
    """The counts of each row's n-grams of words or of letters, and the n-grams in alphabetical order."""
    shortest, longest = sizes
    ngrams = units
    positions = np.arange(len(units.codes))
    matrices = []
    names = []
    for size in range(1, longest + 1):
        if size > 1:
            ngrams, positions = _extended(ngrams, positions, units, size, separator)
        if size >= shortest:
            ones = np.ones(len(ngrams.codes), np.int32)
            arrays = (ones, ngrams.codes.astype(np.int32), ngrams.starts.astype(np.int32))
            matrices.append(sparse.csr_array(arrays, shape=(len(ngrams.starts) - 1, len(ngrams.names))))
            names.append(ngrams.names)
    counts = sparse.hstack(matrices, format="csr")
    terms = pa.concat_arrays(names)

    alphabetical = pc.sort_indices(terms).to_numpy()
    ranks = np.argsort(alphabetical).astype(counts.indices.dtype)
    counts = sparse.csr_array((counts.data, ranks[counts.indices], counts.indptr), shape=counts.shape)
    counts.sum_duplicates()
    return counts, terms.take(alphabetical)


def _extended(
    shorter: _Sequences, positions: np.ndarray, units: _Sequences, size: int, separator: str
) -> tuple[_Sequences, np.ndarray]:
    """The n-grams of one size, each a shorter one and the next unit, and their positions in `units`."""
    row_ends = np.repeat(units.starts[1:], np.diff(shorter.starts))
    fits_in_row = positions + size <= row_ends
    positions = positions[fits_in_row]
    base = np.int64(len(units.names))
    pair_numbers = shorter.codes[fits_in_row] * base + units.codes[positions + size - 1]
    codes, distinct_pairs = pd.factorize(pair_numbers)
    heads = shorter.names.take(distinct_pairs // base)
    tails = units.names.take(distinct_pairs % base)
    names = pc.binary_join_element_wise(heads, tails, pa.scalar(separator, _STRING))
    return _Sequences(np.searchsorted(positions, units.starts), codes, names), positions
