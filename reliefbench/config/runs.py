"""The entries that set models to work on studies, and the table of the kinds of run."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from reliefbench.config.settings import Name, Settings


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
