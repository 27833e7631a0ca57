"""The entries of params.yaml, as types. docs/params.md explains each key."""

import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

# Names become file names, stage names and DVC parameter paths.
NAME_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_-]*$"
Name = Annotated[str, StringConstraints(pattern=NAME_PATTERN)]
FileName = Annotated[str, StringConstraints(pattern=r"^[^./\\][^/\\]*$")]
Sha256 = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]
Share = Annotated[float, Field(ge=0, lt=1)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Day = Annotated[datetime.date, Field(strict=False)]
TaskKind = Literal["binary", "multiclass", "multilabel"]

HEADLINES = {
    "binary": ["f1"],
    "multilabel": ["micro_f1", "weighted_f1", "macro_f1"],
    "multiclass": ["weighted_f1", "macro_f1"],
}


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, defer_build=True)


class Download(Settings):
    files: dict[FileName, Sha256 | None]
    urls: list[str] = []
    unpack: Literal["medic"] | None = None
    gigabytes: float = 0
    local: str | None = None

    @model_validator(mode="after")
    def _is_checkable(self) -> Self:
        if self.unpack and len(self.files) != 1:
            raise ValueError("a download that is unpacked has exactly one file")
        if not self.unpack and (self.local or None in self.files.values()):
            raise ValueError("only an archive that is unpacked may have `local` or go without a SHA-256")
        return self


class Columns(Settings):
    """How to read a user's table."""

    text: str | None = None
    image: str | None = None
    labels: list[str] | None = None
    form: Literal["yes-no", "classes", "lists"] = "yes-no"
    separator: Annotated[str, Field(min_length=1)] = ";"
    id: str | None = None
    split: str | None = None
    group: str | None = None
    date: str | None = None
    date_order: Literal["day-first", "month-first"] | None = None
    empty_labels: Literal["stop", "skip", "none"] = "stop"
    rare_classes: Literal["stop", "skip"] = "stop"
    encoding: str = "utf-8"
    sheet: str | None = None

    @model_validator(mode="after")
    def _has_one_input(self) -> Self:
        if (self.text is None) == (self.image is None):
            raise ValueError("name either a text column or an image column")
        return self


class Expected(Settings):
    """What an archive with no published checksum must hold."""

    sizes: dict[str, int] = {}
    classes: dict[str, dict[str, dict[str, int]]] = {}


class Dataset(Settings):
    reader: Literal["mdrm", "mdrm-2021", "mdrm-udacity", "tweets", "floods", "openi", "medic", "table"]
    path: str
    columns: Columns | None = None
    expect: Expected | None = None
    unreadable_images: Literal["stop", "skip"] = "stop"
    synthetic: bool = False
    about: str = ""
    licence: str = ""
    citation: str = ""

    @model_validator(mode="after")
    def _table_has_columns(self) -> Self:
        if (self.reader == "table") != (self.columns is not None):
            raise ValueError("the reader `table`, and no other, needs `columns`")
        return self

    @property
    def input(self) -> str:
        return "image" if self.reader == "medic" or (self.columns and self.columns.image) else "text"


class Transfer(Settings):
    train: Name
    test: Name


class Balance(Settings):
    ratio: Annotated[float, Field(gt=0)]
    parts: list[Literal["train", "validation", "test"]] = ["train"]


class Protocol(Settings):
    kind: Literal["official", "holdout", "date", "leave-one-group-out"]
    seed: Seed = 42
    test: Share = 0.2
    validation: Share = 0
    folds: Annotated[int, Field(ge=0)] = 0
    repeats: Annotated[int, Field(ge=1)] = 1
    stratify: bool = False
    together: Literal["text", "group"] | None = None
    test_from: Day | None = None
    train_on_validation: bool = False
    balance: Balance | None = None

    @model_validator(mode="after")
    def _suits_its_kind(self) -> Self:
        own = {
            "official": {"train_on_validation", "stratify", "together"},
            "holdout": {"test", "validation", "repeats", "stratify", "together"},
            "date": {"test", "validation", "test_from", "stratify", "together"},
            "leave-one-group-out": set(),
        }[self.kind] | {"kind", "seed", "folds", "balance"}
        if idle := sorted(self.model_fields_set - own):
            raise ValueError(f"{idle[0]} does not apply to the kind {self.kind}")
        if self.folds == 1:
            raise ValueError("folds is 0 for none, or at least 2")
        if not self.test or self.test + self.validation >= 1:
            raise ValueError("test must be above 0, and leave room with validation for a training part")
        return self

    @property
    def grouping(self) -> str | None:
        return "group" if self.kind == "leave-one-group-out" else self.together


