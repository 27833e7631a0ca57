"""The team's labels, as a model learns from them."""

from typing import NamedTuple

import numpy as np

from reliefbench.desk.history import History
from reliefbench.desk.model_scores import answer_row
from reliefbench.duplicates import digests
from reliefbench.models.card import card_of
from reliefbench.models.classifier import Classifier, TrainingData
from reliefbench.models.fit_arguments import as_inputs
from reliefbench.tasks import HEADLINES, UNLABELLED, Task
from reliefbench.triage.sheets import BY_A_PERSON, MOST_LABELS, MOST_SKIPPED


class TrainingExamples(NamedTuple):
    """Labelled messages from the oldest to the newest, and how each was chosen, as `adapt_to` takes them."""

    training_data: TrainingData
    picked_as: np.ndarray


def has_many_skips(history: History) -> bool:
    """Whether so many suggestions were passed over that the labelled ones are people's own choice."""
    skipped = len(history.skipped())
    labelled = sum(bool(history.picked_as(digest)) for digest in history.labellings())
    return skipped > MOST_SKIPPED * (skipped + labelled)


def training_examples(model: Classifier, keys: list[str], history: History) -> TrainingExamples:
    """Every labelled wording once, with its latest labels. `keys` are those of the model's columns."""
    labellings = history.labellings()
    changes = list(labellings.values())
    messages = history.database.messages(change.messages[0] for change in changes)
    texts = as_inputs([messages[change.messages[0]].text for change in changes])
    picked_as = np.array([history.picked_as(digest) for digest in labellings], str)
    if has_many_skips(history):
        picked_as[:] = BY_A_PERSON

    columns = [history.codebook.keys.index(key) for key in keys]
    rows = [answer_row(history.codebook, change.value["answers"]) for change in changes]
    answers = np.array(rows, bool).reshape(len(rows), 2, len(keys))[:, :, columns]
    codes = _codes(model.task_, is_yes=answers[:, 0], is_answered=answers[:, 1])

    newest_first = np.argsort([-change.id for change in changes])
    newest_first = newest_first[(codes[newest_first] != UNLABELLED).any(axis=1)]
    _, firsts = np.unique(digests(texts[newest_first]), return_index=True)
    kept = np.sort(newest_first[np.sort(firsts)[:MOST_LABELS]])
    metric = card_of(model).metric or HEADLINES[model.task_.kind][0]
    return TrainingExamples(TrainingData(model.task_, texts[kept], codes[kept], metric), picked_as[kept])


def _codes(task: Task, is_yes: np.ndarray, is_answered: np.ndarray) -> np.ndarray:
    if not task.multiclass:
        return np.where(is_answered, is_yes, UNLABELLED).astype(np.int16)
    # "None of these" is no class, so there is nothing for the model to learn from it.
    classes = [is_yes[:, span] for span in task.spans()]
    codes = [np.where(is_class.any(axis=1), is_class.argmax(axis=1), UNLABELLED) for is_class in classes]
    return np.column_stack(codes).astype(np.int16)
