"""A fitted model with a small correction, learnt from a few new labels and without the old training data.

The correction is a regularised logistic regression on the new messages' words, and on their vectors if the
old model has an encoder. The old model's log-odds are its offset, so where the labels say nothing, the old
model's answer is kept. Photos have vectors alone.
"""

from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.special import expit, log_softmax, logit

from reliefbench.duplicates import digests, text_digest
from reliefbench.errors import ReliefbenchError
from reliefbench.models.classifier import Classifier, TrainingData
from reliefbench.models.codebooks.codebook import codebook_model_of
from reliefbench.models.codebooks.comprehension import comprehension
from reliefbench.models.codebooks.example_weights import weigh
from reliefbench.models.codebooks.kernel_logistic import fit_duals, target_sums
from reliefbench.models.codebooks.keywords import find_keywords
from reliefbench.models.codebooks.trained import HEADS
from reliefbench.models.encoders.catalogue import IMAGE_ENCODER, TEXT_ENCODER
from reliefbench.models.features.corpus import Corpus, as_corpus, as_strings
from reliefbench.models.features.masking import masked
from reliefbench.models.features.scripts import ANY_SCRIPT
from reliefbench.models.features.text import TextFeatures
from reliefbench.models.logits import probabilities_of
from reliefbench.tasks import UNLABELLED, Task

# The standard deviations of the priors, chosen on CrisisLex's events and on MDRM's training set.
_WORD_PRIOR = 1.1
_CHARACTER_PRIOR = 1.8
_VECTOR_PRIOR = 2.0
_CODEBOOK_VECTOR_PRIOR = 2.8  # it has learnt less from vectors than a trained model has
_PHOTO_VECTOR_PRIOR = 8.0
_NEEDS_PRIOR = 0.2
_BIAS_PRIOR = 0.5
_TRUST_PRIOR = 0.25  # of the factor on the old model's log-odds
_SELECTION_PRIOR = 10.0  # wide enough to explain any class mix among hand-picked rows
_SELECTION_TRUST_PRIOR = 1.0  # and to explain a sheet that holds only the old model's mistakes
_YES_NO_SCALE = 0.65  # narrows the priors of terms and vectors for a yes/no label
_ALL_YES_SCALE = 0.3  # narrows them further for a codebook's corrections that all say yes
_NEW_CLASS_SCALE = 2.0  # widens the priors for a class of which the old model knows nothing

_MOST_GAIN = 10.0  # a few rows on which a model is unsure do not show that it is timid
_TIE = 0.02  # between the highest and the lowest probability
_LEAD_IN_A_TIE = 2.0
_MOST_LOG_ODDS = 12.0  # no old score is so sure that labels cannot overturn it
_LOG_ODDS_PER_MARGIN = 2.0
_NEW_LABEL_LOG_ODDS = -1.5  # a new yes/no label is a no until its examples say otherwise


