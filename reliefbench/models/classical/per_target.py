"""Any scikit-learn classifier, fitted once for each target."""

import threading
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax
from sklearn.base import clone
from sklearn.utils import get_tags
from threadpoolctl import ThreadpoolController

from reliefbench import parallel
from reliefbench.errors import ReliefbenchError
from reliefbench.models.classifier import Classifier, TrainingData
from reliefbench.tasks import UNLABELLED

SEED = 42
HEAVY_CELLS = 5_000_000  # features times targets, from which the fits are worth other processes
# liblinear and libsvm keep their random state in a global, so two fits in one process must take turns.
_ONE_FIT = threading.Lock()
_thread_pools = cache(ThreadpoolController)


class PerTarget(Classifier):
    """Linear and Gaussian fits are kept as plain arrays, which outlive scikit-learn's versions."""

    def __init__(self, estimator: Any) -> None:
        self._estimator = estimator

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {"estimator": getattr(self, "_estimator", None)}

    def _learn(self, training_data: TrainingData) -> None:
        estimator = clone(self._estimator)
        unseeded = [
            k for k, value in estimator.get_params().items() if k.endswith("random_state") and value is None
        ]
        estimator.set_params(**dict.fromkeys(unseeded, SEED))
        self.probabilities_ = hasattr(estimator, "predict_proba") or not hasattr(
            estimator, "decision_function"
        )
        sole = training_data.sole_classes()
        self.positions_ = [i for i in range(len(training_data.task.targets)) if i not in sole]
        columns = [training_data.codes[:, i] for i in self.positions_]
        heavy = training_data.inputs.size * len(columns) > HEAVY_CELLS
        self.fits_ = parallel.spread(partial(_fit, estimator, training_data.inputs), columns, heavy=heavy)

    @property
    def converged(self) -> bool:
        return all(fit.converged for fit in self.fits_ if isinstance(fit, Linear))

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        task = self.task_
        codes = np.zeros((inputs.shape[0], len(task.targets)), np.int16)
        scores = np.zeros((inputs.shape[0], len(task.columns)))
        spans = list(task.spans())
        for position, fit in zip(self.positions_, self.fits_, strict=True):
            codes[:, position], by_class = fit.label(inputs)
            if task.multiclass:
                own = scores[:, spans[position]]
                own[:] = 0 if self.probabilities_ else by_class.min(axis=1, keepdims=True) - 1
                own[:, fit.classes] = by_class
            else:
                scores[:, position] = by_class[:, 1]
        return codes, scores


def _both_sides(margins: np.ndarray) -> np.ndarray:
    return np.hstack([-margins, margins]) if margins.shape[1] == 1 else margins


def _dense(inputs: Any) -> np.ndarray:
    return inputs.toarray() if sparse.issparse(inputs) else inputs


@dataclass
class Linear:
    classes: np.ndarray
    weights: np.ndarray
    bias: np.ndarray
    logistic: bool
    converged: bool = True

    def label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        margins = _both_sides(inputs @ self.weights + self.bias)
        codes = self.classes[margins.argmax(axis=1)]
        if not self.logistic:
            return codes, margins
        return codes, expit(margins) if len(self.classes) == 2 else softmax(margins, axis=1)


@dataclass
class Gaussian:
    classes: np.ndarray
    means: np.ndarray
    variances: np.ndarray
    priors: np.ndarray

    def label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        inputs = _dense(inputs)
        distances = [
            ((inputs - m) ** 2 / v).sum(axis=1) for m, v in zip(self.means, self.variances, strict=True)
        ]
        joint = np.log(self.priors) - (np.log(self.variances).sum(axis=1) + np.column_stack(distances)) / 2
        return self.classes[joint.argmax(axis=1)], softmax(joint, axis=1)


@dataclass
class Foreign:
    classes: np.ndarray
    estimator: Any
    took_sparse: bool = False  # though its tags do not say that it can

    def label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        inputs = inputs if self.took_sparse or get_tags(self.estimator).input_tags.sparse else _dense(inputs)
        codes = self.estimator.predict(inputs)
        if hasattr(self.estimator, "predict_proba"):
            return codes, self.estimator.predict_proba(inputs)
        if hasattr(self.estimator, "decision_function"):
            return codes, _both_sides(self.estimator.decision_function(inputs).reshape(len(codes), -1))
        return codes, (codes[:, None] == self.classes).astype(float)


def _fit(estimator: Any, inputs: Any, codes: np.ndarray) -> Linear | Gaussian | Foreign:
    rows = np.flatnonzero(codes != UNLABELLED)
    inputs, codes = inputs[rows], codes[rows]
    # One thread: a sum split over threads rounds differently, and `jobs` must not change a result.
    with _ONE_FIT, _thread_pools().limit(limits=1):
        if sparse.issparse(inputs) and not get_tags(estimator).input_tags.sparse:
            # Few classes outside scikit-learn fill in their tags, and dense terms take far longer.
            # What needs them dense can fail on sparse ones in any way, in `fit` or only in `predict`.
            with suppress(Exception):
                fitted = clone(estimator).fit(inputs, codes)
                fit = Foreign(fitted.classes_, fitted, took_sparse=True)
                fit.label(inputs[:2])
                return fit
            inputs = inputs.toarray()
        try:
            fitted = clone(estimator).fit(inputs, codes)
        except ValueError as error:
            raise ReliefbenchError(f"{type(estimator).__name__} could not be fitted: {error}") from None
    kind = f"{type(fitted).__module__.partition('.')[0]}.{type(fitted).__name__}"
    if kind in ("sklearn.LinearSVC", "sklearn.LogisticRegression"):
        weights, bias = np.ascontiguousarray(fitted.coef_.T), np.atleast_1d(fitted.intercept_)
        converged = bool(np.max(fitted.n_iter_) < fitted.max_iter)
        return Linear(fitted.classes_, weights, bias, kind == "sklearn.LogisticRegression", converged)
    if kind == "sklearn.GaussianNB":
        return Gaussian(fitted.classes_, fitted.theta_, fitted.var_, fitted.class_prior_)
    return Foreign(fitted.classes_, fitted)
