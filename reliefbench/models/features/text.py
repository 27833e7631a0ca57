"""Word counts and TF-IDF, with the settings and the values of scikit-learn's vectorizers."""

import re
from functools import cached_property, partial
from typing import Any, ClassVar, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
from sklearn.utils._param_validation import StrOptions

from reliefbench.errors import ReliefbenchError
from reliefbench.models.features.corpus import Corpus
from reliefbench.models.features.scripts import ANY_SCRIPT
from reliefbench.models.features.term_counts import Counted, count_terms

_TOKEN_SETTINGS = ("analyzer", "lowercase", "ngram_range", "stop_words", "strip_accents", "token_pattern")


class TextFeatures(BaseEstimator):
    """`TfidfVectorizer`, with two differences.

    It can fit on a `Corpus` that is already counted. And where `max_features` falls among equally
    frequent terms it takes them in alphabetical order, which scikit-learn leaves to the CPU's sort.
    `count_unknown` adds a last column: how many of a text's terms are outside the vocabulary.
    """

    _parameter_constraints: ClassVar = TfidfVectorizer._parameter_constraints | {
        "analyzer": [StrOptions({"word", "char", "char_wb", ANY_SCRIPT}), callable],
        "count_unknown": ["boolean"],
    }

    def __init__(
        self,
        analyzer: str = "word",
        lowercase: bool = True,
        ngram_range: tuple[int, int] = (1, 1),
        stop_words: str | list[str] | None = None,
        strip_accents: str | None = None,
        token_pattern: str = r"(?u)\b\w\w+\b",
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
        binary: bool = False,
        sublinear_tf: bool = False,
        use_idf: bool = True,
        smooth_idf: bool = True,
        norm: str | None = "l2",
        count_unknown: bool = False,
    ) -> None:
        self.analyzer = analyzer
        self.lowercase = lowercase
        self.ngram_range = ngram_range
        self.stop_words = stop_words
        self.strip_accents = strip_accents
        self.token_pattern = token_pattern
        self.min_df = min_df
        self.max_df = max_df
        self.max_features = max_features
        self.binary = binary
        self.sublinear_tf = sublinear_tf
        self.use_idf = use_idf
        self.smooth_idf = smooth_idf
        self.norm = norm
        self.count_unknown = count_unknown

    def _validate_params(self) -> None:
        super()._validate_params()
        sizes = self.ngram_range
        if len(sizes) != 2 or not all(type(size) is int for size in sizes) or not 1 <= sizes[0] <= sizes[1]:
            raise ValueError("The 'ngram_range' parameter is a shortest and a longest length, as in [1, 2].")
        if type(self.max_df) is int and self.max_df == 1:
            raise ValueError("The 'max_df' parameter 1 means one text. Write 1.0 for all of them.")
        try:
            re.compile(self.token_pattern)
        except re.error as error:
            raise ValueError(f"The 'token_pattern' parameter is no regular expression: {error}.") from None

    @property
    def _tokens(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _TOKEN_SETTINGS} | {
            "ngram_range": tuple(self.ngram_range)
        }

    def _count(self, texts: Any) -> Counted:
        return texts.counts(self._tokens) if isinstance(texts, Corpus) else count_terms(texts, self._tokens)

    @cached_property
    def _terms(self) -> pa.Array:
        return pa.array(self.terms_, pa.large_string())

    def fit(self, texts: Any, y: None = None) -> Self:
        self.fit_transform(texts)
        return self

    def fit_transform(self, texts: Any, y: None = None) -> sparse.csr_array:
        counts, terms = self._count(texts)
        documents = np.bincount(counts.indices, minlength=len(terms))
        low, high = (
            limit if type(limit) is int else limit * len(texts) for limit in (self.min_df, self.max_df)
        )
        kept = np.flatnonzero((documents >= max(low, 1)) & (documents <= high))
        if self.max_features and len(kept) > self.max_features:
            frequency = documents if self.binary else counts.sum(axis=0)
            kept = np.sort(kept[np.argsort(-frequency[kept], kind="stable")[: self.max_features]])
        if not len(kept):
            raise ReliefbenchError(
                "The training texts give no term with these feature settings. Check the text column, "
                "and the model's stop_words, token_pattern, min_df and max_df."
            )
        self._terms = terms.take(kept)
        self.terms_: list[str] = self._terms.to_pylist()
        self.idf_ = np.log((len(texts) + self.smooth_idf) / (documents[kept] + self.smooth_idf)) + 1
        return self._weigh(counts[:, kept], counts)

    def transform(self, texts: Any) -> sparse.csr_array:
        counts, terms = self._count(texts)
        column = pc.index_in(self._terms, terms).fill_null(-1).to_numpy()
        known = np.flatnonzero(column >= 0)
        some = counts[:, column[known]]
        # Both lists of terms are alphabetical, so the columns stay in order.
        arrays = some.data, known.astype(np.int32)[some.indices], some.indptr
        return self._weigh(sparse.csr_array(arrays, shape=(len(texts), len(self.terms_))), counts)

    def unknown(self, texts: Any) -> np.ndarray:
        """Whether each text holds no term of the vocabulary."""
        return np.diff(self.transform(texts)[:, : len(self.terms_)].indptr) == 0

    def _weigh(self, counts: sparse.csr_array, everything: Any = None) -> sparse.csr_array:
        values = np.ones(counts.nnz) if self.binary else counts.data.astype(np.float64)
        if self.sublinear_tf:
            np.log(values, out=values)
            values += 1
        if self.use_idf:
            values *= self.idf_[counts.indices]
        indices = (array.astype(np.int32, copy=False) for array in (counts.indices, counts.indptr))
        matrix = sparse.csr_array((values, *indices), shape=counts.shape)
        if self.norm:
            matrix = normalize(matrix, self.norm, copy=False)
        if self.count_unknown:
            unknown = everything.sum(axis=1) - counts.sum(axis=1)
            matrix = sparse.hstack([matrix, sparse.csr_array(unknown[:, None])], format="csr")
        return matrix


word_counts = partial(TextFeatures, use_idf=False, norm=None)
