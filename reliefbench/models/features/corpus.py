"""Texts whose terms are counted once, however many folds, grid points and models use them.

Counting a text's terms learns nothing: which terms make up a vocabulary is decided later,
from the rows of a training part alone.
"""

import copy
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import sklearn
from scipy import sparse

from reliefbench.models.features import scripts, term_counts
from reliefbench.models.features.term_counts import Counted, count_terms
from reliefbench.store.files import fingerprint, replacing

Rewrite = Callable[[np.ndarray], np.ndarray]


class Corpus:
    """Rows of a set of texts. Counts are kept in memory and, given a folder, on disk for later runs."""

    def __init__(self, texts: np.ndarray, cache: Path | None = None) -> None:
        self._texts, self._rows, self._cache = texts, np.arange(len(texts)), cache
        self._counted: dict[str, Counted] = {}
        self._rewritten: dict[Rewrite, Corpus] = {}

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

    def rewritten(self, rewrite: Rewrite) -> "Corpus":
        """The same rows after a change that treats each text by itself, and is made once for the set."""
        if rewrite not in self._rewritten:
            self._rewritten[rewrite] = Corpus(rewrite(self._texts))
        return self._rewritten[rewrite][self._rows]

    def counts(self, tokens: dict[str, Any]) -> Counted:
        """These rows' counts, and the terms, in alphabetical order, of the whole set."""
        key = fingerprint([tokens, sklearn.__version__], Path(term_counts.__file__), Path(scripts.__file__))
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
        counts, terms = count_terms(self._texts, tokens)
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


def as_corpus(texts: Any) -> Corpus:
    return texts if isinstance(texts, Corpus) else Corpus(texts)
