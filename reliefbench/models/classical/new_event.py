"""`new-event`: a model for a disaster that it has not seen, with no pretrained weights."""

import html
import re
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from scipy.special import expit

from reliefbench.models.classical.logistic import fit_logistic
from reliefbench.models.classifier import POSITIVE, Classifier, Lesson
from reliefbench.models.features.corpus import Corpus
from reliefbench.models.features.scripts import ANY_SCRIPT, marks, standard
from reliefbench.models.features.text import TextFeatures


class NewEvent(Classifier):
    """A class-balanced logistic regression on texts without what names their event."""

    _parameter_constraints: ClassVar = {"C": [POSITIVE]}

    def __init__(self, C: float = 1.0) -> None:
        self.C = C

    def _learn(self, lesson: Lesson) -> None:
        texts = Corpus(masked(lesson.inputs))
        common: dict[str, Any] = {"min_df": 2 if len(texts) > 200 else 1, "max_features": 300_000}
        self.features_ = [
            TextFeatures(analyzer=ANY_SCRIPT, ngram_range=(1, 2), binary=True, **common),
            TextFeatures(analyzer="char_wb", ngram_range=(2, 5), binary=True, **common),
        ]
        matrix = sparse.hstack([features.fit_transform(texts) for features in self.features_], format="csr")
        self.weights_, self.bias_, converged = fit_logistic(matrix, lesson.signs(), self.C * _balance(lesson))
        if not converged:
            self._note_early_stop("C")

    def unknown(self, texts: Any) -> np.ndarray:
        return self.features_[0].unknown(texts)  # by words: nearly any text has some known piece of one

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        texts = masked(inputs)
        matrix = sparse.hstack([features.transform(texts) for features in self.features_], format="csr")
        scores = self.task_.as_shares(expit(matrix @ self.weights_ + self.bias_))
        return self.task_.decide(scores, 0.5), scores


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


def _balance(lesson: Lesson) -> np.ndarray:
    """A weight for each example and score column, with which a target's classes all weigh the same."""
    task, columns = lesson.task, []
    for codes, size, span in zip(lesson.codes.T, task.sizes, task.spans(), strict=True):
        weights = np.maximum(np.bincount(codes[codes >= 0], minlength=size), 1)[codes] ** -1.0
        columns += [weights / weights[codes >= 0].mean()] * (span.stop - span.start)
    return np.column_stack(columns)
