"""`new-event`: a model for a disaster that it has not seen, with no pretrained weights."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit
from sklearn.preprocessing import normalize

from reliefbench.models.checked_settings import CheckedSettings, Positive
from reliefbench.models.classical.logistic import fit_logistic
from reliefbench.models.classifier import Classifier, TrainingData
from reliefbench.models.features.corpus import as_corpus
from reliefbench.models.features.masking import masked
from reliefbench.models.features.scripts import ANY_SCRIPT
from reliefbench.models.features.text import TextFeatures
from reliefbench.tasks import UNLABELLED

# Pseudo-counts. They keep a small event near the whole table's mix, and a rare term near no emphasis.
_EVENT_SMOOTHING = 10
_TERM_SMOOTHING = 4


class NewEvent(CheckedSettings, Classifier):
    """A class-weighted logistic regression that gives little weight to terms that only name an event.

    It chooses no setting and no threshold from the data: a few events are too few to choose on.

    Parameters
    ----------
    C : the inverse strength of the L2 penalty.
    """

    threshold_ = 0.4  # F1 is highest below a half

    def __init__(self, C: Positive = 1.0) -> None:
        self.C = C

    def unknown(self, texts: Any) -> np.ndarray:
        return self.features_[0].unknown(texts)  # by words: nearly any text has some known character n-gram

    def _learn(self, training_data: TrainingData) -> None:
        texts = as_corpus(training_data.inputs).rewritten(masked)
        common: dict[str, Any] = {"binary": True, "norm": None, "max_features": 300_000}
        common["min_df"] = 2 if len(texts) > 200 else 1
        self.features_ = [
            TextFeatures(analyzer=ANY_SCRIPT, ngram_range=(1, 2), **common),
            TextFeatures(analyzer="char_wb", ngram_range=(2, 5), **common),
        ]
        matrices = [features.fit_transform(texts) for features in self.features_]
        self.emphases_ = [_term_emphasis(matrix, training_data) for matrix in matrices]
        costs = self.C * class_weights(training_data)
        signs = training_data.signs()
        self.weights_, self.bias_, converged = fit_logistic(self._join(matrices), signs, costs)
        if not converged:
            self._note_early_stop("Lower C")

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        texts = as_corpus(inputs).rewritten(masked)
        matrix = self._join([features.transform(texts) for features in self.features_])
        logits = matrix @ self.weights_ + self.bias_
        scores = self.task_.as_shares(expit(logits.astype(np.float64)))
        return self.task_.decide(scores, self.threshold_), scores

    def _join(self, matrices: list[sparse.csr_array]) -> sparse.csr_array:
        """The words beside the character n-grams, each emphasised and scaled to length 1 in place."""
        blocks = []
        for matrix, emphasis in zip(matrices, self.emphases_, strict=True):
            matrix.data *= emphasis[matrix.indices]
            blocks.append(normalize(matrix, copy=False).astype(np.float32))
        return sparse.hstack(blocks, format="csr")


def _term_emphasis(matrix: sparse.csr_array, training_data: TrainingData) -> np.ndarray:
    """For each term, how much more often it goes with some class than its events alone would explain.

    A town's name goes with "casualties" only as often as all of that town's disaster does, and gets little.
    """
    task = training_data.task
    codes = training_data.codes
    has_class = task.indicators(codes)
    is_labelled = task.labelled(codes)
    if not task.multiclass:  # a no is a class too
        has_class = np.hstack([has_class, codes == 0])
        is_labelled = np.tile(is_labelled, 2)
    events = np.zeros(len(codes)) if training_data.events is None else pd.factorize(training_data.events)[0]
    class_size_in_event = pd.DataFrame(has_class).groupby(events).transform("sum").to_numpy()
    labelled_in_event = pd.DataFrame(is_labelled).groupby(events).transform("sum").to_numpy()

    prior_size = _EVENT_SMOOTHING * has_class.sum(axis=0) / is_labelled.sum(axis=0)
    class_rate = is_labelled * (class_size_in_event + prior_size) / (labelled_in_event + _EVENT_SMOOTHING)
    texts_by_term = matrix.sign().T
    observed = texts_by_term @ has_class + _TERM_SMOOTHING
    expected = texts_by_term @ class_rate + _TERM_SMOOTHING
    log_ratio = np.log(observed / expected).max(axis=1)
    return np.sqrt(np.maximum(log_ratio, 0) + 0.1).astype(np.float32)


def class_weights(training_data: TrainingData) -> np.ndarray:
    """A weight for each example and score column that makes up for a class's rarity.

    It does so wholly where the rarest class has few examples, and half (in logarithms) where it has many.
    """
    task = training_data.task
    columns = []
    for codes, class_count, span in zip(training_data.codes.T, task.sizes, task.spans(), strict=True):
        is_labelled = codes != UNLABELLED
        class_sizes = np.bincount(codes[is_labelled], minlength=class_count)
        if not task.multiclass:
            class_sizes[0] = class_sizes.max()  # F1 gains nothing from finding a rare no
        rarest_size = class_sizes[class_sizes > 0].min()
        exponent = 0.5 + 100 / (200 + rarest_size)
        weights = np.maximum(class_sizes, 1)[codes] ** -exponent
        columns += [weights / weights[is_labelled].mean()] * (span.stop - span.start)
    return np.column_stack(columns)
