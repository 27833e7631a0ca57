"""A model that needs no labelled message: it goes by the words and the descriptions of a codebook."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from reliefbench.errors import nearest, quoted
from reliefbench.models.classifier import Classifier, TrainingData
from reliefbench.models.codebooks import scoring
from reliefbench.models.codebooks.entries import Code
from reliefbench.models.codebooks.needs import NEEDS, needs
from reliefbench.models.codebooks.stems import Stems, plain_spellings
from reliefbench.models.encoders.catalogue import TEXT_ENCODER, installed
from reliefbench.models.features.corpus import as_strings
from reliefbench.models.fit_arguments import DataError
from reliefbench.models.logits import probabilities_of
from reliefbench.tasks import Task


class CodebookModel(Classifier):
    """Labels messages by a codebook. `reliefbench.start` makes one, and `reliefbench.adapt` teaches it.

    Parameters
    ----------
    entries : The labels.
    one_of : The name of the target whose classes they are. Without it, each is a yes/no label.
    words_only : Whether to do without the encoder, and so without the descriptions.

    Examples
    --------
    >>> model = CodebookModel([Code("water", words=["water", "dlo"])], words_only=True).prepare()
    >>> model.predict(["Nou bezwen dlo", "Thank you"])["water"].tolist()
    [1, 0]
    """

    def __init__(self, entries: Sequence[Code], one_of: str | None = None, words_only: bool = False) -> None:
        self.entries = entries
        self.one_of = one_of
        self.words_only = words_only

    def prepare(self) -> Self:
        """Make the model ready to label. This takes the place of fitting, since there are no examples."""
        labels = [code.label for code in self.entries]
        if self.one_of:
            self.task_ = Task("multiclass", [self.one_of], {self.one_of: labels})
        else:
            self.task_ = Task("multilabel" if len(labels) > 1 else "binary", labels)
        self.notes_ = ["It goes by the codebook's words, and ignores the descriptions."]
        self.sole_classes_ = []
        self.encoder_ = None
        self.__dict__.pop("_stems", None)
        if not self.words_only:
            installed(TEXT_ENCODER)  # which messages will need, even if these vectors are in the cache
            self.encoder_ = TEXT_ENCODER.name
            self.notes_ = [f"Weights {TEXT_ENCODER.weights}, revision {TEXT_ENCODER.revision}, in 8 bits."]
            wordings = [scoring.wording(code) for code in self.entries]
            self.code_vectors_ = self.vectors(wordings).astype(np.float16)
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
        if self.words_only:
            return super().vectors(inputs)
        from reliefbench.models.encoders.vectors import encode_texts

        return encode_texts(as_strings(inputs))

    def found_words(self, texts: Sequence[str], column: int) -> list[list[str]]:
        """For each text, the words of one label that occur in it, as the codebook spells them."""
        return self._stems[column].found(plain_spellings(texts))

    def word_counts(self, inputs: Any) -> np.ndarray:
        """For each message and label, how many times the label's words occur. Above 0 is a plain filter."""
        spellings = plain_spellings(as_strings(inputs))
        return np.column_stack([stems.counts(spellings) for stems in self._stems])

    @cached_property
    def _stems(self) -> list[Stems]:
        return [Stems(code.words) for code in self.entries]

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        counts = self.word_counts(inputs)
        similarity = None
        if not self.words_only:
            similarity = scoring.similarities(self.vectors(inputs), self.code_vectors_)
        if self.one_of:
            logits = scoring.class_logits(self.entries, counts, similarity)
        else:
            lengths = np.array([len(text.strip()) for text in as_strings(inputs)])
            logits = scoring.yes_no_logits(self.entries, counts, similarity, lengths)
        scores = probabilities_of(self.task_, logits)
        return self.task_.decide(scores, self.threshold_), scores


def from_settings(codes: str | dict[str, dict[str, Any]] = NEEDS, words_only: bool = False) -> CodebookModel:
    """The estimator of the kind `codebook` in params.yaml.

    Parameters
    ----------
    codes : `needs`, or each label's `description`, `words` and `priority`, under the study's name for it.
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
    """The codebook behind a model, or None. A label that a sheet brought has a code with just its name.

    Returns
    -------
    A code for each of the model's score columns, in their order.

    Examples
    --------
    >>> [code.label for code in codebook_of(load_model("today.zip"))]  # doctest: +SKIP
    ['rescue', 'water']
    """
    origin = codebook_model_of(model)
    if origin is None:
        return None
    task = model.task_
    # A saved file holds lists, and `replace` makes tuples of them again.
    entries = {code.label: replace(code) for code in origin.entries}
    labels = task.classes[task.targets[0]] if task.multiclass else task.targets
    return [entries.get(label) or Code(label) for label in labels]
