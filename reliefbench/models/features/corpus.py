"""Texts whose terms are counted once, however many folds, grid points and models use them.

Counting a text's terms learns nothing: which terms make up a vocabulary is decided later,
from the rows of a training set alone.
"""

import copy
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import sklearn
from scipy import sparse

from reliefbench.models.features import scripts, term_counts, term_digests
from reliefbench.store.files import fingerprint, replacing

Rewrite = Callable[[np.ndarray], np.ndarray]
_COUNTING_CODE = [Path(str(module.__file__)) for module in (term_counts, scripts, term_digests)]


class TermCounts(NamedTuple):
    """A row of counts for each text, and the digest of each column's term. The terms are alphabetical."""

    counts: sparse.csr_array
    digests: np.ndarray


def count_texts(texts: Any, token_settings: dict[str, Any]) -> TermCounts:
    """Count the terms of a `Corpus`, or of any sequence of strings."""
    if isinstance(texts, Corpus):
        return texts.counts(token_settings)
    counts, terms = term_counts.count_terms(texts, token_settings)
    return TermCounts(counts, term_digests.digest_terms(terms))


class Corpus:
    """Some rows of a set of texts. All selections from one corpus share its counts.

    `cache` is a folder that keeps the counts for later runs on the same texts.
    """

    def __init__(self, texts: np.ndarray, cache: Path | None = None) -> None:
        self._texts = texts
        self._rows = np.arange(len(texts))
        self._cache = cache
        self._counted: dict[str, TermCounts] = {}
        self._rewritten: dict[Rewrite, Corpus] = {}

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, rows: np.ndarray) -> "Corpus":
        subset = copy.copy(self)
        subset._rows = self._rows[rows]
        subset._cache = self._cache  # `copy` goes through `__getstate__`, which drops it
        return subset

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_cache": None}  # a worker may be on another disk

    @property
    def texts(self) -> np.ndarray:
        return np.asarray(self._texts, dtype=object)[self._rows]

    def rewritten(self, rewrite: Rewrite) -> "Corpus":
        """The same rows after a change that treats each text by itself, and is made once for the set."""
        if rewrite not in self._rewritten:
            self._rewritten[rewrite] = Corpus(rewrite(self._texts))
        return self._rewritten[rewrite][self._rows]

    def counts(self, token_settings: dict[str, Any]) -> TermCounts:
        """These rows' counts, with a column for every term of the whole set."""
        key = fingerprint([token_settings, sklearn.__version__], *_COUNTING_CODE)
        if key not in self._counted:
            self._counted[key] = self._count_whole_set(token_settings, key)
        counts, digests = self._counted[key]
        return TermCounts(counts[self._rows], digests)

    def _count_whole_set(self, token_settings: dict[str, Any], key: str) -> TermCounts:
        if self._cache is None:
            return count_texts(self._texts, token_settings)
        file = self._cache / f"{key}.npz"
        if file.exists():
            with np.load(file) as cached:
                digests = cached["digests"]
                arrays = (cached["data"], cached["indices"], cached["indptr"])
            return TermCounts(sparse.csr_array(arrays, shape=(len(self._texts), len(digests))), digests)
        counts, digests = count_texts(self._texts, token_settings)
        with replacing(file) as draft, draft.open("wb") as stream:
            np.savez(stream, data=counts.data, indices=counts.indices, indptr=counts.indptr, digests=digests)
        return TermCounts(counts, digests)


def as_corpus(texts: Any) -> Corpus:
    return texts if isinstance(texts, Corpus) else Corpus(texts)


def as_strings(texts: Any) -> Any:
    return texts.texts if isinstance(texts, Corpus) else texts
