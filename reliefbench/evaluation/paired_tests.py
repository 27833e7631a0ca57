"""Whether two sets of predictions for one test part differ by more than noise."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from reliefbench.evaluation.bootstrap import Resampler, holm
from reliefbench.evaluation.units import Units
from reliefbench.studies import Experiment

LEVEL = 0.05
NARROW_VERDICTS = (
    'A verdict "on these events" or groups comes from a test of single examples, as there are too few '
    "groups for the corrected p to reach the level. It holds for them alone, and says nothing of others."
)


class Pair:
    """Each side's predictions have a first axis of seeds. `difference` is the second less the first."""

    def __init__(self, experiment: Experiment, sides: Sequence[np.ndarray], units: Units) -> None:
        self.units, self._experiment, self._sides = units, experiment, sides
        self._resampler = Resampler(experiment, sides, units)
        self.first, self.second = self._resampler.figures()[:, 0].tolist()
        self.difference = self.second - self.first
        test = (experiment.scored["section"] == "test").to_numpy()
        self.same = np.array_equal(sides[0][:, test], sides[1][:, test])

    def by_example(self) -> "Pair":
        return Pair(self._experiment, self._sides, self.units.examples())

    def interval(self) -> list[float | None]:
        ends = self._resampler.interval(np.diff(self._resampler.resampled(), axis=1)[:, 0])[:, 0]
        return [None if np.isnan(end) else float(np.clip(end, -1, 1)) for end in ends]

    def p_value(self, swaps: int | None = None) -> float:
        """A difference must stand out from the luck of the test part, and from that of any seeds."""
        return max(self._resampler.p_value(swaps), self._p_over_seeds())

    def _p_over_seeds(self) -> float:
        """A z test. With two or three seeds, a t test would call even a hopeless model a close rival."""
        sides = zip(self._resampler.figures_by_seed(), map(len, self._sides), strict=True)
        variance = sum(figures[:count].var(ddof=1) / count for figures, count in sides if count > 1)
        return float(2 * ndtr(-abs(self.difference) / np.sqrt(variance))) if variance else 0.0


@dataclass(frozen=True)
class Judgement:
    """`narrow` marks a verdict that holds for the held-out groups alone."""

    p_value: float
    corrected_p_value: float
    verdict: str
    narrow: bool = False


def judge(pairs: Sequence[Pair], swaps: int | None = None) -> list[Judgement]:
    """A verdict on each pair, corrected for their number."""
    p_values, judgements = [pair.p_value(swaps) for pair in pairs], []
    for pair, p_value, corrected in zip(pairs, p_values, holm(p_values), strict=True):
        units, side = pair.units, "better" if pair.difference > 0 else "worse"
        # However large the gap, swapping n groups gives no p below 2 in 2^n.
        mute = units.name != "examples" and 2.0 ** (1 - units.count) * len(pairs) >= LEVEL
        if corrected < LEVEL:
            verdict = f"{side} on this {units.kind[:-1]}" if units.too_few else side
        elif (
            mute
            and (units.too_few or p_value < LEVEL)
            and pair.by_example().p_value(swaps) < LEVEL / len(pairs)
        ):
            verdict = f"{side} on these {units.kind}"
        else:
            verdict = "within noise"
        judgements.append(Judgement(p_value, corrected, verdict, " on these " in verdict))
    return judgements
