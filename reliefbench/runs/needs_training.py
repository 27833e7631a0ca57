"""Fitting the weights of `needs`, from MDRM's training set, CrisisLex's training events and written examples.

The settings were chosen by cross-validation on the Haiti messages of MDRM's training and validation sets, and
on model-written sentences that are kept apart for that. docs/researchers/needs.md gives the method.
"""

from itertools import cycle

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit
from threadpoolctl import threadpool_limits

from reliefbench.models.codebooks.comprehension import nonsense_vector
from reliefbench.models.codebooks.needs import FOLDER, REQUEST, THREAT, written_examples
from reliefbench.models.codebooks.reading import Reading, encode
from reliefbench.models.codebooks.stems import plain_spellings
from reliefbench.models.codebooks.trained import (
    BUILT_IN_WORDS,
    HEADS,
    LABELS,
    STEPS_IN_A_UNIT,
    Blocks,
    Trained,
    closeness,
    logits_of,
    stems_in,
)

MDRM_LABELS = {
    "rescue": "search_and_rescue",
    "medical": "medical_help",
    "missing_people": "missing_people",
    "safety": "security",
    "water": "water",
    "food": "food",
    "shelter": "shelter",
    "cash": "money",
}
_TRAINING_EVENTS = 15
_ONE_IN = 4  # of the news and the tweets, which are much alike and slow to encode
_FEWEST_MESSAGES = 8  # with a stem, so that it points to no one's message
# For each regression, the prior standard deviation of the weights of each block of features that it reads.
_PRIORS: dict[str, dict[str, float]] = {
    "words": {
        "state": 5,
        "threat_words": 1,
        "label_words": 1,
        "label_counts": 1,
        "length": 1,
        "any_stems": 1.2,
        "stems_not_understood": 1.5,
        "vector": 1.2,
    },
    "meaning": {"state": 5, "vector": 1.2, "closeness": 3},
    THREAT: {"state": 5, "threat_words": 1, "any_stems": 1, "stems_not_understood": 1, "closeness": 4},
    REQUEST: {"state": 5, "stems_not_understood": 1, "vector": 1, "closeness": 3},
}
_WEIGHT_OF_SOURCE = {"written": 4, "surrounded": 2}
_THREAT_IF_URGENT = 0.3  # for a rescue or medical case that has no word of a threat
_SHARE_FROM_TRANSLATION = 0.8
_USUAL_CURVATURE = 0.03  # of one row's loss
_TOLERANCE = 1e-6


@threadpool_limits.wrap(1)  # or the last digits would depend on the number of cores
def train_needs(english: pd.DataFrame, sent: pd.DataFrame, tweets: pd.DataFrame) -> Trained:
    """Fit on the prepared tables of MDRM, of its messages as they were sent, and of CrisisLex."""
    rows = _training_rows(english[english["split"] == "train"], sent[sent["split"] == "train"], tweets)
    vectors = encode(rows["text"].tolist())
    example_vectors = np.rint(STEPS_IN_A_UNIT * vectors[rows["source"] == "written"]).astype(np.int8)
    stems = _common_stems(rows.loc[rows["source"].isin(["english", "sent", "written"]), "text"])
    model = Trained(example_vectors, stems, nonsense_vector(), weights={})
    # Some rows are learnt once more without their vectors, for those who have no encoder.
    again = rows[(rows["source"] == "written") | (rows.index % _ONE_IN == 0)]
    blocks = _features(
        model, [Reading(rows["text"].tolist(), vectors), Reading(again["text"].tolist(), None)]
    )
    rows = pd.concat([rows, again], ignore_index=True)

    # In this basis, an ordinary penalty on the weights is that of kernel regression (Nyström's method).
    kernel = closeness(example_vectors / STEPS_IN_A_UNIT, example_vectors)
    variances, directions = np.linalg.eigh(kernel.astype(np.float64))
    basis = (directions / np.sqrt(variances + 0.01)).astype(np.float32)
    blocks["closeness"] = blocks["closeness"] @ basis
    for name, weights in _regressions(blocks, rows).items():
        if "closeness" in weights:
            weights["closeness"] = weights["closeness"] @ basis.T
        model.weights[name] = {block: values.astype(np.float16, "C") for block, values in weights.items()}
    return model


def _training_rows(english: pd.DataFrame, sent: pd.DataFrame, tweets: pd.DataFrame) -> pd.DataFrame:
    """Each text with its `source`, and its answers from 0 to 1. An answer that is not known is empty."""
    direct = english[english["genre"] == "direct"]
    news = pd.concat([english.loc[english["genre"] == "news", "text"], _tweets_of_training_events(tweets)])
    no_requests = pd.DataFrame({"source": "news", "text": news[::_ONE_IN], THREAT: 0.0, REQUEST: 0.0})
    return pd.concat([_labelled_messages(direct, sent), no_requests, *_written()], ignore_index=True)


def _written() -> list[pd.DataFrame]:
    """The written examples, and the English ones again amid the greetings and addresses that dilute them."""
    examples = written_examples()
    answers = {head: [float(head in example.labels) for example in examples] for head in HEADS}
    rows = pd.DataFrame({"source": "written", "text": [example.text for example in examples], **answers})
    english = rows[[example.is_english for example in examples]]
    surroundings = cycle(pd.read_csv(FOLDER / "surroundings.csv")["text"])
    texts = [next(surroundings).format(f"{text.rstrip('.')}.") for text in english["text"]]
    return [rows, english.assign(source="surrounded", text=texts).drop(columns=REQUEST)]


