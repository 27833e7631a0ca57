"""The registry of model kinds: what each name in params.yaml, or in a saved file, stands for.

A kind's module is imported when it is asked for, so a run loads, and is stamped with, its own kinds alone.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from inspect import signature
from typing import Any, Literal

from reliefbench.config.models import ModelSettings
from reliefbench.errors import SettingError, nearest, quoted


@dataclass(frozen=True)
class Kind:
    """`path` is an import path, from this package if it starts with a dot.

    What `reads` texts counts their terms itself, and can take a `Corpus`.
    """

    path: str
    reads: Literal["features", "texts", "anything"] = "features"

    @property
    def import_path(self) -> str:
        return f"{__package__}{self.path}" if self.path.startswith(".") else self.path

    @property
    def module(self) -> str:
        return self.import_path.rpartition(".")[0]

    def load(self) -> Any:
        return getattr(import_module(self.module), self.path.rpartition(".")[2])


KINDS = {
    "features": {
        "tfidf": Kind(".features.text.TextFeatures", reads="texts"),
        "counts": Kind(".features.text.word_counts", reads="texts"),
        "frozen": Kind(".model.frozen", reads="anything"),
    },
    "estimator": {
        "majority": Kind(".classical.majority.Majority", reads="anything"),
        "bernoulli-nb": Kind(".classical.naive_bayes.bernoulli"),
        "multinomial-nb": Kind(".classical.naive_bayes.multinomial"),
        "authors-nb": Kind(".classical.naive_bayes.AuthorsNaiveBayes"),
        "gaussian-nb": Kind("sklearn.naive_bayes.GaussianNB"),
        "svc": Kind(".classical.svc.SharedKernelSVC"),
        "nystroem-svc": Kind(".classical.nystroem.NystroemSVC"),
        "linear-svc": Kind("sklearn.svm.LinearSVC"),
        "lr": Kind("sklearn.linear_model.LogisticRegression"),
        "tuned": Kind(".classical.tuned.Tuned", reads="texts"),
        "new-event": Kind(".classical.new_event.NewEvent", reads="texts"),
        "new-event-best": Kind(".neural.new_event_best.NewEventBest", reads="texts"),
    },
    # What a saved file may hold besides our estimators. A name here is part of the format.
    "part": {
        "task": Kind("reliefbench.tasks.Task"),
        "model": Kind(".model.Model"),
        "text-features": Kind(".features.text.TextFeatures"),
        "naive-bayes": Kind(".classical.naive_bayes.NaiveBayes"),
        "authors-naive-bayes": Kind(".classical.naive_bayes.AuthorsNaiveBayes"),
        "per-target": Kind(".classical.per_target.PerTarget"),
        "linear": Kind(".classical.per_target.Linear"),
        "gaussian": Kind(".classical.per_target.Gaussian"),
        "foreign": Kind(".classical.per_target.Foreign"),
        "frozen": Kind(".features.frozen.Frozen"),
        "adapted": Kind(".adapted.Adapted"),
        "blend": Kind(".blend.Blend"),
        "fine-tuned": Kind(".neural.finetuned.FineTuned"),
    },
}
SAVED = {name: kind for name, kind in KINDS["estimator"].items() if kind.path[0] == "."} | KINDS["part"]
# Imported by name, so that the stamp of `pixels` holds neither this code nor the version of torch.
ENCODING_NETWORKS = "reliefbench.models.neural.frozen"


def kind_of(block: str, settings: dict[str, Any] | None) -> Kind:
    """The kind that a block of settings names. A name that is not in the registry is an import path."""
    name = str((settings or {}).get("kind", ""))
    return KINDS.get(block, {}).get(name) or Kind(name.lstrip("."))


def model_of(settings: ModelSettings) -> Any:
    """The unfitted estimator or network of an entry under `models`."""
    if settings.network is not None:
        return SAVED["fine-tuned"].load()(settings.network, settings.training)
    search = settings.search.model_dump() if settings.search else None
    return SAVED["model"].load()(settings.estimator or {}, settings.features, search)


def input_of(settings: ModelSettings) -> str | None:
    """The one kind of input that a model can read, where its settings say."""
    if settings.network is not None:
        return "image" if settings.network.get("kind") == "image" else "text"
    kinds = kind_of("features", settings.features), kind_of("estimator", settings.estimator)
    return "text" if any(kind.reads == "texts" for kind in kinds) else None


def modules_of(settings: ModelSettings) -> Iterator[str]:
    """The module of each kind that a model is made of."""

    def named(block: str, value: Any) -> Iterator[str]:
        if isinstance(value, dict):
            kinds = value.get("kind", [])
            for name in kinds if isinstance(kinds, list) else [kinds]:  # a grid lists several
                yield kind_of(block, {"kind": name}).module
        for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
            yield from named("", inner)

    yield SAVED["blend" if settings.blend else "fine-tuned" if settings.network else "model"].module
    for block in ("features", "estimator"):
        yield from named(block, getattr(settings, block))
        yield from named(block, settings.search.grid.get(block) if settings.search else None)


def build(block: str, settings: dict[str, Any]) -> Any:
    """The object that a block of settings describes: `kind` names its class, the rest are arguments."""
    kind, name = kind_of(block, settings), settings.get("kind", "")
    try:
        cls = kind.load()
    except (ImportError, AttributeError, ValueError, TypeError, SyntaxError) as error:
        hint = f"It cannot be imported: {error}." if kind.module else nearest(name, KINDS.get(block, {}))
        raise SettingError(f"{block}.kind", f"found {quoted(name)}. {hint}") from None
    arguments, accepted = {k: v for k, v in settings.items() if k != "kind"}, signature(cls).parameters
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in accepted.values()):
        for key in arguments.keys() - accepted.keys():
            raise SettingError(f"{block}.{key}", f"unknown key. {nearest(key, accepted)}")
    for key, value in arguments.items():
        if isinstance(value, list) and key in accepted and isinstance(accepted[key].default, tuple):
            arguments[key] = tuple(value)  # YAML has no tuples
        elif isinstance(value, dict) and "kind" in value:
            arguments[key] = build(f"{block}.{key}", value)  # the estimator inside a meta-estimator
    try:
        made = cls(**arguments)
        if hasattr(made, "_parameter_constraints"):
            made._validate_params()
    except (TypeError, ValueError) as error:
        named = [key for key in arguments if f"'{key}' parameter" in str(error)]
        raise SettingError(".".join([block, *named[:1]]), str(error)) from None
    return made
