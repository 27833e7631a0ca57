"""The entries under `models`."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from reliefbench.config.settings import Settings


class Search(Settings):
    """A grid search, cross-validated inside the training set."""

    grid: dict[Literal["features", "estimator"], dict[str, Annotated[list[Any], Field(min_length=1)]]]
    metric: str | None = None
    folds: Annotated[int, Field(ge=2)] = 5
    shuffle: bool = True


class Blend(Settings):
    """`weight` is the second model's share of the mean."""

    weight: Annotated[float, Field(ge=0, le=1)] = 0.5


class ModelSettings(Settings):
    """The keys inside each block belong to the class that its `kind` names, which checks them."""

    features: dict[str, Any] | None = None
    estimator: dict[str, Any] | None = None
    search: Search | None = None
    network: dict[str, Any] | None = None
    training: dict[str, Any] | None = None
    blend: Blend | None = None

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        blocks = {name for name, block in self if block is not None}
        is_estimator = "estimator" in blocks and blocks <= {"estimator", "features", "search"}
        is_network = "network" in blocks and blocks <= {"network", "training"}
        if not (is_estimator or is_network or blocks == {"blend"}):
            raise ValueError("a model is an estimator (with features and search), a network, or a blend")
        return self

    @property
    def encoder(self) -> str | None:
        """The entry under `encoders` that makes its features, if they are frozen."""
        features = self.features or {}
        return str(features.get("encoder")) if features.get("kind") == "frozen" else None

    @property
    def section(self) -> str:
        """The section of params.yaml that holds this model's runs."""
        if self.estimator is None:
            return "blends" if self.blend else "finetunes"
        return "probes" if self.encoder else "runs"
