"""What every model is: a scikit-learn estimator over all the targets of a task."""

from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils._param_validation import Interval

from reliefbench.errors import ReliefbenchError, log, quoted
from reliefbench.tasks import HEADLINES, UNLABELLED, Task

POSITIVE = Interval(Real, 0, None, closed="neither")


@dataclass(frozen=True)
class Lesson:
    """All that a fit may learn from. The test part is never in it.

    `groups` must not be divided. `events` are given where the model will be scored on other events.
    """

    task: Task
    inputs: Any
    codes: np.ndarray
    metric: str
    groups: np.ndarray | None = None
    validation: tuple[Any, np.ndarray] | None = None
    events: np.ndarray | None = None
    validation_events: np.ndarray | None = None

    def rows(self, rows: np.ndarray) -> "Lesson":
        groups, events = (None if one is None else one[rows] for one in (self.groups, self.events))
        return Lesson(self.task, self.inputs[rows], self.codes[rows], self.metric, groups, events=events)

    def sole_classes(self) -> dict[int, int]:
        """The targets that have just one class here, by position, with that class."""
        sole = {}
        for position, column in enumerate(self.codes.T):
            seen = np.unique(column[column != UNLABELLED])
            if not len(seen):
                raise ReliefbenchError(f"No training example is labelled for {self.task.targets[position]}.")
            if len(seen) == 1:
                sole[position] = int(seen[0])
        return sole


class Classifier(BaseEstimator):
    """A model. Subclasses write `_learn` and `_label`, and keep their state in plain data."""

    task_: Task
    notes_: list[str]
    probabilities_ = True
    chose_on_validation_ = False  # if so, its figure on that part is flattered
    card_: Any = None  # see `models.card`; what a saved file says of itself

    def fit(self, X: Any, y: pd.DataFrame, task: Task | None = None) -> Self:
        """Fit on inputs and a table with a column of labels per target. The task defaults to yes/no."""
        task = task or Task("binary" if y.shape[1] == 1 else "multilabel", list(y.columns))
        return self.learn(Lesson(task, as_inputs(X), task.encode(y), HEADLINES[task.kind][0]))

    def predict(self, X: Any) -> pd.DataFrame:
        """A column of labels per target, for texts or for paths of images."""
        return self.task_.decode(self.label(as_inputs(X))[0])

    def predict_scores(self, X: Any) -> pd.DataFrame:
        """A column of scores per label or class: probabilities if `probabilities_`, else margins."""
        return pd.DataFrame(self.label(as_inputs(X))[1], columns=self.task_.columns)

    def learn(self, lesson: Lesson, *, warn: bool = True) -> Self:
        self.__dict__.pop("card_", None)  # it described an earlier fit
        self.task_, self.notes_ = lesson.task, []
        sole = lesson.sole_classes()
        self.sole_classes_ = [list(pair) for pair in sole.items()]
        for position in sole if warn else ():
            target = quoted(lesson.task.targets[position])
            log.warning(
                "warning: %s has one class in the training part, and is predicted as that class", target
            )
        self._learn(lesson)
        return self

    def label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        """The predicted codes and their scores."""
        task = self.task_
        if not (inputs.shape[0] if hasattr(inputs, "shape") else len(inputs)):
            return np.empty((0, len(task.targets)), np.int16), np.empty((0, len(task.columns)))
        codes, scores = self._label(inputs)
        spans = list(task.spans())
        for position, code in self.sole_classes_:
            codes[:, position] = code
            yes = task.indicators(codes)[:, spans[position]]
            scores[:, spans[position]] = np.where(yes, 1, 0 if self.probabilities_ else -1)
        return codes, scores.astype(np.float64, copy=False)

    def unknown(self, texts: Any) -> np.ndarray | None:
        """Whether each text holds no term that the model knows. None if the model reads no terms."""
        return None

    def admit(self, examples: int) -> None:
        """Refuse a training part that is too large, before any time goes into its features."""

    def _learn(self, lesson: Lesson) -> None:
        raise NotImplementedError

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        raise NotImplementedError


def as_inputs(inputs: Any) -> Any:
    if isinstance(inputs, str):
        raise ReliefbenchError("Expected a list of texts or paths, and found one string. Put it in a list.")
    if getattr(inputs, "ndim", 1) == 2:
        return np.asarray(inputs)
    return np.array([str(item) for item in inputs], dtype=object)
