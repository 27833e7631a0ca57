"""The registry of model kinds: what each name in params.yaml, or in a saved file, stands for.

A kind's module is imported when it is asked for, so a run loads, and is stamped with, its own kinds alone.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from inspect import signature
from typing import Any, Literal

from reliefbench.config.models import ModelSettings
from reliefbench.config.networks import ONNX_KINDS, Encoder
from reliefbench.errors import SettingError, nearest, quoted


@dataclass(frozen=True)
class Kind:
    """Where a kind's class lives, and what it takes.

    Parameters
    ----------
    path : an import path, from this package if it starts with a dot.
    reads : `features` for a matrix. `texts` if it counts terms itself, and so can take a `Corpus`.
    defaults : the arguments for which our default differs from the class's own.
    """

    path: str
    reads: Literal["features", "texts", "anything"] = "features"
    defaults: Mapping[str, object] = field(default_factory=dict)

    @property
    def import_path(self) -> str:
        return f"{__package__}{self.path}" if self.path.startswith(".") else self.path

    @property
    def module(self) -> str:
        return self.import_path.rpartition(".")[0]

    def load(self) -> Any:
        """Import the class or function."""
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
        # scikit-learn's 100 iterations are too few for many classes. A fit still ends once it converges.
        "lr": Kind("sklearn.linear_model.LogisticRegression", defaults={"max_iter": 10_000}),
        "tuned": Kind(".classical.tuned.Tuned", reads="texts"),
        "new-event": Kind(".classical.new_event.NewEvent", reads="texts"),
        "multilingual": Kind(".multilingual.Multilingual", reads="texts"),
        "codebook": Kind(".codebooks.codebook.from_settings", reads="texts"),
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
        "regression-pair": Kind(".classical.tuned.RegressionPair"),
        "frozen": Kind(".features.frozen.Frozen"),
        "adapted": Kind(".codebooks.adapted.Adapted"),
        "codebook": Kind(".codebooks.codebook.CodebookModel"),
        "code": Kind(".codebooks.entries.Code"),
        "blend": Kind(".blend.Blend"),
        "fine-tuned": Kind(".neural.finetuned.FineTuned"),
    },
}
_OUR_ESTIMATORS = {name: kind for name, kind in KINDS["estimator"].items() if kind.path.startswith(".")}
SAVED = _OUR_ESTIMATORS | KINDS["part"]
_SAVED_NAMES = {kind.import_path: name for name, kind in SAVED.items()}


def import_path_of(cls: type) -> str:
    return f"{cls.__module__}.{cls.__name__}"


def saved_name(part: object) -> str | None:
    """The name of an object's kind in a saved file, or None if its class is not one of ours."""
    return _SAVED_NAMES.get(import_path_of(type(part)))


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
    kinds = [kind_of("features", settings.features), kind_of("estimator", settings.estimator)]
    return "text" if any(kind.reads == "texts" for kind in kinds) else None


def modules_of(settings: ModelSettings) -> Iterator[str]:
    """The module of each kind that a model is made of."""
    if settings.blend:
        yield SAVED["blend"].module
    elif settings.network:
        yield SAVED["fine-tuned"].module
    else:
        yield SAVED["model"].module
    for block in ("features", "estimator"):
        yield from _modules_named_in(getattr(settings, block), block)
        if settings.search:
            yield from _modules_named_in(settings.search.grid.get(block), block)


def encoder_module(encoder: Encoder) -> str:
    """The module whose `embed` computes an encoder's vectors.

    It is imported by name, so that a stamp holds the code and the packages of one encoder alone.
    """
    if encoder.weights:
        return f"{__package__}.neural.frozen"
    if encoder.kind in ONNX_KINDS:
        return f"{__package__}.encoders.vectors"
    return f"{__package__}.features.pixels"


def _modules_named_in(value: object, block: str = "") -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _modules_named_in(item)
    elif isinstance(value, dict):
        names = value.get("kind", [])
        if not isinstance(names, list):  # only a grid lists several
            names = [names]
        for name in names:
            yield kind_of(block, {"kind": name}).module
        yield from _modules_named_in(list(value.values()))


def build(block: str, settings: dict[str, Any]) -> Any:
    """Make the object that the block `features` or `estimator` describes. An error names a wrong key.

    >>> build("estimator", {"kind": "svc", "C": 10})
    SharedKernelSVC(C=10)
    """
    from reliefbench.models.checked_settings import check_settings  # which loads scikit-learn

    kind = kind_of(block, settings)
    try:
        constructor = kind.load()
    except (ImportError, AttributeError, ValueError, TypeError, SyntaxError) as error:
        name = settings.get("kind", "")
        hint = f"It cannot be imported: {error}." if kind.module else nearest(name, KINDS.get(block, {}))
        raise SettingError(f"{block}.kind", f"found {quoted(name)}. {hint}") from None
    arguments = _arguments(constructor, block, {**kind.defaults, **settings})
    try:
        instance = constructor(**arguments)
        check_settings(instance)
    except (TypeError, ValueError) as error:
        blamed_keys = [key for key in arguments if f"'{key}' parameter" in str(error)]
        place = f"{block}.{blamed_keys[0]}" if blamed_keys else block
        raise SettingError(place, str(error)) from None
    return instance


def _arguments(constructor: Any, block: str, settings: dict[str, Any]) -> dict[str, Any]:
    parameters = signature(constructor).parameters
    takes_any_key = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    arguments = {}
    for key, value in settings.items():
        if key == "kind":
            continue
        if key not in parameters and not takes_any_key:
            raise SettingError(f"{block}.{key}", f"unknown key. {nearest(key, parameters)}")
        if isinstance(value, list) and key in parameters and isinstance(parameters[key].default, tuple):
            value = tuple(value)  # YAML has no tuples
        elif isinstance(value, dict) and "kind" in value:
            value = build(f"{block}.{key}", value)  # the estimator inside a meta-estimator
        arguments[key] = value
    return arguments
