"""How far a rebuilt score may lie from the original, given that CPUs round differently.

That is 0.002, or the effect of one changed prediction where that is larger.
"""

from collections.abc import Callable

import numpy as np

from reliefbench.config.runs import flat_settings
from reliefbench.evaluation.metric_files import metric_file
from reliefbench.evaluation.stored_scores import MetricFile
from reliefbench.runs.result import Result
from reliefbench.studies import Experiment

TOLERANCE = 0.002
LAST_DIGIT = 0.0001
# In the other sections, one changed prediction can move the score of a small event or slice any distance.
_WHOLE_SETS = ("validation", "cv", "test")
# The original and the new value of a score, by a key such as `test.f1`. A side that lacks it has None.
Differences = dict[str, tuple[float | None, float | None]]


def differences(original: MetricFile, new: MetricFile, allowed: float) -> Differences:
    """The scores of two metric files that are on one side only, or further apart than `allowed`.

    >>> differences({"test": {"f1": 0.5, "recall": 0.4}}, {"test": {"f1": 0.6, "recall": 0.4}}, 0.002)
    {'test.f1': (0.5, 0.6)}
    """
    original_scores = flat_settings(original)
    new_scores = flat_settings(new)
    pairs = {key: (original_scores.get(key), new_scores.get(key)) for key in original_scores | new_scores}
    return {key: pair for key, pair in pairs.items() if _gap(*pair) > allowed}


def beyond_tolerance(
    original: MetricFile, rebuilt: MetricFile, read_run: Callable[[], tuple[Experiment, np.ndarray]]
) -> Differences:
    """The scores that differ by more than another CPU explains.

    `read_run` gives the study and the rebuilt run's predicted codes. It is called only if a score is far off.
    """
    far = differences(_whole_sets(original), _whole_sets(rebuilt), TOLERANCE)
    if not far:
        return far
    effects = _effects_of_one_change(*read_run())
    return {key: pair for key, pair in far.items() if _gap(*pair) > effects.get(key, 0) + LAST_DIGIT}


def _whole_sets(content: MetricFile) -> MetricFile:
    return {section: scores for section, scores in content.items() if section in _WHOLE_SETS}


def _gap(first: float | None, second: float | None) -> float:
    if first == second:
        return 0.0
    if first is None or second is None:
        return np.inf
    return round(abs(first - second), 4)


def _effects_of_one_change(experiment: Experiment, codes: np.ndarray) -> dict[str, float]:
    """How far each score can move when one prediction changes. Each kind of change is tried once."""
    before = metric_file(experiment, Result(codes))
    truth = experiment.codes[experiment.scored["row"]]
    sections = experiment.scored["section"].factorize()[0]
    effects: dict[str, float] = {}
    for target, size in enumerate(experiment.task.sizes):
        kinds = np.column_stack([sections, truth[:, target], codes[:, target]])
        for row in np.unique(kinds, axis=0, return_index=True)[1]:
            changed = codes.copy()
            changed[row, target] = (codes[row, target] + 1) % size
            after = metric_file(experiment, Result(changed))
            for key, pair in differences(before, after, 0).items():
                if None not in pair:
                    effects[key] = max(effects.get(key, 0.0), _gap(*pair))
    return effects
