"""The runs that a new study starts with."""

from typing import Any

from reliefbench.config.models import ModelSettings
from reliefbench.config.params import Params, validated
from reliefbench.errors import ReliefbenchError
from reliefbench.models.classical.svc import MAX_EXAMPLES
from reliefbench.models.features.scripts import settings_for_scripts
from reliefbench.studies import MAIN, Experiment
from reliefbench.workspace.params_text import Key, Lines, dumped
from reliefbench.workspace.presets import entries_of

TEXT_MODELS = ("majority", "multinomial-nb", "svc", "linear-svc", "lr", "tuned")
IMAGE_MODELS = ("majority", "pixels-lr", "pixels-svc")
KERNEL_MODELS = ("svc", "pixels-svc")


def baselines(
    params: Params, study: str, dataset: str, experiment: Experiment
) -> tuple[dict[Key, Lines], list[str]]:
    """The entries of the runs and of the models that the workspace lacks, and what to tell of them."""
    images, events = experiment.task.input == "image", experiment.events is not None
    piece = entries_of("_pixels") if images else entries_of("_new_event") if events else {}
    piece = {key: entry for key, entry in piece.items() if key[1] not in getattr(params, key[0])}
    known = params.models | {
        name: validated(ModelSettings, value)
        for (section, name), (value, _) in piece.items()
        if section == "models"
    }
    wanted = IMAGE_MODELS if images else (*TEXT_MODELS, "new-event") if events else TEXT_MODELS
    small = len(experiment.rows(MAIN, "train")) <= MAX_EXAMPLES
    models = {name: known[name] for name in wanted if name in known and (small or name not in KERNEL_MODELS)}
    settings, about_scripts = (
        ({}, None) if images else settings_for_scripts(experiment.examples["text"], models)
    )

    features = f"{dataset}-pixels"
    runs: dict[Key, Any] = (
        {("features", features): {"dataset": dataset, "encoder": "pixels"}} if images else {}
    )
    for name, model in models.items():
        run: dict[str, Any] = {"study": study, "model": name}
        run |= {"features": features} if model.section == "probes" else {}
        runs[model.section, f"{study}-{name}"] = run | (
            {"settings": settings[name]} if name in settings else {}
        )
    if taken := [".".join(key) for key in runs if key[1] in getattr(params, key[0])]:
        raise ReliefbenchError(f"params.yaml has {taken[0]} already. Choose another --name.")
    entries = {key: dumped(key[1], run) for key, run in runs.items()}
    about = [f"Models: {', '.join(models)}", *([about_scripts] if about_scripts else [])]
    return entries | {key: lines for key, (_, lines) in piece.items()}, about
