"""The team's labels, as a model learns from them and as an export writes them."""

import numpy as np
import pandas as pd

from reliefbench.desk.codebooks import Label
from reliefbench.desk.history import History
from reliefbench.desk.model_scores import answer_row
from reliefbench.models.classifier import Classifier
from reliefbench.tasks import UNLABELLED, Task
from reliefbench.triage.labelled_examples import (
    BY_A_PERSON,
    EDITED_LATER,
    MOST_LABELS,
    PICKED,
    LabelledExamples,
    is_fair_sample,
)


def has_many_skips(history: History) -> bool:
    """Whether so many suggestions were passed over that the labelled ones are people's own choice."""
    skipped = len(history.skipped())
    labelled = sum(bool(history.picked_as(digest)) for digest in history.labellings())
    return not is_fair_sample(skipped / max(skipped + labelled, 1))


def labelled_rows(history: History) -> pd.DataFrame:
    """The columns `text`, `picked_as` and `edited_later` of each labelled text, by its digest."""
    labellings = history.labellings()
    messages = history.database.messages(change.messages[0] for change in labellings.values())
    edited_later = _edited_later(history)
    rows = pd.DataFrame(index=list(labellings))
    rows["text"] = [messages[change.messages[0]].text for change in labellings.values()]
    rows[PICKED] = [history.picked_as(digest) for digest in labellings]
    rows[EDITED_LATER] = [edited_later[digest] for digest in labellings]
    if has_many_skips(history):
        rows[PICKED] = BY_A_PERSON
    return rows.astype("str")


def labelled_examples(model: Classifier, keys: list[str], history: History) -> LabelledExamples:
    """What the model is to learn. `keys` are those of its columns."""
    rows = labelled_rows(history)
    changes = list(history.labellings().values())
    columns = [history.codebook.keys.index(key) for key in keys]
    answers = np.array([answer_row(history.codebook, change.value["answers"]) for change in changes], bool)
    answers = answers.reshape(len(changes), 2, len(keys))[:, :, columns]
    codes = _codes(model.task_, is_yes=answers[:, 0], is_answered=answers[:, 1])

    can_teach = (codes != UNLABELLED).any(axis=1) & (rows["text"].str.strip() != "").to_numpy()
    newest_first = np.argsort([-change.id for change in changes])
    kept = newest_first[can_teach[newest_first]][:MOST_LABELS]
    return LabelledExamples.of(model, model.task_, rows.iloc[kept], model.task_.decode(codes[kept]))


def _codes(task: Task, is_yes: np.ndarray, is_answered: np.ndarray) -> np.ndarray:
    if not task.multiclass:
        return np.where(is_answered, is_yes, UNLABELLED).astype(np.int16)
    # "None of these" is no class, so there is nothing for the model to learn from it.
    classes = [is_yes[:, span] for span in task.spans()]
    codes = [np.where(is_class.any(axis=1), is_class.argmax(axis=1), UNLABELLED) for is_class in classes]
    return np.column_stack(codes).astype(np.int16)


def _edited_later(history: History) -> dict[int, str]:
    """For each text, the targets whose wording is no longer what it was when the text was first labelled."""
    versions = iter(history.codebooks)
    edited = ""
    edited_later: dict[int, str] = {}
    for change in history.changes:
        if change.kind == "codebook":
            labels = history.codebook.reworded_since(next(versions))
            edited = "; ".join(dict.fromkeys(map(_target_of, labels)))
        elif change.kind == "labels":
            edited_later.setdefault(history.digest(change.messages[0]), edited)
    return edited_later


def _target_of(label: Label) -> str:
    return label.target or label.name
