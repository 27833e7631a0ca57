"""A fitted model with a small correction, learnt from a few new labels and without the old training data.

The correction is a regularised logistic regression on the new messages' words, with the old model's
log-odds as an offset. Where the labels say nothing, the old model's answer stands.
"""

from functools import cache
from typing import Any, Self

import numpy as np
from scipy import linalg, optimize, sparse
from scipy.special import expit, log_softmax, logit, softmax
from threadpoolctl import ThreadpoolController

from reliefbench.models.classical.new_event import masked
from reliefbench.models.classifier import Classifier, TrainingData
from reliefbench.models.features.corpus import Corpus
from reliefbench.models.features.scripts import ANY_SCRIPT
from reliefbench.models.features.text import TextFeatures
from reliefbench.tasks import UNLABELLED, Task

# The prior's deviations, chosen on held-out events of CrisisLex: of the weights of words and of their
# pieces, of a label's bias, and of the factor by which the old model is trusted.
_WORDS, _PIECES, _BIAS, _TRUST = 1.1, 1.8, 0.5, 0.25
_YES_NO = 0.65  # how much narrower the terms' are for a yes/no label
_NEW_CLASS = 2.0  # how much wider they are for a class of which the old model knows nothing
_BALANCE = 0.7  # from 0, where every example weighs the same, to 1, where every class does
_MOST_WEIGHT = 5.0  # of a yes against a no
_SUREST = 12.0  # no old score is so sure that labels cannot overturn it
_MARGIN = 2.0  # the log-odds that a margin of 1 stands for
_thread_pools = cache(ThreadpoolController)


