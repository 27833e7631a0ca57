"""The state of every message, in arrays, from which any page of the inbox is quick to cut."""

from collections.abc import Sequence
from functools import reduce
from typing import Literal

import numpy as np

from reliefbench.desk.database import Change, Database
from reliefbench.desk.history import History, person_key
from reliefbench.desk.model_scores import MessageLabels, ModelScores, message_labels

ROWS_ON_A_PAGE = 25
# The filters that stand beside the labels. No label's key starts with a space.
THREAT = " threat"
NO_LABEL = " none"
NOT_UNDERSTOOD = " not understood"
TO_LISTEN_TO = " listen"
GROUP = " group "
# Too small to matter between different scores. Of equal messages it puts the older first.
_TIE_BREAK = 1e-15

Status = Literal["open", "done", "all"]


def labels_of_all(history: History, model_scores: ModelScores) -> MessageLabels:
    return message_labels(history, model_scores, np.arange(len(history.digests)), history.digests)


class InboxState:
    """People's work and the model's answers together. It is for one thread at a time.

    `groups` has, for each message, the position of the first of its near-duplicates.
    """

    def __init__(self, database: Database, model_scores: ModelScores) -> None:
        self.history = History(database)
        self.use(model_scores, labels_of_all(self.history, model_scores))

    def __len__(self) -> int:
        return len(self.message_labels.urgency)

    @property
    def message_count(self) -> int:
        """How many messages there are, without those that were taken back or erased."""
        return int(np.count_nonzero(self.history.index.is_present))

    @property
    def unsorted(self) -> int:
        """How many of them the model has yet to see."""
        return int(np.count_nonzero(self.history.index.is_present[len(self.model_scores) :]))

    def use(self, model_scores: ModelScores, labels: MessageLabels, later: Sequence[Change] = ()) -> None:
        """Take the model's new answers, and their `labels_of_all` from before some `later` changes."""
        self.model_scores = model_scores
        self.message_labels = labels
        self._follow(later)
        self._regroup()

    def catch_up(self) -> None:
        """Read the messages and changes that have been stored since the last call."""
        self._follow(self.history.catch_up())

    def _follow(self, new_changes: Sequence[Change]) -> None:
        history = self.history
        changes = list(map(history.original_of, new_changes))
        if any(change.kind in ("codebook", "erase") for change in changes):
            self.use(self.model_scores, labels_of_all(history, self.model_scores))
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

    def with_status(self, status: Status) -> np.ndarray:
        is_present = self.history.index.is_present
        return (
            is_present.copy() if status == "all" else is_present & (self.history.done == (status == "done"))
        )

    def by_label(self) -> dict[str, np.ndarray]:
        """Whether each message has each label, by its key, and passes each filter beside the labels.

        The key "" stands for any message.
        """
        codebook = self.history.codebook
        columns = list((self.message_labels.by_people | self.message_labels.guessed).T)
        masks = dict(zip(codebook.keys, columns, strict=True))
        for name, members in codebook.groups.items():
            masks[GROUP + name] = reduce(np.logical_or, [columns[member] for member in members])
        return masks | {
            "": np.ones(len(self), bool),
            THREAT: self.message_labels.is_threat,
            NO_LABEL: ~reduce(np.logical_or, columns),
            NOT_UNDERSTOOD: self.message_labels.not_understood,
            TO_LISTEN_TO: self._from_senders_without_text(),
        }

    def by_owner(self, who: str) -> dict[str, np.ndarray]:
        """Whether each message is "mine", is "nobody"'s, or is taken by "others". "" stands for any."""
        is_taken = np.zeros(len(self), bool)
        is_mine = np.zeros(len(self), bool)
        for message, owner in self.history.owners.items():
            is_taken[message - 1] = True
            is_mine[message - 1] = person_key(owner) == person_key(who)
        return {
            "": np.ones(len(self), bool),
            "mine": is_mine,
            "nobody": ~is_taken,
            "others": is_taken & ~is_mine,
        }

    def is_urgent(self, positions: np.ndarray) -> np.ndarray:
        """Whether each of some messages may tell of a threat to life, or has a label of the top priority."""
        priorities = np.array(self.history.codebook.priorities)
        is_top = (priorities == priorities.max()) & (priorities > priorities.min())
        cells = np.ix_(positions, np.flatnonzero(is_top))
        has_label = self.message_labels.by_people[cells] | self.message_labels.guessed[cells]
        return self.message_labels.is_threat[positions] | has_label.any(axis=1)

    def arrived_since(self, last_message: int, last_change: int, who: str) -> np.ndarray:
        """Whether each message is to do, and has come or been reopened by someone else since some moment."""
        has_arrived = np.arange(len(self)) >= last_message
        for change in self.history.changes[last_change:]:
            if self.history.original_of(change).kind == "done" and change.who != who:
                has_arrived[np.array(change.messages, int) - 1] = True
        return has_arrived & self.with_status("open")

    def of_sender(self, position: int) -> np.ndarray:
        """The positions of a message and of all the others from its sender, from the earliest."""
        index = self.history.index
        if not index.senders[position]:
            return np.array([position])
        positions = np.flatnonzero((index.senders == index.senders[position]) & index.is_present)
        return positions[np.argsort(index.times[positions], kind="stable")]

    def first_rows(self, is_match: np.ndarray, *, grouped: bool = True) -> list[np.ndarray]:
        """A page of the most urgent matching messages: for each row, the positions of its messages."""
        positions = np.flatnonzero(is_match)
        urgencies = self.urgencies(positions)
        row_of = self.groups[positions] if grouped else positions
        row_urgency = np.full(len(self), -np.inf)
        np.maximum.at(row_urgency, row_of, urgencies)

        rows = np.flatnonzero(row_urgency > -np.inf)
        if len(rows) > ROWS_ON_A_PAGE:
            rows = rows[np.argpartition(-row_urgency[rows], ROWS_ON_A_PAGE)[:ROWS_ON_A_PAGE]]
        rows = rows[np.argsort(-row_urgency[rows])]

        is_on_page = np.zeros(len(self), bool)
        is_on_page[rows] = True
        shown = np.flatnonzero(is_on_page[row_of])
        shown = shown[np.argsort(-urgencies[shown])]
        return [positions[shown[row_of[shown] == row]] for row in rows]

    def urgencies(self, positions: np.ndarray) -> np.ndarray:
        """The urgency of some messages, with no two the same."""
        return self.message_labels.urgency[positions] * (1 - _TIE_BREAK * positions)

    def _from_senders_without_text(self) -> np.ndarray:
        """The voice notes, photos and locations of people of whom the desk has not one word."""
        index = self.history.index
        lacks_text = index.is_present & ~index.has_text
        writers = index.senders[index.is_present & index.has_text & (index.senders != 0)]
        candidates = index.senders[lacks_text]
        lacks_text[lacks_text] = ~np.isin(candidates, writers[np.isin(writers, candidates)])
        return lacks_text

    def _message_labels(self, positions: np.ndarray) -> MessageLabels:
        return message_labels(self.history, self.model_scores, positions, self.history.digests[positions])

    def _regroup(self) -> None:
        """A message that is not sorted yet, or has no text, is like no other."""
        groups = self.model_scores.groups
        has_text = self.history.index.has_text
        self.groups = np.arange(len(has_text))
        np.copyto(self.groups[: len(groups)], groups, where=has_text[: len(groups)])
