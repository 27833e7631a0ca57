"""Naive Bayes for all labels at once: one sparse product counts the terms of every class."""

import numpy as np
from scipy import sparse

from reliefbench.errors import SettingError
from reliefbench.models.checked_settings import CheckedSettings, Positive
from reliefbench.models.classifier import Classifier, Matrix, TrainingData
from reliefbench.models.logits import probabilities_of


class NaiveBayes(CheckedSettings, Classifier):
    """scikit-learn's `MultinomialNB` or `BernoulliNB`, for each target.

    Parameters
    ----------
    presence : be `BernoulliNB`, which reads only whether a term is present.
    alpha, fit_prior : as in scikit-learn.
    """

    def __init__(self, presence: bool = False, alpha: Positive = 1.0, fit_prior: bool = True) -> None:
        self.presence = presence
        self.alpha = alpha
        self.fit_prior = fit_prior

    def _terms(self, inputs: Matrix) -> Matrix:
        return (inputs > 0).astype(np.float64) if self.presence else inputs

    def _learn(self, training_data: TrainingData) -> None:
        terms = self._terms(training_data.inputs)
        if terms.min() < 0:
            raise SettingError(
                "estimator.kind", "multinomial-nb cannot take negative features. Use gaussian-nb."
            )
        weights, bias = self._log_likelihoods(terms, self.task_.indicators(training_data.codes))
        if not self.task_.multiclass:
            weights_of_no, bias_of_no = self._log_likelihoods(terms, training_data.codes == 0)
            weights = weights - weights_of_no
            bias = bias - bias_of_no
        self.weights_ = weights.astype(np.float32)
        self.bias_ = bias

    def _log_likelihoods(self, terms: Matrix, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each class's log likelihood of a text, as weights on its terms and a bias."""
        sizes = members.sum(axis=0)
        counts = terms.T @ members.astype(np.float64) + self.alpha
        with np.errstate(divide="ignore"):  # a class with no example gets a prior of zero
            log_prior = np.log(sizes if self.fit_prior else sizes > 0, dtype=np.float64)
        if not self.presence:
            return np.log(counts / counts.sum(axis=0)), log_prior
        smoothed_sizes = sizes + 2 * self.alpha
        absences = smoothed_sizes - counts
        return np.log(counts / absences), log_prior + np.log(absences / smoothed_sizes).sum(axis=0)

    def _label(self, inputs: Matrix) -> tuple[np.ndarray, np.ndarray]:
        logits = self._terms(inputs) @ self.weights_ + self.bias_
        return self.task_.decide(logits, 0), probabilities_of(self.task_, logits)


def multinomial(alpha: Positive = 1.0, fit_prior: bool = True) -> NaiveBayes:
    return NaiveBayes(presence=False, alpha=alpha, fit_prior=fit_prior)


def bernoulli(alpha: Positive = 1.0, fit_prior: bool = True) -> NaiveBayes:
    return NaiveBayes(presence=True, alpha=alpha, fit_prior=fit_prior)


class AuthorsNaiveBayes(CheckedSettings, Classifier):
    """The disaster paper's binary rule: the prior counts once per token, and a tie is a yes.

    It reads term counts. With `idf`, the training counts are weighted by log(texts / texts with the term).
    """

    probabilities_ = False

    def __init__(self, idf: bool = False) -> None:
        self.idf = idf

    def _learn(self, training_data: TrainingData) -> None:
        if training_data.task.multiclass:
            raise SettingError("estimator.kind", "authors-nb decides yes or no, and this task is multiclass.")
        terms = sparse.csr_array(training_data.inputs)
        if self.idf:
            document_frequency = np.maximum((terms > 0).sum(axis=0), 1)
            terms = terms * np.log(terms.shape[0] / document_frequency)

        def log_weights(members: np.ndarray) -> np.ndarray:
            counts = terms.T @ members.astype(np.float64) + 1
            class_sizes = np.maximum(members.sum(axis=0), 1)
            return np.log(counts / counts.sum(axis=0) * class_sizes)

        self.weights_ = log_weights(training_data.codes == 1) - log_weights(training_data.codes == 0)

    def _label(self, inputs: Matrix) -> tuple[np.ndarray, np.ndarray]:
        margins = inputs @ self.weights_
        return (margins >= 0).astype(np.int16), margins
