"""`new-event`: a model for a disaster that it has not seen, with no pretrained weights."""

import html
import re
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit
from sklearn.preprocessing import normalize

from reliefbench.models.classical.logistic import fit_logistic
from reliefbench.models.classifier import POSITIVE, Classifier, TrainingData
from reliefbench.models.features.corpus import Corpus, as_corpus
from reliefbench.models.features.scripts import ANY_SCRIPT, marks, standard
from reliefbench.models.features.text import TextFeatures
from reliefbench.tasks import UNLABELLED


class NewEvent(Classifier):
    """A class-weighted logistic regression that is kept from leaning on what names an event.

    It chooses no setting and no threshold from the data: a few events are too few to choose on.
    """

    threshold_ = 0.4  # F1 is highest below a half
    _parameter_constraints: ClassVar = {"C": [POSITIVE]}

    def __init__(self, C: float = 1.0) -> None:
        self.C = C

    def _learn(self, training_data: TrainingData) -> None:
        texts = as_corpus(training_data.inputs).rewritten(masked)
        common: dict[str, Any] = {"binary": True, "norm": None, "max_features": 300_000}
        common["min_df"] = 2 if len(texts) > 200 else 1
        self.features_ = [
            TextFeatures(analyzer=ANY_SCRIPT, ngram_range=(1, 2), **common),
            TextFeatures(analyzer="char_wb", ngram_range=(2, 5), **common),
        ]
        views = [features.fit_transform(texts) for features in self.features_]
        self.emphases_ = [_emphasis(view, training_data) for view in views]
        costs = self.C * _balance(training_data)
        self.weights_, self.bias_, converged = fit_logistic(self._join(views), training_data.signs(), costs)
        if not converged:
            self._note_early_stop("Lower C")

    def _join(self, views: list[sparse.csr_array]) -> sparse.csr_array:
        for view, emphasis in zip(views, self.emphases_, strict=True):
            view.data *= emphasis[view.indices]
        return sparse.hstack([normalize(view, copy=False).astype(np.float32) for view in views], format="csr")

    def unknown(self, texts: Any) -> np.ndarray:
        return self.features_[0].unknown(texts)  # by words: nearly any text has some known piece of one

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        texts = as_corpus(inputs).rewritten(masked)
        matrix = self._join([features.transform(texts) for features in self.features_])
        scores = self.task_.as_shares(expit((matrix @ self.weights_ + self.bias_).astype(np.float64)))
        return self.task_.decide(scores, self.threshold_), scores


def masked(texts: Any) -> np.ndarray:
    """Texts with one word for every link and for every mention, one digit for all, and hashtags as words."""
    link, mention, digit = re.compile(r"https?:\S*"), re.compile(r"@\w+", re.ASCII), re.compile(r"\d")
    hashtag, hump = re.compile(r"#\w+"), re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
    sign = re.compile(rf"[^\w\s{marks()}]")

    def mask(text: str) -> str:
        text = mention.sub("@", link.sub(" _link ", standard(html.unescape(text))))
        text = hashtag.sub(lambda found: hump.sub(" ", found[0]), text)
        return sign.sub(r" \g<0> ", digit.sub("0", text))

    return np.array([mask(text) for text in (texts.texts if isinstance(texts, Corpus) else texts)], object)


def _emphasis(view: sparse.csr_array, training_data: TrainingData) -> np.ndarray:
    """For each term, how much more often it goes with some class than its events alone would explain.

    A town's name goes with "casualties" only as often as all of that town's disaster does, and gets little.
    """
    task, codes = training_data.task, training_data.codes
    members, labelled = task.indicators(codes), task.labelled(codes)
    if not task.multiclass:
        members, labelled = np.hstack([members, codes == 0]), np.tile(labelled, 2)
    events = np.zeros(len(codes)) if training_data.events is None else pd.factorize(training_data.events)[0]
    seen, among = (
        pd.DataFrame(each).groupby(events).transform("sum").to_numpy() for each in (members, labelled)
    )
    # The constants keep a small event near the whole table's mix, and a rare term near no emphasis.
    expected = labelled * (seen + 10 * members.sum(axis=0) / labelled.sum(axis=0)) / (among + 10)
    holders = view.sign().T
    surprise = np.log((holders @ members + 4) / (holders @ expected + 4)).max(axis=1)
    return np.sqrt(np.maximum(surprise, 0) + 0.1).astype(np.float32)


def _balance(training_data: TrainingData) -> np.ndarray:
    """A weight for each example and score column that makes up for a class's rarity.

    It does so wholly where the rarest class has few examples, and half (in logarithms) where it has many.
    """
    task, columns = training_data.task, []
    for codes, size, span in zip(training_data.codes.T, task.sizes, task.spans(), strict=True):
        labelled = codes != UNLABELLED
        counts = np.bincount(codes[labelled], minlength=size)
        if not task.multiclass:
            counts[0] = counts.max()  # F1 gains nothing from finding a rare no
        rarest = counts[counts > 0].min()
        weights = np.maximum(counts, 1)[codes] ** -(0.5 + 100 / (200 + rarest))
        columns += [weights / weights[labelled].mean()] * (span.stop - span.start)
    return np.column_stack(columns)
