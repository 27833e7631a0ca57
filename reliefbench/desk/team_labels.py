"""The team's labels, as a model learns from them and as an export writes them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from reliefbench.desk.history import History
from reliefbench.models.classifier import Classifier
from reliefbench.tasks import UNLABELLED
from reliefbench.triage.labelled_examples import (
    BY_A_PERSON,
    EDITED_LATER,
    MOST_LABELS,
    PICKED,
    LabelledExamples,
    is_fair_sample,
)

_INBOX_SAMPLE = 2_000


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
    changes = history.labellings().values()
    answers = pd.DataFrame([change.value["answers"] for change in changes], rows.index, keys, "Int8")
    task = model.task_
    if task.multiclass:
        # "None of these" is no class, so there is nothing for the model to learn from it.
        is_yes = answers.fillna(0).to_numpy(bool)
        classes = [is_yes[:, span] for span in task.spans()]
        codes = [np.where(is_class.any(axis=1), is_class.argmax(axis=1), UNLABELLED) for is_class in classes]
        answers = task.decode(np.column_stack(codes))
    answers = answers.set_axis(rows.index).set_axis(task.targets, axis=1)

    can_teach = answers.notna().any(axis=1) & (rows["text"].str.strip() != "")
    change_ids = pd.Series([change.id for change in changes], rows.index, int)
    newest = change_ids[can_teach].nlargest(MOST_LABELS).index
    examples = LabelledExamples.of(model, task, rows.loc[newest], answers.loc[newest])
    return replace(examples, inbox=_inbox_sample(history))


def _inbox_sample(history: History) -> list[str]:
    """Some of the desk's texts. They go by digest, so they are the same however far sorting has come."""
    positions = np.flatnonzero(history.index.is_present & history.index.has_text)
    _, firsts = np.unique(history.digests[positions], return_index=True)
    messages = history.database.messages(positions[firsts[:_INBOX_SAMPLE]] + 1)
    return [message.text for message in messages.values()]


def _edited_later(history: History) -> dict[int, str]:
    """For each text, the targets whose wording is no longer what it was when the text was first labelled."""
    versions = iter(history.codebooks)
    edited = ""
    edited_later: dict[int, str] = {}
    for change in history.changes:
        if change.kind == "codebook":
            labels = history.codebook.reworded_since(next(versions))
            edited = "; ".join(dict.fromkeys(label.target or label.name for label in labels))
        elif change.kind == "labels":
            edited_later.setdefault(history.digest(change.messages[0]), edited)
    return edited_later
