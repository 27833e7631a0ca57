"""Texts whose terms are counted once, however many folds, grid points and models use them.

Counting a text's terms learns nothing: which terms make up a vocabulary is decided later,
from the rows of a training part alone.
"""

import copy
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import sklearn
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from reliefbench.models.features import scripts
from reliefbench.store.files import fingerprint, replacing

Counted = tuple[sparse.csr_array, pa.Array]


def analyser(tokens: dict[str, Any]) -> Callable[[str], list[str]]:
    """What cuts a text into terms, by the settings of `CountVectorizer` or with the analyzer `any-script`."""
    if tokens.get("analyzer") != scripts.ANY_SCRIPT:
        return CountVectorizer(**tokens).build_analyzer()
    return scripts.with_pieces(
        analyser(tokens | {"analyzer": "word", "token_pattern": scripts.word_pattern()})
    )


def count_terms(
    texts: Any, tokens: dict[str, Any], vocabulary: dict[str, int] | None = None
) -> tuple[sparse.csr_array, Sequence[str]]:
    """Term counts as `CountVectorizer(**tokens)` gives them, and the terms if no vocabulary is given."""
    words = None
    if tokens.get("analyzer") == "char_wb":
        # These n-grams never cross a space, so each distinct word needs cutting up only once.
        words, texts = count_terms(texts, {"lowercase": False, "token_pattern": r"\S+"})
    analyse = analyser(tokens)
    vectorizer = CountVectorizer(analyzer=analyse, dtype=np.int32)
    terms: Sequence[str] = []
    if vocabulary is None and any(map(analyse, texts)):
        counts, terms = vectorizer.fit_transform(texts), vectorizer.get_feature_names_out()
    elif vocabulary and len(texts):
        vectorizer.vocabulary_ = vocabulary  # as an argument it would be copied and checked at each call
        counts = vectorizer.transform(texts)
    else:
        counts = (len(texts), len(vocabulary or ()))
    counts = sparse.csr_array(counts, dtype=np.int32)
    if words is not None:
        counts = words @ counts
    counts.sort_indices()
    return counts, terms


class Corpus:
    """Rows of a set of texts. Counts are kept in memory and, given a folder, on disk for later runs."""

    def __init__(self, texts: np.ndarray, cache: Path | None = None) -> None:
        self._texts, self._rows, self._cache = texts, np.arange(len(texts)), cache
        self._counted: dict[str, Counted] = {}

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, rows: np.ndarray) -> "Corpus":
        subset = copy.copy(self)
        subset._rows, subset._cache = self._rows[rows], self._cache
        return subset

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_cache": None}  # a worker may be on another disk

    @property
    def texts(self) -> np.ndarray:
        return np.asarray(self._texts, dtype=object)[self._rows]

    def counts(self, tokens: dict[str, Any]) -> Counted:
        """These rows' counts, and the terms, in alphabetical order, of the whole set."""
        key = fingerprint([tokens, sklearn.__version__], Path(__file__), Path(scripts.__file__))
        if key not in self._counted:
            self._counted[key] = self._count(tokens, self._cache / f"{key}.npz" if self._cache else None)
        counts, terms = self._counted[key]
        return counts[self._rows], terms

    def _count(self, tokens: dict[str, Any], file: Path | None) -> Counted:
        if file and file.exists():
            with np.load(file) as kept:
                terms = pa.LargeStringArray.from_buffers(
                    len(kept["offsets"]) - 1, pa.py_buffer(kept["offsets"]), pa.py_buffer(kept["letters"])
                )
                arrays = kept["data"], kept["indices"], kept["indptr"]
            return sparse.csr_array(arrays, shape=(len(self._texts), len(terms))), terms
        counts, names = count_terms(self._texts, tokens)
        terms = pa.array(names, pa.large_string())
        if file and len(terms):
            _, offsets, letters = terms.buffers()
            with replacing(file) as draft, draft.open("wb") as stream:
                np.savez(
                    stream,
                    data=counts.data,
                    indices=counts.indices,
                    indptr=counts.indptr,
                    offsets=np.frombuffer(offsets, np.int64, len(terms) + 1),
                    letters=np.frombuffer(letters, np.uint8),
                )
        return counts, terms
