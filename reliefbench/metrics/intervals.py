"""Bootstrap intervals and permutation tests for a metric of counts, on plain arrays.

What is resampled is a *unit*: an example, or a group of examples that are not independent. Units with
the same counts of outcomes are interchangeable. So one draw over the distinct patterns of counts stands
for a whole resample, and one matrix product scores all the resamples.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import ndtr, stdtrit

from reliefbench.metrics.counts import FALSE_POSITIVE, TRUE_POSITIVE, main_scores, outcomes
from reliefbench.tasks import UNLABELLED, Task

RESAMPLES = 2000
SWAPS = 10_000
SEED = 42
# Swapping five units has 32 outcomes, so no difference between two models could reach a level of 0.05.
ENOUGH_UNITS = 6
# With fewer true positives or errors than this, a test set does not show how much they vary.
ENOUGH_OUTCOMES = 10
_CELLS_AT_ONCE = 2_000_000
# These are shares of the answers, and so can be scored as the recall of those that count.
_SHARES = ("accuracy", "hamming_loss", "subset_accuracy")

# From the counts of some resamples, and the weight of each partition in each, to their scores.
_Scorer = Callable[[np.ndarray, np.ndarray], np.ndarray]


def score_interval(
    task: Task, truth: np.ndarray, predicted: np.ndarray, metric: str, groups: np.ndarray | None = None
) -> tuple[float, float]:
    """The low and high ends of a 95% interval for a main metric, however few the examples.

    `truth` and `predicted` are codes with a row for each example. Examples with the same value in
    `groups`, such as the copies of a text, are resampled together.

    >>> labels = np.array([[1], [0]] * 20)
    >>> low, high = score_interval(Task("binary", ["water"]), labels, labels, "f1")
    >>> 0.8 < low < high == 1
    True
    """
    units = np.arange(len(truth)) if groups is None else pd.factorize(groups)[0]
    if not units.any():
        return 0.0, 1.0
    low, high = Resampler(task, metric, truth, [predicted], units).score_interval()[:, 0]
    return float(low), float(high)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction, which holds the chance of any false alarm among several tests to the level.

    >>> holm([0.01, 0.04])
    [0.02, 0.04]
    """
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)].tolist()


def least_p_value(units: int) -> float:
    """The lowest p-value that swapping so many units can give: 2 of its 2^n outcomes are the most extreme."""
    return min(1.0, 2.0 ** (1 - units))


