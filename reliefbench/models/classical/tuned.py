"""`tuned`: our best model with no pretrained weights."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field, PositiveInt
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from reliefbench.metrics import score
from reliefbench.models.checked_settings import CheckedSettings, Positive
from reliefbench.models.classical.logistic import fit_logistic
from reliefbench.models.classical.per_target import PerTarget
from reliefbench.models.classifier import Classifier, TrainingData
from reliefbench.models.features.corpus import as_corpus
from reliefbench.models.features.scripts import ANY_SCRIPT
from reliefbench.models.features.text import TextFeatures, word_counts
from reliefbench.models.thresholds import best_threshold
from reliefbench.studies.sampling import deal_folds
from reliefbench.tasks import UNLABELLED, Task

# The candidates for each choice. Among those that score the same, the first wins.
L1_WEIGHTS = (0.5, 0.25, 0.75, 0.0, 1.0)
# The L1 model's few words are often an event's own, so on other events it gets half at most.
L1_WEIGHTS_ON_NEW_EVENTS = (0.25, 0.0, 0.5)
# There a model also falls back on the common classes. A class's score is divided by its size to this power.
CLASS_SIZE_EXPONENTS = (0.5, 0.25, 0.75, 0.0)
_LARGEST_FOLD = 0.8
_FOLD_SEED = 42


class _Features(NamedTuple):
    """What the L2 model and the L1 model read."""

    tfidf: sparse.csr_array
    presence: sparse.csr_array

    def rows(self, rows: np.ndarray) -> "_Features":
        return _Features(self.tfidf[rows], self.presence[rows])


class _HeldOut(NamedTuple):
    """Both models' probabilities for examples that they were not fitted on, and those examples' labels."""

    probabilities: np.ndarray
    codes: np.ndarray
    description: str


@dataclass
class RegressionPair:
    """The two fitted models. Both take every score column as a yes/no label of its own."""

    l2_weights: np.ndarray
    l2_bias: np.ndarray
    l1_model: PerTarget

    def probabilities(self, features: _Features) -> np.ndarray:
        """The L2 model's probabilities, stacked on the L1 model's."""
        l2_logits = features.tfidf @ self.l2_weights + self.l2_bias
        _, l1_probabilities = self.l1_model.label(features.presence)
        return np.stack([expit(l2_logits.astype(np.float64)), l1_probabilities])


class Tuned(CheckedSettings, Classifier):
    """The weighted mean of two logistic regressions that err in different ways.

    The one with an L2 penalty reads TF-IDF of words and of character n-grams. The one with an L1 penalty
    reads which words and phrases are present. The weight of the L1 model and the threshold are chosen on
    the validation set or, without one, by cross-validation inside the training set. Where the model will
    be scored on other events, they are chosen on events that it was not fitted on.

    Parameters
    ----------
    smooth_C : the inverse strength of the L2 penalty.
    selective_C : the inverse strength of the L1 penalty.
    longest_phrase : the most words in a phrase that the L1 model reads.
    folds : the number of folds of the cross-validation.
    any_script : read words with the analyzer `any-script`.
    """

    def __init__(
        self,
        smooth_C: Positive = 4.0,
        selective_C: Positive = 0.5,
        longest_phrase: PositiveInt = 1,
        folds: Annotated[int, Field(ge=2)] = 3,
        any_script: bool = False,
    ) -> None:
        self.smooth_C = smooth_C
        self.selective_C = selective_C
        self.longest_phrase = longest_phrase
        self.folds = folds
        self.any_script = any_script

    def unknown(self, texts: Any) -> np.ndarray:
        return self.features_[0].unknown(texts)  # by words: nearly any text has some known character n-gram

    def _learn(self, training_data: TrainingData) -> None:
        texts = as_corpus(training_data.inputs)
        limits: dict[str, Any] = {"min_df": 2 if len(texts) > 200 else 1, "max_features": 300_000}
        words: dict[str, Any] = {"analyzer": ANY_SCRIPT} if self.any_script else {"token_pattern": r"\w+"}
        self.features_ = [
            TextFeatures(ngram_range=(1, 2), sublinear_tf=True, **words, **limits),
            TextFeatures(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, **limits),
            word_counts(ngram_range=(1, self.longest_phrase), binary=True, **words, **limits),
        ]
        features = self._features(texts, fit=True)
        self.regressions_ = self._fit_regressions(features, training_data)
        self._choose_mix(training_data, self._held_out(features, training_data))

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        probabilities = self.regressions_.probabilities(self._features(inputs))
        scores = _mix(self.task_, probabilities, self.l1_weight_, self.class_factors_)
        return self.task_.decide(scores, self.threshold_), scores

    def _features(self, texts: Any, *, fit: bool = False) -> _Features:
        def matrix_of(vectorizer: TextFeatures) -> sparse.csr_array:
            return vectorizer.fit_transform(texts) if fit else vectorizer.transform(texts)

        words, characters, phrases = self.features_
        tfidf_blocks = [matrix_of(words).astype(np.float32), matrix_of(characters).astype(np.float32)]
        return _Features(sparse.hstack(tfidf_blocks, format="csr"), matrix_of(phrases))

    def _fit_regressions(self, features: _Features, training_data: TrainingData) -> RegressionPair:
        signs = training_data.signs()
        weights, bias, converged = fit_logistic(features.tfidf, signs, self.smooth_C)
        if not converged:
            self._note_early_stop("Lower smooth_C")

        yes_no_task = Task("multilabel", training_data.task.columns)
        yes_no_codes = np.where(signs == 0, UNLABELLED, signs > 0)
        l1_model = PerTarget(LogisticRegression(C=self.selective_C, l1_ratio=1, solver="liblinear", tol=1e-3))
        l1_model.learn(TrainingData(yes_no_task, features.presence, yes_no_codes, "micro_f1"), warn=False)
        if not l1_model.converged:
            self._note_early_stop("Lower selective_C")
        return RegressionPair(weights, bias, l1_model)

    def _held_out(self, features: _Features, training_data: TrainingData) -> list[_HeldOut]:
        """What to choose on: other events if there are any, else the validation set, else random folds."""
        held_out = []
        event_folds = _event_folds(training_data, self.folds)
        if event_folds is not None:
            probabilities = self._out_of_fold(features, training_data, event_folds)
            description = f"{event_folds.max() + 1} folds of the training events"
            held_out.append(_HeldOut(probabilities, training_data.codes, description))

        self.chose_on_validation_ = False
        if training_data.validation and (not held_out or _validates_on_new_events(training_data)):
            self.chose_on_validation_ = True
            texts, codes = training_data.validation
            probabilities = self.regressions_.probabilities(self._features(texts))
            held_out.append(_HeldOut(probabilities, codes, "the validation set"))

        if not held_out:
            random_folds = _random_folds(training_data, self.folds)
            probabilities = self._out_of_fold(features, training_data, random_folds)
            description = f"{self.folds} folds of the training set"
            if training_data.events is not None:
                description += ", whose events cannot be held out"
            held_out.append(_HeldOut(probabilities, training_data.codes, description))
        return held_out

    def _out_of_fold(
        self, features: _Features, training_data: TrainingData, fold_of_row: np.ndarray
    ) -> np.ndarray:
        probabilities = np.empty((2, len(fold_of_row), len(training_data.task.columns)))
        for fold in np.unique(fold_of_row):
            fitted_rows = np.flatnonzero(fold_of_row != fold)
            held_rows = np.flatnonzero(fold_of_row == fold)
            fold_data = replace(training_data, codes=training_data.codes[fitted_rows])
            regressions = self._fit_regressions(features.rows(fitted_rows), fold_data)
            probabilities[:, held_rows] = regressions.probabilities(features.rows(held_rows))
        return probabilities

    def _choose_mix(self, training_data: TrainingData, held_out: list[_HeldOut]) -> None:
        """Set the weight of the L1 model, the classes' factors and the threshold that score best."""
        task = training_data.task
        probabilities = np.concatenate([examples.probabilities for examples in held_out], axis=1)
        truth = np.concatenate([examples.codes for examples in held_out])
        class_sizes = task.indicators(training_data.codes).sum(axis=0) + 1.0
        on_new_events = training_data.events is not None
        l1_weights = L1_WEIGHTS_ON_NEW_EVENTS if on_new_events else L1_WEIGHTS
        exponents = CLASS_SIZE_EXPONENTS if on_new_events and task.multiclass else (0.0,)

        metric_of_choice = {}
        for l1_weight, exponent in product(l1_weights, exponents):
            scores = _mix(task, probabilities, l1_weight, class_sizes**-exponent)
            threshold = best_threshold(task, truth, scores, training_data.metric, steady=on_new_events)
            predicted = task.decide(scores, threshold)
            choice = (l1_weight, exponent, threshold)
            metric_of_choice[choice] = score(task, truth, predicted, training_data.metric)
        self.l1_weight_, exponent, self.threshold_ = max(metric_of_choice, key=metric_of_choice.__getitem__)
        self.class_factors_ = class_sizes**-exponent

        choices = [f"weight of the L1 model {self.l1_weight_}"]
        if exponent:
            choices.append(f"scores divided by the class's size to the power {exponent}")
        if not task.multiclass:
            choices.append(f"threshold {self.threshold_}")
        where = " and ".join(examples.description for examples in held_out)
        self.notes_.append(f"Chosen on {where}: {', '.join(choices)}.")


