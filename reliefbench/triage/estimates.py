"""How good a model is on an inbox, before and after adapting, from the rows that were drawn at random."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from reliefbench.evaluation.bootstrap import headline_interval
from reliefbench.metrics import score
from reliefbench.models.classifier import TrainingData
from reliefbench.tasks import UNLABELLED
from reliefbench.triage.sheets import AT_RANDOM, PICKED

FEWEST_ROWS = 15


@dataclass(frozen=True)
class Figure:
    """A score, and the ends of its 95% interval."""

    score: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.score:.2f} ({self.low:.2f} to {self.high:.2f})"


@dataclass(frozen=True)
class Estimate:
    """The headline, and the share of rows whose labels are all right. Too few `rows` give neither."""

    metric: str
    rows: int
    before: Figure | None = None
    after: Figure | None = None
    right_before: Figure | None = None
    right_after: Figure | None = None

    def __str__(self) -> str:
        if self.after is None:
            return (
                f"Too few rows for an estimate: it takes {FEWEST_ROWS} newly labelled rows that were drawn "
                f'at random ("{AT_RANDOM}" in the column {PICKED}), and there are {self.rows}.'
            )
        return (
            f"On the {self.rows:,} rows that were drawn at random, each scored by a fit that did not see it, "
            "with 95% intervals:\n"
            f"{'':8}{self.metric:22}rows wholly right\n"
            f"{'before':8}{self.before!s:22}{self.right_before}\n"
            f"{'after':8}{self.after!s:22}{self.right_after}"
        )


def estimate(rows: TrainingData, before: np.ndarray, after: np.ndarray) -> Estimate:
    """`before` and `after` are the codes that the two models gave to these rows."""
    if len(rows.codes) < FEWEST_ROWS:
        return Estimate(rows.metric, len(rows.codes))
    figures = (measure(rows, codes) for measure in (_headline, _right) for codes in (before, after))
    return Estimate(rows.metric, len(rows.codes), *figures)


def _headline(rows: TrainingData, predicted: np.ndarray) -> Figure:
    given = rows.task, rows.codes, predicted, rows.metric
    return Figure(score(*given), *headline_interval(*given))


def _right(rows: TrainingData, predicted: np.ndarray) -> Figure:
    """With Clopper and Pearson's interval."""
    right = int(((predicted == rows.codes) | (rows.codes == UNLABELLED)).all(axis=1).sum())
    wrong = len(predicted) - right
    low = betaincinv(right, wrong + 1, 0.025) if right else 0
    high = betaincinv(right + 1, wrong, 0.975) if wrong else 1
    return Figure(right / len(predicted), float(low), float(high))
