"""Whether two sets of predictions for one test set differ by more than noise."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from reliefbench.evaluation.units import Units, resampler_of
from reliefbench.metrics.intervals import holm, least_p_value
from reliefbench.studies import Experiment

LEVEL = 0.05


@dataclass(frozen=True)
class PairedTest:
    """The evidence on one pair, before any correction for the number of pairs.

    `least_p_value` is the lowest that the test could have given. `p_value_by_example` is there only if
    the held-out groups are too few for a verdict of their own.
    """

    difference: float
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


class Pair:
    """Two runs' predictions for `experiment.scored`, each with a first axis of seeds.

    `first` and `second` are their scores, and `difference` is the second less the first. `same` says
    whether their predictions are identical. All of these are for the section that `units` divides.
    """

    def __init__(self, experiment: Experiment, sides: Sequence[np.ndarray], units: Units) -> None:
        self.units = units
        self._experiment = experiment
        self._sides = sides
        self._resampler = resampler_of(experiment, sides, units)
        self.first, self.second = self._resampler.scores()[:, 0].tolist()
        self.difference = self.second - self.first
        rows = experiment.section(units.section).index
        self.same = np.array_equal(sides[0][:, rows], sides[1][:, rows])

    def interval(self) -> tuple[float, float] | None:
        """The paired 95% interval of `difference`. A single unit has none."""
        low, high = self._resampler.difference_interval().tolist()
        return None if np.isnan(low) else (low, high)

    def test(self, swaps: int | None = None, *, also_by_example: bool = False) -> PairedTest:
        """Test the difference with so many random swaps."""
        p_value = self._p_value(swaps)
        by_example = None
        if also_by_example and (self.units.too_few or p_value < LEVEL):
            by_example = Pair(self._experiment, self._sides, self.units.by_example())._p_value(swaps)
        least = least_p_value(self._resampler.differing_units())
        return PairedTest(self.difference, p_value, least, by_example)

    def _p_value(self, swaps: int | None) -> float:
        """A difference must stand out from the luck of the test set, and from that of any seeds."""
        return max(self._resampler.p_value(swaps), self._p_value_over_seeds())

    def _p_value_over_seeds(self) -> float:
        """A z test. With two or three seeds, a t test would call even a hopeless model a close rival."""
        variance = 0.0
        for scores, side in zip(self._resampler.scores_by_seed(), self._sides, strict=True):
            if len(side) > 1:
                variance += scores[: len(side)].var(ddof=1) / len(side)
        return float(2 * ndtr(-abs(self.difference) / np.sqrt(variance))) if variance else 0.0


def has_too_few_groups(units: Units, comparisons: int) -> bool:
    """Whether no gap between two models, however large, is sure to be significant among so many tests."""
    return units.name != "examples" and least_p_value(units.count) * comparisons >= LEVEL


def judge(pairs: Sequence[Pair], swaps: int | None = None) -> list[Judgement]:
    """Test each pair, and give verdicts that are corrected for their number."""
    tests = [pair.test(swaps, also_by_example=has_too_few_groups(pair.units, len(pairs))) for pair in pairs]
    return judge_tests(tests, [pair.units for pair in pairs])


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
    direction = "better" if test.difference > 0 else "worse"
    if corrected < LEVEL:
        return f"{direction} on this {units.held_out.removesuffix('s')}" if units.too_few else direction
    by_example = test.p_value_by_example if has_too_few_groups(units, comparisons) else None
    if by_example is not None and by_example < LEVEL / comparisons:
        return f"{direction} on these {units.held_out}"
    if at_best < LEVEL:
        return "within noise"
    if least_p_value(units.count) * comparisons >= LEVEL:
        return f"too few {units.name} to tell"
    return "too few differences to tell"
