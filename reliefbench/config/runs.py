"""The entries that set models to work on studies, and the table of the kinds of run."""

import json
import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainValidator, model_validator

from reliefbench.config.columns import Verbatim
from reliefbench.config.settings import Name, Settings

MOST_SEEDS = 20


def _valid_seeds(value: Any) -> int | list[int]:
    if type(value) is int and 1 <= value <= MOST_SEEDS:
        return value
    is_list_of_seeds = isinstance(value, list) and all(
        type(seed) is int and 0 <= seed < 2**32 for seed in value
    )
    if is_list_of_seeds and 1 <= len(value) <= MOST_SEEDS and len(set(value)) == len(value):
        return value
    raise ValueError(
        f"found {value!r}, expected a number of seeds from 1 to {MOST_SEEDS}, "
        "or a list of that many different ones, such as [1, 2, 3]"
    )


Seeds = Annotated[int | list[int], PlainValidator(_valid_seeds)]


def flat_settings(settings: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings by their paths.

    >>> flat_settings({"estimator": {"C": 10}, "seeds": 3})
    {'estimator.C': 10, 'seeds': 3}
    """
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        if isinstance(value, dict):
            flat |= flat_settings(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = value
    return flat


def setting_text(value: object) -> str:
    """A setting's value as params.yaml spells it.

    >>> setting_text([1, 2]), setting_text(None), setting_text("english")
    ('[1, 2]', 'null', 'english')
    """
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


class Features(Settings):
    """The vectors that an encoder makes of a dataset's texts or images."""

    dataset: Name
    encoder: Name


class Run(Settings):
    """One model on one study. `settings` are laid over the model's own.

    `model` names the run's files and its row in each table. It is also an entry under `models`, unless the
    run is a `variant_of` such an entry. It cannot be the other way round, since dvc.yaml has no way to name
    an output by a key that only some runs have.
    """

    study: Name
    model: Name
    variant_of: Name | None = None
    settings: dict[str, Any] = {}
    seeds: Seeds | None = None

    @model_validator(mode="before")
    @classmethod
    def _has_no_name_key(cls, entry: object) -> object:
        if isinstance(entry, dict) and "name" in entry:
            wanted = f"model: {entry['name']}, variant_of: {entry.get('model', 'MODEL')}"
            raise ValueError(f"there is no key `name`. To give a run a name of its own, write `{wanted}`")
        return entry

    @property
    def model_entry(self) -> str:
        """The entry under `models` that the run starts from."""
        return self.variant_of or self.model


class Probe(Run):
    """An estimator on frozen features, which an entry under `features` makes."""

    features: Name


class BlendRun(Run):
    """The mean of two models that are trained on the same study."""

    first: Name
    second: Name

    @model_validator(mode="after")
    def _has_no_seeds(self) -> Self:
        if self.seeds is not None:
            raise ValueError("a blend follows the seeds of its two models, so give `seeds` to their runs")
        return self


class External(Settings):
    """A file of predictions that were made elsewhere, scored under the name `model`.

    `answered_by` and `prompt` are a record for the report. docs/researchers/models.md explains each key.
    """

    study: Name
    model: Name
    file: str
    encoding: str = "utf-8"
    sheet: str | None = None
    column: Verbatim | None = None
    aliases: dict[int | str | bool, int | str | bool] = {}
    extract: Verbatim | None = None
    unanswered: Literal["stop", "wrong"] = "stop"
    answered_by: Verbatim = ""
    prompt: Verbatim = ""

    @model_validator(mode="after")
    def _extracts_by_a_pattern(self) -> Self:
        try:
            re.compile(self.extract or "")
        except re.error as error:
            raise ValueError(f"`extract` is not a regular expression: {error}") from None
        return self


class Curve(Settings):
    """A learning curve: a run's model, trained again on draws from its training set.

    A draw has one of the `shares` of that set, or so many `shots`, which are examples for each class.
    There is a draw for each of the `seeds`, and `part` is the set that is scored.
    """

    run: Name
    study: Name
    model: Name
    shares: Annotated[list[Annotated[float, Field(gt=0, le=1)]], Field(min_length=1)] = [
        0.1,
        0.325,
        0.55,
        0.775,
        1.0,
    ]
    shots: Annotated[list[Annotated[int, Field(gt=0)]], Field(min_length=1)] | None = None
    seeds: Seeds | None = None
    part: Literal["validation", "test"] | None = None

    @model_validator(mode="after")
    def _has_one_kind_of_size(self) -> Self:
        if self.shots and "shares" in self.model_fields_set:
            raise ValueError("give `shots` or `shares`, and not both")
        return self


@dataclass(frozen=True)
class RunKind:
    """A section of params.yaml that holds runs, the stage that loops over it, and what that stage writes.

    `outputs` names functions of `store.paths`, each of which takes a study and a model.
    """

    section: str
    stage: str
    outputs: tuple[str, ...] = ("model", "predictions", "scores")

    @property
    def trains(self) -> bool:
        """Whether such a run saves a model."""
        return "model" in self.outputs


# A DVC stage has a fixed list of inputs, and these five differ in theirs.
RUN_KINDS = {
    kind.section: kind
    for kind in (
        RunKind("runs", "train"),
        RunKind("probes", "probe"),
        RunKind("finetunes", "finetune", ("model", "predictions", "scores", "loss")),
        RunKind("blends", "blend"),
        RunKind("externals", "external", ("predictions", "scores")),
    )
}
