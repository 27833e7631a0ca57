"""Learning curves: how a model's scores move with the size of its training set."""

from collections import defaultdict
from collections.abc import Callable
from statistics import fmean, stdev
from typing import TypedDict

import numpy as np

from reliefbench.config.runs import Curve
from reliefbench.errors import ReliefbenchError
from reliefbench.metrics import score
from reliefbench.models.classifier import Classifier, TrainingData
from reliefbench.runs.partition_fits import Inputs, training_data_of
from reliefbench.studies import MAIN, Experiment
from reliefbench.studies.sampling import portion
from reliefbench.tasks import UNLABELLED


class Point(TypedDict):
    """One metric of the models that were trained on draws of `size` examples, on average.

    `part` is "training" or "held-out", and `held_out` is `validation`, `test` or the name of a fold.
    `score` and `sd` are the mean and the standard deviation of `by_seed`. `fewest` is the number of examples
    of the rarest class, which is below `shots` if the training set has no more.
    """

    size: int
    shots: int | None
    fewest: int
    part: str
    held_out: str
    metric: str
    score: float
    sd: float | None
    by_seed: list[float]


def learning_curve(
    new_model: Callable[[], Classifier], experiment: Experiment, inputs: Inputs, curve: Curve
) -> list[Point]:
    """Fit a new model on each draw from a training set, and give it no validation set.

    Each is scored by accuracy and by the main metric, on its own examples and on held-out ones.
    `inputs` has a row for each of the study's examples.
    """
    partition, part = _held_out_set(experiment, curve)
    training_data = training_data_of(experiment, inputs, partition)
    held_out = experiment.rows(partition, part)
    held_out_inputs = inputs[held_out]
    accuracy = "subset_accuracy" if experiment.task.kind == "multilabel" else "accuracy"
    points = []
    for amount in sorted(set(curve.shots or curve.shares)):
        draws = [_draw(training_data.codes, curve, amount, seed) for seed in _seeds(curve)]
        scores = defaultdict(list)
        for rows in draws:
            subset = training_data.rows(rows)
            model = _fitted(new_model(), subset, curve)
            sides = {
                "training": (subset.codes, model.label(subset.inputs)[0]),
                "held-out": (experiment.codes[held_out], model.label(held_out_inputs)[0]),
            }
            for side, (truth, predicted) in sides.items():
                for metric in (accuracy, experiment.metric):
                    scores[side, metric].append(score(experiment.task, truth, predicted, metric))
        for (side, metric), by_seed in scores.items():
            point = Point(
                size=round(fmean(map(len, draws))),
                shots=int(amount) if curve.shots else None,
                fewest=min(map(len, _classes(training_data.codes[draws[0]]))),
                part=side,
                held_out=part if partition == MAIN else partition,
                metric=metric,
                score=fmean(by_seed),
                sd=stdev(by_seed) if len(by_seed) > 1 else None,
                by_seed=by_seed,
            )
            points.append(point)
    return points


def _fitted(model: Classifier, subset: TrainingData, curve: Curve) -> Classifier:
    try:
        return model.learn(subset, warn=False)
    except ReliefbenchError as error:
        key = "shots" if curve.shots else "shares"
        raise ReliefbenchError(
            f"{curve.model} cannot learn from a draw of {len(subset.codes):,} examples. {error} "
            f"Start the curve's `{key}` higher."
        ) from error


def _seeds(curve: Curve) -> list[int]:
    """A number of seeds counts up from 42. One draw of a few shots says little, so they get five."""
    seeds = curve.seeds or (5 if curve.shots else 1)
    return seeds if isinstance(seeds, list) else list(range(42, 42 + seeds))


def _draw(codes: np.ndarray, curve: Curve, amount: float, seed: int) -> np.ndarray:
    """The first rows of one shuffle, so that a draw holds the smaller ones. No model has a say in it."""
    order = np.random.RandomState(seed).permutation(len(codes))
    if not curve.shots:
        return np.sort(order[: portion(amount, len(order))])
    firsts = [rows[: int(amount)] for rows in _classes(codes[order])]
    return np.unique(order[np.concatenate(firsts)])


def _classes(codes: np.ndarray) -> list[np.ndarray]:
    """The rows of each class of each target. The classes of a yes/no label are yes and no."""
    return [
        np.flatnonzero(column == code)
        for column in codes.T
        for code in np.unique(column[column != UNLABELLED])
    ]


def _held_out_set(experiment: Experiment, curve: Curve) -> tuple[str, str]:
    """A curve guides choices, so by default it holds out the validation set or a fold where there is one."""
    if curve.part == "test" and experiment.has_fixed_test_set:
        return MAIN, "test"
    if curve.part != "test" and len(experiment.rows(MAIN, "validation")):
        return MAIN, "validation"
    folds = [name for name in experiment.partitions if name.startswith("fold-")]
    if curve.part == "validation" and not (folds and experiment.has_fixed_test_set):
        raise ReliefbenchError(
            f"The study {curve.study} has no validation set, and no folds inside its training set. Add one "
            "of them to its protocol, or give the curve `part: test`."
        )
    # Where folds move forward in time, the last has the most examples. Otherwise they tie.
    sizes = experiment.splits["partition"].value_counts()
    return max(folds, key=sizes.get, default=MAIN), "test"
