"""The settings in which two runs differ."""

from typing import Any

from reliefbench.config.params import Params
from reliefbench.config.runs import BlendRun, External, Run, flat_settings

# By a setting's path, its value on the sides "first" and "second". A side that leaves it unset has none.
Differences = dict[str, dict[str, Any]]
_NAMES = {"study", "model", "variant_of", "settings", "features"}
# These cannot change a prediction.
_IGNORED = {"about", "licence", "citation", "slices"}


def differing_settings(study: str, first: tuple[Params, str], second: tuple[Params, str]) -> Differences:
    """Where two runs differ, each given by its params.yaml and its model.

    Two unrelated models differ in nearly every setting, so only variants of one are looked at.
    """
    sides = {"first": first, "second": second}
    if not all(model in params.models_of(study) for params, model in sides.values()):
        return {}
    runs = [_run_of(params, study, model) for params, model in sides.values()]
    entries = {run.model_entry if isinstance(run, Run) else run.model for run in runs}
    if runs[0].model != runs[1].model and len(entries) > 1:
        return {}
    settings = {side: _settings_of(params, study, model) for side, (params, model) in sides.items()}
    found = {}
    for path in settings["first"] | settings["second"]:
        values = {side: own[path] for side, own in settings.items() if path in own}
        # By their text, since 1 and 1.0 can be different settings: a count and a share.
        if len(values) == 1 or repr(values["first"]) != repr(values["second"]):
            found[path] = values
    return found


def _settings_of(params: Params, study: str, model: str) -> dict[str, Any]:
    """All that params.yaml says of a run's model, study and data, by paths such as `estimator.C`."""
    entry = params.studies[study]
    settings = _of_run(params, study, model)
    settings["study"] = entry.model_dump(mode="json", exclude_unset=True, exclude=_IGNORED)
    if entry.dataset in params.datasets:
        dataset = params.datasets[entry.dataset]
        settings["dataset"] = dataset.model_dump(mode="json", exclude_unset=True, exclude=_IGNORED)
    else:
        settings["transfer"] = params.transfers[entry.dataset].model_dump()
    return flat_settings(settings)


def _of_run(params: Params, study: str, model: str, *, with_members: bool = True) -> dict[str, Any]:
    run = _run_of(params, study, model)
    settings = run.model_dump(exclude_unset=True, exclude=_NAMES)
    if isinstance(run, External):
        return settings
    model_settings = params.model_for(run)
    settings |= model_settings.model_dump(exclude_unset=True)
    if model_settings.encoder:
        settings["encoder"] = params.encoders[model_settings.encoder].model_dump(exclude_unset=True)
    if isinstance(run, BlendRun) and with_members:
        for member in (run.first, run.second):
            settings[f"model {member}"] = _of_run(params, study, member, with_members=False)
    return settings


def _run_of(params: Params, study: str, model: str) -> Run | External:
    """The entry of the run that has this study and this name."""
    return next(run for _, _, run in params.all_runs() if (run.study, run.model) == (study, model))


def variants_of(params: Params, study: str, model: str) -> list[str]:
    """The names of a study's runs that start from one entry under `models`, in the order of params.yaml."""
    runs = [run for _, _, run in params.all_runs() if run.study == study and isinstance(run, Run)]
    return [run.model for run in runs if run.model_entry == model]
