"""`tuned`: our best model with no pretrained weights."""

from dataclasses import replace
from itertools import product, starmap
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.utils._param_validation import Interval

from reliefbench.metrics import score
from reliefbench.models.classical.logistic import fit_logistic
from reliefbench.models.classical.per_target import PerTarget
from reliefbench.models.classifier import POSITIVE, Classifier, TrainingData
from reliefbench.models.features.corpus import as_corpus
from reliefbench.models.features.scripts import ANY_SCRIPT
from reliefbench.models.features.text import TextFeatures, word_counts
from reliefbench.models.thresholds import best_threshold
from reliefbench.studies.sampling import deal_folds
from reliefbench.tasks import UNLABELLED, Task

SHARES = (0.5, 0.25, 0.75, 0.0, 1.0)
# The selective member's few words are often an event's own, so on other events it gets half at most.
SHARES_ON_NEW_EVENTS = (0.25, 0.0, 0.5)
# There a model also falls back on the common classes. A class's score is divided by its size to this power.
LEANS = (0.5, 0.25, 0.75, 0.0)
_LARGEST_FOLD = 0.8


class Tuned(Classifier):
    """The weighted mean of two logistic regressions that err in different ways.

    The smooth one reads TF-IDF of words and of pieces of words; the selective one, with an L1 penalty,
    reads which words and phrases are there. Their shares and the threshold are chosen on the
    validation part or, without one, by cross-validation inside the training part. Where the model will be
    scored on other events, they are chosen on events that it was not fitted on.
    """

    _parameter_constraints: ClassVar = {
        "smooth_C": [POSITIVE],
        "selective_C": [POSITIVE],
        "longest_phrase": [Interval(Integral, 1, None, closed="left")],
        "folds": [Interval(Integral, 2, None, closed="left")],
        "any_script": ["boolean"],
    }

    any_script = False
    lift_: Any = 1.0

    def __init__(
        self,
        smooth_C: float = 4.0,
        selective_C: float = 0.5,
        longest_phrase: int = 1,
        folds: int = 3,
        any_script: bool = False,
    ) -> None:
        self.smooth_C = smooth_C
        self.selective_C = selective_C
        self.longest_phrase = longest_phrase
        self.folds = folds
        self.any_script = any_script

    def _learn(self, training_data: TrainingData) -> None:
        texts = as_corpus(training_data.inputs)
        common: dict[str, Any] = {"min_df": 2 if len(texts) > 200 else 1, "max_features": 300_000}
        words: dict[str, Any] = {"analyzer": ANY_SCRIPT} if self.any_script else {"token_pattern": r"\w+"}
        words |= common
        self.features_ = [
            TextFeatures(ngram_range=(1, 2), sublinear_tf=True, **words),
            TextFeatures(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, **common),
            word_counts(ngram_range=(1, self.longest_phrase), binary=True, **words),
        ]
        views = _views(features.fit_transform(texts) for features in self.features_)
        self.members_ = self._fit_members(views, training_data)
        self._choose(training_data, *self._held_out(views, training_data))

    def _held_out(
        self, views: tuple[Any, Any], training_data: TrainingData
    ) -> tuple[np.ndarray, np.ndarray, str]:
        """The members' opinions on examples that they were not fitted on, the truth, and where these lie."""
        found, by_event = [], _event_folds(training_data, self.folds)
        if by_event is not None:
            where = f"{by_event.max() + 1} folds of the training events"
            found.append((self._out_of_fold(views, training_data, by_event), training_data.codes, where))
        self.chose_on_validation_ = bool(training_data.validation) and (
            not found or _validates_on_new_events(training_data)
        )
        if training_data.validation and self.chose_on_validation_:
            texts, truth = training_data.validation
            found.append((_opinions(self.members_, self._transform(texts)), truth, "the validation part"))
        if not found:
            divisible = training_data.groups is not None and len(set(training_data.groups)) >= self.folds
            groups = training_data.groups if divisible and training_data.events is None else None
            fold_of = deal_folds(len(training_data.codes), self.folds, 42, groups)
            where = f"{self.folds} folds of the training part"
            where += "" if training_data.events is None else ", whose events cannot be held out"
            found.append((self._out_of_fold(views, training_data, fold_of), training_data.codes, where))
        opinions, truths, places = zip(*found, strict=True)
        return np.concatenate(opinions, axis=1), np.concatenate(truths), " and ".join(places)

    def _choose(
        self, training_data: TrainingData, opinions: np.ndarray, truth: np.ndarray, where: str
    ) -> None:
        task, new_events = training_data.task, training_data.events is not None
        sizes = task.indicators(training_data.codes).sum(axis=0) + 1.0

        def trial(share: float, lean: float) -> tuple[float, float, float, float]:
            mixed = _mix(task, opinions, share, sizes**-lean)
            threshold = best_threshold(task, truth, mixed, training_data.metric, steady=new_events)
            return (
                score(task, truth, task.decide(mixed, threshold), training_data.metric),
                share,
                lean,
                threshold,
            )

        shares = SHARES_ON_NEW_EVENTS if new_events else SHARES
        trials = starmap(trial, product(shares, LEANS if new_events and task.multiclass else [0]))
        _, self.share_, lean, self.threshold_ = max(trials, key=lambda result: result[0])
        self.lift_ = sizes**-lean
        chosen = f"selective share {self.share_}"
        if lean:
            chosen += f", lean to rare classes {lean}"
        if not task.multiclass:
            chosen += f", threshold {self.threshold_}"
        self.notes_.append(f"Chosen on {where}: {chosen}.")

    def _transform(self, texts: Any) -> tuple[Any, Any]:
        return _views(features.transform(texts) for features in self.features_)

    def _fit_members(self, views: tuple[Any, Any], training_data: TrainingData) -> list[Any]:
        """Both members take every score column as a yes/no label of its own."""
        task = training_data.task
        signs = training_data.signs()
        flat = TrainingData(
            Task("multilabel", task.columns), views[1], np.array([0, -1, 1])[signs + 1], "micro_f1"
        )
        selective = PerTarget(
            LogisticRegression(C=self.selective_C, l1_ratio=1, solver="liblinear", tol=1e-3)
        )
        weights, bias, converged = fit_logistic(views[0], signs, self.smooth_C)
        if not converged:
            self._note_early_stop("Lower smooth_C")
        if not selective.learn(flat, warn=False).converged:
            self._note_early_stop("Lower selective_C")
        return [weights, bias, selective]

    def _out_of_fold(
        self, views: tuple[Any, Any], training_data: TrainingData, fold_of: np.ndarray
    ) -> np.ndarray:
        opinions = np.empty((2, len(fold_of), len(training_data.task.columns)))
        for fold in np.unique(fold_of):
            kept, held = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
            members = self._fit_members(
                (views[0][kept], views[1][kept]), replace(training_data, codes=training_data.codes[kept])
            )
            opinions[:, held] = _opinions(members, (views[0][held], views[1][held]))
        return opinions

    def unknown(self, texts: Any) -> np.ndarray:
        return self.features_[0].unknown(texts)  # by words: nearly any text has some known piece of one

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        scores = _mix(self.task_, _opinions(self.members_, self._transform(inputs)), self.share_, self.lift_)
        return self.task_.decide(scores, self.threshold_), scores


