"""A model that was fitted on frozen features, joined to the encoder that new inputs must go through."""

from functools import cached_property
from typing import Any

import numpy as np

from reliefbench.config.networks import Encoder
from reliefbench.errors import ReliefbenchError
from reliefbench.models.classifier import Classifier
from reliefbench.models.features.encoders import encode, pinned


class Frozen(Classifier):
    def __init__(self, encoder: dict[str, Any], model: Classifier) -> None:
        self.encoder = encoder
        self.model = model

    @classmethod
    def around(cls, encoder: dict[str, Any], fitted: Classifier) -> "Frozen":
        joined = cls(encoder, fitted)
        joined.task_, joined.probabilities_, joined.sole_classes_ = fitted.task_, fitted.probabilities_, []
        joined.notes_, joined.chose_on_validation_ = list(fitted.notes_), fitted.chose_on_validation_
        if encoder["weights"]:
            joined.notes_.append(f"Weights {encoder['weights']}, revision {encoder['revision']}.")
            if "precision" in encoder:
                joined.notes_.append(f"Features made in {encoder['precision']}.")
        return joined

    @property
    def threshold_(self) -> float:  # type: ignore[override]
        return self.model.threshold_

    @cached_property
    def _encoder(self) -> Encoder:
        trained_with = Encoder.as_saved(self.encoder)
        if (here := pinned(trained_with)).revision != trained_with.revision:
            raise ReliefbenchError(
                f"{trained_with.weights} has changed since this model was fitted on its features."
            )
        return here

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        return self.model.label(encode(self._encoder, inputs))