class Resampler:
    """The outcomes of one model, or of two that were scored on the same rows.

    Every score is a mean over the seeds and the partitions, and has a last axis as in `main_scores`.

    `metric` is one of the task's `LABEL_METRICS`. Each of the `predictions` has the rows of `truth`, and may
    have a first axis of seeds. `units` numbers the unit of each row from 0, and `partitions` names its
    partition. With `seen_only`, a macro average leaves out the labels that a partition neither has nor
    predicts.
    """

    def __init__(
        self,
        task: Task,
        metric: str,
        truth: np.ndarray,
        predictions: Sequence[np.ndarray],
        units: np.ndarray | None = None,
        partitions: np.ndarray | None = None,
        *,
        seen_only: bool = False,
    ) -> None:
        self._task = task
        self._metric = metric
        self._seen_only = seen_only
        unit_of = np.arange(len(truth)) if units is None else units
        partition_of = np.zeros(len(truth), int) if partitions is None else pd.factorize(partitions)[0]
        self._unit_count = int(unit_of.max()) + 1

        # A model with fewer seeds than the other repeats them, so that both fill the same shape.
        models = [codes.reshape(-1, *truth.shape) for codes in predictions]
        self._seed_counts = list(map(len, models))
        seed_count = math.lcm(*self._seed_counts)
        blocks = []
        for seeds in models:
            blocks += [self._outcomes(truth, codes) for codes in seeds] * (seed_count // len(seeds))
        cells = sparse.hstack(blocks).tocoo()

        # A row of `_unit_counts` holds one unit's counts, which have this shape, laid flat.
        self._shape = (int(partition_of.max()) + 1, len(models), seed_count, 3, blocks[0].shape[1] // 3)
        places = (unit_of[cells.row], partition_of[cells.row] * cells.shape[1] + cells.col)
        self._unit_counts = sparse.csr_array((cells.data, places), (self._unit_count, math.prod(self._shape)))
        self._totals = self._unit_counts.sum(axis=0).reshape(self._shape)
        self._membership = sparse.csr_array((np.ones(len(truth), np.int64), (unit_of, partition_of))).sign()

    def scores(self) -> np.ndarray:
        """Each model's score on the rows as they are."""
        return self._score(self._totals[None])[0]

    def scores_by_seed(self) -> list[np.ndarray]:
        """For each model, the score of each of its seeds, without the targets' own scores."""
        scores = self._headlines(self._totals)[..., 0].mean(axis=0)
        return [of_model[:count] for of_model, count in zip(scores, self._seed_counts, strict=True)]

    def resampled_scores(self) -> np.ndarray:
        """Each model's score in each resample."""
        return self._resample(self._score)

    def score_interval(self, *, constant: bool = False) -> np.ndarray:
        """The low and high ends of a 95% interval for the first model's score. One unit gives NaN.

        Resamples cannot show an outcome that the rows happen to lack. Where outcomes are scarce, the high
        end allows for one more true positive on each label, and the low end for one more error in all.
        A `constant` model gives every input the same answer, and so has no true positives in store.
        """
        if self._is_scarce:
            samples = self._resample(self._scorer_with_allowances(constant))[:, :, 0]
            low = self._ends(samples[:, 0])[0]
            high = self._ends(samples[:, 1])[1]
        else:
            low, high = self._ends(self.resampled_scores()[:, 0])
        observed = self.scores()[0]
        return np.clip([np.minimum(low, observed), np.maximum(high, observed)], 0, 1)

    def difference_interval(self) -> np.ndarray:
        """The ends of a paired 95% interval for the second model's score less the first's."""
        samples = self.resampled_scores()
        return np.clip(self._ends(samples[:, 1] - samples[:, 0])[:, 0], -1, 1)

    def p_value(self, swaps: int = SWAPS) -> float:
        """How often the two models differ as much as they do, if each unit's answers may change places."""
        random = np.random.default_rng(SEED)
        changes = self._changes_on_swapping()
        firsts, sizes = _patterns(changes)
        changes = changes[firsts].astype(float)

        def differences(count: int) -> np.ndarray:
            swapped = random.binomial(sizes, 0.5, (count, len(sizes)))
            counts = self._totals + (swapped @ changes).reshape(-1, *self._shape)
            return np.diff(self._score(counts)[..., 0], axis=1)

        first, second = self.scores()[:, 0]
        is_as_large = abs(self._in_batches(swaps, differences, len(sizes))) >= abs(second - first) - 1e-12
        return float((1 + is_as_large.sum()) / (1 + swaps))

    def differing_units(self) -> int:
        """The number of units on which the two models' counts differ. Only these can move `p_value`."""
        return int(np.count_nonzero(abs(self._changes_on_swapping()).sum(axis=1)))

    def _changes_on_swapping(self) -> sparse.csr_array:
        """For each unit, what the totals gain if its two models' answers change places."""
        crossed = np.arange(self._totals.size).reshape(self._shape)[:, ::-1].ravel()
        return self._unit_counts[:, crossed] - self._unit_counts

    def _outcomes(self, truth: np.ndarray, predicted: np.ndarray) -> sparse.csr_array:
        if self._metric in _SHARES and not self._task.multiclass:
            counts = _as_recall(truth, predicted, self._metric)
        else:
            counts = outcomes(self._task, truth, predicted)
        if self._metric.startswith("micro_"):  # only the sum over the labels counts, which has fewer patterns
            counts = counts.sum(axis=-1)
        return sparse.csr_array(counts.reshape(len(truth), -1), dtype=np.int64)

    def _ends(self, samples: np.ndarray) -> np.ndarray:
        """The ends of a 95% interval from resampled scores.

        Plain percentiles are too narrow with few units, so they are widened as a t interval would be
        (Hesterberg's expanded percentile interval).
        """
        count = self._unit_count
        if count < 2:
            return np.full((2, samples.shape[-1]), np.nan)
        # Resampling shrinks the variance by (n - 1) / n, and smooth weights by (n - 1) / (n + 1).
        shrunk_by = count + 1 if self._is_scarce else count
        deviations = np.sqrt(shrunk_by / (count - 1)) * stdtrit(count - 1, 0.975)
        table = pd.DataFrame(samples)
        if count < ENOUGH_UNITS:  # even the whole range of so few would be too narrow
            return table.mean().to_numpy() + np.outer([-deviations, deviations], table.std())
        return table.quantile([ndtr(-deviations), ndtr(deviations)]).to_numpy()

    @cached_property
    def _is_scarce(self) -> bool:
        """Whether some count on which the metric depends is too small for the plain bootstrap."""
        if self._membership.nnz == self._shape[0]:  # each partition is one unit, whose score never varies
            return False
        spans = self._task.spans() if self._task.multiclass else [slice(None)]
        for span in spans:
            tp, fp, fn = np.moveaxis(self._totals[..., span].mean(axis=(0, 2)), 1, 0)
            fewest_hits = tp.min() if self._metric == "macro_f1" else tp.sum(axis=1).min()
            fewest_errors = (fp + fn).sum(axis=1).min()
            # Each label's F1 is a little biased, and over many labels that outgrows the noise.
            has_many_labels = tp.shape[1] ** 2 > (tp + fn)[0].sum()
            if has_many_labels or min(fewest_hits, fewest_errors) < ENOUGH_OUTCOMES:
                return True
        return False

    def _resample(self, scorer: _Scorer) -> np.ndarray:
        random = np.random.default_rng(SEED)
        firsts, sizes = _patterns(sparse.hstack([self._unit_counts, self._membership], format="csr"))
        pattern_counts = self._unit_counts[firsts].astype(float)
        partition_shares = self._membership[firsts] / self._membership.sum(axis=0)

        def draw(count: int) -> np.ndarray:
            if self._is_scarce:  # smooth weights (the Bayesian bootstrap), under which no rare label vanishes
                times = random.gamma(sizes, size=(count, len(sizes)))
            else:
                times = random.multinomial(self._unit_count, sizes / self._unit_count, count).astype(float)
            # A held-out group that is drawn twice counts twice in the mean, and one not drawn not at all.
            return scorer((times @ pattern_counts).reshape(-1, *self._shape), times @ partition_shares)

        return self._in_batches(RESAMPLES, draw, len(sizes))

    def _scorer_with_allowances(self, constant: bool) -> _Scorer:
        """A function that scores counts twice: with one more error, and with more true positives."""
        random = np.random.default_rng(SEED + 1)
        first_model = self._totals[:, :1].sum(axis=2, keepdims=True)
        times_seen = first_model.sum(axis=-2)
        is_counted = self._counted_columns(times_seen)
        rarity = is_counted / (1 + times_seen)
        error_shares = rarity / np.maximum(rarity.sum(axis=-1, keepdims=True), 1e-12)
        may_hit = is_counted
        if constant:
            may_hit = is_counted & first_model[..., [TRUE_POSITIVE, FALSE_POSITIVE], :].any(axis=-2)

        def scorer(counts: np.ndarray, weights: np.ndarray) -> np.ndarray:
            shape = (len(counts), *times_seen.shape)
            worse = counts.copy()
            worse[..., FALSE_POSITIVE, :] += random.gamma(error_shares, size=shape) + 1e-9 * is_counted
            better = counts.copy()
            better[..., TRUE_POSITIVE, :] += random.standard_exponential(shape) * may_hit
            return np.stack([self._score(worse, weights), self._score(better, weights)], axis=1)

        return scorer

    def _counted_columns(self, times_seen: np.ndarray) -> np.ndarray:
        """Which labels or classes count in each partition's score."""
        # Where a label that the rows lack counts in the score, its F1 could be anything.
        all_count = not times_seen.any() or (self._metric == "macro_f1" and not self._seen_only)
        is_counted = (times_seen > 0) | all_count
        if self._task.multiclass:
            for span in self._task.spans():
                is_counted[..., span] &= self._totals[..., span].any()
        return is_counted

    def _in_batches(self, total: int, compute: Callable[[int], np.ndarray], patterns: int) -> np.ndarray:
        step = max(1, _CELLS_AT_ONCE // max(patterns, self._totals.size))
        return np.concatenate([compute(min(step, total - start)) for start in range(0, total, step)])

    def _headlines(self, counts: np.ndarray) -> np.ndarray:
        metric = "recall" if self._metric in _SHARES else self._metric
        return main_scores(self._task, counts, metric, seen_only=self._seen_only)

    def _score(self, counts: np.ndarray, partition_weights: np.ndarray | None = None) -> np.ndarray:
        """Each draw's score for each model. `partition_weights` has a row for each draw."""
        scores = self._headlines(counts).mean(axis=3)
        weights = (~np.isnan(scores)).astype(float)
        if partition_weights is not None:
            weights *= partition_weights[..., None, None]
        with np.errstate(invalid="ignore"):
            return np.asarray((np.nan_to_num(scores) * weights).sum(axis=1) / weights.sum(axis=1))


def _as_recall(truth: np.ndarray, predicted: np.ndarray, metric: str) -> np.ndarray:
    """For each row of yes/no labels, the outcomes whose recall is one of `_SHARES`."""
    is_labelled = truth != UNLABELLED
    wrong = ((truth != predicted) & is_labelled).sum(axis=1)
    if metric == "hamming_loss":
        counted, others = wrong, is_labelled.sum(axis=1) - wrong
    elif metric == "subset_accuracy":
        counted, others = wrong == 0, wrong > 0
    else:
        counted, others = is_labelled.sum(axis=1) - wrong, wrong
    return np.column_stack([counted, np.zeros_like(wrong), others])


def _patterns(rows: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Where each distinct row first appears, and how often it appears."""
    hashes = rows @ np.random.default_rng(SEED).integers(2**62, size=rows.shape[1])
    _, firsts, sizes = np.unique(pd.factorize(hashes)[0], return_index=True, return_counts=True)
    return firsts, sizes
