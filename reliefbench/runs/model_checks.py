"""Trying every model's settings without fitting it, so that a wrong one stops no run halfway."""

from pathlib import Path

from reliefbench import __version__
from reliefbench.config.models import ModelSettings
from reliefbench.config.networks import Network, Training
from reliefbench.config.params import Params, ParamsError, validated
from reliefbench.config.runs import RUN_KINDS
from reliefbench.errors import SettingError
from reliefbench.models.kinds import KINDS, input_of, model_of, modules_of
from reliefbench.store.files import fingerprint, write_text

_BUILT_IN_MODULES = {kind.module for kinds in KINDS.values() for kind in kinds.values()}


def check_models(params: Params, marks: Path | None = None) -> None:
    """Raise `ParamsError` for the first model that cannot be built, or cannot read its study's input.

    Importing every estimator takes a second, so the folder `marks` remembers the built-in ones that passed.
    """
    for key, settings in params.all_models():
        if settings.network is not None:
            validated(Network, settings.network, f"{key}.network")
            validated(Training, settings.training or {}, f"{key}.training")
        elif settings.estimator is not None:
            is_built_in = set(modules_of(settings)) <= _BUILT_IN_MODULES
            _check_estimator(key, settings, marks if is_built_in else None)
    for section, name, run in params.all_runs():
        if not RUN_KINDS[section].trains:
            continue
        study_input = params.sources_of(params.studies[run.study].dataset)[0].input
        model_input = input_of(params.model_for(run))
        if model_input not in (None, study_input):
            problem = f"the model {run.model} reads {model_input} input, and the study has {study_input}."
            raise ParamsError(f"{section}.{name}", problem)


def _check_estimator(key: str, settings: ModelSettings, marks: Path | None) -> None:
    mark = marks / fingerprint([repr(settings), __version__]) if marks else None
    if mark and mark.exists():
        return
    try:
        model_of(settings).check()
    except SettingError as error:
        raise ParamsError(f"{key}.{error.key}", error.problem) from None
    if mark:
        write_text(mark, "")
