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
from reliefbench.models.kinds import build, model_of
from reliefbench.runs.partition_fits import run_model
from reliefbench.runs.result import Result
from reliefbench.studies import Experiment

_DEFAULT_SEED = Training.model_fields["seed"].default
# These have one optimum. Their seed orders the solver's steps, and moves nothing but its last digits.
_CONVEX = ("LogisticRegression", "LinearSVC")


def run_seeds(
    params: Params,
    run: Run,
    experiment: Experiment,
    inputs: Any,
    new_model: Callable[[ModelSettings, str], Any] = lambda settings, partition: model_of(settings),
) -> tuple[Any, Result]:
    """The first seed's model, and every seed's result. A number of seeds counts up from the model's own."""

    def fit(seeded: ModelSettings) -> tuple[Any, Result]:
        return run_model(partial(new_model, seeded), experiment, inputs)

    settings, seeds = params.model_for(run), run.seeds or params.studies[run.study].protocol.seeds
    if seeds is None:
        return fit(settings)
    count = seeds if isinstance(seeds, int) else len(seeds)
    each = [_reseeded(settings, partial(_seed, seeds, turn)) for turn in range(count)]
    model, first = fit(each[0])
    others: list[Result] = []
    for one in each[1:]:
        other = first if one == each[0] else fit(one)[1]
        # Many estimators take a seed that their other settings leave unused.
        if not others and np.allclose(np.asarray(other.scores), np.asarray(first.scores)):
            log.info(
                "The seed does not change the result of %s, so it gets one fit and no deviation.", run.model
            )
            break
        others.append(other)
    return model, replace(first, others=tuple(others))


def _seed(seeds: int | list[int], turn: int, own: int) -> int:
    return (own + turn) % 2**32 if isinstance(seeds, int) else seeds[turn]


def _reseeded(settings: ModelSettings, change: Callable[[int], int]) -> ModelSettings:
    if settings.network is not None:
        training = settings.training or {}
        changes = {"training": training | {"seed": change(training.get("seed", _DEFAULT_SEED))}}
    else:
        blocks = {name: getattr(settings, name) for name in ("features", "estimator")}
        changes = {name: _block(name, block, change) for name, block in blocks.items() if block}
    return settings.model_copy(update=changes)


def _block(name: str, block: dict[str, Any], change: Callable[[int], int]) -> dict[str, Any]:
    """The settings of one kind, and of those inside it, with another value for each seed that they take."""
    made = build(name, block)
    drawing = hasattr(made, "get_params") and type(made).__name__ not in _CONVEX
    seeds = {
        key: change(_DEFAULT_SEED if own is None else own)
        for key, own in (made.get_params(deep=False) if drawing else {}).items()
        if key in ("seed", "random_state")
    }
    inner = {
        key: _block(f"{name}.{key}", value, change)
        for key, value in block.items()
        if isinstance(value, dict) and "kind" in value
    }
    return block | seeds | inner
