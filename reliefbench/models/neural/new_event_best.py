"""`new-event-best`: a multilingual network, fine-tuned within a budget, beside `new-event`."""

import html
import re
from typing import Any

import numpy as np
from pydantic import NonNegativeInt

from reliefbench.config.settings import Seed
from reliefbench.errors import require_extra
from reliefbench.models.checked_settings import CheckedSettings, Positive
from reliefbench.models.classical.new_event import NewEvent
from reliefbench.models.classifier import Classifier, TrainingData
from reliefbench.models.features.corpus import as_strings
from reliefbench.models.features.scripts import standard

WEIGHTS = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
_MAX_TOKENS = 64
_BYTES_PER_TOKEN = 4
_BATCH_SIZE = 32
# A table gets the fewest epochs, or as many more as it takes to see enough examples.
_FEWEST_EPOCHS = 2
_MOST_EPOCHS = 10
_ENOUGH_EXAMPLES = 8_000
_LINK_OR_MENTION = re.compile(r"https?://\S*|\bRT\b:?|@[A-Za-z0-9_]+:?")
_HASHTAG = re.compile(r"#(\w+)")
_WORD_BOUNDARY_IN_HASHTAG = re.compile(r"(?<=[a-z])(?=[A-Z])|_")


class NewEventBest(CheckedSettings, Classifier):
    """The mean of the two models' probabilities. It learns from the training set alone.

    Parameters
    ----------
    weights, revision : the text network, by its name on the Hugging Face hub or its folder.
    frozen_layers : the embeddings and this many of the lowest layers are not trained. None trains all.
    megabytes : the most text that the network trains on, which bounds the time on any table.
    seed : for the order of the examples and the head's first weights.
    """

    threshold_ = NewEvent.threshold_

    def __init__(
        self,
        weights: str = WEIGHTS,
        revision: str | None = None,
        frozen_layers: NonNegativeInt | None = 4,
        megabytes: Positive = 2.5,
        seed: Seed = 42,
    ) -> None:
        self.weights = weights
        self.revision = revision
        self.frozen_layers = frozen_layers
        self.megabytes = megabytes
        self.seed = seed

    def _learn(self, training_data: TrainingData) -> None:
        require_extra("deep", "The model new-event-best")
        from reliefbench.models.neural.finetuned import FineTuned  # `check` builds this class without torch

        texts = as_prose(training_data.inputs)
        rows = self._training_rows(texts)
        network = {
            "kind": "text",
            "weights": self.weights,
            "revision": self.revision or (REVISION if self.weights == WEIGHTS else None),
            "frozen_layers": self.frozen_layers,
            "pooling": "mean",
            "max_tokens": _MAX_TOKENS,
            "dropout": 0.0,
        }
        training = {
            "epochs": 1,
            "batch_size": _BATCH_SIZE,
            "learning_rate": 1e-4,
            "head_rate_factor": 10,
            "warmup_steps": len(rows) // _BATCH_SIZE // 20,
            "weight_decay": 0.01,
            "seed": self.seed,
        }
        network_data = TrainingData(self.task_, texts[rows], training_data.codes[rows], training_data.metric)
        self.network_ = FineTuned(network, training).learn(network_data, warn=False)
        self.words_ = NewEvent().learn(training_data, warn=False)
        self.notes_ += self.words_.notes_
        self.notes_.append(f"Epochs: {len(rows) / len(texts):.2g}.")
        self.notes_ += [note for note in self.network_.notes_ if not note.startswith("Epochs")]

    def _training_rows(self, texts: np.ndarray) -> np.ndarray:
        """The rows that the network reads: a small table many times, and of a large one a random sample."""
        count = np.clip(_ENOUGH_EXAMPLES, _FEWEST_EPOCHS * len(texts), _MOST_EPOCHS * len(texts))
        shuffled_rows = np.random.default_rng(self.seed).permutation(len(texts))
        rows = np.resize(shuffled_rows, count)
        sizes = [len(text.encode()) + 2 * _BYTES_PER_TOKEN for text in texts]  # with a token at either end
        truncated_sizes = np.minimum(sizes, _MAX_TOKENS * _BYTES_PER_TOKEN)
        last_in_budget = np.searchsorted(truncated_sizes[rows].cumsum(), self.megabytes * 1e6)
        return rows[: last_in_budget + 1]

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        _, network_scores = self.network_.label(as_prose(inputs))
        _, word_scores = self.words_.label(inputs)
        scores = (network_scores + word_scores) / 2
        return self.task_.decide(scores, self.threshold_), scores


def as_prose(texts: Any) -> np.ndarray:
    """Texts like those of the network's pretraining: no links or mentions, and hashtags as words."""

    def clean(text: str) -> str:
        text = _LINK_OR_MENTION.sub(" ", standard(html.unescape(text)))
        text = _HASHTAG.sub(lambda hashtag: _WORD_BOUNDARY_IN_HASHTAG.sub(" ", hashtag[1]), text)
        return " ".join(text.split())

    return np.array([clean(text) for text in as_strings(texts)], object)
