"""The labels that are likeliest to be wrong, by the scores of models that never saw them."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.preprocessing import normalize

from reliefbench.models.classical.logistic import fit_logistic
from reliefbench.models.classifier import TrainingData
from reliefbench.models.features.scripts import ANY_SCRIPT
from reliefbench.models.features.text import TextFeatures
from reliefbench.studies import MAIN, Experiment
from reliefbench.studies.sampling import deal_folds
from reliefbench.tasks import UNLABELLED

FOLDS = 5
_SEED = 42
_COST = 1.0
_COLUMNS_AT_ONCE = 16


class Suspects(NamedTuple):
    """Labels that a model doubts, the worst first. Each is one target of one example.

    `probability` is what the model gives the label: its *self-confidence*, in confident learning. They are
    sorted by `quality`, which is that divided by the label's share of the training set. Otherwise the
    rarest labels, which the model can hardly learn, would fill the top of the list.
    """

    row: np.ndarray
    target: np.ndarray
    likelier_code: np.ndarray
    probability: np.ndarray
    quality: np.ndarray


def find_suspects(experiment: Experiment, groups: np.ndarray, vectors: np.ndarray | None = None) -> Suspects:
    """Rank the labels for which another is likelier. The models learn from the training set alone.

    `groups` has each example's group of near-duplicates, and no example is scored by a model that saw one of
    its group. Images need an encoder's `vectors`, and texts are judged by their words too.
    """
    task = experiment.task
    train = experiment.rows(MAIN, "train")
    blocks = _text_features(experiment.inputs, train) if task.input == "text" else []
    if vectors is not None:
        blocks.append(_unit_vectors(vectors, train))
    features = sparse.hstack(blocks, format="csr")
    scores = task.as_shares(_out_of_fold_scores(experiment, features, groups))

    pieces = []
    for target, span in enumerate(task.spans()):
        probabilities = scores[:, span]
        if not task.multiclass:
            probabilities = np.hstack([1 - probabilities, probabilities])
        codes = experiment.codes[:, target]
        likeliest = probabilities.argmax(axis=1)
        rows = np.flatnonzero((codes != UNLABELLED) & (codes != likeliest))
        probability = probabilities[rows, codes[rows]]
        quality = probability / _shares(codes[train], task.sizes[target])[codes[rows]]
        pieces.append(Suspects(rows, np.full(len(rows), target), likeliest[rows], probability, quality))
    unsorted = Suspects(*map(np.concatenate, zip(*pieces, strict=True)))
    order = np.argsort(unsorted.quality, kind="stable")
    order = order[unsorted.quality[order] < 1]  # from 1 on, the text speaks for its label
    return Suspects(*(values[order] for values in unsorted))


def _shares(codes: np.ndarray, size: int) -> np.ndarray:
    """Each class's share of the labelled examples. One is added to each count, so that none is 0."""
    counts = np.bincount(codes[codes != UNLABELLED], minlength=size) + 1
    return counts / counts.sum()


def _text_features(texts: np.ndarray, train: np.ndarray) -> list[sparse.csr_array]:
    """TF-IDF of words, pairs of words and pieces of words, with the training set's vocabulary."""
    min_df = 2 if len(train) > 200 else 1
    tfidf = partial(TextFeatures, sublinear_tf=True, min_df=min_df, max_features=300_000)
    both = [tfidf(ANY_SCRIPT, ngram_range=(1, 2)), tfidf("char_wb", ngram_range=(2, 5))]
    return [features.fit(texts[train]).transform(texts).astype(np.float32) for features in both]


def _unit_vectors(vectors: np.ndarray, train: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array(normalize(vectors - vectors[train].mean(axis=0)).astype(np.float32))


def _out_of_fold_scores(experiment: Experiment, features: sparse.csr_array, groups: np.ndarray) -> np.ndarray:
    """A logistic regression for each score column and fold. Rows with the sign 0 are not learnt from."""
    count = len(groups)
    fold_of_row = deal_folds(count, FOLDS, _SEED, groups)
    is_training = np.isin(np.arange(count), experiment.rows(MAIN, "train"))
    is_learnt = is_training[:, None] & (fold_of_row[:, None] != np.arange(FOLDS))
    signs = TrainingData(experiment.task, features, experiment.codes, experiment.metric).signs()

    logits = np.empty(signs.shape)
    for start in range(0, signs.shape[1], _COLUMNS_AT_ONCE):
        columns = slice(start, start + _COLUMNS_AT_ONCE)
        signs_by_fold = signs[:, columns, None] * is_learnt[:, None, :]
        weights, bias, _ = fit_logistic(features, signs_by_fold.reshape(count, -1), _COST)
        logits_by_fold = (features @ weights + bias).reshape(signs_by_fold.shape)
        logits[:, columns] = logits_by_fold[np.arange(count), :, fold_of_row]
    return expit(logits)
