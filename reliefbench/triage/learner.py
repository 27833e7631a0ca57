"""The scores of an inbox that keeps growing, from a model that keeps learning. It reads no file."""

import copy
import pickle
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa

from reliefbench.models.classifier import Classifier
from reliefbench.models.codebooks.adapted import Adapted, term_features
from reliefbench.models.features.corpus import Corpus
from reliefbench.models.features.masking import masked
from reliefbench.models.fit_arguments import as_inputs
from reliefbench.triage.adaptation import Adaptation, adapt_to
from reliefbench.triage.cached_model import CachedModel
from reliefbench.triage.labelled_examples import LabelledExamples

# Few enough that no single step keeps other threads waiting for long.
BLOCK_MESSAGES = 1_000


class Learner:
    """Keeps every message's scores up to date, and does the slow work on each message only once.

    Parameters
    ----------
    model : The fitted model to start from. Each call of `learn` corrects this one afresh.
    give_way : Called between the steps of scoring again, so that more urgent work can go first.

    Attributes
    ----------
    model : The starting model, or the latest adaptation of it.
    texts : The messages so far.
    codes : The codes that `model` gives them.
    scores : Its scores.
    signals : What orders the messages besides their labels. Learning does not change it.

    Examples
    --------
    >>> learner = Learner(reliefbench.start("needs", words_only=True))
    >>> learner.add(["Nou bezwen dlo", "Thank you"])
    >>> learner.codes.any(axis=1).tolist()
    [True, False]
    """

    def __init__(self, model: Classifier, give_way: Callable[[], object] = lambda: None) -> None:
        self._give_way = give_way
        self._blocks: list[_PackedCorpus] = []
        self.restart(model)

    def restart(self, model: Classifier) -> None:
        """Start from another model. The same messages must be added again, in the same order."""
        self.starting_model = model
        self.model = model
        self.texts: list[str] = []
        self._start = CachedModel(model)
        self.codes, self.scores = model.label(as_inputs([]))
        self.signals = self._start.signals(as_inputs([]))

    def add(self, texts: Sequence[str]) -> None:
        """Score some new messages."""
        inputs = as_inputs(texts)
        codes, scores = self._quick_model().label(inputs)
        self.texts += texts
        self.codes = np.concatenate([self.codes, codes])
        self.scores = np.concatenate([self.scores, scores])
        self.signals = np.concatenate([self.signals, self._start.signals(inputs)])
        while len(self.texts) // BLOCK_MESSAGES > len(self._blocks):
            self._blocks.append(self._packed(len(self._blocks)))

    def forget(self, positions: Sequence[int]) -> list[str]:
        """Make these messages empty, and return the texts that they had. `learn` then drops their labels."""
        forgotten = [self.texts[position] for position in positions]
        for position in positions:
            self.texts[position] = ""
        for number in {position // BLOCK_MESSAGES for position in positions}:
            if number < len(self._blocks):
                self._blocks[number] = self._packed(number)
        empty = as_inputs([""])
        self._start.forget(forgotten)
        self.codes[list(positions)], self.scores[list(positions)] = self._start.label(empty)
        self.signals[list(positions)] = self._start.signals(empty)
        return forgotten

    def learn(self, examples: LabelledExamples | None) -> Adaptation | None:
        """Learn from all the labels so far, and score every message again.

        With no labels, it goes back to the starting model and returns None.
        """
        adaptation = adapt_to(self.starting_model, examples) if examples else None
        self.model = adaptation.model if adaptation else self.starting_model

        model = self._quick_model()
        whole_blocks = len(self.texts) // BLOCK_MESSAGES
        results = []
        for block in self._blocks[:whole_blocks]:
            self._give_way()
            results.append(model.label(block.unpacked()))
        results.append(model.label(as_inputs(self.texts[whole_blocks * BLOCK_MESSAGES :])))
        self.codes = np.concatenate([codes for codes, _ in results])
        self.scores = np.concatenate([scores for _, scores in results])
        return adaptation

    def _packed(self, block: int) -> "_PackedCorpus":
        return _PackedCorpus(self.texts[block * BLOCK_MESSAGES : (block + 1) * BLOCK_MESSAGES])

    def _quick_model(self) -> Classifier:
        """`model`, for messages that the starting model has scored already."""
        if self.model is self.starting_model or not isinstance(self.model, Adapted):
            return self._start
        model = copy.copy(self.model)
        model.parent = self._start
        return model


class _PackedCorpus:
    """Texts with the terms counted that an adapted model reads, compressed to save memory."""

    def __init__(self, texts: Sequence[str]) -> None:
        corpus = Corpus(as_inputs(texts))
        for features in term_features():
            corpus.rewritten(masked).counts(features._token_settings)
        content = pickle.dumps(corpus)
        self._size = len(content)
        self._packed = pa.compress(content, "zstd", asbytes=True)

    def unpacked(self) -> Corpus:
        return pickle.loads(pa.decompress(self._packed, self._size, "zstd"))
