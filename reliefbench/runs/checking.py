"""Trying every model's settings without fitting it, so that a wrong one stops no run halfway."""

from reliefbench.config.networks import Network, Training
from reliefbench.config.params import Params, ParamsError, validated
from reliefbench.config.runs import RUN_KINDS
from reliefbench.errors import SettingError
from reliefbench.models.kinds import input_of, model_of


def check_models(params: Params) -> None:
    for key, settings in params.all_models():
        if settings.network is not None:
            validated(Network, settings.network, f"{key}.network")
            validated(Training, settings.training or {}, f"{key}.training")
        elif settings.estimator is not None:
            try:
                model_of(settings).check()
            except SettingError as error:
                raise ParamsError(f"{key}.{error.key}", error.problem) from None
    for section, name, run in params.all_runs():
        given = params.sources_of(params.studies[run.study].dataset)[0].input
        if RUN_KINDS[section].trains and (reads := input_of(params.model_for(run))) not in (None, given):
            problem = f"the model {run.model} reads {reads} input, and the study has {given}."
            raise ParamsError(f"{section}.{name}", problem)
