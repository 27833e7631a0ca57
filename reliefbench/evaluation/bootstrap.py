"""Intervals and paired tests for a headline on the test part.

Units with the same counts of hits and misses are interchangeable, so one draw over the distinct
patterns stands for a whole resample, and one matrix product scores all of them.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import ndtr, stdtrit

from reliefbench.evaluation.units import ENOUGH_GROUPS, Units, units_of
from reliefbench.metrics import headlines, outcomes
from reliefbench.studies import MAIN, Experiment
from reliefbench.tasks import Task

RESAMPLES = 2000
SWAPS = 10_000
SEED = 42
# With fewer hits or errors than this, the test part does not show how much they vary.
AMPLE = 10
_CELLS_AT_ONCE = 2_000_000
_HIT, _FALSE_ALARM = 0, 1


class Resampler:
    """The test rows' outcomes for one model, or for two that were scored on the same rows.

    A model's predictions may have a first axis of seeds. Every figure has a last axis as in
    `headlines`, and is a mean over the seeds and the test partitions.
    """

    def __init__(
        self, experiment: Experiment, predictions: Sequence[np.ndarray], units: Units | None = None
    ) -> None:
        self._task, self._metric = experiment.task, experiment.metric
        units, scored = units or units_of(experiment), experiment.scored
        self._several = scored["partition"][scored["section"] == "test"].nunique() > 1
        self.units, truth = units.count, experiment.codes[units.rows["row"]]
        models = [one.reshape(-1, *one.shape[-2:])[:, units.rows.index] for one in predictions]
        seeds = math.lcm(*map(len, models))
        cells = sparse.hstack(
            [block for one in models for block in [self._cells(truth, s) for s in one] * (seeds // len(one))]
        ).tocoo()
        partition, names = pd.factorize(units.rows["partition"])
        # The counts of one unit, which lie flat in a row of `_tally`.
        self._shape = (len(names), len(models), seeds, 3, cells.shape[1] // (3 * seeds * len(models)))
        places = units.numbers[cells.row], partition[cells.row] * cells.shape[1] + cells.col
        self._tally = sparse.csr_array((cells.data, places), (self.units, math.prod(self._shape)))
        self._present = sparse.csr_array((np.ones(len(truth), np.int64), (units.numbers, partition))).sign()
        self._totals = self._tally.sum(axis=0).reshape(self._shape)

    def figures(self) -> np.ndarray:
        """The headline of each model on the test rows as they are."""
        return self._score(self._totals[None])[0]

    def figures_by_seed(self) -> np.ndarray:
        """The same without the targets' own figures: a row for each model, and a column for each seed."""
        return self._headlines(self._totals)[..., 0].mean(axis=0)

    def resampled(self) -> np.ndarray:
        """The headline of each model in each resample."""
        return self._resample(self._score)

    def ends(self, *, blind: bool = False) -> np.ndarray:
        """The 95% interval of the first model's headline.

        Resamples cannot show a hit or an error that the test part happens to lack. Where those are scarce,
        the high end allows for one more hit on each label, and the low end for one more error in all.
        A `blind` model gives every input the same answer, and so has no other hits in store.
        """
        if self._scarce:
            bounds = self._resample(self._with_allowances(blind))[:, :, 0]
            low, high = (self.interval(bounds[:, side])[side] for side in (0, 1))
        else:
            low, high = self.interval(self.resampled()[:, 0])
        figure = self.figures()[0]
        return np.clip([np.minimum(low, figure), np.maximum(high, figure)], 0, 1)

    def interval(self, samples: np.ndarray) -> np.ndarray:
        """The low and high ends of a 95% interval, or NaN where one unit is all there is.

        Plain percentiles are too narrow with few units, so they are widened as a t interval
        would be (Hesterberg's expanded percentile interval).
        """
        if self.units < 2:
            return np.full((2, samples.shape[-1]), np.nan)
        # Resampling shrinks the variance by (n - 1) / n, and smooth weights by (n - 1) / (n + 1).
        reach = np.sqrt((self.units + self._scarce) / (self.units - 1)) * stdtrit(self.units - 1, 0.975)
        table = pd.DataFrame(samples)
        if self.units < ENOUGH_GROUPS:  # even the whole range of so few would be too narrow
            return table.mean().to_numpy() + np.outer([-reach, reach], table.std())
        return table.quantile([ndtr(-reach), ndtr(reach)]).to_numpy()

    def p_value(self, swaps: int | None = None) -> float:
        """How often two models differ as much as they do if each unit's two answers may change places."""
        random, swaps = np.random.default_rng(SEED), swaps or SWAPS
        crossed = np.arange(self._totals.size).reshape(self._shape)[:, ::-1].ravel()
        changes = self._tally[:, crossed] - self._tally
        first, sizes = _patterns(changes)
        changes = changes[first].astype(float)

        def gaps(size: int) -> np.ndarray:
            moved = random.binomial(sizes, 0.5, (size, len(sizes))) @ changes
            return np.diff(self._score(self._totals + moved.reshape(-1, *self._shape))[..., 0], axis=1)

        observed = abs(np.diff(self.figures()[:, 0])[0])
        return float(
            (1 + (abs(self._in_batches(swaps, gaps, sizes)) >= observed - 1e-12).sum()) / (1 + swaps)
        )

    def _cells(self, truth: np.ndarray, predicted: np.ndarray) -> sparse.csr_array:
        counts = outcomes(self._task, truth, predicted)
        counts = counts.sum(axis=-1) if self._metric == "micro_f1" else counts
        return sparse.csr_array(counts.reshape(len(truth), -1), dtype=np.int64)

    @cached_property
    def _scarce(self) -> bool:
        """Whether some count that the headline leans on is too small for the plain bootstrap."""
        if self._present.nnz == self._shape[0]:  # each partition is one unit, whose figure never varies
            return False
        for span in self._task.spans() if self._task.multiclass else [slice(None)]:
            hits, alarms, misses = np.moveaxis(self._totals[..., span].mean(axis=(0, 2)), 1, 0)
            fewest_hits = hits.min() if self._metric == "macro_f1" else hits.sum(axis=1).min()
            # Each label's F1 is a little biased, and over many labels that outgrows the noise.
            crowded = hits.shape[1] ** 2 > (hits + misses)[0].sum()
            if crowded or min(fewest_hits, (alarms + misses).sum(axis=1).min()) < AMPLE:
                return True
        return False

    def _resample(self, score: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
        random = np.random.default_rng(SEED)
        first, sizes = _patterns(sparse.hstack([self._tally, self._present], format="csr"))
        tally, present = self._tally[first].astype(float), self._present[first] / self._present.sum(axis=0)

        def draw(size: int) -> np.ndarray:
            if self._scarce:  # smooth weights (the Bayesian bootstrap), under which no rare label vanishes
                times = random.gamma(sizes, size=(size, len(sizes)))
            else:
                times = random.multinomial(self.units, sizes / self.units, size).astype(float)
            # A held-out group that is drawn twice counts twice in the mean, and one not drawn not at all.
            return score((times @ tally).reshape(-1, *self._shape), times @ present)

        return self._in_batches(RESAMPLES, draw, sizes)

    def _with_allowances(self, blind: bool) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
        """A function that scores counts twice: with an error more, and with hits more."""
        random, own = np.random.default_rng(SEED + 1), self._totals[:, :1].sum(axis=2, keepdims=True)
        seen = own.sum(axis=-2)
        # Where a label that the test part lacks counts in the headline, its F1 could be anything.
        counted = (seen > 0) | (not seen.any()) | (self._metric == "macro_f1" and not self._several)
        labelled = self._totals.sum(axis=(0, 1, 2, 3))
        for span in self._task.spans() if self._task.multiclass else ():
            counted[..., span] &= labelled[span].any()
        rarity = counted / (1 + seen)
        errors = rarity / np.maximum(rarity.sum(axis=-1, keepdims=True), 1e-12)
        hits = counted & (own[..., :2, :].any(axis=-2) | (not blind))

        def score(counts: np.ndarray, weights: np.ndarray) -> np.ndarray:
            worse, better = counts.copy(), counts
            size = len(counts), *seen.shape
            worse[..., _FALSE_ALARM, :] += random.gamma(errors, size=size) + 1e-9 * counted
            better[..., _HIT, :] += random.standard_exponential(size) * hits
            return np.stack([self._score(worse, weights), self._score(better, weights)], axis=1)

        return score

    def _in_batches(self, total: int, compute: Callable[[int], np.ndarray], sizes: np.ndarray) -> np.ndarray:
        step = max(1, _CELLS_AT_ONCE // max(len(sizes), self._totals.size))
        return np.concatenate([compute(min(step, total - start)) for start in range(0, total, step)])

    def _headlines(self, counts: np.ndarray) -> np.ndarray:
        return headlines(self._task, counts, self._metric, seen_only=self._several)

    def _score(self, counts: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        """Each draw's figure for each model. `weights` has one for each draw and partition."""
        figures = self._headlines(counts).mean(axis=3)
        weights = ~np.isnan(figures) * (1.0 if weights is None else weights[..., None, None])
        with np.errstate(invalid="ignore"):
            return np.asarray((np.nan_to_num(figures) * weights).sum(axis=1) / weights.sum(axis=1))


def _patterns(rows: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Where each distinct row first stands, and how often it is there."""
    signature = rows @ np.random.default_rng(SEED).integers(2**62, size=rows.shape[1])
    _, first, sizes = np.unique(pd.factorize(signature)[0], return_index=True, return_counts=True)
    return first, sizes


def headline_interval(
    task: Task, truth: np.ndarray, predicted: np.ndarray, metric: str
) -> tuple[float, float]:
    """The 95% interval of a headline on independent examples, however few."""
    if len(truth) < 2:
        return 0.0, 1.0
    examples = task.decode(truth).mask(truth < 0).assign(id=np.arange(len(truth)))
    experiment = Experiment(task, metric, examples, examples[["id"]].assign(partition=MAIN, part="test"))
    units = Units("examples", experiment.scored, np.arange(len(truth)))
    low, high = Resampler(experiment, [predicted], units).ends()[:, 0]
    return float(low), float(high)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction: the chance of any false alarm among all the comparisons stays at the level."""
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)].tolist()
