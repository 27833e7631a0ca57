"""Any scikit-learn classifier, fitted once for each target."""

import threading
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, clone
from sklearn.utils import get_tags
from threadpoolctl import ThreadpoolController

from reliefbench import parallel
from reliefbench.errors import ReliefbenchError
from reliefbench.models.classifier import Classifier, Matrix, TrainingData
from reliefbench.tasks import UNLABELLED

SEED = 42
HEAVY_CELLS = 5_000_000  # features times targets, from which the fits are worth other processes
# liblinear and libsvm keep their random state in a global, so two fits in one process must take turns.
_ONE_FIT = threading.Lock()
_thread_pools = cache(ThreadpoolController)


class PerTarget(Classifier):
    """A copy of a scikit-learn classifier for each target, fitted on the examples labelled for it.

    Linear and Gaussian fits are kept as plain arrays, which outlive scikit-learn's versions.

    Parameters
    ----------
    estimator : an unfitted classifier. It gets sparse features if its tags say that it takes them, and
        dense ones otherwise. A `random_state` of None becomes 42.
    """

    def __init__(self, estimator: BaseEstimator) -> None:
        self._estimator = estimator  # private, so that a saved model does not hold it

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {"estimator": getattr(self, "_estimator", None)}

    def _learn(self, training_data: TrainingData) -> None:
        estimator = _seeded(self._estimator)
        has_margins = hasattr(estimator, "decision_function")
        self.probabilities_ = hasattr(estimator, "predict_proba") or not has_margins
        single_class_targets = training_data.sole_classes()
        all_targets = range(len(training_data.task.targets))
        self.positions_ = [position for position in all_targets if position not in single_class_targets]
        columns = [training_data.codes[:, position] for position in self.positions_]
        heavy = training_data.inputs.size * len(columns) > HEAVY_CELLS
        fit = partial(_fit, estimator, training_data.inputs)
        self.fits_ = parallel.spread(fit, columns, heavy=heavy, may_fork=_is_linear(estimator))

    @property
    def converged(self) -> bool:
        return all(fit.converged for fit in self.fits_ if isinstance(fit, Linear))

    def _label(self, inputs: Matrix) -> tuple[np.ndarray, np.ndarray]:
        task = self.task_
        codes = np.zeros((inputs.shape[0], len(task.targets)), np.int16)
        scores = np.zeros((inputs.shape[0], len(task.columns)))
        spans = list(task.spans())
        for position, fit in zip(self.positions_, self.fits_, strict=True):
            codes[:, position], class_scores = fit.label(inputs)
            if not task.multiclass:
                scores[:, position] = class_scores[:, 1]
                continue
            target_scores = scores[:, spans[position]]
            if not self.probabilities_:  # a class with no training example scores below all the others
                target_scores[:] = class_scores.min(axis=1, keepdims=True) - 1
            target_scores[:, fit.classes] = class_scores
        return codes, scores


@dataclass
class Linear:
    """A fitted `LogisticRegression` or `LinearSVC`."""

    classes: np.ndarray
    weights: np.ndarray
    bias: np.ndarray
    logistic: bool
    converged: bool

    def label(self, inputs: Matrix) -> tuple[np.ndarray, np.ndarray]:
        margins = _column_per_class(inputs @ self.weights + self.bias)
        codes = self.classes[margins.argmax(axis=1)]
        if not self.logistic:
            return codes, margins
        if len(self.classes) == 2:
            return codes, expit(margins)
        return codes, softmax(margins, axis=1)


@dataclass
class Gaussian:
    """A fitted `GaussianNB`."""

    classes: np.ndarray
    means: np.ndarray
    variances: np.ndarray
    priors: np.ndarray

    def label(self, inputs: Matrix) -> tuple[np.ndarray, np.ndarray]:
        inputs = _dense(inputs)
        distances = [
            ((inputs - mean) ** 2 / variance).sum(axis=1)
            for mean, variance in zip(self.means, self.variances, strict=True)
        ]
        log_likelihoods = -(np.log(self.variances).sum(axis=1) + np.column_stack(distances)) / 2
        logits = np.log(self.priors) + log_likelihoods
        return self.classes[logits.argmax(axis=1)], softmax(logits, axis=1)


@dataclass
class Foreign:
    """Any other fitted classifier, kept whole."""

    classes: np.ndarray
    estimator: Any
    takes_sparse: bool

    def label(self, inputs: Matrix) -> tuple[np.ndarray, np.ndarray]:
        if not self.takes_sparse:
            inputs = _dense(inputs)
        codes = self.estimator.predict(inputs)
        if hasattr(self.estimator, "predict_proba"):
            return codes, self.estimator.predict_proba(inputs)
        if hasattr(self.estimator, "decision_function"):
            margins = self.estimator.decision_function(inputs).reshape(len(codes), -1)
            return codes, _column_per_class(margins)
        return codes, (codes[:, None] == self.classes).astype(float)


def _seeded(estimator: BaseEstimator) -> BaseEstimator:
    seeds = {
        name: SEED
        for name, value in estimator.get_params().items()
        if name.endswith("random_state") and value is None
    }
    return clone(estimator).set_params(**seeds)


def _fit(estimator: BaseEstimator, inputs: Matrix, codes: np.ndarray) -> Linear | Gaussian | Foreign:
    labelled_rows = np.flatnonzero(codes != UNLABELLED)
    inputs = inputs[labelled_rows]
    name = type(estimator).__name__
    takes_sparse = get_tags(estimator).input_tags.sparse
    try:
        if not takes_sparse:
            inputs = _dense(inputs)
        # One thread: a sum split over threads rounds differently, and `jobs` must not change a result.
        with _ONE_FIT, _thread_pools().limit(limits=1):
            fitted = clone(estimator).fit(inputs, codes[labelled_rows])
    except ValueError as error:
        raise ReliefbenchError(f"{name} could not be fitted: {error}") from None
    except MemoryError:
        advice = "" if takes_sparse else " They are dense, as its tags do not say that it takes sparse ones."
        raise ReliefbenchError(
            f"{name} ran out of memory on {inputs.shape[0]:,} examples of {inputs.shape[1]:,} features."
            f"{advice} Lower features.max_features."
        ) from None

    if _is_linear(fitted):
        return Linear(
            fitted.classes_,
            weights=np.ascontiguousarray(fitted.coef_.T),
            bias=np.atleast_1d(fitted.intercept_),
            logistic=name == "LogisticRegression",
            converged=bool(np.max(fitted.n_iter_) < fitted.max_iter),
        )
    if _is_scikit_learns(fitted) and name == "GaussianNB":
        return Gaussian(fitted.classes_, fitted.theta_, fitted.var_, fitted.class_prior_)
    return Foreign(fitted.classes_, fitted, takes_sparse)


def _is_scikit_learns(estimator: BaseEstimator) -> bool:
    return type(estimator).__module__.startswith("sklearn.")


def _is_linear(estimator: BaseEstimator) -> bool:
    return _is_scikit_learns(estimator) and type(estimator).__name__ in ("LinearSVC", "LogisticRegression")


def _column_per_class(margins: np.ndarray) -> np.ndarray:
    """Between two classes scikit-learn gives one margin, that of the second."""
    return np.hstack([-margins, margins]) if margins.shape[1] == 1 else margins


def _dense(inputs: Any) -> np.ndarray:
    return inputs.toarray() if sparse.issparse(inputs) else inputs
