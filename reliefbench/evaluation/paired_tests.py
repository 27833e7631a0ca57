"""Whether two runs' scores on one test set differ by more than noise."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np
from scipy.special import ndtr

from reliefbench.errors import ReliefbenchError, nearest, quoted
from reliefbench.evaluation.jackknife import Jackknife
from reliefbench.evaluation.metric_files import scores_of_rows
from reliefbench.evaluation.stored_scores import rounded, sign_of
from reliefbench.evaluation.units import Units, resampler_of, units_of
from reliefbench.metrics import LABEL_METRICS
from reliefbench.metrics.intervals import SWAPS, Resampler, holm, least_p_value
from reliefbench.runs.result import Result
from reliefbench.studies import Experiment

LEVEL = 0.05
_METHODS = {
    Resampler: "p is from a paired permutation test (Yeh 2000). The interval is a paired, expanded "
    "percentile bootstrap interval (Hesterberg 2015), with Bayesian weights (Rubin 1981) for rare labels.",
    Jackknife: "p and the interval are from a paired delete-a-group jackknife (Kott 2001).",
}


@dataclass(frozen=True)
class PairedTest:
    """The evidence on one pair, before any correction for the number of pairs.

    `least_p_value` is the lowest that the test could have given. `p_value_by_example` is there only if
    the held-out groups are too few for a verdict of their own.
    """

    difference: float
    is_better: bool
    p_value: float
    least_p_value: float
    p_value_by_example: float | None = None


@dataclass(frozen=True)
class Judgement:
    """The verdict on one pair. `narrow` marks one that holds for the held-out groups alone."""

    p_value: float
    corrected_p_value: float
    verdict: str
    narrow: bool = False


@dataclass
class Difference:
    """Two runs' scores, and the verdict on the second.

    `difference` is the second score less the first, and `low` and `high` are its 95% interval. `resampled`
    names the unit of the test. `resampling` explains that in a sentence, and `method` names the test.
    """

    metric: str
    first: float | None
    second: float | None
    difference: float | None = None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    corrected_p_value: float | None = None
    verdict: str = "not tested"
    narrow: bool = False
    resampled: str = ""
    resampling: str = ""
    method: str = ""

    def __str__(self) -> str:
        text = f"{self.metric} from {self.first} to {self.second}: {self.verdict}"
        if self.low is None:
            return text
        interval = f"95% interval {self.low:+.4f} to {self.high:+.4f}"
        return f"{text} (difference {self.difference:+.4f}, {interval}, p = {self.corrected_p_value:.4f})"


class Pair:
    """Two runs' results, on the section that `units` divides. `metric` is the main one by default.

    `same` says whether they predict the same labels and have the same score.
    """

    def __init__(
        self, experiment: Experiment, sides: Sequence[Result], units: Units, metric: str = ""
    ) -> None:
        self.units = units
        self.metric = metric or experiment.metric
        self._experiment = experiment
        self._sides = sides
        rows = experiment.section(units.section).index
        codes = [side.codes_by_seed for side in sides]
        self._resampler: Resampler | Jackknife
        if self.metric in LABEL_METRICS[experiment.task.kind]:
            self._resampler = resampler_of(experiment, codes, units, self.metric)
        else:
            self._resampler = Jackknife(experiment, sides, units, self.metric)
        self._scores_by_seed = self._resampler.scores_by_seed()
        self.first, self.second = (float(scores.mean()) for scores in self._scores_by_seed)
        self.difference = self.second - self.first
        self.same = np.array_equal(codes[0][:, rows], codes[1][:, rows]) and abs(self.difference) < 1e-12

    def untested(self) -> Difference:
        """The scores to four decimals and, if the runs differ, the interval and how it was made."""
        scores = Difference(self.metric, *map(rounded, (self.first, self.second, self.difference)))
        if self.same:
            return replace(scores, verdict="unchanged")
        low, high = self._resampler.difference_interval().tolist()
        if not np.isnan(low):  # a single unit has no interval
            scores = replace(scores, low=rounded(low), high=rounded(high))
        method = _METHODS[type(self._resampler)]
        if any(side.others for side in self._sides):
            method += " A z test over the seeds gives p where that is larger."
        return replace(scores, resampled=self.units.name, resampling=self.units.note, method=method)

    def test(self, swaps: int, comparisons: int) -> PairedTest:
        """Test the difference with so many random swaps, as one of so many comparisons."""
        p_value = self._p_value(swaps)
        by_example = None
        if _has_too_few_groups(self.units, comparisons) and (self.units.too_few or p_value < LEVEL):
            pair = Pair(self._experiment, self._sides, self.units.by_example(), self.metric)
            by_example = pair._p_value(swaps)
        least = least_p_value(self._resampler.differing_units())
        is_better = sign_of(self.metric) * self.difference > 0
        return PairedTest(self.difference, is_better, p_value, least, by_example)

    def _p_value(self, swaps: int) -> float:
        """A difference must stand out from the luck of the test set, and from that of any seeds."""
        return max(self._resampler.p_value(swaps), self._p_value_over_seeds())

    def _p_value_over_seeds(self) -> float:
        """A z test. With two or three seeds, a t test would call even a hopeless model a close rival."""
        variance = sum(scores.var(ddof=1) / len(scores) for scores in self._scores_by_seed if len(scores) > 1)
        return float(2 * ndtr(-abs(self.difference) / np.sqrt(variance))) if variance else 0.0


def without_scores(result: Result) -> Result:
    """The predicted labels alone, which take little memory and little time to score."""
    return replace(result, scores=None, others=tuple(map(without_scores, result.others)))


def compare_results(
    experiment: Experiment, first: Result, second: Result, metric: str | None = None, section: str = "test"
) -> Difference:
    """The paired test of two runs on one study, by its main metric or by any other that both have.

    `section` is `test`, `validation` or `cv`.
    """
    metric = metric or experiment.metric
    rows = experiment.section(section)
    if rows.empty:
        raise ReliefbenchError(
            f"This study has no {section} set. Compare on its test set, or change its protocol."
        )
    for name, result in (("first", first), ("second", second)):
        if not result.covers(rows.index):
            raise ReliefbenchError(f"The {name} result has no predictions for the section {section}.")
        known = scores_of_rows(experiment, result, rows)
        if metric not in known:
            raise ReliefbenchError(
                f"The {name} result has no metric {quoted(metric)}. {nearest(metric, known)}"
            )
    return judge([Pair(experiment, [first, second], units_of(experiment, section, metric), metric)])[0]


def _has_too_few_groups(units: Units, comparisons: int) -> bool:
    """Whether no gap between two models, however large, is sure to be significant among so many tests."""
    return units.name != "examples" and least_p_value(units.count) * comparisons >= LEVEL


def judge(pairs: Sequence[Pair]) -> list[Difference]:
    """Test each pair whose runs differ, and give verdicts that are corrected for their number."""
    rows = [pair.untested() for pair in pairs]
    tested = {position: pair for position, pair in enumerate(pairs) if not pair.same}
    # Enough swaps for the least p to stay well under the level once it is corrected.
    swaps = max(SWAPS, int(5 * len(tested) / LEVEL))
    units = [pair.units for pair in tested.values()]
    tests = [pair.test(swaps, len(tested)) for pair in tested.values()]
    for position, judgement in zip(tested, judge_tests(tests, units), strict=True):
        rows[position] = replace(rows[position], **asdict(judgement))
    return rows


def judge_tests(tests: Sequence[PairedTest], units: Sequence[Units]) -> list[Judgement]:
    """The verdicts on some tests, each with its units, under Holm's correction."""
    p_values = [test.p_value for test in tests]
    judgements = []
    for position, corrected in enumerate(holm(p_values)):
        test = tests[position]
        # What the corrected p would be if this pair differed as clearly as it can.
        at_best = holm([*p_values[:position], test.least_p_value, *p_values[position + 1 :]])[position]
        verdict = _verdict(test, units[position], corrected, at_best, len(tests))
        judgements.append(Judgement(test.p_value, corrected, verdict, narrow=" on these " in verdict))
    return judgements


def _verdict(test: PairedTest, units: Units, corrected: float, at_best: float, comparisons: int) -> str:
    direction = "better" if test.is_better else "worse"
    if corrected < LEVEL:
        return f"{direction} on this {units.held_out.removesuffix('s')}" if units.too_few else direction
    by_example = test.p_value_by_example if _has_too_few_groups(units, comparisons) else None
    if by_example is not None and by_example < LEVEL / comparisons:
        return f"{direction} on these {units.held_out}"
    if at_best < LEVEL:
        return "within noise"
    if least_p_value(units.count) * comparisons >= LEVEL:
        return f"too few {units.name} to tell"
    return "too few differences to tell"
