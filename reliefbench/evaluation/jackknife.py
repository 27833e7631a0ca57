"""The paired test of a metric that is no function of counts, such as an area under a curve.

Swapping two models' answers, as the test of the other metrics does, would mix scores that are on two scales.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from reliefbench.evaluation.metric_files import scores_of_rows
from reliefbench.evaluation.units import Units
from reliefbench.metrics.intervals import SEED, least_p_value
from reliefbench.runs.result import Result
from reliefbench.studies import Experiment

BLOCKS = 40


class Jackknife:
    """The delete-a-group jackknife: the units are dealt into blocks, and each block is left out in turn.

    It has the methods of `Resampler` that a paired test calls.
    """

    def __init__(self, experiment: Experiment, sides: Sequence[Result], units: Units, metric: str) -> None:
        self._experiment = experiment
        self._sides = [[replace(seeded, others=()) for seeded in side.each_seed] for side in sides]
        self._units = units
        self._metric = metric
        self._by_seed = self._scores_of(units.rows)

    def scores_by_seed(self) -> list[np.ndarray]:
        return self._by_seed

    def difference_interval(self) -> np.ndarray:
        half_width = stdtrit(len(self._differences) - 1, 0.975) * self._standard_error
        return np.clip([self._difference - half_width, self._difference + half_width], -1, 1)

    def p_value(self, swaps: int) -> float:
        """A t test, which claims no more of a few units than swapping them could show."""
        with np.errstate(divide="ignore", invalid="ignore"):
            t = np.abs(self._difference) / self._standard_error
        p_value = np.nan_to_num(2 * stdtr(len(self._differences) - 1, -t), nan=1)
        return max(float(p_value), least_p_value(self.differing_units()))

    def differing_units(self) -> int:
        """None count if the metric is undefined without one block, as when that has the only positive."""
        return self._units.count if np.isfinite(self._standard_error) else 0

    @property
    def _difference(self) -> float:
        return float(self._by_seed[1].mean() - self._by_seed[0].mean())

    @property
    def _standard_error(self) -> float:
        return float(np.sqrt(len(self._differences) - 1) * self._differences.std())

    @cached_property
    def _differences(self) -> np.ndarray:
        block_of_unit = np.random.default_rng(SEED).permutation(self._units.count) % BLOCKS
        blocks = block_of_unit[self._units.numbers]
        differences = []
        for block in np.unique(blocks):
            first, second = self._scores_of(self._units.rows[blocks != block])
            differences.append(second.mean() - first.mean())
        return np.array(differences)

    def _scores_of(self, rows: pd.DataFrame) -> list[np.ndarray]:
        """For each side, the score of each seed."""

        def score(result: Result) -> float:
            if rows.empty:
                return np.nan
            return scores_of_rows(self._experiment, result, rows).get(self._metric, np.nan)

        return [np.array([score(seeded) for seeded in side]) for side in self._sides]
