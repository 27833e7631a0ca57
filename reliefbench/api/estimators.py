"""Any scikit-learn estimator that reads texts, as a `Classifier`."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import BernoulliNB, MultinomialNB
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC
from sklearn.utils import get_tags

from reliefbench.errors import ReliefbenchError, SettingError
from reliefbench.models.classical.per_target import PerTarget
from reliefbench.models.classifier import Classifier, TrainingData
from reliefbench.models.features.text import TextFeatures
from reliefbench.models.kinds import build
from reliefbench.models.model import fit_features
from reliefbench.runs.seeds import reseeded_estimator
from reliefbench.tasks import UNLABELLED

# These compute what scikit-learn's do, and share the work between folds and labels.
_OUR_KINDS = {
    TfidfVectorizer: "tfidf",
    CountVectorizer: "counts",
    MultinomialNB: "multinomial-nb",
    BernoulliNB: "bernoulli-nb",
    SVC: "svc",
}


class Wrapped(Classifier):
    """Fits an estimator as the pipeline would: one vectorizer for all targets, and a classifier for each.

    Parameters
    ----------
    estimator : An unfitted classifier of texts, such as a `Pipeline` that starts with a vectorizer.
    """

    def __init__(self, estimator: BaseEstimator) -> None:
        self.estimator = estimator

    @property
    def counts_terms(self) -> bool:
        """Whether it can read a `Corpus`, in which texts are counted once for all fits."""
        return isinstance(_steps(self.estimator)[0], TextFeatures)

    def _learn(self, training_data: TrainingData) -> None:
        self.features_, head = _steps(clone(self.estimator))
        if type(head) is OneVsRestClassifier and not self.task_.multiclass:
            head = head.estimator  # each yes/no label gets a classifier of its own anyway
        if self.features_ is not None:
            head = _as_our_kind("estimator", head)
            training_data = fit_features(self.features_, training_data)
        try:
            self.head_ = _as_classifier(head).learn(training_data, warn=False)
        except ReliefbenchError as error:
            if self.features_ is None:
                raise ReliefbenchError(
                    f"{error}\nIt was given the study's {self.task_.input}s. If it reads numbers, put a "
                    "vectorizer before it, as in make_pipeline(TfidfVectorizer(), LinearSVC())."
                ) from None
            raise
        self.probabilities_ = self.head_.probabilities_
        self.chose_on_validation_ = self.head_.chose_on_validation_
        if isinstance(self.head_, PerTarget) and not self.head_.converged:
            self._note_early_stop("Raise max_iter, or lower C")

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        if self.features_ is not None:
            inputs = self.features_.transform(inputs)
        return self.head_.label(inputs)


class _AllTargetsAtOnce(Classifier):
    """An estimator such as `ClassifierChain`, which takes a table of labels and no single column."""

    def __init__(self, estimator: BaseEstimator) -> None:
        self.estimator = estimator

    def _learn(self, training_data: TrainingData) -> None:
        if self.task_.multiclass or (training_data.codes == UNLABELLED).any():
            raise ReliefbenchError(
                f"{type(self.estimator).__name__} needs a yes or a no for every label of every example. "
                "Pass the classifier inside it, and each target gets a copy of that."
            )
        seeded = reseeded_estimator(self.estimator, lambda own_or_default: own_or_default)
        self.fitted_ = clone(seeded).fit(training_data.inputs, training_data.codes)

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        codes = self.fitted_.predict(inputs).astype(np.int16)
        if not hasattr(self.fitted_, "predict_proba"):
            return codes, codes.astype(float)
        scores = self.fitted_.predict_proba(inputs)
        if isinstance(scores, list):  # each label's probabilities of a no and of a yes
            scores = np.column_stack([by_class[:, -1] for by_class in scores])
        return codes, scores


def _as_classifier(estimator: BaseEstimator) -> Classifier:
    if isinstance(estimator, Classifier):
        return estimator
    last_step = estimator[-1] if isinstance(estimator, Pipeline) else estimator
    takes_one_target = get_tags(last_step).target_tags.single_output
    return PerTarget(estimator) if takes_one_target else _AllTargetsAtOnce(estimator)


def _steps(estimator: BaseEstimator) -> tuple[Any, BaseEstimator]:
    """A leading vectorizer or None, and the rest. Any other step may read the labels, so it is not shared."""
    if not isinstance(estimator, Pipeline) or type(estimator[0]) not in (TfidfVectorizer, CountVectorizer):
        return None, estimator
    rest = estimator[1:] if len(estimator) > 2 else estimator[-1]
    return _as_our_kind("features", estimator[0]), rest


def _as_our_kind(block: str, step: BaseEstimator) -> Any:
    """What params.yaml would build from a step's settings, if it can say them all. Otherwise the step."""
    if type(step) not in _OUR_KINDS:
        return step
    defaults = type(step)().get_params()
    changed = {key: value for key, value in step.get_params().items() if repr(value) != repr(defaults[key])}
    if not all(isinstance(value, str | float | int | tuple | list | None) for value in changed.values()):
        return step
    try:
        return build(block, {"kind": _OUR_KINDS[type(step)], **changed})
    except SettingError:
        return step
