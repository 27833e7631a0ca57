"""What one run says about a study's scored examples."""

from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True)
class Result:
    """A row for each of `Experiment.scored`. Predictions made elsewhere may come without scores.

    Under `seeds`, this is the first seed's result, whose model is saved, and `others` holds the rest.
    """

    codes: np.ndarray
    scores: np.ndarray | None = None
    probabilities: bool = False
    notes: list[str] = field(default_factory=list)
    chose_on_validation: bool = False
    others: tuple["Result", ...] = ()

    @property
    def each_seed(self) -> tuple["Result", ...]:
        return (self, *self.others)

    @property
    def codes_by_seed(self) -> np.ndarray:
        return np.stack([one.codes for one in self.each_seed])
