"""The runs that a new study starts with, and those on a pretrained encoder that any study can gain."""

from collections.abc import Mapping, Sequence
from typing import Any

from reliefbench.config.models import ModelSettings
from reliefbench.config.params import Params, validated
from reliefbench.errors import ReliefbenchError
from reliefbench.models.classical.svc import MAX_EXAMPLES
from reliefbench.models.encoders.catalogue import IMAGE_ENCODER, TEXT_ENCODER
from reliefbench.models.features.scripts import settings_for_scripts
from reliefbench.studies import MAIN, Experiment
from reliefbench.workspace.params_text import Key, Lines, dumped
from reliefbench.workspace.presets import Entries, entries_of

TEXT_MODELS = ("majority", "multinomial-nb", "svc", "linear-svc", "lr", "tuned")
IMAGE_MODELS = ("majority", "pixels-lr", "pixels-svc")
PRETRAINED_MODELS = {"text": ("multilingual",), "image": ("dinov2-lr", "dinov2-svc", "dinov2-nb")}
# These refuse a training set of more than MAX_EXAMPLES.
KERNEL_MODELS = ("svc", "pixels-svc", "dinov2-svc")
# The pieces of presets that define those of the models which the default params.yaml lacks.
_DEFINITIONS = ("_pixels", "_dinov2", "_new_event", "_multilingual")
_OFFERS = {
    "text": "A pretrained model usually scores higher, and reads 50 languages. "
    f"It downloads {TEXT_ENCODER.megabytes} MB once.",
    "image": f"Pretrained models score far higher on photos. "
    f"They download {IMAGE_ENCODER.megabytes} MB once.",
}


def baselines(
    params: Params, study: str, dataset: str, experiment: Experiment, *, pretrained: bool
) -> tuple[dict[Key, Lines], list[str]]:
    """The entries that give a new study its first runs, and the lines that `add` prints about them.

    The entries include any models that those runs need and the workspace lacks.
    """
    input_kind = experiment.task.input
    models, missing_entries = _defined(params, _suitable_models(experiment, pretrained))
    about = [f"Models: {', '.join(models)}"]
    settings: dict[str, Any] = {}
    if input_kind == "text":
        settings, about_scripts = settings_for_scripts(experiment.examples["text"], models)
        if about_scripts:
            about.append(about_scripts)
    if not pretrained:
        about.append(
            f"{_OFFERS[input_kind]} Once the study is added: reliefbench add --name {study} --pretrained"
        )
    return _run_entries(params, study, dataset, models, settings) | missing_entries, about


def pretrained_baselines(params: Params, study: str) -> tuple[dict[Key, Lines], list[str]]:
    """The entries of the pretrained models that an existing study lacks, and those models' names."""
    dataset = params.studies[study].dataset
    input_kind = params.sources_of(dataset)[0].input
    names = [name for name in PRETRAINED_MODELS[input_kind] if name not in params.models_of(study)]
    if not names:
        raise ReliefbenchError(f"The study {study} has its pretrained models already. Next: dvc repro")
    models, missing_entries = _defined(params, names)
    return _run_entries(params, study, dataset, models, {}) | missing_entries, names


def _suitable_models(experiment: Experiment, pretrained: bool) -> list[str]:
    if experiment.task.input == "image":
        names = list(IMAGE_MODELS)
    elif experiment.events is not None:
        names = [*TEXT_MODELS, "new-event"]
    else:
        names = list(TEXT_MODELS)
    if pretrained:
        names += PRETRAINED_MODELS[experiment.task.input]
    if len(experiment.rows(MAIN, "train")) > MAX_EXAMPLES:
        names = [name for name in names if name not in KERNEL_MODELS]
    return names


def _defined(params: Params, names: Sequence[str]) -> tuple[dict[str, ModelSettings], dict[Key, Lines]]:
    """The models of these names, and the entries of those models and encoders that params.yaml lacks."""
    definitions: Entries = {}
    for piece in _DEFINITIONS:
        definitions |= entries_of(piece)
    models = {}
    missing = []
    for name in names:
        if name in params.models:
            models[name] = params.models[name]
        elif ("models", name) in definitions:
            models[name] = validated(ModelSettings, definitions["models", name].value)
            missing.append(("models", name))
    for model in models.values():
        if ("encoders", model.encoder) in definitions and model.encoder not in params.encoders:
            missing.append(("encoders", str(model.encoder)))
    return models, {key: definitions[key].lines for key in missing}


def _run_entries(
    params: Params, study: str, dataset: str, models: Mapping[str, ModelSettings], settings: Mapping[str, Any]
) -> dict[Key, Lines]:
    """A run for each model, with its `settings` if it has any, and the frozen features that the runs read."""
    entries: dict[Key, dict[str, Any]] = {}
    for name, model in models.items():
        run: dict[str, Any] = {"study": study, "model": name}
        if model.encoder:
            run["features"] = f"{dataset}-{model.encoder}"
            features = {"dataset": dataset, "encoder": model.encoder}
            if dict(params.features.get(run["features"], {})) != features:
                entries["features", run["features"]] = features
        if name in settings:
            run["settings"] = settings[name]
        entries[model.section, f"{study}-{name}"] = run

    for section, name in entries:
        if name in getattr(params, section):
            raise ReliefbenchError(f"params.yaml has {section}.{name} already. Choose another --name.")
    return {key: dumped(key[1], entry) for key, entry in entries.items()}
