"""Encoders, and the `network` and `training` blocks of a fine-tuned model. They need no torch."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from reliefbench.config.settings import Seed, Settings

Count = Annotated[int, Field(ge=1)]
Rate = Annotated[float, Field(gt=0)]
Pooling = Literal["first", "mean", "max", "last"]
Precision = Literal["auto", "float32", "bfloat16"]
# The pretrained encoders of the default install, which `models.encoders.catalogue` defines.
ONNX_KINDS = ("multilingual-minilm", "dinov2-small")


class _Body(Settings):
    """What turns a text or an image into a vector."""

    kind: str
    weights: str | None = None
    revision: str | None = None
    max_tokens: Annotated[int, Field(ge=2)] = 128
    size: Annotated[int, Field(ge=8)] = 224
    crop: Literal["centre", "none"] = "centre"
    conventions: Literal["own", "plain"] = "own"

    @model_validator(mode="after")
    def _has_weights(self) -> Self:
        needs_weights = self.kind in ("text", "image")
        has_weights = self.weights is not None
        if needs_weights != has_weights:
            raise ValueError("the kinds text and image, and no other, need `weights`")
        return self


class Encoder(_Body):
    """An entry under `encoders`. A `pooling` or `prefix` that is not set is the model's own."""

    kind: Literal["pixels", "dinov2-small", "multilingual-minilm", "image", "text"]
    pooling: Pooling | None = None
    prefix: str | None = None
    precision: Precision = "auto"

    @model_validator(mode="after")
    def _sets_only_what_applies(self) -> Self:
        settings = self.model_dump(exclude={"kind"}, exclude_defaults=True)
        if self.kind in ONNX_KINDS and settings:
            raise ValueError(f"{self.kind} is fixed. To set `{min(settings)}`, use the kind {self.input}")
        return self

    @property
    def input(self) -> str:
        return "text" if self.kind in ("text", "multilingual-minilm") else "image"


class Network(_Body):
    """The network of a fine-tuned model."""

    kind: Literal["text", "image", "lstm"]
    pretrained: bool = True
    pooling: Pooling = "first"
    prefix: str = ""
    frozen_layers: Annotated[int, Field(ge=0)] | None = None
    width: Count = 128
    dropout: Annotated[float, Field(ge=0, lt=1)] | None = None
    shared: bool = True

    @model_validator(mode="after")
    def _freezes_what_was_learnt(self) -> Self:
        if self.frozen_layers is not None and (self.kind == "lstm" or not self.pretrained):
            raise ValueError("`frozen_layers` needs pretrained weights")
        return self


class Training(Settings):
    """The recipe by which a network is trained."""

    epochs: Count = 3
    batch_size: Count = 32
    learning_rate: Rate = 5e-5
    head_rate_factor: Rate = 1
    weight_decay: Annotated[float, Field(ge=0)] = 0
    warmup_steps: Annotated[int, Field(ge=0)] = 0
    schedule: Literal["linear", "plateau", "constant"] = "linear"
    patience: Count = 5
    keep: Literal["last", "best"] = "last"
    threshold: Literal["half", "validation"] = "half"
    precision: Precision = "auto"
    seed: Seed = 42
    paper_epochs: Count | None = None
