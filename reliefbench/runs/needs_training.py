"""Fitting the weights of `needs`, from MDRM's training set, CrisisLex's training events and written examples.

The settings were chosen by cross-validation on the Haiti messages of MDRM's training and validation sets, and
on model-written sentences that are kept apart for that. docs/researchers/needs.md gives the method.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from reliefbench.models.codebooks.comprehension import nonsense_vector
from reliefbench.models.codebooks.needs import REQUEST, THREAT, written_examples
from reliefbench.models.codebooks.reading import Reading, encode
from reliefbench.models.codebooks.stems import plain_spellings
from reliefbench.models.codebooks.trained import (
    BUILT_IN_WORDS,
    HEADS,
    LABELS,
    STEPS_IN_A_UNIT,
    Trained,
    kernel,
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
# The standard deviation of each block's weights: for a label, for a threat and for a request.
_PRIORS = {
    "state": (5, 5, 5),
    "threat_words": (1, 1, 0),
    "label_words": (2, 0, 0),
    "label_counts": (1, 0, 0),
    "length": (1, 0, 0),
    "any_stems": (0.7, 0, 0),
    "stems_not_understood": (1, 1, 1),
    "vector": (1.2, 0, 1),
    "closeness": (2, 4, 3),
}
_WEIGHT_OF_WRITTEN = (1, 3, 3)
_USUAL_CURVATURE = 0.03  # of one row's loss
_TOLERANCE = 1e-6


def train_needs(english: pd.DataFrame, sent: pd.DataFrame, tweets: pd.DataFrame) -> Trained:
    """Fit on the prepared tables of MDRM, of its messages as they were sent, and of CrisisLex."""
    english = english[english["split"] == "train"]
    direct = english[english["genre"] == "direct"]
    news = english[english["genre"] == "news"][::_ONE_IN]
    sources = {
        "message": _labelled_messages(direct, sent[sent["split"] == "train"]),
        "news": _no_requests(pd.concat([news["text"], _tweets_of_training_events(tweets)[::_ONE_IN]])),
        "written": _written(),
    }
    rows = pd.concat(sources, names=["source", None]).reset_index("source").reset_index(drop=True)
    vectors = encode(rows["text"].tolist())
    is_written = rows["source"] == "written"
    example_vectors = np.rint(STEPS_IN_A_UNIT * vectors[is_written]).astype(np.int8)
    stems = _common_stems(rows.loc[rows["source"] != "news", "text"])
    model = Trained(example_vectors, stems, nonsense_vector(), weights={})
    # Some rows are learnt once more without their vectors, for those who have no encoder.
    again = rows[is_written | (rows.index % _ONE_IN == 0)]
    readings = [Reading(rows["text"].tolist(), vectors), Reading(again["text"].tolist(), None)]
    return replace(model, weights=_fitted_weights(model, readings, pd.concat([rows, again])))


def _labelled_messages(english: pd.DataFrame, sent: pd.DataFrame) -> pd.DataFrame:
    """The texts, and a column for each head with 1, 0, or nothing where MDRM's labels do not tell."""
    messages = pd.concat([english, sent], ignore_index=True)
    rows = pd.DataFrame({label: messages[column] for label, column in MDRM_LABELS.items()}, dtype=float)
    translations = messages["source_id"].map(english.groupby("source_id")["text"].first())
    word_lists = [BUILT_IN_WORDS["sanitation"], BUILT_IN_WORDS[THREAT]]
    has_sanitation_word, has_threat_word = Reading(translations.tolist(), None).counts(word_lists).T > 0
    rows["sanitation"] = has_sanitation_word.astype(float)  # MDRM has no such label

    # MDRM's `request` is often missing from a message that tells of a need.
    is_request = (messages["request"] == 1).astype(bool)
    is_translated = messages["source_id"].isin(sent["source_id"])
    rows.loc[~is_translated & ~is_request, LABELS] = 0  # most of these offer help after a hurricane
    rows[REQUEST] = (is_request | rows[LABELS].any(axis=1)).astype(float)

    # Its rescue and medical labels are too noisy to mark a threat alone.
    is_urgent = rows[["rescue", "medical"]].any(axis=1)
    rows[THREAT] = np.where(is_urgent | (rows["safety"] == 1), np.nan, 0)
    rows.loc[is_urgent & has_threat_word, THREAT] = 1
    return rows.assign(text=messages["text"])


