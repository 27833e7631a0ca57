"""How well the shipped `needs` does on messages that it never learnt from, beside its words as filters."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.metrics import average_precision_score, precision_recall_fscore_support

from reliefbench.models.codebooks.codebook import CodebookModel
from reliefbench.models.codebooks.needs import FOLDER, needs
from reliefbench.models.codebooks.trained import LABELS, SHIPPED, Trained
from reliefbench.runs.needs_training import MDRM_LABELS
from reliefbench.store.files import sha256
from reliefbench.triage.answers import NOT_UNDERSTOOD, THREAT_TO_LIFE, Predictor

_FIVE_NEEDS = ["rescue", "medical", "water", "food", "shelter"]
_LAST_ID_FROM_HAITI = 10_999


class _Sorted(NamedTuple):
    """For each message, the five needs that it is flagged for and the number by which it is sorted."""

    flagged: np.ndarray
    priority: np.ndarray


def evidence(english: pd.DataFrame, sent: pd.DataFrame, written_set: str = "urgency_test") -> dict[str, Any]:
    """The scores on the validation and test sets of MDRM's two prepared tables, and on written sentences."""
    inboxes = _inboxes(english, sent)
    written = pd.read_csv(FOLDER / f"{written_set}.csv", encoding="utf-8")
    tweets = english[(english["genre"] == "social") & (english["split"] != "train")]
    predictor = Predictor(CodebookModel(needs()).prepare())
    is_threat = written["threat"].to_numpy(bool)

    result: dict[str, Any] = {
        "weights_sha256": sha256(SHIPPED),
        "counts": {
            "messages": len(inboxes["as_sent"]),
            "urgent": _is_urgent(inboxes["as_sent"]).sum(),
            "threats": is_threat.sum(),
            "harmless": (~is_threat).sum(),
            "languages": written["language"].nunique(),
            "tweets": len(tweets),
            "requests_in_tweets": tweets["request"].sum(),
        },
    }
    for method, sort in (("model", _by_model), ("words", _by_words)):
        written_priority = sort(predictor, written["text"]).priority
        scores: dict[str, Any] = {}
        for name, inbox in inboxes.items():
            found = sort(predictor, inbox["text"])
            is_early = _in_first_tenth(np.append(written_priority, found.priority))[: len(written)]
            scores[name] = _scores(inbox, found) | {
                "threats_in_first_tenth": is_early[is_threat].mean(),
                "harmless_in_first_tenth": is_early[~is_threat].mean(),
            }
        priority = sort(predictor, tweets["text"]).priority
        scores["tweets"] = {"average_precision": average_precision_score(tweets["request"] == 1, priority)}
        result[method] = scores
    marked = {name: inbox["text"] for name, inbox in inboxes.items()}
    marked |= {"threats": written["text"][is_threat], "harmless": written["text"][~is_threat]}
    result["marked"] = {
        name: predictor(texts).table[[THREAT_TO_LIFE, NOT_UNDERSTOOD]].mean().to_dict()
        for name, texts in marked.items()
    }
    return dict(_rounded(result))


def differences(rebuilt: Trained, english: pd.DataFrame, sent: pd.DataFrame) -> dict[str, float]:
    """How far rebuilt weights are from the shipped ones, in what they say about the same messages."""
    texts = pd.concat(_inboxes(english, sent).values())["text"]
    shipped, other = (
        Predictor(CodebookModel(needs()).prepare(weights))(texts).table for weights in (None, rebuilt)
    )
    gaps = (shipped - other).abs()
    return {
        "mean_score": float(gaps.filter(like="score").to_numpy().mean()),
        "changed_answers": float(gaps.filter(like="predicted").to_numpy().mean()),
    }


def _inboxes(english: pd.DataFrame, sent: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The held-out messages from Haiti, in translation and as they were sent."""
    sent = sent[(sent["split"] != "train") & (sent["source_id"].astype(int) <= _LAST_ID_FROM_HAITI)]
    return {"english": english[english["id"].isin(sent["id"])], "as_sent": sent}


def _by_model(predictor: Predictor, texts: pd.Series) -> _Sorted:
    answers = predictor(texts)
    return _Sorted(answers.flagged[:, list(map(LABELS.index, _FIVE_NEEDS))], answers.priority)


def _by_words(predictor: Predictor, texts: pd.Series) -> _Sorted:
    """Filters, and the messages in the order of their most urgent filter."""
    matches = CodebookModel(needs()).word_counts(texts) > 0
    return _Sorted(
        matches[:, list(map(LABELS.index, _FIVE_NEEDS))], (matches * predictor.priorities).max(axis=1)
    )


def _is_urgent(inbox: pd.DataFrame) -> np.ndarray:
    return inbox[[MDRM_LABELS["rescue"], MDRM_LABELS["medical"]]].to_numpy(bool).any(axis=1)


def _scores(inbox: pd.DataFrame, found: _Sorted) -> dict[str, float]:
    truth = inbox[[MDRM_LABELS[label] for label in _FIVE_NEEDS]].to_numpy(bool)
    precision, recall, f1, _ = precision_recall_fscore_support(truth, found.flagged, average="micro")
    is_urgent = _is_urgent(inbox)
    return {
        "micro_f1": f1,
        "micro_precision": precision,
        "micro_recall": recall,
        "average_precision": average_precision_score(is_urgent, found.priority),
        "urgent_in_first_tenth": _in_first_tenth(found.priority)[is_urgent].mean(),
    }


def _in_first_tenth(priority: np.ndarray) -> np.ndarray:
    """Each message's chance of being in the first tenth, if equal ones come in a random order."""
    first, last = (rankdata(-priority, method) for method in ("min", "max"))
    return np.asarray(np.clip((len(priority) // 10 - first + 1) / (last - first + 1), 0, 1))


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    return value if isinstance(value, str) else round(np.asarray(value).item(), 4)
