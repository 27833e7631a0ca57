"""A model that needs no labelled message: it goes by a codebook's words, descriptions and examples."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.special import expit

from reliefbench.errors import nearest, quoted
from reliefbench.models.classifier import Classifier, TrainingData
from reliefbench.models.codebooks import scoring
from reliefbench.models.codebooks.entries import Code
from reliefbench.models.codebooks.meanings import Meanings
from reliefbench.models.codebooks.needs import NEEDS, REQUEST, THREAT, built_in_label, needs
from reliefbench.models.codebooks.reading import Reading, encode
from reliefbench.models.codebooks.trained import BUILT_IN_WORDS, HEADS, Trained, shipped
from reliefbench.models.encoders.catalogue import TEXT_ENCODER, installed
from reliefbench.models.features.corpus import as_strings
from reliefbench.models.fit_arguments import DataError
from reliefbench.models.logits import probabilities_of
from reliefbench.tasks import Task

# What is known of a message whatever its labels are: the chances that it tells of a threat to life and of a
# need that someone still has, and whether anything could read it. No correction of a label changes these.
# `heads` are all the log-odds that `needs` has learnt, from which people's labels can borrow.
SIGNALS = np.dtype(
    [
        ("threat", np.float32),
        ("request", np.float32),
        ("is_understood", bool),
        ("heads", np.float32, len(HEADS)),
    ]
)
_MESSAGES_AT_ONCE = 2_000  # each is compared with thousands of examples


class CodebookModel(Classifier):
    """Labels messages by a codebook. `reliefbench.start` makes one, and `reliefbench.adapt` teaches it.

    Its file holds just the codebook. All else is worked out from that when it is first used.

    Parameters
    ----------
    entries : The labels.
    one_of : The name of the target whose classes they are. Without it, each is a yes/no label.
    words_only : Whether to do without the encoder, and so without the descriptions and examples.

    Examples
    --------
    >>> model = CodebookModel([Code("water", words=["water", "dlo"])], words_only=True).prepare()
    >>> model.predict(["Nou bezwen dlo", "Thank you"])["water"].tolist()
    [1, 0]
    """

    _weights: Trained | None = None  # in place of the shipped ones
    _latest_signals: tuple[list[str], np.ndarray] = ([], np.empty(0, SIGNALS))

    def __init__(self, entries: Sequence[Code], one_of: str | None = None, words_only: bool = False) -> None:
        self.entries = entries
        self.one_of = one_of
        self.words_only = words_only

    def prepare(self, weights: Trained | None = None) -> Self:
        """Make the model ready to label, in place of fitting. `weights` are for checking a rebuild."""
        labels = [code.label for code in self.entries]
        if self.one_of:
            self.task_ = Task("multiclass", [self.one_of], {self.one_of: labels})
        else:
            self.task_ = Task("multilabel" if len(labels) > 1 else "binary", labels)
        self.notes_ = ["It goes by the codebook's words, and ignores the descriptions and examples."]
        self.sole_classes_ = []
        self.encoder_ = None
        for name in ("_meanings", "_built_in_labels", "_latest_signals"):
            self.__dict__.pop(name, None)
        self._weights = weights
        if not self.words_only:
            installed(TEXT_ENCODER)
            self.encoder_ = TEXT_ENCODER.name
            self.notes_ = [f"Weights {TEXT_ENCODER.weights}, revision {TEXT_ENCODER.revision}, in 8 bits."]
        return self

    def learn(self, training_data: TrainingData, *, warn: bool = True) -> Self:
        """Keep the entries of the task's labels, in its order. Only `Adapted` learns from the examples."""
        task = training_data.task
        if task.multiclass and len(task.targets) > 1:
            raise DataError("A codebook holds the classes of one target, and the study has several.")
        self.one_of = task.targets[0] if task.multiclass else None
        labels = task.classes[task.targets[0]] if task.multiclass else task.targets
        code_of = {code.label: code for code in self.entries}
        for label in labels:
            if label not in code_of:
                raise DataError(f"The codebook has no label {quoted(label)}. {nearest(label, code_of)}")
        self.entries = [code_of[label] for label in labels]
        return self.prepare()

    @property
    def encoder_name(self) -> str | None:
        return self.encoder_

    def vectors(self, inputs: Any) -> np.ndarray:
        return super().vectors(inputs) if self.words_only else encode(as_strings(inputs))

    def word_counts(self, inputs: Any) -> np.ndarray:
        """For each message and label, how many times the label's words occur. Above 0 is a plain filter."""
        return Reading(list(as_strings(inputs)), None).counts([tuple(code.words) for code in self.entries])

    def signals(self, inputs: Any) -> np.ndarray:
        """The `SIGNALS` of each message. They cost nothing straight after the same messages were labelled."""
        texts, signals = self._latest_signals  # in one step, since another thread may replace them
        if texts == list(as_strings(inputs)):
            return signals.copy()
        return self._logits_and_signals(inputs)[1] if len(inputs) else signals[:0]

    @cached_property
    def _meanings(self) -> Meanings:
        return Meanings(self.entries)

    @cached_property
    def _built_in_labels(self) -> dict[int, str]:
        """By their columns, the labels of `needs` that the codebook has kept."""
        labels = dict(enumerate(map(built_in_label, self.entries)))
        return {column: label for column, label in labels.items() if label}

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        logits, signals = self._logits_and_signals(inputs)
        self._latest_signals = (list(as_strings(inputs)), signals)
        scores = probabilities_of(self.task_, logits)
        return self.task_.decide(scores, self.threshold_), scores

    def _logits_and_signals(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        texts = list(as_strings(inputs))
        vectors = None if self.words_only else encode(texts)
        results = []
        for start in range(0, len(texts), _MESSAGES_AT_ONCE):
            rows = slice(start, start + _MESSAGES_AT_ONCE)
            results.append(self._score(Reading(texts[rows], None if vectors is None else vectors[rows])))
        logits, signals = zip(*results, strict=True)
        return np.concatenate(logits), np.concatenate(signals)

    def _score(self, reading: Reading) -> tuple[np.ndarray, np.ndarray]:
        word_lists = [tuple(code.words) for code in self.entries]  # a saved file holds lists
        edited_words = {label: word_lists[column] for column, label in self._built_in_labels.items()}
        heads = (self._weights or shipped()).logits(reading, edited_words)
        learnt = {column: heads[label] for column, label in self._built_in_labels.items()}
        resemblance = None if self.words_only else self._meanings.resemblance(reading)
        to_logits = scoring.class_logits if self.one_of else scoring.yes_no_logits
        logits = to_logits(self.entries, reading, reading.counts(word_lists), resemblance, learnt)

        signals = np.empty(len(logits), SIGNALS)
        signals["threat"] = expit(heads[THREAT]) * reading.has_a_word
        signals["heads"] = np.column_stack(list(heads.values()))
        signals["request"] = expit(heads[REQUEST])
        has_a_match = reading.counts([*word_lists, BUILT_IN_WORDS[THREAT]]).any(axis=1)
        signals["is_understood"] = reading.is_understood | has_a_match
        return logits, signals


def from_settings(codes: str | dict[str, dict[str, Any]] = NEEDS, words_only: bool = False) -> CodebookModel:
    """The estimator of the kind `codebook` in params.yaml.

    Parameters
    ----------
    codes : `needs`, or each label's fields of `Code`, under the study's name for it.
    words_only : Whether to do without the encoder.

    Examples
    --------
    >>> from_settings({"water": {"words": "water; dlo"}}).entries[0].words
    ('water', 'dlo')
    """
    if codes == NEEDS:
        return CodebookModel(needs(), words_only=words_only)
    if not isinstance(codes, dict) or not all(isinstance(entry, dict) for entry in codes.values()):
        raise ValueError("The 'codes' parameter is `needs`, or entries such as `water: {words: water; dlo}`.")
    return CodebookModel([Code(str(label), **entry) for label, entry in codes.items()], words_only=words_only)


def codebook_model_of(model: Classifier) -> CodebookModel | None:
    """The model itself if it is a codebook's, or the one from which it was adapted, or None."""
    inner: Any = model
    while inner is not None and not isinstance(inner, CodebookModel):
        inner = (
            getattr(inner, "parent", None) or getattr(inner, "model", None) or getattr(inner, "head_", None)
        )
    return inner


def codebook_of(model: Classifier) -> list[Code] | None:
    """The entry behind each of a model's columns, or None. A label that a sheet brought has just its name."""
    origin = codebook_model_of(model)
    if origin is None:
        return None
    task = model.task_
    # A saved file holds lists, and `replace` makes tuples of them again.
    entries = {code.label: replace(code) for code in origin.entries}
    labels = task.classes[task.targets[0]] if task.multiclass else task.targets
    return [entries.get(label) or Code(label) for label in labels]