class Adapted(Classifier):
    """An old model, kept whole, and a correction to it. `reliefbench.adapt` makes one from sheets."""

    photo_encoder_: str | None = None  # where the old model has none

    def __init__(self, parent: Classifier) -> None:
        self.parent = parent

    def learn(
        self, training_data: TrainingData, *, warn: bool = True, hand_picked: np.ndarray | None = None
    ) -> Self:
        """Fit the correction. Unlike other models, it accepts a target with one class here, or none.

        Parameters
        ----------
        training_data : The new labels. Its task is the parent's, with any new classes or yes/no labels
            after the old ones. Examples with no label at all are the background of the hand-picked ones.
        warn : Not used, since a target with one class is no fault here.
        hand_picked : For each example and score column, whether a person chose to label it, perhaps
            because of its label. Such examples do not teach how common a class is.
        """
        task = training_data.task
        self.task_ = task
        self.sole_classes_ = []
        self.answers_: dict[int, list[int]] = {}
        self.answers_are_exact_ = True
        self.notes_ = list(self.parent.notes_)
        self.threshold_ = self.parent.threshold_ if self.parent.probabilities_ else 0.5
        self.photo_encoder_ = IMAGE_ENCODER.name if task.input == "image" else None
        inputs = training_data.inputs
        is_labelled = task.labelled(training_data.codes)
        offsets = self._offsets(self.parent.label(inputs)[1])
        has_codebook = bool(codebook_model_of(self.parent))
        # A codebook's log-odds are small only where it has nothing to go by.
        gain = 1 if has_codebook else _gain(task, offsets)
        offsets = gain * offsets
        if hand_picked is None:
            hand_picked = np.zeros(offsets.shape, bool)
        examples = weigh(training_data, probabilities_of(task, offsets), hand_picked, has_codebook)

        variance = np.where(self._known_columns(), 1, _NEW_CLASS_SCALE**2)
        label_counts = np.maximum(is_labelled.sum(axis=0), 1)
        fair_shares = (is_labelled & ~hand_picked).sum(axis=0) / label_counts
        if has_codebook and not task.multiclass:
            # What it misses is often odd, and like many messages that lack the label. Keywords are safer.
            picked_yes_shares = (examples.is_yes & hand_picked).sum(axis=0) / label_counts
            variance = variance * np.interp(picked_yes_shares, [0, 1], [1, _ALL_YES_SCALE]) ** 2

        def fit(views: list[_View], fixed_logits: np.ndarray) -> np.ndarray:
            kernel = _Kernel(task, views, variance, offsets, examples.is_unopposed)
            duals = fit_duals(task, kernel.times, fixed_logits, examples.targets, examples.weights)
            self.trust_ = gain * (1 + kernel.trust(duals))
            self.bias_ = kernel.bias(duals)
            return duals

        self.features_ = term_features() if task.input == "text" else []
        term_views = []
        if self.features_:
            texts = as_corpus(inputs).rewritten(masked)
            terms = self._joined([_fitted_terms(features, texts) for features in self.features_])
            terms = terms.tocsc()  # stored term by term, both products with it read memory in order
            term_views.append(_View(terms, variance))
            # To have seen a word in the background is not to know it.
            self.labelled_words_, _ = term_features()
            _fitted_terms(self.labelled_words_, texts[np.flatnonzero(is_labelled.any(axis=1))])

        # The vectors' part is settled first. A keyword would leave it nothing to explain, and then the labels
        # would not reach other words or other languages.
        fixed_logits = offsets
        self.vector_weights_ = None
        self.borrows_from_needs_ = has_codebook and not task.multiclass
        if self.encoder_name or self.borrows_from_needs_:
            vectors = self._dense_features(inputs)
            # What all of an inbox's messages share, such as their event or language, tells none apart.
            centre = vectors.mean(axis=0)
            meaning = _View(vectors - centre, variance * self._dense_priors(inputs, fair_shares) ** 2)
            weights = meaning.weights(fit([*term_views, meaning], offsets))
            self.vector_weights_ = np.ascontiguousarray(weights.T)
            self.vector_bias_ = -centre @ weights
            fixed_logits = offsets + meaning.features @ weights

        self.mean_term_correction_ = np.zeros(len(task.columns))
        if self.features_:
            self.keywords_, keyword_priors = find_keywords(terms.sign(), examples)
            keywords = _View(terms[:, self.keywords_].sign(), keyword_priors**2)
            duals = fit([*term_views, keywords], fixed_logits)
            self.weights_ = term_views[0].weights(duals).astype(np.float32)
            self.keyword_weights_ = keywords.weights(duals).astype(np.float32)
            self.mean_term_correction_ = self._term_correction(terms).mean(axis=0)
        return self

    def remember(self, texts: np.ndarray, codes: np.ndarray) -> None:
        """From now on, give these very messages the labels that a person gave them."""
        self.answers_ = dict(zip(self._answer_keys(texts), codes.tolist(), strict=True))

    def unknown(self, texts: Any) -> np.ndarray | None:
        unknown_to_parent = self.parent.unknown(texts)
        if unknown_to_parent is None:
            # A codebook has no vocabulary, so all of this model's is from the labels.
            return self.labelled_words_.unknown(masked(texts)) if codebook_model_of(self) else None
        return unknown_to_parent & self.labelled_words_.unknown(masked(texts))

    @property
    def encoder_name(self) -> str | None:
        return self.parent.encoder_name or self.photo_encoder_

    def vectors(self, inputs: Any) -> np.ndarray:
        if self.encoder_name == self.parent.encoder_name:
            return self.parent.vectors(inputs)
        from reliefbench.models.encoders.vectors import encode_images

        return encode_images(inputs)

    def carried_over(self, old_scores: np.ndarray) -> np.ndarray:
        """Roughly the new scores of messages whose words are not at hand, from their old ones."""
        return self._scores(old_scores, self.mean_term_correction_)

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        _, old_scores = self.parent.label(inputs)
        correction = np.zeros((len(inputs), len(self.task_.columns)))
        if self.features_:
            texts = inputs.rewritten(masked) if isinstance(inputs, Corpus) else masked(inputs)
            terms = self._joined([features.transform(texts) for features in self.features_])
            correction += self._term_correction(terms)
        if self.vector_weights_ is not None:
            # A matrix product would round a row differently in batches of different sizes.
            products = np.vecdot(self._dense_features(inputs)[:, None], self.vector_weights_)
            correction += products + self.vector_bias_
        scores = self._scores(old_scores, correction)
        codes = self.task_.decide(scores, self.threshold_)
        if self.answers_:
            self._defer_to_answers(as_strings(inputs), codes, scores)
        return codes, scores

    def _term_correction(self, terms: sparse.sparray) -> np.ndarray:
        """A keyword counts in full, however long the message is."""
        return terms @ self.weights_ + terms[:, self.keywords_].sign() @ self.keyword_weights_

    def _answer_keys(self, texts: np.ndarray) -> list[int]:
        """An answer holds for the same text alone, unless the model's file knows only its wording."""
        if self.answers_are_exact_:
            return [text_digest(text) for text in texts]
        return digests(texts).tolist()

    def _defer_to_answers(self, texts: np.ndarray, codes: np.ndarray, scores: np.ndarray) -> None:
        """Where a person labelled a message otherwise, put in their label with a score of 1 or 0."""
        keys = self._answer_keys(texts)
        rows = [row for row, key in enumerate(keys) if key in self.answers_]
        if not rows:
            return
        answers = np.array([self.answers_[keys[row]] for row in rows])
        corrections = np.where(answers == codes[rows], UNLABELLED, answers)
        task = self.task_
        scores[rows] = np.where(task.labelled(corrections), task.indicators(corrections), scores[rows])
        codes[rows] = np.where(corrections == UNLABELLED, codes[rows], corrections)

    def _dense_features(self, inputs: Any) -> np.ndarray:
        """The encoder's vector, and what `needs` makes of the message.

        A team's own labels are often close to some of those of `needs`, which has seen far more messages.
        """
        blocks = [self.vectors(inputs)] if self.encoder_name else []
        if self.borrows_from_needs_:
            # A parent that keeps its answers keeps these too.
            reader: Any = self.parent if hasattr(self.parent, "signals") else codebook_model_of(self.parent)
            blocks.append(reader.signals(inputs)["heads"])
        return np.hstack(blocks, dtype=np.float64)

    def _dense_priors(self, inputs: Any, fair_shares: np.ndarray) -> np.ndarray:
        """A row for each dense feature. `fair_shares` are of each column's labels that no one picked."""
        blocks = []
        if self.encoder_name:
            vectors = self.vectors(inputs)
            blocks.append(np.full((vectors.shape[1], len(fair_shares)), self._vector_prior(vectors)))
        if self.borrows_from_needs_:
            # From picked rows they would learn that any request has the label.
            blocks.append(np.tile(_NEEDS_PRIOR * fair_shares, (len(HEADS), 1)))
        return np.vstack(blocks)

    def _vector_prior(self, vectors: np.ndarray) -> float:
        if self.task_.input == "image":
            return _PHOTO_VECTOR_PRIOR
        prior = _CODEBOOK_VECTOR_PRIOR if codebook_model_of(self) else _VECTOR_PRIOR
        prior *= _scale(self.task_)
        if self.encoder_name == TEXT_ENCODER.name:
            # In a language that the encoder does not know, vectors are mostly noise that spoils the ranking.
            return prior * float(comprehension(vectors).mean())
        return prior

    def _joined(self, matrices: list[sparse.csr_array]) -> sparse.csr_array:
        words, characters = matrices
        scale = _scale(self.task_)
        return sparse.hstack([scale * _WORD_PRIOR * words, scale * _CHARACTER_PRIOR * characters], "csr")

    def _scores(self, old_scores: np.ndarray, correction: np.ndarray) -> np.ndarray:
        logits = self.trust_ * self._offsets(old_scores) + correction + self.bias_
        if self.task_.multiclass:
            return probabilities_of(self.task_, logits)
        return expit(logits + logit(self.threshold_))

    def _known_columns(self) -> np.ndarray:
        """Whether the old model has a score for each of the new task's columns."""
        return np.isin(self.task_.columns, self.parent.task_.columns)

    def _offsets(self, old_scores: np.ndarray) -> np.ndarray:
        """The old model's log-odds in the new task's columns. A new class starts with an even share."""
        offsets = np.empty((len(old_scores), len(self.task_.columns)))
        for span in self.task_.spans():
            offsets[:, span] = (
                -np.log(span.stop - span.start) if self.task_.multiclass else _NEW_LABEL_LOG_ODDS
            )
        offsets[:, self._known_columns()] = log_odds_of(self.parent, old_scores)
        if self.task_.multiclass and codebook_model_of(self):
            # With nothing to go by, it only breaks a tie. The least correction would move all such messages.
            is_tie = np.ptp(old_scores, axis=1, keepdims=True) < _TIE
            is_answer = old_scores == old_scores.max(axis=1, keepdims=True)
            offsets[:, self._known_columns()] += _LEAD_IN_A_TIE * (is_tie & is_answer)
        # Beyond the limit scores still differ a little, so that messages keep their order.
        excess = np.maximum(abs(offsets) - _MOST_LOG_ODDS, 0)
        return offsets - np.sign(offsets) * excess * 0.99


