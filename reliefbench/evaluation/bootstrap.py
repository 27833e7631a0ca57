"""Intervals and paired tests for a headline on the test part.

The unit that is resampled is the example or, where the protocol keeps groups together, the group.
Units with the same counts of hits and misses are interchangeable, so one multinomial draw over
the distinct patterns stands for a whole resample, and one matrix product scores all of them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr, stdtrit

from reliefbench.metrics import headlines, outcomes
from reliefbench.studies import Experiment

RESAMPLES = 2000
SWAPS = 10_000
SEED = 42
_CELLS_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class _Partition:
    patterns: np.ndarray  # the patterns that it holds
    counts: np.ndarray  # pattern, model, outcome, column


class Resampler:
    """The test rows' outcomes for one model, or for two that were scored on the same rows.

    Every figure has a last axis as in `headlines`, and is a mean over the test partitions.
    """

    def __init__(self, experiment: Experiment, predictions: Sequence[np.ndarray]) -> None:
        self._task, self._metric = experiment.task, experiment.metric
        test = experiment.scored[experiment.scored["section"] == "test"]
        rows = test["row"].to_numpy()
        units, names = pd.factorize(rows if experiment.groups is None else experiment.groups[rows])
        self.units = len(names)
        counts = np.stack(
            [outcomes(self._task, experiment.codes[rows], p[test.index]) for p in predictions], 1
        )
        if self._metric == "micro_f1":
            counts = counts.sum(axis=-1, keepdims=True)

        random, signature, tallies = np.random.default_rng(SEED), np.zeros(self.units, np.int64), []
        for places in test.groupby("partition").indices.values():
            order = places[np.argsort(units[places], kind="stable")]
            present, starts = np.unique(units[order], return_index=True)
            totals = np.add.reduceat(counts[order], starts, dtype=np.int64)
            salt = random.integers(2**62, size=totals[0].size + 1)
            signature[present] += totals.reshape(len(present), -1) @ salt[1:] + salt[0]
            tallies.append((present, totals))
        pattern = pd.factorize(signature)[0]
        self._sizes = np.bincount(pattern)
        self._partitions = []
        for present, totals in tallies:
            patterns, first = np.unique(pattern[present], return_index=True)
            self._partitions.append(_Partition(patterns, totals[first].astype(np.float64)))

    def figures(self) -> np.ndarray:
        """The headline of each model on the test rows as they are."""
        return self._score(self._sizes[None])[0]

    def resampled(self) -> np.ndarray:
        """The same for each bootstrap resample."""
        random, shares = np.random.default_rng(SEED), self._sizes / self.units
        return self._in_batches(
            RESAMPLES, lambda size: self._score(random.multinomial(self.units, shares, size))
        )

    def interval(self, samples: np.ndarray) -> np.ndarray:
        """The low and high ends of a 95% interval, or NaN where one unit is all there is.

        Plain percentiles are too narrow with few units, so they are widened as a t interval
        would be (Hesterberg's expanded percentile interval).
        """
        if self.units < 2:
            return np.full((2, samples.shape[-1]), np.nan)
        tail = ndtr(np.sqrt(self.units / (self.units - 1)) * stdtrit(self.units - 1, 0.025))
        return pd.DataFrame(samples).quantile([tail, 1 - tail]).to_numpy()

    def p_value(self) -> float:
        """How often two models differ as much as they do if each unit's two answers may change places."""
        random = np.random.default_rng(SEED)

        def gaps(size: int) -> np.ndarray:
            swapped = random.binomial(self._sizes, 0.5, (size, len(self._sizes)))
            return np.diff(self._score(self._sizes - swapped, swapped)[..., 0], axis=1)

        observed = abs(np.diff(self.figures()[:, 0])[0])
        return float((1 + (abs(self._in_batches(SWAPS, gaps)) >= observed - 1e-12).sum()) / (1 + SWAPS))

    def _in_batches(self, total: int, compute: Callable[[int], np.ndarray]) -> np.ndarray:
        step = max(1, _CELLS_AT_ONCE // max(len(self._sizes), self._partitions[0].counts[0].size))
        return np.concatenate([compute(min(step, total - start)) for start in range(0, total, step)])

    def _score(self, times: np.ndarray, swapped: np.ndarray | None = None) -> np.ndarray:
        """The figures when each pattern is there so many `times`, and more with its models swapped."""
        total, weights = np.float64(0), np.float64(0)
        for partition in self._partitions:
            drawn = times[:, partition.patterns].astype(np.float64)
            counts = np.tensordot(drawn, partition.counts, 1)
            if swapped is not None:
                counts += np.tensordot(swapped[:, partition.patterns], partition.counts[:, ::-1], 1)
                drawn += swapped[:, partition.patterns]
            figures = headlines(self._task, counts, self._metric)
            # A held-out group that is drawn twice counts twice in the mean, and one not drawn not at all.
            weight = (drawn.sum(axis=1) / self._sizes[partition.patterns].sum())[:, None, None] * ~np.isnan(
                figures
            )
            total, weights = total + np.nan_to_num(figures) * weight, weights + weight
        with np.errstate(invalid="ignore"):
            return np.asarray(total / weights)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction: the chance of any false alarm among all the comparisons stays at the level."""
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)].tolist()
