"""Word counts and TF-IDF, with the settings and the values of scikit-learn's vectorizers."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated, Any, Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field, PositiveInt
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.preprocessing import normalize

from reliefbench.errors import ReliefbenchError
from reliefbench.models.checked_settings import CheckedSettings
from reliefbench.models.features.corpus import count_texts

_CountOrShare = PositiveInt | Annotated[float, Field(ge=0, le=1)]
_TOKEN_SETTINGS = ("analyzer", "lowercase", "ngram_range", "stop_words", "strip_accents", "token_pattern")


class TextFeatures(CheckedSettings, BaseEstimator):
    """`TfidfVectorizer`, with its parameters and its values, and three differences.

    It keeps a digest of each term, and not the term. It can fit on a `Corpus` that is already counted.
    And where `max_features` falls among equally frequent terms it takes them in alphabetical order,
    which scikit-learn leaves to the CPU's sort.

    Parameters
    ----------
    analyzer : one of scikit-learn's, or `any-script`.
    count_unknown : add a last column, with the number of a text's terms that are outside the vocabulary.

    Examples
    --------
    >>> TextFeatures(ngram_range=(1, 2)).fit_transform(["need water", "need food"]).shape
    (2, 5)
    """

    def __init__(
        self,
        analyzer: Literal["word", "char", "char_wb", "any-script"] | Callable[[str], list[str]] = "word",
        lowercase: bool = True,
        ngram_range: Sequence[int] = (1, 1),
        stop_words: Literal["english"] | list[str] | None = None,
        strip_accents: Literal["ascii", "unicode"] | Callable[[str], str] | None = None,
        token_pattern: str = r"(?u)\b\w\w+\b",
        min_df: _CountOrShare = 1,
        max_df: _CountOrShare = 1.0,
        max_features: PositiveInt | None = None,
        binary: bool = False,
        sublinear_tf: bool = False,
        use_idf: bool = True,
        smooth_idf: bool = True,
        norm: Literal["l1", "l2"] | None = "l2",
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

    def check_settings(self) -> None:
        super().check_settings()
        sizes = self.ngram_range
        if len(sizes) != 2 or not 1 <= sizes[0] <= sizes[1]:
            raise ValueError("The 'ngram_range' parameter is a shortest and a longest length, as in [1, 2].")
        if type(self.max_df) is int and self.max_df == 1:
            raise ValueError("The 'max_df' parameter 1 means one text. Write 1.0 for all of them.")
        try:
            re.compile(self.token_pattern)
        except re.error as error:
            raise ValueError(f"The 'token_pattern' parameter is no regular expression: {error}.") from None

    @property
    def _token_settings(self) -> dict[str, Any]:
        settings = {name: getattr(self, name) for name in _TOKEN_SETTINGS}
        settings["ngram_range"] = tuple(self.ngram_range)  # a saved model holds a list
        return settings

    def fit(self, texts: Any, y: None = None) -> Self:
        """Choose the vocabulary and its IDF weights from strings or from a `Corpus`."""
        self.fit_transform(texts)
        return self

    def fit_transform(self, texts: Any, y: None = None) -> sparse.csr_array:
        """Fit, and return a row of features for each text."""
        counts, digests = count_texts(texts, self._token_settings)
        document_frequency = np.bincount(counts.indices, minlength=len(digests))
        vocabulary = self._choose_vocabulary(counts, document_frequency)
        self.digests_ = digests[vocabulary]
        smoothing = self.smooth_idf
        self.idf_ = np.log((len(texts) + smoothing) / (document_frequency[vocabulary] + smoothing)) + 1
        return self._weigh(counts[:, vocabulary], counts)

    def transform(self, texts: Any) -> sparse.csr_array:
        """A row of features for each text."""
        counts, digests = count_texts(texts, self._token_settings)
        column_of_term = pc.index_in(pa.array(self.digests_), pa.array(digests)).fill_null(-1).to_numpy()
        present_terms = np.flatnonzero(column_of_term >= 0)
        present_counts = counts[:, column_of_term[present_terms]]
        # Both sets of terms are alphabetical, so each row's columns stay in order.
        indices = present_terms.astype(np.int32)[present_counts.indices]
        known_counts = sparse.csr_array(
            (present_counts.data, indices, present_counts.indptr), shape=(len(texts), len(self.digests_))
        )
        return self._weigh(known_counts, counts)

    def unknown(self, texts: Any) -> np.ndarray:
        """Whether each text holds no term of the vocabulary."""
        term_columns = self.transform(texts)[:, : len(self.digests_)]
        return np.diff(term_columns.indptr) == 0

    def _choose_vocabulary(self, counts: sparse.csr_array, document_frequency: np.ndarray) -> np.ndarray:
        """The columns of `counts` that `min_df`, `max_df` and `max_features` keep."""
        fewest_texts = max(_as_count(self.min_df, counts.shape[0]), 1)
        most_texts = _as_count(self.max_df, counts.shape[0])
        kept = np.flatnonzero((document_frequency >= fewest_texts) & (document_frequency <= most_texts))
        if self.max_features and len(kept) > self.max_features:
            frequency = document_frequency if self.binary else counts.sum(axis=0)
            most_frequent_first = kept[np.argsort(-frequency[kept], kind="stable")]
            kept = np.sort(most_frequent_first[: self.max_features])
        if not len(kept):
            raise ReliefbenchError(
                "The training texts give no term with these feature settings. Check the text column, "
                "and the model's stop_words, token_pattern, min_df and max_df."
            )
        return kept

    def _weigh(self, known_counts: sparse.csr_array, all_counts: sparse.csr_array) -> sparse.csr_array:
        values = np.ones(known_counts.nnz) if self.binary else known_counts.data.astype(np.float64)
        if self.sublinear_tf:
            np.log(values, out=values)
            values += 1
        if self.use_idf:
            values *= self.idf_[known_counts.indices]
        # liblinear takes only 32-bit indices.
        indices = known_counts.indices.astype(np.int32, copy=False)
        indptr = known_counts.indptr.astype(np.int32, copy=False)
        matrix = sparse.csr_array((values, indices, indptr), shape=known_counts.shape)
        if self.norm:
            matrix = normalize(matrix, self.norm, copy=False)
        if self.count_unknown:
            unknown_terms = all_counts.sum(axis=1) - known_counts.sum(axis=1)
            matrix = sparse.hstack([matrix, sparse.csr_array(unknown_terms[:, None])], format="csr")
        return matrix


def _as_count(limit: float, text_count: int) -> float:
    """As in scikit-learn, a whole number counts texts and any other is a share of them."""
    return limit if type(limit) is int else limit * text_count


word_counts = partial(TextFeatures, use_idf=False, norm=None)
