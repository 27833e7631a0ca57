"""How closely messages resemble the descriptions and examples of a codebook."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from reliefbench.models.codebooks.entries import Code
from reliefbench.models.codebooks.kernel_logistic import fit_duals
from reliefbench.models.codebooks.reading import Reading, encode
from reliefbench.models.codebooks.stems import plain_spellings
from reliefbench.tasks import Task

USUAL_SIMILARITY = 0.25  # of a message to a description that is not about it
_LOGIT_PER_SIMILARITY = 10.0
_WORDS_IN_A_WORDING = 10
# The prior variance of what examples add to descriptions. The more labels, the less those tell them apart.
_VARIANCE_PER_LABEL = 0.15
_LETTER_SHARE = 0.5  # of that, for runs of letters beside the vector


class Resemblance(NamedTuple):
    """For each message and label: three cosines, and the logit with which it competes with the others."""

    description: np.ndarray
    example: np.ndarray
    counter_example: np.ndarray
    rivalry: np.ndarray


def wording(code: Code) -> str:
    """The text whose vector stands for an entry: its description, or else its name and first words."""
    name = code.label.replace("_", " ")
    return code.description or ", ".join([name, *code.words[:_WORDS_IN_A_WORDING]])


class Meanings:
    """A codebook's descriptions and examples, encoded.

    The examples also teach a logistic regression what tells the labels apart. It starts from the
    descriptions, since a few examples of an abstract label say less than its description does.
    """

    def __init__(self, entries: Sequence[Code]) -> None:
        self.entries = entries
        self.texts = [wording(code) for code in entries]
        self.example_rows = [self._added(code.examples) for code in entries]
        taught = len(self.texts)
        self.counter_example_rows = [self._added(code.counter_examples) for code in entries]
        self.vectors = encode(self.texts)
        for column, (code, rows) in enumerate(zip(entries, self.example_rows, strict=True)):
            if code.examples and not code.description:  # a name alone may be a mere number
                total = self.vectors[column] + self.vectors[rows].sum(axis=0)
                self.vectors[column] = (total / np.linalg.norm(total)).astype(np.float16)
        self.has_examples = len(self.texts) > len(entries)
        if self.has_examples:
            self.letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), binary=True)
            # The extra text keeps a codebook that has nothing but punctuation from having no term.
            spellings = plain_spellings(self.texts).to_pylist()
            self.terms = self.letters.fit([*spellings, "none"]).transform(spellings)
            self._tell_apart(taught)

    def resemblance(self, reading: Reading) -> Resemblance:
        """A message that the encoder does not understand is compared with examples by its letters alone."""
        labels = len(self.entries)
        trust = reading.comprehension[:, None]
        cosines = reading.cosines(self.vectors)
        description = USUAL_SIMILARITY + trust * (cosines[:, :labels] - USUAL_SIMILARITY)
        rivalry = _LOGIT_PER_SIMILARITY * description
        if self.has_examples:
            terms = self.letters.transform(reading.spellings.to_pylist())
            rivalry += terms @ self.letter_weights
            rivalry += trust * (reading.cosines(self.vector_weights) + self.bias)
            cosines = trust * cosines + (1 - trust) * (terms @ self.terms.T).toarray()
        nearest = [_nearest(cosines, rows) for rows in (self.example_rows, self.counter_example_rows)]
        return Resemblance(description, nearest[0], nearest[1], rivalry)

    def _added(self, texts: Sequence[str]) -> slice:
        self.texts += texts
        return slice(len(self.texts) - len(texts), len(self.texts))

    def _tell_apart(self, taught: int) -> None:
        columns = np.arange(len(self.entries))
        answers = np.append(columns, np.repeat(columns, [len(code.examples) for code in self.entries]))
        vectors = self.vectors[:taught].astype(np.float64)
        centre = vectors.mean(axis=0)
        centred = vectors - centre
        terms = self.terms[:taught]
        variance = _VARIANCE_PER_LABEL * len(columns)

        def times_kernel(duals: np.ndarray) -> np.ndarray:
            return np.asarray(
                variance * (centred @ (centred.T @ duals) + _LETTER_SHARE * terms @ (terms.T @ duals))
            )

        task = Task("multiclass", ["label"], {"label": [code.label for code in self.entries]})
        offsets = _LOGIT_PER_SIMILARITY * vectors @ vectors[columns].T
        duals = fit_duals(task, times_kernel, offsets, answers[:, None] == columns, np.ones(offsets.shape))
        self.vector_weights = (variance * duals.T @ centred).astype(np.float16)
        self.letter_weights = _LETTER_SHARE * variance * terms.T @ duals
        self.bias = -self.vector_weights @ centre


def _nearest(cosines: np.ndarray, rows_of_labels: list[slice]) -> np.ndarray:
    return np.column_stack([cosines[:, rows].max(axis=1, initial=0) for rows in rows_of_labels])