def _tweets_of_training_events(tweets: pd.DataFrame) -> pd.Series:
    first_ids = tweets["source_id"].astype(np.int64).groupby(tweets["group"]).min()  # ids grow with time
    is_training = tweets["group"].isin(first_ids.nsmallest(_TRAINING_EVENTS).index)
    return tweets.loc[is_training & tweets["Information Type"].notna(), "text"]


def _no_requests(texts: pd.Series) -> pd.DataFrame:
    return pd.DataFrame({"text": texts.tolist(), THREAT: 0.0, REQUEST: 0.0})


def _written() -> pd.DataFrame:
    examples = written_examples()
    answers = {head: [float(head in example.labels) for example in examples] for head in HEADS}
    return pd.DataFrame({"text": [example.text for example in examples], **answers})


def _common_stems(texts: pd.Series) -> np.ndarray:
    rows, stems = stems_in(plain_spellings(texts.drop_duplicates()))
    messages = pd.Series(rows).groupby(stems.to_pylist()).nunique()
    return np.array([stem for stem in messages.index[messages >= _FEWEST_MESSAGES] if stem.isalpha()])


def _fitted_weights(model: Trained, readings: list[Reading], rows: pd.DataFrame) -> dict[str, np.ndarray]:
    with_vectors, without = (
        model.features(reading, reading.counts(list(BUILT_IN_WORDS.values()))) for reading in readings
    )
    # In this basis, an ordinary penalty on the weights is that of kernel regression (Nyström's method).
    examples = model.example_vectors / STEPS_IN_A_UNIT
    variances, directions = np.linalg.eigh(kernel(examples @ examples.T))
    basis = directions / np.sqrt(variances + 0.01)
    with_vectors["closeness"] = with_vectors["closeness"] @ basis

    blocks = {}
    for name, block in with_vectors.items():
        lower = without.get(name, np.zeros((len(readings[1].texts), block.shape[1]), np.float32))
        stack = sparse.vstack if sparse.issparse(block) else np.vstack
        blocks[name] = stack([block, lower]).astype(np.float32)
    is_written = (rows["source"] == "written").to_numpy()[:, None]
    blocks["length"] *= ~is_written  # that these are short says nothing of real messages

    answers = rows[HEADS].to_numpy(np.float32)
    row_weights = np.where(is_written, _for_each_head(_WEIGHT_OF_WRITTEN), 1) * ~np.isnan(answers)
    weights = _logistic_regressions(blocks, np.nan_to_num(answers), row_weights.astype(np.float32))
    weights["closeness"] = basis @ weights["closeness"]
    return {name: np.ascontiguousarray(block.T, np.float16) for name, block in weights.items()}


def _for_each_head(values: tuple[float, float, float]) -> np.ndarray:
    return np.repeat(np.array(values, np.float32), [len(LABELS), 1, 1])


def _logistic_regressions(
    blocks: dict[str, np.ndarray], answers: np.ndarray, row_weights: np.ndarray
) -> dict[str, np.ndarray]:
    """Fit all heads at once, since they share every product with the features."""
    sizes = [block.shape[1] for block in blocks.values()]
    priors = np.repeat([_for_each_head(_PRIORS[name]) for name in blocks], sizes, axis=0)

    # Each weight is measured in about its standard error, without which the solver needs thousands of steps.
    squares = np.vstack([(block * block).T @ row_weights for block in blocks.values()])
    shrinkage = 1 / np.sqrt(1 + _USUAL_CURVATURE * priors**2 * squares)
    scales = priors * shrinkage

    def by_block(position: np.ndarray) -> dict[str, np.ndarray]:
        weights = (scales * position.reshape(scales.shape)).astype(np.float32)
        return dict(zip(blocks, np.split(weights, np.cumsum(sizes)[:-1]), strict=True))

    def loss_and_gradient(position: np.ndarray) -> tuple[float, np.ndarray]:
        logits = sum(blocks[name] @ weights for name, weights in by_block(position).items())
        loss = np.sum(row_weights * (np.logaddexp(0, logits) - answers * logits), dtype=np.float64)
        errors = row_weights * (expit(logits) - answers)
        gradient = scales * np.vstack([block.T @ errors for block in blocks.values()])
        penalty_gradient = shrinkage.ravel() ** 2 * position
        return loss + position @ penalty_gradient / 2, gradient.ravel() + penalty_gradient

    start = np.zeros(scales.size)
    return by_block(minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", tol=_TOLERANCE).x)