class _View(NamedTuple):
    """Features of the examples, and the prior variance of their weights in each column."""

    features: sparse.sparray | np.ndarray
    variance: np.ndarray

    def weights(self, duals: np.ndarray) -> np.ndarray:
        return self.variance * (self.features.T @ duals)


class _Kernel:
    """The prior covariance of the corrections to the labelled examples' logits.

    It is a sum of parts: one for each view of the examples, a bias, and a factor on the offsets.
    Hand-picked examples with no background get a further bias and factor, as in a case-control study. Those
    explain why a person picked them, and are left out of the fitted model.
    """

    def __init__(
        self,
        task: Task,
        views: list[_View],
        variance: np.ndarray,
        offsets: np.ndarray,
        hand_picked: np.ndarray,
    ) -> None:
        self.task = task
        self.views = views
        self.variance = variance
        self.offsets = offsets
        self.hand_picked = hand_picked

    def bias(self, duals: np.ndarray) -> np.ndarray:
        return _BIAS_PRIOR**2 * self.variance * duals.sum(axis=0)

    def trust(self, duals: np.ndarray) -> np.ndarray:
        return _TRUST_PRIOR**2 * target_sums(self.task, self.offsets * duals)

    def times(self, duals: np.ndarray) -> np.ndarray:
        logits = self.bias(duals) + self.trust(duals) * self.offsets
        for view in self.views:
            logits += view.features @ view.weights(duals)
        picked_duals = self.hand_picked * duals
        selection_bias = _SELECTION_PRIOR**2 * picked_duals.sum(axis=0)
        selection_trust = _SELECTION_TRUST_PRIOR**2 * target_sums(self.task, self.offsets * picked_duals)
        return logits + self.hand_picked * (selection_bias + selection_trust * self.offsets)


