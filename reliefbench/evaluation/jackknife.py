"""The paired test of a metric that is no function of counts, such as an area under a curve.

Swapping two models' answers, as the test of the other metrics does, would mix scores that are on two scales.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy.special import stdtr, stdtrit

from reliefbench.evaluation.metric_files import scores_of_rows
from reliefbench.evaluation.units import Units
from reliefbench.metrics.intervals import SEED, least_p_value
from reliefbench.runs.result import Result
from reliefbench.studies import Experiment

BLOCKS = 25


class Jackknife:
    """The delete-a-group jackknife: the units are dealt into blocks, and each block is left out in turn.

    It has the methods of `Resampler` that a paired test calls.
    """

    def __init__(self, experiment: Experiment, sides: Sequence[Result], units: Units, metric: str) -> None:
        first, second = (_replicates(experiment, side, units, metric) for side in sides)
        self._scores_by_seed = [first[0], second[0]]
        differences = second.mean(axis=1) - first.mean(axis=1)
        self._difference = differences[0]
        self._freedom = len(differences[1:]) - 1
        self._standard_error = np.sqrt(self._freedom) * differences[1:].std()
        self._unit_count = units.count

    def scores_by_seed(self) -> list[np.ndarray]:
        return self._scores_by_seed

    def difference_interval(self) -> np.ndarray:
        half_width = stdtrit(self._freedom, 0.975) * self._standard_error
        return np.clip([self._difference - half_width, self._difference + half_width], -1, 1)

    def p_value(self, swaps: int) -> float:
        """A t test, which claims no more of a few units than swapping them could show."""
        with np.errstate(divide="ignore", invalid="ignore"):
            t = np.abs(self._difference) / self._standard_error
        p_value = np.nan_to_num(2 * stdtr(self._freedom, -t), nan=1)
        return max(float(p_value), least_p_value(self.differing_units()))

    def differing_units(self) -> int:
        """None count if the metric is undefined without one block, as when that has the only positive."""
        return self._unit_count if np.isfinite(self._standard_error) else 0


@lru_cache(maxsize=16)  # among every pair of a study's models, each model is in many
def _replicates(experiment: Experiment, result: Result, units: Units, metric: str) -> np.ndarray:
    """A column for each seed. The first row scores all the units, and each other row leaves out a block."""
    block_of_unit = np.random.default_rng(SEED).permutation(units.count) % BLOCKS
    blocks = block_of_unit[units.numbers]
    samples = [units.rows, *(units.rows[blocks != block] for block in np.unique(blocks))]
    # Calibration is slow to score, and is not scored for margins.
    probabilities = result.probabilities and metric.endswith("calibration_error")
    scores = np.full((len(samples), len(result.each_seed)), np.nan)
    for column, seeded in enumerate(result.each_seed):
        alone = replace(seeded, others=(), probabilities=probabilities)
        for position, rows in enumerate(samples):
            if len(rows):
                scores[position, column] = scores_of_rows(experiment, alone, rows).get(metric, np.nan)
    return scores