class Derived(Settings):
    """A yes/no target that is yes where any of some columns equals a value."""

    any_of: Annotated[list[str], Field(min_length=1)]
    equals: int | str = 1


class Study(Settings):
    dataset: Name
    task: TaskKind
    protocol: Protocol
    targets: list[str] | None = None
    derive: dict[str, Derived] = {}
    headline: str | None = None
    deduplicate: bool = False
    keep: dict[str, list[int | str]] = {}
    drop: dict[str, list[int | str]] = {}

    @model_validator(mode="after")
    def _suits_its_task(self) -> Self:
        if self.metric not in HEADLINES[self.task]:
            raise ValueError(f"the headline of a {self.task} task is {' or '.join(HEADLINES[self.task])}")
        if self.protocol.balance and self.task != "binary":
            raise ValueError("balance applies to binary tasks only")
        if self.derive and self.task == "multiclass":
            raise ValueError("derived targets are yes/no, so the task cannot be multiclass")
        return self

    @property
    def metric(self) -> str:
        return self.headline or HEADLINES[self.task][0]


class Search(Settings):
    grid: dict[Literal["features", "estimator"], dict[str, Annotated[list[Any], Field(min_length=1)]]]
    metric: str | None = None
    folds: Annotated[int, Field(ge=2)] = 5
    shuffle: bool = True


class Blend(Settings):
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
        if not any(
            needed <= blocks <= needed | optional
            for needed, optional in [
                ({"estimator"}, {"features", "search"}),
                ({"network"}, {"training"}),
                ({"blend"}, set()),
            ]
        ):
            raise ValueError("a model is an estimator (with features and search), a network, or a blend")
        return self

    @property
    def encoder(self) -> str | None:
        features = self.features or {}
        return str(features.get("encoder")) if features.get("kind") == "frozen" else None

    @property
    def input(self) -> str | None:
        """The one kind of input that this model can read, where its settings say."""
        kinds = [(block or {}).get("kind") for block in (self.network, self.features, self.estimator)]
        if kinds[0] == "image":
            return "image"
        return "text" if any(kind in ("text", "lstm", "tfidf", "counts", "tuned") for kind in kinds) else None

    @property
    def section(self) -> str:
        """The section of params.yaml that holds this model's runs."""
        if self.estimator is None:
            return "blends" if self.blend else "finetunes"
        return "probes" if self.encoder else "runs"


class Encoder(Settings):
    kind: Literal["pixels", "image", "text"]
    weights: str | None = None
    revision: str | None = None
    max_tokens: Annotated[int, Field(ge=2)] = 128
    size: Annotated[int, Field(ge=8)] = 224

    @model_validator(mode="after")
    def _has_weights(self) -> Self:
        if (self.kind == "pixels") != (self.weights is None):
            raise ValueError("the kinds image and text, and no other, need `weights`")
        return self


class Features(Settings):
    dataset: Name
    encoder: Name


class Run(Settings):
    study: Name
    model: Name
    settings: dict[str, Any] = {}


class Probe(Run):
    features: Name


class BlendRun(Run):
    first: Name
    second: Name


class External(Settings):
    study: Name
    model: Name
    file: str
    encoding: str = "utf-8"


class Curve(Settings):
    run: Name
    study: Name
    model: Name
    shares: list[Annotated[float, Field(gt=0, le=1)]] = [0.1, 0.325, 0.55, 0.775, 1.0]


class Runtime(Settings):
    jobs: int = -1
    mirrors: list[str] = ["../shared/datasets"]
    cluster: str | None = None

    @model_validator(mode="after")
    def _has_a_core(self) -> Self:
        if self.jobs == 0:
            raise ValueError("jobs is a number of cores, or -1 for all of them")
        return self
