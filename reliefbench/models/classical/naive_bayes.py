"""Naive Bayes for all labels at once: one sparse product counts the terms of every class."""

from numbers import Real
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax
from sklearn.utils._param_validation import Interval

from reliefbench.errors import SettingError
from reliefbench.models.classifier import Classifier, TrainingData


class NaiveBayes(Classifier):
    """scikit-learn's `MultinomialNB` or, on the presence of terms, `BernoulliNB`, for each target."""

    _parameter_constraints: ClassVar = {
        "alpha": [Interval(Real, 0, None, closed="neither")],
        "fit_prior": ["boolean"],
    }

    def __init__(self, presence: bool = False, alpha: float = 1.0, fit_prior: bool = True) -> None:
        self.presence = presence
        self.alpha = alpha
        self.fit_prior = fit_prior

    def _terms(self, inputs: Any) -> Any:
        return (inputs > 0).astype(np.float64) if self.presence else inputs

    def _learn(self, training_data: TrainingData) -> None:
        task, terms = training_data.task, self._terms(training_data.inputs)
        if terms.min() < 0:
            raise SettingError(
                "estimator.kind", "multinomial-nb cannot take negative features. Use gaussian-nb."
            )
        weights, bias = self._likelihoods(terms, task.indicators(training_data.codes))
        if not task.multiclass:
            against = self._likelihoods(terms, training_data.codes == 0)
            weights, bias = weights - against[0], bias - against[1]
        self.weights_, self.bias_ = weights.astype(np.float32), bias

    def _likelihoods(self, terms: Any, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each class's log likelihood of a text, as weights on its terms and a bias."""
        sizes = members.sum(axis=0)
        counts = terms.T @ members.astype(np.float64) + self.alpha
        with np.errstate(divide="ignore"):  # a class with no example gets a prior of zero
            prior = np.log(sizes if self.fit_prior else sizes > 0, dtype=np.float64)
        if not self.presence:
            return np.log(counts / counts.sum(axis=0)), prior
        absent = sizes + 2 * self.alpha - counts
        return np.log(counts / absent), prior + np.log(absent / (sizes + 2 * self.alpha)).sum(axis=0)

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        odds = self._terms(inputs) @ self.weights_ + self.bias_
        if self.task_.multiclass:
            scores = np.hstack([softmax(odds[:, span], axis=1) for span in self.task_.spans()])
        else:
            scores = expit(odds)
        return self.task_.decide(odds, 0), scores


def multinomial(alpha: float = 1.0, fit_prior: bool = True) -> NaiveBayes:
    return NaiveBayes(False, alpha, fit_prior)


def bernoulli(alpha: float = 1.0, fit_prior: bool = True) -> NaiveBayes:
    return NaiveBayes(True, alpha, fit_prior)


class AuthorsNaiveBayes(Classifier):
    """The disaster paper's binary rule: the prior counts once per token, and a tie is a yes.

    It reads term counts. With `idf`, the training counts are weighted by log(texts / texts with the term).
    """

    probabilities_ = False
    _parameter_constraints: ClassVar = {"idf": ["boolean"]}

    def __init__(self, idf: bool = False) -> None:
        self.idf = idf

    def _learn(self, training_data: TrainingData) -> None:
        if training_data.task.multiclass:
            raise SettingError("estimator.kind", "authors-nb decides yes or no, and this task is multiclass.")
        terms = sparse.csr_array(training_data.inputs)
        if self.idf:
            terms = terms * np.log(terms.shape[0] / np.maximum((terms > 0).sum(axis=0), 1))
        per_token = []
        for members in (training_data.codes == 1, training_data.codes == 0):
            counts = terms.T @ members.astype(np.float64) + 1
            per_token.append(np.log(counts / counts.sum(axis=0) * np.maximum(members.sum(axis=0), 1)))
        self.weights_ = per_token[0] - per_token[1]

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        margins = inputs @ self.weights_
        return (margins >= 0).astype(np.int16), margins
