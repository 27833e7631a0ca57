"""The runs that a new study starts with."""

from typing import Any

from reliefbench.config.models import ModelSettings
from reliefbench.config.params import Params, validated
from reliefbench.errors import ReliefbenchError
from reliefbench.models.classical.svc import MAX_EXAMPLES
from reliefbench.models.features.scripts import settings_for_scripts
from reliefbench.studies import MAIN, Experiment
from reliefbench.workspace.params_text import Key, Lines, dumped
from reliefbench.workspace.presets import Entries, entries_of

TEXT_MODELS = ("majority", "multinomial-nb", "svc", "linear-svc", "lr", "tuned")
IMAGE_MODELS = ("majority", "pixels-lr", "pixels-svc")
# These refuse a training set of more than MAX_EXAMPLES.
KERNEL_MODELS = ("svc", "pixels-svc")


def baselines(
    params: Params, study: str, dataset: str, experiment: Experiment
) -> tuple[dict[Key, Lines], list[str]]:
    """The entries that give a new study its first runs, and the lines that `add` prints about them.

    The entries include any models that those runs need and the workspace lacks.
    """
    names, preset_entries = _suitable_models(experiment)
    known = dict(params.models)
    missing_entries = {}
    for (section, name), (value, lines) in preset_entries.items():
        if name not in getattr(params, section):
            missing_entries[section, name] = lines
            if section == "models":
                known[name] = validated(ModelSettings, value)
    models = {name: known[name] for name in names if name in known}

    about = [f"Models: {', '.join(models)}"]
    runs: dict[Key, dict[str, Any]] = {}
    features = f"{dataset}-pixels"
    settings: dict[str, Any] = {}
    if experiment.task.input == "image":
        runs["features", features] = {"dataset": dataset, "encoder": "pixels"}
    else:
        settings, about_scripts = settings_for_scripts(experiment.examples["text"], models)
        if about_scripts:
            about.append(about_scripts)
    for name, model in models.items():
        run: dict[str, Any] = {"study": study, "model": name}
        if model.section == "probes":
            run["features"] = features
        if name in settings:
            run["settings"] = settings[name]
        runs[model.section, f"{study}-{name}"] = run

    for section, name in runs:
        if name in getattr(params, section):
            raise ReliefbenchError(f"params.yaml has {section}.{name} already. Choose another --name.")
    run_entries = {key: dumped(key[1], run) for key, run in runs.items()}
    return run_entries | missing_entries, about


def _suitable_models(experiment: Experiment) -> tuple[list[str], Entries]:
    """Their names, and the entries of the preset that defines those which are not in the default params."""
    if experiment.task.input == "image":
        names = list(IMAGE_MODELS)
        entries = entries_of("_pixels")
    elif experiment.events is not None:
        names = [*TEXT_MODELS, "new-event"]
        entries = entries_of("_new_event")
    else:
        names = list(TEXT_MODELS)
        entries = {}
    if len(experiment.rows(MAIN, "train")) > MAX_EXAMPLES:
        names = [name for name in names if name not in KERNEL_MODELS]
    return names, entries
