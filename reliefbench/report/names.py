"""Display names, such as "Macro F1" and "Linear SVC". Those in params.yaml come before ours."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path

from reliefbench.config.params import Params, parse_yaml
from reliefbench.config.runs import Run, flat_settings, setting_text
from reliefbench.errors import log, nearest, quoted

NAMES = parse_yaml(Path(__file__).with_name("names.yaml").read_bytes())
_LONGEST_SETTINGS = 40


def plain_name(key: str) -> str:
    """A key as words. One with a capital or a version number is a name already, and stays as it is.

    >>> plain_name("my-forest"), plain_name("dinov2-svc"), plain_name("gpt-4o")
    ('My forest', 'DINOv2 SVC', 'gpt-4o')
    """
    words = re.split(r"[-_]+", key)
    if not all(word in NAMES["words"] or re.fullmatch("[a-z]+", word) for word in words):
        return key
    name = " ".join(NAMES["words"].get(word, word) for word in words)
    return name[0].upper() + name[1:]


def metric_name(params: Params, metric: str) -> str:
    """The display name of a key of a metric file.

    >>> metric_name(Params(), "macro_f1")
    'Macro F1'
    """
    return params.display_names.metrics.get(metric) or plain_name(metric)


def model_name(params: Params, model: str) -> str:
    """The display name of a model, which need not have an entry in params.yaml."""
    if model in params.display_names.models:
        return params.display_names.models[model]
    shipped = NAMES["models"].get(model)
    settings = params.models.get(model)
    if not settings:
        return _variant_name(params, model) or plain_name(model)
    kind = "blend" if settings.blend else (settings.estimator or {}).get("kind")
    return shipped["name"] if shipped and kind == shipped["kind"] else plain_name(model)


def _variant_name(params: Params, model: str) -> str:
    """Such as "Logistic regression (C = 10)". It is empty unless a few settings say what the variant is."""
    runs = [run for _, _, run in params.all_runs() if run.model == model]
    if not runs or not all(isinstance(run, Run) for run in runs):
        return ""
    if any((run.variant_of, run.settings) != (runs[0].variant_of, runs[0].settings) for run in runs):
        return ""
    settings = flat_settings(runs[0].settings)
    if "estimator.kind" in settings or "network.weights" in settings:  # it is another model altogether
        return ""
    names = setting_names(settings)
    changes = ", ".join(f"{names[path]} = {setting_text(value)}" for path, value in settings.items())
    if not changes or len(changes) > _LONGEST_SETTINGS:
        return ""
    return f"{model_name(params, runs[0].model_entry)} ({changes})"


def setting_names(paths: Iterable[str]) -> dict[str, str]:
    """A short name for each setting, by its path.

    >>> setting_names(["estimator.C", "features.kind"])
    {'estimator.C': 'C', 'features.kind': 'features'}
    """
    return distinct({path: path.removesuffix(".kind").rpartition(".")[2] for path in paths})


def shown_path(path: str) -> str:
    """A path that leaves the workspace may say whose machine this is, so only its last name is shown.

    >>> shown_path("inputs/needs.csv"), shown_path("../patients/needs.csv")
    ('inputs/needs.csv', 'needs.csv')
    """
    is_outside = Path(path).is_absolute() or ".." in Path(path).parts
    return Path(path).name if is_outside else path


def with_shown_paths(params: Params, note: str) -> str:
    """A model's note on its fit, with any folder of weights as `shown_path` has it."""
    folders = [encoder.weights for encoder in params.encoders.values()]
    folders += [(model.network or {}).get("weights") for _, model in params.all_models()]
    folders += [(model.estimator or {}).get("weights") for _, model in params.all_models()]
    for folder in folders:
        if isinstance(folder, str):
            note = note.replace(f" {folder},", f" {shown_path(folder)},")
    return note


def warn_of_unused_names(params: Params) -> None:
    """A display name for a misspelt study or model would otherwise do nothing, and say nothing."""
    models = {*params.models, *(run.model for _, _, run in params.all_runs())}
    sections: dict[str, Collection[str]] = {"studies": params.studies, "models": models}
    for section, known in sections.items():
        for key in getattr(params.display_names, section):
            if key not in known:
                log.warning(
                    "warning: params.yaml, display_names.%s: %s is not among the %s. %s",
                    section,
                    quoted(key),
                    section,
                    nearest(key, known),
                )


def distinct(names: dict[str, str]) -> dict[str, str]:
    """Display names by key, where keys that would share a name are shown as they are."""
    uses = Counter(names.values())
    return {key: name if uses[name] == 1 else key for key, name in names.items()}