class Adapted(Classifier):
    """The training data's task is that of `parent`, with any new classes after the old ones."""

    def __init__(self, parent: Classifier) -> None:
        self.parent = parent

    def learn(self, training_data: TrainingData, *, warn: bool = True) -> Self:
        """Unlike other models, it takes a target with one class here, or none, for no more than that."""
        self.task_, self.sole_classes_, self.notes_ = training_data.task, [], list(self.parent.notes_)
        self.threshold_ = threshold_of(self.parent) if self.parent.probabilities_ else 0.5
        self.features_ = term_features()
        texts = Corpus(masked(training_data.inputs))
        matrix = self._joined([features.fit_transform(texts) for features in self.features_])
        offsets, known = self._offsets(self.parent.label(training_data.inputs)[1])
        gain = _gain(training_data.task, offsets)
        # A sum split over threads rounds differently, and the same labels must give the same file.
        with _thread_pools().limit(limits=1):
            trust, duals = _fit(training_data, matrix, gain * offsets, np.where(known, 1, _NEW_CLASS))
        self.trust_ = gain * trust
        self.weights_, self.bias_ = (matrix.T @ duals).astype(np.float32), _BIAS**2 * duals.sum(axis=0)
        self.usual_ = (matrix @ self.weights_).mean(axis=0)
        return self

    def unknown(self, texts: Any) -> np.ndarray | None:
        old = self.parent.unknown(texts)
        return None if old is None else old & self.features_[0].unknown(masked(texts))

    def carried_over(self, old_scores: np.ndarray) -> np.ndarray:
        """Roughly the new scores of messages whose words are not at hand, from their old ones."""
        return self._scores(old_scores, self.usual_)

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        texts = masked(inputs)
        matrix = self._joined([features.transform(texts) for features in self.features_])
        scores = self._scores(self.parent.label(inputs)[1], matrix @ self.weights_)
        return self.task_.decide(scores, self.threshold_), scores

    def _joined(self, matrices: list[sparse.csr_array]) -> sparse.csr_array:
        scale = 1 if self.task_.multiclass else _YES_NO
        return sparse.hstack([scale * _WORDS * matrices[0], scale * _PIECES * matrices[1]], format="csr")

    def _scores(self, old_scores: np.ndarray, by_words: np.ndarray) -> np.ndarray:
        leaning = self.trust_ * self._offsets(old_scores)[0] + by_words + self.bias_
        if not self.task_.multiclass:
            return expit(leaning + logit(self.threshold_))
        return np.hstack([softmax(leaning[:, span], axis=1) for span in self.task_.spans()])

    def _offsets(self, old_scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The old model's log_odds_of in the new task's columns, and which of those it has."""
        task, old = self.task_, log_odds_of(self.parent, old_scores)
        known = np.isin(task.columns, self.parent.task_.columns)
        offsets = np.empty((len(old), len(known)))
        offsets[:, known] = old
        for span in task.spans():
            offsets[:, span][:, ~known[span]] = -np.log(span.stop - span.start)  # an even share
        # Beyond that point scores still differ, so that messages keep their order.
        beyond = np.maximum(abs(offsets) - _SUREST, 0)
        return offsets - np.sign(offsets) * beyond * 0.99, known


def term_features() -> list[TextFeatures]:
    return [
        TextFeatures(analyzer=ANY_SCRIPT, ngram_range=(1, 2), binary=True),
        TextFeatures(analyzer="char_wb", ngram_range=(2, 5), binary=True),
    ]


def threshold_of(model: Any) -> Any:
    """The probability above which a model says yes."""
    for inner in ("head_", "model"):
        if isinstance(getattr(model, inner, None), Classifier):
            return threshold_of(getattr(model, inner))
    return getattr(model, "threshold_", 0.5)


def log_odds_of(model: Classifier, scores: np.ndarray) -> np.ndarray:
    """Scores on one scale: a class's log-probability, or a label's log-odds less those of its threshold."""
    task = model.task_
    if not model.probabilities_:
        margins = _MARGIN * scores
        return _log_shares(task, margins) if task.multiclass else margins
    if task.multiclass:
        return np.log(np.maximum(scores, 1e-300))
    return logit(np.clip(scores, 1e-300, 1 - 1e-16)) - logit(threshold_of(model))


def _log_shares(task: Task, leaning: np.ndarray) -> np.ndarray:
    return np.hstack([log_softmax(leaning[:, span], axis=1) for span in task.spans()])


def _gain(task: Task, offsets: np.ndarray) -> np.ndarray:
    """Each column's factor that gives a timid model's log_odds_of a size of 1, or a bias would drown them."""
    gain = np.ones(len(task.columns))
    for span in task.spans():
        own = offsets[:, span]
        size = np.sqrt(own.var(axis=1).mean() if task.multiclass else (own**2).mean())
        gain[span] = 1 / np.clip(size, 1e-9, 1)
    return gain


def _fit(
    training_data: TrainingData, matrix: sparse.csr_array, offsets: np.ndarray, reach: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each column's factor on its offsets, and the correction as a weight for each example and column.

    There are far fewer examples than terms, so the search is in the space that the examples span.
    """
    task, actual, weights = (
        training_data.task,
        training_data.task.indicators(training_data.codes),
        _weights(training_data),
    )
    kernel = (matrix @ matrix.T).toarray() + _BIAS**2
    basis = linalg.cholesky(kernel + 1e-6 * np.eye(len(kernel)), lower=True)
    starts = [span.start for span in task.spans()]
    target_of = np.searchsorted(starts, np.arange(len(task.columns)), side="right") - 1

    def cost(point: np.ndarray) -> tuple[float, np.ndarray]:
        trust, own = np.split(point, [len(starts)])
        leaning = (1 + _TRUST * trust[target_of]) * offsets + basis @ own.reshape(offsets.shape) * reach
        if task.multiclass:
            logs = _log_shares(task, leaning)
            losses, shares = -logs * actual, np.exp(logs)
        else:
            losses, shares = np.logaddexp(0, np.where(actual, -leaning, leaning)), expit(leaning)
        errors = weights * (shares - actual)
        slope = np.append(
            _TRUST * np.add.reduceat((errors * offsets).sum(axis=0), starts), basis.T @ errors * reach
        )
        return (weights * losses).sum() + point @ point / 2, slope + point

    point = optimize.minimize(
        cost, np.zeros(len(starts) + offsets.size), jac=True, method="L-BFGS-B", tol=1e-7
    ).x
    trust, own = np.split(point, [len(starts)])
    return 1 + _TRUST * trust[target_of], linalg.solve_triangular(basis.T, own.reshape(offsets.shape)) * reach


def _weights(training_data: TrainingData) -> np.ndarray:
    """For each example and column: more for a rare class, and 0 where there is no label."""
    task, columns = training_data.task, []
    for codes, size, span in zip(training_data.codes.T, task.sizes, task.spans(), strict=True):
        labelled = codes != UNLABELLED
        by_class = (np.bincount(codes[labelled], minlength=size) + 2.0) ** -_BALANCE
        if not task.multiclass:
            by_class = np.array([1, np.clip(by_class[1] / by_class[0], 1, _MOST_WEIGHT)])
        weights = by_class[codes] * labelled
        columns += [weights / weights[labelled].mean() if labelled.any() else weights] * (
            span.stop - span.start
        )
    return np.column_stack(columns)
