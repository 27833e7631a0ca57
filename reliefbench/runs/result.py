"""What one run says about a study's scored examples."""

from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True)
class Result:
    """A row for each of `Experiment.scored`. Predictions made elsewhere may come without scores."""

    codes: np.ndarray
    scores: np.ndarray | None = None
    probabilities: bool = False
    notes: list[str] = field(default_factory=list)
