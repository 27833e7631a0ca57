"""`new-event-best`: a multilingual network, fine-tuned within a budget, beside `new-event`."""

import html
import re
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from sklearn.utils._param_validation import Interval

from reliefbench.errors import require_extra
from reliefbench.models.classical.new_event import NewEvent
from reliefbench.models.classifier import POSITIVE, Classifier, TrainingData
from reliefbench.models.features.corpus import Corpus
from reliefbench.models.features.scripts import standard

WEIGHTS = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
_MAX_TOKENS, _BYTES_A_TOKEN = 64, 4
_PASSES, _MOST_PASSES, _ENOUGH_EXAMPLES = 2, 10, 8_000


class NewEventBest(Classifier):
    """The mean of the two models' probabilities. It learns from the training part alone.

    `megabytes` is the most text that the network trains on, which bounds the time on any table.
    """

    threshold_ = NewEvent.threshold_
    _parameter_constraints: ClassVar = {
        "weights": [str],
        "revision": [str, None],
        "frozen_layers": [Interval(Integral, 0, None, closed="left"), None],
        "megabytes": [POSITIVE],
        "seed": [Interval(Integral, 0, 2**32, closed="left")],
    }

    def __init__(
        self,
        weights: str = WEIGHTS,
        revision: str | None = None,
        frozen_layers: int | None = 4,
        megabytes: float = 2.5,
        seed: int = 42,
    ) -> None:
        self.weights = weights
        self.revision = revision
        self.frozen_layers = frozen_layers
        self.megabytes = megabytes
        self.seed = seed

    def _learn(self, training_data: TrainingData) -> None:
        require_extra("deep", "The model new-event-best")
        from reliefbench.models.neural.finetuned import FineTuned  # `check` builds this class without torch

        texts = plain(training_data.inputs)
        rows = self._readings(texts)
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
            "learning_rate": 1e-4,
            "head_rate_factor": 10,
            "warmup_steps": len(rows) // 32 // 20,
            "weight_decay": 0.01,
            "seed": self.seed,
        }
        read = TrainingData(training_data.task, texts[rows], training_data.codes[rows], training_data.metric)
        self.network_ = FineTuned(network, training).learn(read, warn=False)
        self.words_ = NewEvent().learn(training_data, warn=False)
        epochs = f"Epochs: {len(rows) / len(texts):.2g}."
        self.notes_ += [*self.words_.notes_, epochs, *(n for n in self.network_.notes_ if n != "Epochs: 1.")]

    def _readings(self, texts: np.ndarray) -> np.ndarray:
        """The rows that the network reads: a small table many times, and of a large one a random part."""
        count = np.clip(_ENOUGH_EXAMPLES, _PASSES * len(texts), _MOST_PASSES * len(texts))
        rows = np.resize(np.random.default_rng(self.seed).permutation(len(texts)), count)
        # Each text also has a token at either end.
        sizes = np.minimum(
            [len(text.encode()) + 2 * _BYTES_A_TOKEN for text in texts], _MAX_TOKENS * _BYTES_A_TOKEN
        )
        return rows[: 1 + np.searchsorted(sizes[rows].cumsum(), self.megabytes * 1e6)]

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        scores = (self.network_.label(plain(inputs))[1] + self.words_.label(inputs)[1]) / 2
        return self.task_.decide(scores, self.threshold_), scores


def plain(texts: Any) -> np.ndarray:
    """Texts like those of the network's pretraining: no links or mentions, and hashtags as words."""
    noise = re.compile(r"https?://\S*|\bRT\b:?|@[A-Za-z0-9_]+:?")
    hashtag, hump = re.compile(r"#(\w+)"), re.compile(r"(?<=[a-z])(?=[A-Z])|_")

    def prose(text: str) -> str:
        text = noise.sub(" ", standard(html.unescape(text)))
        return " ".join(hashtag.sub(lambda found: hump.sub(" ", found[1]), text).split())

    return np.array([prose(text) for text in (texts.texts if isinstance(texts, Corpus) else texts)], object)
