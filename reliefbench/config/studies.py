"""The entries under `studies`. docs/researchers/studies.md explains each key."""

import datetime
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, ValidationError, model_validator

from reliefbench.config.runs import Seeds
from reliefbench.config.settings import Name, Seed, Settings
from reliefbench.tasks import HEADLINES

Share = Annotated[float, Field(ge=0, lt=1)]
Day = Annotated[datetime.date, Field(strict=False)]
# A cell as params.yaml names it, whatever YAML takes it for.
Value = int | str | bool | float | datetime.date
TaskKind = Literal["binary", "multiclass", "multilabel"]
ProtocolKind = Literal[
    "official", "holdout", "cross-validation", "date", "leave-one-group-out", "later-groups", "each-group"
]
# The name under `slices` for the text's length.
LENGTH = "length"

_SHARED_KEYS = {"kind", "seed", "seeds", "folds", "balance"}
_KEYS_OF_KIND = {
    "official": {"train_on_validation", "stratify", "together"},
    "holdout": {"test", "validation", "repeats", "by_hash", "stratify", "together"},
    "cross-validation": {"by_hash", "stratify", "together"},
    "date": {"test", "validation", "test_from", "stratify", "together"},
    "leave-one-group-out": {"by_hash"},
    "each-group": {"test", "validation", "by_hash", "stratify", "together", "main_group"},
    "later-groups": {"order", "test", "validation", "test_groups", "validation_groups"},
}


class Balance(Settings):
    """Thins the negatives of a binary study to at most `int(positives / ratio)` in each named set."""

    ratio: Annotated[float, Field(gt=0)]
    parts: list[Literal["train", "validation", "test"]] = ["train"]


class Protocol(Settings):
    """How a study's examples are divided into training, validation and test sets."""

    kind: ProtocolKind
    seed: Seed = 42
    seeds: Seeds | None = None
    test: Share = 0.2
    validation: Share = 0
    folds: Annotated[int, Field(ge=0)] = 0
    repeats: Annotated[int, Field(ge=1)] = 1
    by_hash: bool = False
    stratify: bool = False
    together: Literal["text", "near-duplicates", "group"] | None = None
    test_from: Day | None = None
    order: Literal["date", "id"] = "date"
    test_groups: Annotated[int, Field(ge=1)] | None = None
    validation_groups: Annotated[int, Field(ge=0)] | None = None
    main_group: Value | None = None
    train_on_validation: bool = False
    balance: Balance | None = None

    @model_validator(mode="after")
    def _suits_its_kind(self) -> Self:
        unused = sorted(self.model_fields_set - _SHARED_KEYS - _KEYS_OF_KIND[self.kind])
        if unused:
            raise ValueError(f"{unused[0]} does not apply to the kind {self.kind}")
        for part in ("test", "validation"):
            if {part, f"{part}_groups"} <= self.model_fields_set:
                raise ValueError(f"give either {part}, a share of the groups, or {part}_groups, their number")
        if self.kind == "cross-validation" and self.folds < 2:
            raise ValueError("cross-validation needs at least 2 folds, as in `folds: 5`")
        if self.kind == "each-group" and (self.folds or self.together == "group"):
            raise ValueError("each-group divides every group once, so it takes no folds or `together: group`")
        if self.folds == 1:
            raise ValueError("folds is 0 for none, or at least 2")
        if not self.test or self.test + self.validation >= 1:
            raise ValueError("test must be above 0, and leave room with validation for a training set")
        return self

    @property
    def grouping(self) -> str | None:
        """What no split may divide: a value of `together`, or None."""
        if self.kind == "each-group":
            return self.together or "near-duplicates"
        return "group" if self.kind in ("leave-one-group-out", "later-groups") else self.together

    @property
    def tests_on_folds(self) -> bool:
        """Whether the folds take turns at being the test set, while `main` trains on every example."""
        return self.kind in ("cross-validation", "leave-one-group-out")

    @property
    def promises(self) -> dict[str, bool]:
        """What the splits are checked for. A dataset's own split is kept even where it divides a group."""
        return {
            "thinned": bool(self.balance),
            "grouped": bool(self.grouping) and self.kind != "official",
            "forward": self.kind in ("date", "later-groups"),
        }


class Derived(Settings):
    """A yes/no target that is yes where any of some columns equals a value."""

    any_of: Annotated[list[str], Field(min_length=1)]
    equals: Value = 1


class LengthBins(Settings):
    """Slices by the text's length. Each number of characters starts a new bin."""

    length: Annotated[list[Annotated[int, Field(gt=0)]], Field(min_length=1, max_length=29)]


def _valid_slicing(value: object) -> str | LengthBins:
    if isinstance(value, str):
        return value
    try:
        return LengthBins.model_validate(value)
    except ValidationError:
        raise ValueError(
            f"found {value!r}, expected the name of a column, length, or bins such as {{length: [50, 100]}}"
        ) from None


class Study(Settings):
    """A question about a dataset: which rows to use, what to predict, and how to split them."""

    dataset: Name
    task: TaskKind
    protocol: Protocol
    targets: list[str] | None = None
    derive: dict[str, Derived] = {}
    headline: str | None = None
    deduplicate: Literal[False, True, "retweets"] = False
    keep: dict[str, list[Value]] = {}
    drop: dict[str, list[Value]] = {}
    merge: dict[str, dict[Value, Value]] = {}
    slices: list[Annotated[str | LengthBins, BeforeValidator(_valid_slicing)]] = []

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
        """The main metric: `headline`, or the default for the task."""
        return self.headline or HEADLINES[self.task][0]