def _event_folds(training_data: TrainingData, folds: int) -> np.ndarray | None:
    """Folds of whole events, unless one would leave too little to fit on to say anything of the model."""
    events = training_data.events
    if events is None:
        return None
    fold_of_row = deal_folds(len(events), min(folds, len(set(events))), _FOLD_SEED, events)
    is_labelled = training_data.codes != UNLABELLED
    for fold in np.unique(fold_of_row):
        is_held_out = fold_of_row == fold
        every_target_keeps_labels = is_labelled[~is_held_out].any(axis=0).all()
        if is_held_out.mean() > _LARGEST_FOLD or not every_target_keeps_labels:
            return None
    return fold_of_row


def _random_folds(training_data: TrainingData, folds: int) -> np.ndarray:
    """Folds that keep groups whole, unless those are too few, or are events that cannot be held out."""
    groups = training_data.groups
    if groups is not None and (len(set(groups)) < folds or training_data.events is not None):
        groups = None
    return deal_folds(len(training_data.codes), folds, _FOLD_SEED, groups)


def _validates_on_new_events(training_data: TrainingData) -> bool:
    if training_data.events is None or training_data.validation_events is None:
        return True
    return set(training_data.events).isdisjoint(training_data.validation_events)


def _mix(task: Task, probabilities: np.ndarray, l1_weight: float, class_factors: np.ndarray) -> np.ndarray:
    l2_probabilities, l1_probabilities = probabilities
    mean = (1 - l1_weight) * l2_probabilities + l1_weight * l1_probabilities
    return task.as_shares(mean * class_factors)
