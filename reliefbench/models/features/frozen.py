"""A model that was fitted on frozen features, joined to the encoder that new inputs must go through."""

from functools import cached_property
from typing import Any

import numpy as np

from reliefbench.config.networks import ONNX_KINDS, Encoder
from reliefbench.errors import ReliefbenchError
from reliefbench.models.classifier import Classifier
from reliefbench.models.features.encoders import encode, pinned


class Frozen(Classifier):
    """Encodes inputs by an `Encoder`'s settings, with none left open, for `model` to classify."""

    def __init__(self, encoder: dict[str, Any], model: Classifier) -> None:
        self.encoder = encoder
        self.model = model

    @classmethod
    def around(cls, encoder: dict[str, Any], fitted: Classifier) -> "Frozen":
        """The fitted whole, with the task and the notes of the classifier inside it."""
        joined = cls(encoder, fitted)
        joined.task_ = fitted.task_
        joined.probabilities_ = fitted.probabilities_
        joined.chose_on_validation_ = fitted.chose_on_validation_
        joined.sole_classes_ = []
        joined.notes_ = list(fitted.notes_)
        if encoder["weights"]:
            joined.notes_.append(f"Weights {encoder['weights']}, revision {encoder['revision']}.")
            joined.notes_.append(f"Features made in {encoder['precision']}.")
        elif encoder["kind"] in ONNX_KINDS:
            joined.notes_.append(f"Features made by {encoder['kind']} in 8 bits.")
        return joined

    @property
    def threshold_(self) -> float:  # type: ignore[override]
        return self.model.threshold_

    @property
    def encoder_name(self) -> str:
        return self.encoder["weights"] or self.encoder["kind"]

    def vectors(self, inputs: Any) -> np.ndarray:
        return encode(self._encoder, inputs)

    @cached_property
    def _encoder(self) -> Encoder:
        trained_with = Encoder(**self.encoder)
        available = pinned(trained_with)
        if available.revision != trained_with.revision:
            raise ReliefbenchError(
                f"The weights in {trained_with.weights} have changed since this model was trained with "
                "them. Put the earlier files back, or train the model again."
            )
        return available

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        return self.model.label(self.vectors(inputs))
