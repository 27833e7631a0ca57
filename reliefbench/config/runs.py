"""The entries that set models to work on studies, and the table of the kinds of run."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import Field, PlainValidator, model_validator

from reliefbench.config.settings import Name, Settings

MOST_SEEDS = 20


def _seeds(given: Any) -> int | list[int]:
    if type(given) is int and 1 <= given <= MOST_SEEDS:
        return given
    listed = isinstance(given, list) and all(type(seed) is int and 0 <= seed < 2**32 for seed in given)
    if listed and 1 <= len(set(given)) == len(given) <= MOST_SEEDS:
        return given
    raise ValueError(
        f"found {given!r}, expected a number of seeds from 1 to {MOST_SEEDS}, "
        "or a list of that many different ones, such as [1, 2, 3]"
    )


Seeds = Annotated[int | list[int], PlainValidator(_seeds)]


class Features(Settings):
    dataset: Name
    encoder: Name


class Run(Settings):
    study: Name
    model: Name
    settings: dict[str, Any] = {}
    seeds: Seeds | None = None


class Probe(Run):
    features: Name


class BlendRun(Run):
    first: Name
    second: Name

    @model_validator(mode="after")
    def _draws_nothing(self) -> Self:
        if self.seeds is not None:
            raise ValueError("a blend follows the seeds of its two models, so give `seeds` to their runs")
        return self


class External(Settings):
    study: Name
    model: Name
    file: str
    encoding: str = "utf-8"
    sheet: str | None = None


class Curve(Settings):
    run: Name
    study: Name
    model: Name
    shares: list[Annotated[float, Field(gt=0, le=1)]] = [0.1, 0.325, 0.55, 0.775, 1.0]


@dataclass(frozen=True)
class RunKind:
    """`outputs` names functions of `store.paths`, each of which takes a study and a model."""

    section: str
    stage: str
    outputs: tuple[str, ...] = ("model", "predictions", "scores")

    @property
    def trains(self) -> bool:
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
