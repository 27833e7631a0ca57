"""A model that reads each input once, for the many fits that ask about it again."""

import numpy as np

from reliefbench.models.classifier import Classifier
from reliefbench.models.features.corpus import Corpus, as_strings
from reliefbench.models.fit_arguments import as_inputs
from reliefbench.triage.batches import label_in_batches
from reliefbench.triage.urgency import SIGNALS, signals_of


class CachedModel(Classifier):
    """Keeps a fitted model's codes, scores, signals and vectors for every input that it is asked about."""

    def __init__(self, model: Classifier) -> None:
        self.model = model
        self.task_ = model.task_
        self.notes_ = model.notes_
        self.probabilities_ = model.probabilities_
        self.threshold_ = model.threshold_
        self.card_ = model.card_
        self._row_of: dict[str, int] = {}
        self._codes, self._scores = model.label(as_inputs([]))
        self._signals = np.empty(0, SIGNALS)
        self._vectors: list[np.ndarray] = []

    def label(self, inputs: np.ndarray | Corpus) -> tuple[np.ndarray, np.ndarray]:
        rows = self._rows(inputs)
        return self._codes[rows], self._scores[rows]

    def signals(self, inputs: np.ndarray | Corpus) -> np.ndarray:
        rows = self._rows(inputs)
        return self._signals[rows]

    def vectors(self, inputs: np.ndarray | Corpus) -> np.ndarray:
        return np.array([self._vectors[row] for row in self._rows(inputs)], np.float32)

    def unknown(self, texts: np.ndarray) -> np.ndarray | None:
        return self.model.unknown(texts)

    @property
    def encoder_name(self) -> str | None:
        return self.model.encoder_name

    def read_as(self, other_text_of: dict[str, str]) -> None:
        """Answer for each of these texts as for another."""
        rows = self._rows(as_inputs(other_text_of.values()))
        self._row_of.update(zip(other_text_of, rows, strict=True))

    def forget(self, texts: list[str]) -> None:
        for text in texts:
            self._row_of.pop(text, None)

    def _rows(self, inputs: np.ndarray | Corpus) -> list[int]:
        texts = as_strings(inputs)
        new_texts = [text for text in dict.fromkeys(texts) if text not in self._row_of]
        if new_texts:
            self._add(as_inputs(new_texts))
        return [self._row_of[text] for text in texts]

    def _add(self, inputs: np.ndarray) -> None:
        codes, scores = label_in_batches(self.model, inputs)
        signals = signals_of(self.model, inputs) if self.task_.input == "text" else self._signals[:0]
        if self.encoder_name:
            self._vectors += list(self.model.vectors(inputs).astype(np.float16))
        self._row_of.update((text, row) for row, text in enumerate(inputs, len(self._codes)))
        self._codes = np.concatenate([self._codes, codes])
        self._scores = np.concatenate([self._scores, scores])
        self._signals = np.concatenate([self._signals, signals])
