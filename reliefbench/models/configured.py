"""Models as params.yaml sets them."""

from reliefbench.frame.params import Params, ParamsError
from reliefbench.frame.settings import ModelSettings
from reliefbench.learning.classifier import SettingError
from reliefbench.models.model import Model


def model_of(settings: ModelSettings) -> Model:
    search = settings.search.model_dump() if settings.search else None
    return Model(settings.estimator or {}, settings.features, search)


def check_estimators(params: Params) -> None:
    """Build every estimator without fitting it, so that a wrong setting stops no run halfway."""
    for key, settings in params.all_models():
        if settings.estimator is not None:
            try:
                model_of(settings).check()
            except SettingError as error:
                raise ParamsError(f"{key}.{error.key}", error.problem) from None
