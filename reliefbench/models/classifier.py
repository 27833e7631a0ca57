"""What every model is: a scikit-learn estimator over all the targets of a task."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils._param_validation import Interval
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from reliefbench.errors import ReliefbenchError, first_few, log, quoted
from reliefbench.models.fit_arguments import as_inputs, as_table, classes_of, codes_of, task_of
from reliefbench.tasks import HEADLINES, UNLABELLED, Task

POSITIVE = Interval(Real, 0, None, closed="neither")


@dataclass(frozen=True)
class TrainingData:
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

    def rows(self, rows: np.ndarray) -> "TrainingData":
        groups, events = (None if one is None else one[rows] for one in (self.groups, self.events))
        return TrainingData(
            self.task, self.inputs[rows], self.codes[rows], self.metric, groups, events=events
        )

    def signs(self) -> np.ndarray:
        """For each example and score column: 1 for yes, -1 for no, and 0 where it is not labelled."""
        return (np.where(self.task.indicators(self.codes), 1, -1) * self.task.labelled(self.codes)).astype(
            np.int8
        )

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


class Classifier(ClassifierMixin, BaseEstimator):
    """A model. Subclasses write `_learn` and `_label`, and keep their state in plain data."""

    task_: Task
    notes_: list[str]
    probabilities_ = True
    threshold_: float = 0.5  # the probability above which a yes/no label is a yes; margins are cut at 0
    chose_on_validation_ = False  # if so, its figure on that part is flattered
    card_: Any = None  # see `models.card`; what a saved file says of itself
    # How `fit` was given its labels: each target's classes, and the dimensions of what was not a table.
    values_: list[np.ndarray] | None = None
    dimensions_: int | None = None

    def fit(self, X: Any, y: Any, task: Task | None = None) -> Self:
        """Fit on inputs and their labels: one for each, or a table with a column per target.

        Without a `task`, labels that are all 0 or 1 mean no and yes, and any others are classes.
        """
        inputs = as_inputs(X)
        table = as_table(y, inputs.shape[0])
        if task and table.shape[1] == len(task.targets) and not isinstance(y, pd.DataFrame):
            table.columns = task.targets
        task, classes = (task, classes_of(task)) if task else task_of(table)
        self.learn(TrainingData(task, inputs, codes_of(table, task, classes), HEADLINES[task.kind][0]))
        self.values_, self.dimensions_ = classes, None if isinstance(y, pd.DataFrame) else np.ndim(y)
        return self

    @cached_property
    def classes_(self) -> Any:
        """The classes in the order of `predict_proba`; with several targets, a list of each one's."""
        classes = self.values_ or classes_of(self.task_)
        return classes if len(classes) > 1 else classes[0]

    def predict(self, X: Any) -> Any:
        """Labels for texts or for paths of images: a table, or an array if `fit` was given no table."""
        codes = self._answer(X)[0]
        table = self.task_.decode(codes)
        if self.values_ and (self.dimensions_ or self.task_.multiclass):
            for target, values, column in zip(self.task_.targets, self.values_, codes.T, strict=True):
                table[target] = values[column]
        if not self.dimensions_:
            return table
        return table.to_numpy() if self.dimensions_ == 2 else table.to_numpy()[:, 0]

    @available_if(lambda self: self.probabilities_)
    def predict_proba(self, X: Any) -> Any:
        """A column per class, or per label of a multilabel task. Several multiclass targets give a list."""
        scores = self._answer(X)[1]
        return np.hstack([1 - scores, scores]) if self.task_.kind == "binary" else self._by_target(scores)

    @available_if(lambda self: not self.probabilities_)
    def decision_function(self, X: Any) -> Any:
        """The margins of a model with no probabilities. Between two classes there is one, for the second."""
        scores = self._answer(X)[1]
        if self.task_.sizes != [2]:
            return self._by_target(scores)
        return (scores[:, 1] - scores[:, 0]) / 2 if self.task_.multiclass else scores[:, 0]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy: the share of the labelled examples whose labels are all predicted rightly."""
        said, targets = pd.DataFrame(self.predict(X)), self.task_.targets
        truth = as_table(y, len(said))
        truth = truth[targets] if set(targets) <= set(truth.columns) else truth
        if truth.shape != said.shape:
            raise ReliefbenchError(
                f"Expected a column of labels for each of {first_few(map(quoted, targets))}."
            )
        missing = truth.isna().to_numpy()
        right = (missing | (truth.to_numpy() == said.to_numpy(object))).all(axis=1)
        weights = ~missing.all(axis=1) * np.asarray(1 if sample_weight is None else sample_weight)
        return float(np.average(right, weights=weights))

    def predict_scores(self, X: Any) -> pd.DataFrame:
        """A column of scores per label or class: probabilities if `probabilities_`, else margins."""
        return pd.DataFrame(self._answer(X)[1], columns=self.task_.columns)

    def _answer(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        check_is_fitted(self, "task_")
        return self.label(as_inputs(X))

    def _by_target(self, scores: np.ndarray) -> Any:
        several = self.task_.multiclass and len(self.task_.targets) > 1
        return [scores[:, span] for span in self.task_.spans()] if several else scores

    def learn(self, training_data: TrainingData, *, warn: bool = True) -> Self:
        for name in ("card_", "classes_", "values_", "dimensions_"):  # these described an earlier fit
            self.__dict__.pop(name, None)
        self.task_, self.notes_ = training_data.task, []
        sole = training_data.sole_classes()
        self.sole_classes_ = [list(pair) for pair in sole.items()]
        for position in sole if warn else ():
            target = quoted(training_data.task.targets[position])
            log.warning(
                "warning: %s has one class in the training part, and is predicted as that class", target
            )
        self._learn(training_data)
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

    def _note_early_stop(self, remedy: str) -> None:
        """Say, beside the figures too, that a solver ran out of passes."""
        note = f"The solver stopped before it converged, so some predictions are unsettled. {remedy}."
        if note not in self.notes_:
            self.notes_.append(note)
            log.warning("warning: %s", note)

    def _learn(self, training_data: TrainingData) -> None:
        raise NotImplementedError

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        raise NotImplementedError
