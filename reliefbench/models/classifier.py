"""What every model is: a scikit-learn estimator over all the targets of a task."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from reliefbench.errors import ReliefbenchError, first_few, log, quoted
from reliefbench.models.checked_settings import check_settings
from reliefbench.models.fit_arguments import DataError, as_inputs, as_table, classes_of, label_codes, task_of
from reliefbench.tasks import HEADLINES, UNLABELLED, Task

Matrix: TypeAlias = np.ndarray | sparse.csr_array


@dataclass(frozen=True)
class TrainingData:
    """All that one fit may learn from. The test set is never in it.

    Attributes
    ----------
    task : the targets, and their classes.
    inputs : an array of texts or of paths of images, or a matrix with a row of features per example.
    codes : the labels, as integers with a row per example and a column per target. A yes/no label is 1 or
        0, a class is its position in `task.classes`, and a missing label is `UNLABELLED`.
    metric : the study's main metric, such as `micro_f1`.
    groups : each example's group, which a fold must not divide, or None.
    validation : the validation set's inputs and codes, or None.
    events : each example's event if the model will be scored on other events, or else None.
    validation_events : the same for the validation set.

    Examples
    --------
    >>> texts = np.array(["We need water", "The road is open"], dtype=object)
    >>> data = TrainingData(Task("binary", ["water"]), texts, np.array([[1], [0]]), "f1")
    >>> data.signs().tolist()
    [[1], [-1]]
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
        """Some of the training examples, without the validation set."""
        groups = None if self.groups is None else self.groups[rows]
        events = None if self.events is None else self.events[rows]
        return TrainingData(self.task, self.inputs[rows], self.codes[rows], self.metric, groups, None, events)

    def signs(self) -> np.ndarray:
        """For each example and score column: 1 for yes, -1 for no, and 0 where it is not labelled."""
        signs = np.where(self.task.indicators(self.codes), 1, -1).astype(np.int8)
        signs[~self.task.labelled(self.codes)] = 0
        return signs

    def sole_classes(self) -> dict[int, int]:
        """The targets that have just one class here, by position, with that class."""
        sole_classes = {}
        for position, column in enumerate(self.codes.T):
            classes = np.unique(column[column != UNLABELLED])
            if not len(classes):
                raise DataError(f"No training example is labelled for {self.task.targets[position]}.")
            if len(classes) == 1:
                sole_classes[position] = int(classes[0])
        return sole_classes


