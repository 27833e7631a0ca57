"""The state of every message, in arrays, from which any page of the inbox is quick to cut."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from reliefbench.desk.database import Database
from reliefbench.desk.history import History
from reliefbench.desk.model_scores import MessageLabels, ModelScores, message_labels

ROWS_ON_A_PAGE = 25
NO_LABEL = " none"  # no label's key starts with a space
# Too small to matter between different scores. Of equal messages it puts the older first.
_TIE_BREAK = 1e-15

Status = Literal["open", "done", "all"]


@dataclass(frozen=True)
class Page:
    """Some rows of the inbox.

    Attributes
    ----------
    rows : For each row, the positions of its messages, the most urgent first.
    message_count : How many messages pass the filters, on all pages.
    next_below : The `below` of the next page, if there is one.
    """

    rows: list[np.ndarray]
    message_count: int
    next_below: float | None


class InboxState:
    """People's work and the model's answers together. It is for one thread at a time.

    Attributes
    ----------
    history : What people have done.
    model_scores : What the model says.
    message_labels : The labels and the urgency of every message.
    groups : For each message, the position of the first of its near-duplicates.
    """

    def __init__(self, database: Database, model_scores: ModelScores) -> None:
        self.history = History(database)
        self.use(model_scores)

    def __len__(self) -> int:
        return len(self.groups)

    def use(self, model_scores: ModelScores) -> None:
        """Take the model's new answers."""
        self.model_scores = model_scores
        self.history.catch_up()
        self.message_labels = self._message_labels(np.arange(len(self.history.digests)))
        self._regroup()

    def catch_up(self) -> None:
        """Read the messages and changes that have been stored since the last call."""
        history = self.history
        changes = [history.original_of(change) for change in history.catch_up()]
        if any(change.kind == "codebook" for change in changes):
            self.use(self.model_scores)
            return
        if len(history.digests) > len(self):
            added = self._message_labels(np.arange(len(self), len(history.digests)))
            self.message_labels = MessageLabels(
                *map(np.concatenate, zip(self.message_labels, added, strict=True))
            )
            self._regroup()
        relabelled = [history.digest(change.messages[0]) for change in changes if change.kind == "labels"]
        if relabelled:
            positions = np.flatnonzero(np.isin(history.digests, relabelled))
            for array, values in zip(self.message_labels, self._message_labels(positions), strict=True):
                array[positions] = values

    def matching(self, label: str, status: Status) -> np.ndarray:
        """Whether each message has a status and the label with this key. "" stands for any message."""
        is_match = np.ones(len(self), bool) if status == "all" else self.history.done == (status == "done")
        if label == NO_LABEL:
            return is_match & (self.message_labels.urgency <= 1)
        if label in self.history.codebook.keys:
            column = self.history.codebook.keys.index(label)
            return is_match & (
                self.message_labels.by_people[:, column] | self.message_labels.guessed[:, column]
            )
        return is_match

    def label_counts(self, is_counted: np.ndarray) -> dict[str, int]:
        """How many of some messages `matching` gives for each label, for `NO_LABEL` and for any message."""
        has_label = self.message_labels.by_people | self.message_labels.guessed
        masks = dict(zip(self.history.codebook.keys, has_label.T, strict=True))
        masks |= {NO_LABEL: self.message_labels.urgency <= 1, "": is_counted}
        return {key: int(np.count_nonzero(mask & is_counted)) for key, mask in masks.items()}

    def page(self, is_match: np.ndarray, below: float = np.inf, *, grouped: bool = True) -> Page:
        """The most urgent rows of the matching messages, among those less urgent than `below`.

        Pages are cut by urgency and not by number, so that finishing one page skips nothing on the next.
        """
        positions = np.flatnonzero(is_match)
        urgencies = self.urgencies(positions)
        row_of = self.groups[positions] if grouped else positions
        row_urgency = np.full(len(self), -np.inf)
        np.maximum.at(row_urgency, row_of, urgencies)

        rows = np.flatnonzero((row_urgency > -np.inf) & (row_urgency < below))
        has_more = len(rows) > ROWS_ON_A_PAGE
        if has_more:
            rows = rows[np.argpartition(-row_urgency[rows], ROWS_ON_A_PAGE)[:ROWS_ON_A_PAGE]]
        rows = rows[np.argsort(-row_urgency[rows])]

        is_on_page = np.zeros(len(self), bool)
        is_on_page[rows] = True
        shown = np.flatnonzero(is_on_page[row_of])
        shown = shown[np.argsort(-urgencies[shown])]
        members = [positions[shown[row_of[shown] == row]] for row in rows]
        return Page(members, len(positions), float(row_urgency[rows[-1]]) if has_more else None)

    def urgencies(self, positions: np.ndarray) -> np.ndarray:
        """The urgency of some messages, with no two the same."""
        return self.message_labels.urgency[positions] * (1 - _TIE_BREAK * positions)

    def _message_labels(self, positions: np.ndarray) -> MessageLabels:
        return message_labels(self.history, self.model_scores, positions, self.history.digests[positions])

    def _regroup(self) -> None:
        """Until the model has seen them, new messages are grouped only with their exact copies."""
        digests = self.history.digests
        self.groups = np.append(
            self.model_scores.groups, np.arange(len(self.model_scores.groups), len(digests))
        )
        waiting = digests[len(self.model_scores.groups) :]
        if len(waiting):
            copies = np.flatnonzero(pd.Index(digests).isin(waiting))
            first_groups = pd.Series(self.groups[copies]).groupby(digests[copies]).transform("first")
            self.groups[copies] = first_groups.to_numpy()
