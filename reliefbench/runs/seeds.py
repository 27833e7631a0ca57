"""Fitting a model that draws at random once for each of a run's `seeds`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from reliefbench.config.models import ModelSettings
from reliefbench.config.networks import Training
from reliefbench.config.params import Params
from reliefbench.config.runs import Run
from reliefbench.errors import log
from reliefbench.models.classifier import Classifier
from reliefbench.models.kinds import build, model_of
from reliefbench.runs.partition_fits import Inputs, run_model
from reliefbench.runs.result import Result
from reliefbench.studies import Experiment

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

    settings = params.model_for(run)
    seeds = run.seeds or params.studies[run.study].protocol.seeds
    if seeds is None:
        return fit(settings)
    count = seeds if isinstance(seeds, int) else len(seeds)
    first_settings, *other_settings = (
        _reseeded(settings, partial(_seed, seeds, turn)) for turn in range(count)
    )
    model, first = fit(first_settings)
    if not other_settings:
        return model, first

    # A model may take no seed, and many estimators take one that their other settings leave unused.
    second = first if other_settings[0] == first_settings else fit(other_settings[0])[1]
    if np.allclose(np.asarray(second.scores), np.asarray(first.scores)):
        log.info("The seed does not change the result of %s, so it gets one fit and no deviation.", run.model)
        return model, first
    further = [fit(seeded)[1] for seeded in other_settings[1:]]
    return model, replace(first, others=(second, *further))


def _seed(seeds: int | list[int], turn: int, own_seed: int) -> int:
    """A number of seeds counts up from the model's own. A list gives them outright."""
    return (own_seed + turn) % 2**32 if isinstance(seeds, int) else seeds[turn]


def _reseeded(settings: ModelSettings, new_seed: Callable[[int], int]) -> ModelSettings:
    changes = {}
    if settings.network is not None:
        training = settings.training or {}
        changes["training"] = training | {"seed": new_seed(training.get("seed", _DEFAULT_SEED))}
    else:
        for name, block in (("features", settings.features), ("estimator", settings.estimator)):
            if block:
                changes[name] = _reseeded_block(name, block, new_seed)
    return settings.model_copy(update=changes)


def _reseeded_block(name: str, block: dict[str, Any], new_seed: Callable[[int], int]) -> dict[str, Any]:
    """The settings of one kind, and of the kinds inside it, with another value for each seed."""
    reseeded = dict(block)
    estimator = build(name, block)
    if hasattr(estimator, "get_params") and type(estimator).__name__ not in _CONVEX:
        for key, value in estimator.get_params(deep=False).items():
            if key in ("seed", "random_state"):
                reseeded[key] = new_seed(_DEFAULT_SEED if value is None else value)
    for key, value in block.items():
        if isinstance(value, dict) and "kind" in value:
            reseeded[key] = _reseeded_block(f"{name}.{key}", value, new_seed)
    return reseeded
