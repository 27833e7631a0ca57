"""Fitting a model that draws at random once for each of a run's `seeds`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
from sklearn.base import clone

from reliefbench.config.models import ModelSettings
from reliefbench.config.networks import Training
from reliefbench.config.params import Params
from reliefbench.config.runs import Run
from reliefbench.errors import log
from reliefbench.models.classifier import Classifier
from reliefbench.models.kinds import build, model_of
from reliefbench.models.model import Model
from reliefbench.runs.partition_fits import Inputs, run_model
from reliefbench.runs.result import Result
from reliefbench.studies import Experiment

Recipe = TypeVar("Recipe")
# From a model's own seed to the one that it gets in this turn.
NewSeed = Callable[[int], int]
_DEFAULT_SEED = Training.model_fields["seed"].default
# These have one optimum. Their seed orders the solver's steps, and moves nothing but its last digits.
_CONVEX = ("LogisticRegression", "LinearSVC")


def run_seeds(
    params: Params,
    run: Run,
    experiment: Experiment,
    inputs: Inputs,
    new_model: Callable[[ModelSettings, str], Classifier] = lambda settings, partition: model_of(settings),
) -> tuple[Classifier, Result]:
    """Fit a run on every partition, once for each of its seeds.

    `new_model` builds the model for a partition from its settings, in which the seed is set.
    Returns the first seed's model of `main`, and a result that holds every seed's predictions.
    """

    def fit(settings: ModelSettings) -> tuple[Classifier, Result]:
        return run_model(partial(new_model, settings), experiment, inputs)

    seeds = run.seeds or params.studies[run.study].protocol.seeds
    return over_seeds(params.model_for(run), seeds, _reseeded, fit, run.model)


def over_seeds(
    recipe: Recipe,
    seeds: int | list[int] | None,
    reseeded: Callable[[Recipe, NewSeed], Recipe],
    fit: Callable[[Recipe], tuple[Classifier, Result]],
    name: str,
) -> tuple[Classifier, Result]:
    """Fit a model's settings, or an estimator, for each seed. Return the first model, and all results."""
    if seeds is None:
        return fit(recipe)
    count = seeds if isinstance(seeds, int) else len(seeds)
    first_recipe, *other_recipes = (reseeded(recipe, partial(_seed, seeds, turn)) for turn in range(count))
    model, first = fit(first_recipe)
    if not other_recipes:
        return model, first

    # A model may take no seed, and many estimators take one that their other settings leave unused.
    second = first if other_recipes[0] == first_recipe else fit(other_recipes[0])[1]
    if np.allclose(np.asarray(second.scores), np.asarray(first.scores)):
        log.info("The seed does not change the result of %s, so it gets one fit and no deviation.", name)
        return model, first
    further = [fit(seeded)[1] for seeded in other_recipes[1:]]
    return model, replace(first, others=(second, *further))


def reseeded_estimator(estimator: Any, new_seed: NewSeed) -> Any:
    """A copy with another value for each of its seeds, at any depth. One that has none is not copied."""
    settings = estimator.get_params()
    changes: dict[str, Any] = {}
    if isinstance(estimator, Model):
        blocks = [block for block in ("features", "estimator") if settings[block]]
        changes = {block: _reseeded_block(block, settings[block], new_seed) for block in blocks}
    else:
        for path, value in settings.items():
            owner_path, _, key = path.rpartition("__")
            if _is_seed(settings.get(owner_path, estimator), key):
                changes[path] = new_seed(_DEFAULT_SEED if value is None else value)
    return clone(estimator).set_params(**changes) if changes else estimator


def _is_seed(estimator: object, key: str) -> bool:
    return key in ("seed", "random_state") and type(estimator).__name__ not in _CONVEX


def _seed(seeds: int | list[int], turn: int, own_seed: int) -> int:
    """A number of seeds counts up from the model's own. A list gives them outright."""
    return (own_seed + turn) % 2**32 if isinstance(seeds, int) else seeds[turn]


def _reseeded(settings: ModelSettings, new_seed: NewSeed) -> ModelSettings:
    changes = {}
    if settings.network is not None:
        training = settings.training or {}
        changes["training"] = training | {"seed": new_seed(training.get("seed", _DEFAULT_SEED))}
    else:
        for name, block in (("features", settings.features), ("estimator", settings.estimator)):
            if block:
                changes[name] = _reseeded_block(name, block, new_seed)
    return settings.model_copy(update=changes)


def _reseeded_block(name: str, block: dict[str, Any], new_seed: NewSeed) -> dict[str, Any]:
    """The settings of one kind, and of the kinds inside it, with another value for each seed."""
    reseeded = dict(block)
    estimator = build(name, block)
    if hasattr(estimator, "get_params"):
        for key, value in estimator.get_params(deep=False).items():
            if _is_seed(estimator, key):
                reseeded[key] = new_seed(_DEFAULT_SEED if value is None else value)
    for key, value in block.items():
        if isinstance(value, dict) and "kind" in value:
            reseeded[key] = _reseeded_block(f"{name}.{key}", value, new_seed)
    return reseeded