def term_features() -> list[TextFeatures]:
    """The two unfitted views of a message: its words and pairs of words, and its character n-grams."""
    return [
        TextFeatures(analyzer=ANY_SCRIPT, ngram_range=(1, 2), binary=True),
        TextFeatures(analyzer="char_wb", ngram_range=(2, 5), binary=True),
    ]


def _fitted_terms(features: TextFeatures, texts: Corpus) -> sparse.csr_array:
    try:
        return features.fit_transform(texts)
    except ReliefbenchError:
        # Emoji alone have no words. A term that no example has gets a weight of 0.
        return features.fit(["placeholder"]).transform(texts)


def log_odds_of(model: Classifier, scores: np.ndarray) -> np.ndarray:
    """Each class's log-probability, or each yes/no label's log-odds less those of its threshold.

    That puts any model's scores on one scale, whether they are probabilities or margins.
    """
    task = model.task_
    if model.probabilities_ and task.multiclass:
        return np.log(np.maximum(scores, 1e-300))
    if model.probabilities_:
        return logit(np.clip(scores, 1e-300, 1 - 1e-16)) - logit(model.threshold_)
    logits = _LOG_ODDS_PER_MARGIN * scores
    if task.multiclass:
        return np.hstack([log_softmax(logits[:, span], axis=1) for span in task.spans()])
    return logits


def _scale(task: Task) -> float:
    return 1 if task.multiclass else _YES_NO_SCALE


def _gain(task: Task, offsets: np.ndarray) -> np.ndarray:
    """Each column's factor that gives a timid model's log-odds a size of 1, or a bias would drown them."""
    gain = np.ones(len(task.columns))
    for span in task.spans():
        log_odds = offsets[:, span]
        squared_size = log_odds.var(axis=1).mean() if task.multiclass else (log_odds**2).mean()
        gain[span] = 1 / np.clip(np.sqrt(squared_size), 1 / _MOST_GAIN, 1)
    return gain
