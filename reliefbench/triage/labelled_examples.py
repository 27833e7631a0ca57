"""People's labels, from sheets or from the desk, with the rules that hold for both.

Only here is it decided which rows are copies, which of two answers holds, and what is a fair sample.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Self

import numpy as np
import pandas as pd

from reliefbench.duplicates import text_digest
from reliefbench.errors import first_few, log
from reliefbench.models.card import card_of
from reliefbench.models.classifier import Classifier, TrainingData
from reliefbench.models.fit_arguments import as_inputs
from reliefbench.tables.cells import name_key
from reliefbench.tables.votes import majority_vote
from reliefbench.tasks import HEADLINES, UNLABELLED, Task
from reliefbench.triage.photos import input_digests

# The column that says why a row was offered for labelling, and its values.
PICKED = "picked_as"
AT_RANDOM = "random"
UNCERTAIN = "uncertain"
BY_A_PERSON = ""
# The column that lists the targets whose entry in the codebook was edited after the row was labelled.
EDITED_LATER = "edited_later"

MOST_LABELS = 5_000
MANY_SKIPS = (
    "More than one message in five was skipped, so the labelled ones are no fair sample. They teach less, "
    "and cannot show how well the model does. Skip only what you cannot read."
)
_MOST_SKIPPED = 0.2
# A target that is answered on fewer of the suggested rows was answered selectively.
_NEARLY_ALL = 0.8


@dataclass(frozen=True)
class LabelledExamples:
    """Labelled messages or photos, each once, and how they came to be labelled.

    Attributes
    ----------
    training_data : The examples. Their task is the model's, with any new labels or classes after its own.
    picked_as : For each, "random" or "uncertain" if it was suggested, and "" if a person chose it.
    edited_later : For each example and target, whether the codebook was edited in the light of it.
    inbox : The messages that they were chosen from, as far as those are at hand. Labelled ones may be there.
    """

    training_data: TrainingData
    picked_as: np.ndarray
    edited_later: np.ndarray | bool = False
    inbox: Sequence[str] = ()

    @classmethod
    def of(cls, model: Classifier, task: Task, rows: pd.DataFrame, answers: pd.DataFrame) -> Self:
        """Make each text one example, with the answers that most of its copies have. A tie is no answer.

        The examples' order does not depend on that of the rows, and the random ones come first.

        Parameters
        ----------
        model, task : The model that the labels are for, and its task with any new labels or classes.
        rows : The columns `text`, `picked_as` and `edited_later`. Its index names each row's file and number.
        answers : For the same rows, a column for each target. A missing cell is not labelled.
        """
        rows = rows.assign(is_random=rows[PICKED] == AT_RANDOM, wording=input_digests(model, [*rows["text"]]))
        keys = copy_keys(model, [*rows["text"]])
        answers = _majority(answers, keys)
        copies = rows.groupby(keys)
        merged = copies[["text", PICKED, EDITED_LATER, "is_random", "wording"]].max()
        merged.loc[merged["is_random"], PICKED] = AT_RANDOM
        merged = merged[answers.notna().any(axis=1)]
        merged = merged.sort_values(["is_random", "wording", "text"], ascending=[False, True, True])

        metric = card_of(model).metric
        if not metric or task.kind != model.task_.kind:
            metric = HEADLINES[task.kind][0]
        codes = task.encode(answers.loc[merged.index])
        training_data = TrainingData(task, as_inputs(merged["text"]), codes, metric)
        return cls(training_data, merged[PICKED].to_numpy(str), _listed(task, merged[EDITED_LATER]))

    def __len__(self) -> int:
        return len(self.picked_as)

    @property
    def reworded(self) -> tuple[str, ...]:
        """The targets that some of the examples cannot test."""
        is_left_out = self.test_data().codes != self.training_data.codes
        return tuple(compress(self.training_data.task.targets, is_left_out.any(axis=0)))

    def hand_picked(self) -> np.ndarray:
        """For each example and score column, whether the label may be the reason why it was labelled."""
        task = self.training_data.task
        suggested = np.isin(self.picked_as, [AT_RANDOM, UNCERTAIN])
        hand_picked = np.ones((len(self), len(task.columns)), bool)
        if not suggested.any():
            return hand_picked
        answered = task.labelled(self.training_data.codes[suggested])
        positive = task.indicators(self.training_data.codes[suggested])
        for span in task.spans():
            answers = answered[:, span.start].sum()
            partly_answered = answers < _NEARLY_ALL * suggested.sum()
            always_the_same = positive[:, span].sum(axis=0).max() == answers
            # A yes/no label that is answered on some rows only still counts as fair if it is mostly a no.
            mostly_yes = task.multiclass or positive[:, span].sum() > answers / 2
            hand_picked[suggested, span] = always_the_same or (partly_answered and mostly_yes)
        return hand_picked

    def test_data(self) -> TrainingData:
        """The examples with only the answers that can test a model.

        Words that were taken from a message find that message, which says nothing about any other.
        """
        codes = np.where(self.edited_later, UNLABELLED, self.training_data.codes)
        return replace(self.training_data, codes=codes.astype(np.int16))


def is_fair_sample(skipped_share: float) -> bool:
    """Whether suggested rows are still a fair sample, once people have passed over this share of them."""
    return skipped_share <= _MOST_SKIPPED


def copy_keys(model: Classifier, inputs: list[str]) -> np.ndarray:
    """A number for each input, which only the same text, or a photo with the same content, shares."""
    if model.task_.input == "image":
        return input_digests(model, inputs)
    return np.array([text_digest(text) for text in inputs], np.int64)


def _majority(answers: pd.DataFrame, keys: np.ndarray) -> pd.DataFrame:
    """The answers that hold, by key."""
    if len(set(keys)) == len(keys):
        return answers.set_axis(keys).sort_index()
    vote = majority_vote(answers, keys)
    log.info("Copies of a message count once, with the majority's labels. %s", vote.summary())
    tied_rows = answers.index[vote.tied.loc[keys].to_numpy()]
    if len(tied_rows):
        places = first_few(f"{file} row {row}" for file, row in tied_rows)
        log.warning("warning: to settle the ties, correct %s.", places)
    return vote.answers


def _listed(task: Task, cells: pd.Series) -> np.ndarray:
    """For each cell and target, whether the cell names the target."""
    keys = [name_key(target) for target in task.targets]
    is_listed = {cell: np.isin(keys, [name_key(name) for name in cell.split(";")]) for cell in set(cells)}
    return np.array([is_listed[cell] for cell in cells], bool).reshape(len(cells), len(keys))