class Classifier(ClassifierMixin, BaseEstimator):
    """The base of every model. To add one, subclass it and implement `_learn` and `_label`.

    `fit` and `predict` take and give labels as a scikit-learn program has them. `learn` and `label` do the
    same work on integer codes, and are what the pipeline calls. docs/researchers/own-model.md has an example.

    Attributes
    ----------
    task_ : the task that it was fitted on.
    probabilities_ : whether its scores are probabilities. If not, they are margins, and a yes is above 0.
    threshold_ : the score above which a yes/no label is a yes: by default 0.5, or 0 for margins.
    notes_ : sentences about the fit, which the report prints beside its scores.
    chose_on_validation_ : whether it chose anything on the validation set, which flatters its score there.
    encoder_name : the frozen encoder whose `vectors` it reads, or None.

    Examples
    --------
    >>> class Prior(Classifier):
    ...     def _learn(self, training_data):
    ...         self.shares_ = self.task_.indicators(training_data.codes).mean(axis=0)
    ...
    ...     def _label(self, inputs):
    ...         scores = np.tile(self.shares_, (len(inputs), 1))
    ...         return self.task_.decide(scores, self.threshold_), scores
    >>> Prior().fit(["need water", "no water", "all is well"], [1, 1, 0]).predict(["hello"])
    array([1])
    """

    task_: Task
    notes_: list[str]
    probabilities_ = True
    threshold_: float = 0.5
    chose_on_validation_ = False
    card_: Any = None  # see `models.card`; what a saved file says of itself
    # How `fit` was given its labels: each target's classes, and the dimensions of what was not a table.
    values_: list[np.ndarray] | None = None
    dimensions_: int | None = None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def fit(self, X: Any, y: Any, task: Task | None = None) -> Self:
        """Fit on inputs and their labels.

        Parameters
        ----------
        X : texts, paths of images, or a matrix of features.
        y : a label for each input, or a table with a column per target. None, NaN and "" mean not labelled.
        task : the targets and their classes. Without it, labels that are all 0 or 1 mean no and yes, and
            any others are classes.
        """
        check_settings(self)
        inputs = as_inputs(X)
        labels = as_table(y, inputs.shape[0])
        is_table = isinstance(y, pd.DataFrame)
        if task is None:
            task, classes = task_of(labels)
        else:
            classes = classes_of(task)
            if not is_table and labels.shape[1] == len(task.targets):
                labels.columns = task.targets
        main_metric = HEADLINES[task.kind][0]
        self.learn(TrainingData(task, inputs, label_codes(labels, task, classes), main_metric))
        validate_data(self, inputs, skip_check_array=True)  # records a matrix's `n_features_in_`
        self.values_ = classes
        self.dimensions_ = None if is_table else np.asarray(y, dtype=object).ndim
        return self

    @cached_property
    def classes_(self) -> Any:
        """The classes in the order of `predict_proba`; with several targets, a list of each one's."""
        classes = self.values_ or classes_of(self.task_)
        return classes if len(classes) > 1 else classes[0]

    def predict(self, X: Any) -> Any:
        """Labels for texts or for paths of images: a table, or an array if `fit` was given no table."""
        codes, _ = self._codes_and_scores(X)
        table = self.task_.decode(codes)
        if self.values_ and (self.dimensions_ or self.task_.multiclass):
            for target, classes, column in zip(self.task_.targets, self.values_, codes.T, strict=True):
                table[target] = classes[column]
        if not self.dimensions_:
            return table
        if self.dimensions_ == 1:
            return table.to_numpy()[:, 0]
        return table.to_numpy()

    @available_if(lambda self: self.probabilities_)
    def predict_proba(self, X: Any) -> Any:
        """A column per class, or per label of a multilabel task. Several multiclass targets give a list."""
        _, scores = self._codes_and_scores(X)
        if self.task_.kind == "binary":
            return np.hstack([1 - scores, scores])
        return self._by_target(scores)

    @available_if(lambda self: not self.probabilities_)
    def decision_function(self, X: Any) -> Any:
        """The margins of a model with no probabilities. Between two classes there is one, for the second."""
        _, scores = self._codes_and_scores(X)
        if self.task_.sizes != [2]:
            return self._by_target(scores)
        if self.task_.multiclass:
            return (scores[:, 1] - scores[:, 0]) / 2
        return scores[:, 0]

    def predict_scores(self, X: Any) -> pd.DataFrame:
        """A column of scores per label or class: probabilities if `probabilities_`, else margins."""
        _, scores = self._codes_and_scores(X)
        return pd.DataFrame(scores, columns=self.task_.columns)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy on the labelled examples. With several targets, an example needs all of them right."""
        predicted = pd.DataFrame(self.predict(X))
        targets = self.task_.targets
        truth = as_table(y, len(predicted))
        if set(targets) <= set(truth.columns):
            truth = truth[targets]
        if truth.shape != predicted.shape:
            names = first_few(map(quoted, targets))
            raise ReliefbenchError(f"Expected a column of labels for each of {names}.")
        is_missing = truth.isna().to_numpy()
        is_match = truth.to_numpy() == predicted.to_numpy(object)
        is_right = (is_match | is_missing).all(axis=1)
        weights = ~is_missing.all(axis=1)
        if sample_weight is not None:
            weights = weights * np.asarray(sample_weight)
        return float(np.average(is_right, weights=weights))

    def learn(self, training_data: TrainingData, *, warn: bool = True) -> Self:
        """Fit on labels that are already codes. `warn=False` keeps an inner fit quiet about its data."""
        for name in ("card_", "classes_", "values_", "dimensions_", "n_features_in_"):
            self.__dict__.pop(name, None)  # it described an earlier fit
        self.task_ = training_data.task
        self.notes_ = []
        sole_classes = training_data.sole_classes()
        self.sole_classes_ = [[position, code] for position, code in sole_classes.items()]
        if warn:
            for position in sole_classes:
                log.warning(
                    "warning: %s has one class in the training set, and is predicted as that class",
                    quoted(self.task_.targets[position]),
                )
        self._learn(training_data)
        if not self.probabilities_ and self.threshold_ == Classifier.threshold_:
            self.threshold_ = 0.0
        return self

    def label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        """The predicted codes, with a column per target, and the scores, with one per `task_.columns`."""
        task = self.task_
        count = inputs.shape[0] if hasattr(inputs, "shape") else len(inputs)
        if not count:
            return np.empty((0, len(task.targets)), np.int16), np.empty((0, len(task.columns)))
        codes, scores = self._label(inputs)
        expected_shapes = ((count, len(task.targets)), (count, len(task.columns)))
        if (np.shape(codes), np.shape(scores)) != expected_shapes:
            raise ReliefbenchError(
                f"{type(self).__name__}._label returned arrays of the shapes {np.shape(codes)} and "
                f"{np.shape(scores)}. Expected the codes as {expected_shapes[0]}, and then the scores as "
                f"{expected_shapes[1]}."
            )
        spans = list(task.spans())
        lowest_score = 0 if self.probabilities_ else -1
        for position, code in self.sole_classes_:
            codes[:, position] = code
            is_predicted = task.indicators(codes)[:, spans[position]]
            scores[:, spans[position]] = np.where(is_predicted, 1, lowest_score)
        return codes, scores.astype(np.float64, copy=False)

    def unknown(self, texts: Any) -> np.ndarray | None:
        """Whether each text holds no term that the model knows. None if the model reads no terms."""
        return None

    @property
    def encoder_name(self) -> str | None:
        return None

    def vectors(self, inputs: Any) -> np.ndarray:
        """The encoder's vector, of length 1, for each text or image. Check `encoder_name` first."""
        raise ReliefbenchError("This model has no encoder, and so no vectors.")

    def admit(self, examples: int) -> None:
        """Refuse a training set that is too large, before any time goes into its features."""

    def _learn(self, training_data: TrainingData) -> None:
        """Fit, and keep what was learnt in attributes whose names end in an underscore."""
        raise NotImplementedError

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        """Return the predicted codes and the scores of one or more inputs, as `label` describes them."""
        raise NotImplementedError

    def _codes_and_scores(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        check_is_fitted(self, "task_")
        return self.label(validate_data(self, as_inputs(X), skip_check_array=True, reset=False))

    def _by_target(self, scores: np.ndarray) -> np.ndarray | list[np.ndarray]:
        if self.task_.multiclass and len(self.task_.targets) > 1:
            return [scores[:, span] for span in self.task_.spans()]
        return scores

    def _note_early_stop(self, remedy: str) -> None:
        """Say, in the log and beside the model's scores, that a solver ran out of iterations."""
        note = f"The solver stopped before it converged, so some predictions are unreliable. {remedy}."
        if note not in self.notes_:
            self.notes_.append(note)
            log.warning("warning: %s", note)
