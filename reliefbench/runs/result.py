"""What one run predicts for a study's scored examples."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from reliefbench.tasks import UNLABELLED


@dataclass(frozen=True, eq=False)
class Result:
    """A run's answers, with a row for each row of `Experiment.scored`.

    Parameters
    ----------
    codes
        The predicted labels, with a column for each target. UNLABELLED marks a row that the run does not
        cover, and an answer that is missing. That counts as an error, and as a guess for no class.
    scores
        A column for each label or class. Predictions that were made elsewhere may have none.
    probabilities
        Whether the scores are probabilities. Otherwise they are margins.
    notes
        What the model says of its fit, for the report.
    chose_on_validation
        Whether the validation set chose a threshold or a setting, which flatters the score on that set.
    others
        Under `seeds`, the results of all seeds but the first. This one is the first, whose model is saved.
    may_be_unanswered
        Whether answers may be missing, as under `unanswered: wrong`. The metric file then has their rate.
    """

    codes: np.ndarray
    scores: np.ndarray | None = None
    probabilities: bool = False
    notes: list[str] = field(default_factory=list)
    chose_on_validation: bool = False
    others: tuple["Result", ...] = ()
    may_be_unanswered: bool = False

    @property
    def each_seed(self) -> tuple["Result", ...]:
        """This result, and then `others`."""
        return (self, *self.others)

    @property
    def codes_by_seed(self) -> np.ndarray:
        """The codes of `each_seed`, along a new first axis."""
        return np.stack([result.codes for result in self.each_seed])

    def covers(self, rows: ArrayLike) -> bool:
        """Whether a section's rows have answers. Outside predictions may cover the test set alone."""
        return bool((self.codes[np.asarray(rows)] != UNLABELLED).any())

    def unanswered_rate(self, rows: ArrayLike, truth: np.ndarray) -> float:
        """The share of some rows that lack an answer for a target which their true codes label."""
        is_unanswered = (self.codes[np.asarray(rows)] == UNLABELLED) & (truth != UNLABELLED)
        return float(is_unanswered.any(axis=1).mean())