def _event_folds(training_data: TrainingData, folds: int) -> np.ndarray | None:
    """Folds of whole events, unless one would leave too little to fit on to say anything of the model."""
    if training_data.events is None:
        return None
    fold_of = deal_folds(
        len(training_data.events), min(folds, len(set(training_data.events))), 42, training_data.events
    )
    labelled = training_data.codes != UNLABELLED
    for held in (fold_of == fold for fold in np.unique(fold_of)):
        if held.mean() > _LARGEST_FOLD or not labelled[~held].any(axis=0).all():
            return None
    return fold_of


def _validates_on_new_events(training_data: TrainingData) -> bool:
    trained, validated = training_data.events, training_data.validation_events
    return trained is None or validated is None or set(trained).isdisjoint(validated)


def _views(matrices: Any) -> tuple[Any, Any]:
    """What each member reads, from the three feature matrices."""
    smooth = [next(matrices).astype(np.float32) for _ in range(2)]
    return sparse.hstack(smooth, format="csr"), next(matrices)


def _opinions(members: list[Any], views: tuple[Any, Any]) -> np.ndarray:
    weights, bias, selective = members
    return np.stack([expit((views[0] @ weights + bias).astype(np.float64)), selective.label(views[1])[1]])


def _mix(task: Task, opinions: np.ndarray, share: float, lift: Any) -> np.ndarray:
    return task.as_shares(((1 - share) * opinions[0] + share * opinions[1]) * lift)