def _labelled_messages(english: pd.DataFrame, sent: pd.DataFrame) -> pd.DataFrame:
    messages = pd.concat([english.assign(source="english"), sent.assign(source="sent")], ignore_index=True)
    rows = pd.DataFrame({label: messages[column] for label, column in MDRM_LABELS.items()}, dtype=float)
    rows["translation"] = rows.index.to_series().groupby(messages["source_id"]).transform("first")
    translations = Reading(messages["text"][rows["translation"]].tolist(), None)
    has_words = translations.counts([BUILT_IN_WORDS["sanitation"], BUILT_IN_WORDS[THREAT]]) > 0
    rows["sanitation"] = has_words[:, 0].astype(float)  # MDRM has no such label

    is_request = (messages["request"] == 1).astype(bool)
    is_translated = messages["source_id"].isin(sent["source_id"])
    rows.loc[~is_translated & ~is_request, LABELS] = 0  # most of these offer help after a hurricane
    # MDRM's `request` is often missing from a message that tells of a need.
    rows[REQUEST] = (is_request | rows[LABELS].any(axis=1)).astype(float)

    # Its rescue and medical labels are too noisy to mark a threat alone.
    is_urgent = rows[["rescue", "medical"]].any(axis=1)
    rows[THREAT] = np.where(rows["safety"] == 1, np.nan, 0)
    rows.loc[is_urgent, THREAT] = np.where(has_words[is_urgent, 1], 1, _THREAT_IF_URGENT)
    return rows.join(messages[["source", "text"]])


def _tweets_of_training_events(tweets: pd.DataFrame) -> pd.Series:
    first_ids = tweets["source_id"].astype(np.int64).groupby(tweets["group"]).min()  # ids grow with time
    is_training = tweets["group"].isin(first_ids.nsmallest(_TRAINING_EVENTS).index)
    return tweets.loc[is_training & tweets["Information Type"].notna(), "text"]


def _common_stems(texts: pd.Series) -> np.ndarray:
    rows, stems = stems_in(plain_spellings(texts.drop_duplicates()))
    messages = pd.Series(rows).groupby(stems.to_pylist()).nunique()
    return np.array([stem for stem in messages.index[messages >= _FEWEST_MESSAGES] if stem.isalpha()])


def _features(model: Trained, readings: list[Reading]) -> Blocks:
    """The features of two readings, one above the other. The second has no vectors."""
    upper, lower = (model.features(part, part.counts(list(BUILT_IN_WORDS.values()))) for part in readings)
    blocks = {}
    for name, block in upper.items():
        stack = sparse.vstack if sparse.issparse(block) else np.vstack
        zeros = np.zeros((len(readings[1].texts), block.shape[1]), np.float32)
        blocks[name] = stack([block, lower.get(name, zeros)], dtype=np.float32)
    return blocks


def _regressions(blocks: Blocks, rows: pd.DataFrame) -> dict[str, Blocks]:
    is_english, is_sent = (rows["source"] == source for source in ("english", "sent"))
    row_weights = rows["source"].map(_WEIGHT_OF_SOURCE).fillna(1)
    labels = rows[LABELS].to_numpy(copy=True)
    is_understood = blocks["state"][:, 0]
    regressions = {"meaning": _fit("meaning", blocks, labels, row_weights * is_understood * ~is_sent)}
    for name in (THREAT, REQUEST):
        regressions[name] = _fit(name, blocks, rows[[name]].to_numpy(), row_weights)

    # A message as it was sent learns mostly from the scores of its translation, which are less noisy than its
    # labels. The written examples are left out here: they are too unlike real messages in length and wording.
    teacher = _fit("words", blocks, labels, is_english)
    taught = expit(logits_of(blocks, teacher))[rows.loc[is_sent, "translation"].astype(int)]
    labels[is_sent] += _SHARE_FROM_TRANSLATION * (taught - labels[is_sent])
    return regressions | {"words": _fit("words", blocks, labels, is_english | is_sent)}


def _fit(regression: str, all_blocks: Blocks, answers: np.ndarray, row_weights: ArrayLike) -> Blocks:
    """A logistic regression for each column of `answers`, which may lie between 0 and 1."""
    is_used = (np.asarray(row_weights) > 0) & ~np.isnan(answers).any(axis=1)
    blocks = {name: all_blocks[name][is_used] for name in _PRIORS[regression]}
    answers = answers[is_used].astype(np.float32)
    costs = np.asarray(row_weights, np.float32)[is_used, None]
    sizes = [block.shape[1] for block in blocks.values()]
    priors = np.repeat(list(_PRIORS[regression].values()), sizes)[:, None]
    # Each weight is measured in about its standard error, without which the solver needs thousands of steps.
    squares = np.vstack([(block * block).T @ costs for block in blocks.values()])
    scales = 1 / np.sqrt(priors**-2.0 + _USUAL_CURVATURE * squares)

    def by_block(weights: np.ndarray) -> Blocks:
        return dict(zip(blocks, np.split(weights.astype(np.float32), np.cumsum(sizes)[:-1]), strict=True))

    def loss_and_gradient(position: np.ndarray) -> tuple[float, np.ndarray]:
        weights = scales * position.reshape(len(scales), -1)
        logits = sum(blocks[name] @ values for name, values in by_block(weights).items())
        loss = np.sum(costs * (np.logaddexp(0, logits) - answers * logits), dtype=np.float64)
        errors = costs * (expit(logits) - answers)
        gradient = np.vstack([block.T @ errors for block in blocks.values()]) + weights / priors**2
        return loss + np.sum((weights / priors) ** 2) / 2, (scales * gradient).ravel()

    start = np.zeros(len(scales) * answers.shape[1])
    position = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", tol=_TOLERANCE).x
    return {name: values.T for name, values in by_block(scales * position.reshape(len(scales), -1)).items()}
