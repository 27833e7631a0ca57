"""What people have done, worked out from the record of changes.

Labels belong to a text, so they hold for its exact copies, later ones included. Notes, being done and
who has taken it belong to a message, since each copy may be from another person who needs help.
"""

import copy
from collections import defaultdict
from collections.abc import Iterable
from typing import Self

import numpy as np

from reliefbench.desk.codebooks import Codebook, Label
from reliefbench.desk.database import Change, Database
from reliefbench.desk.message_index import MessageIndex

UNDOABLE = ("labels", "note", "done", "owner", "skip")


def person_key(name: str) -> str:
    """What all spellings of a person's name share."""
    return name.casefold()


class History:
    """The record of changes, in memory. `catch_up` reads what has been added. It is for one thread at a time.

    Attributes
    ----------
    changes : Every change so far. A change's position is its id less 1.
    index : The facts about each message that lists need.
    rewritten : The positions of the messages whose cells or notes have changed, in the order of that.
    done : Whether each message is marked as done.
    owners : Who has each message that is taken, by its id.
    people : The names of those who have worked at the desk, by `person_key`.
    codebooks : Every version of the codebook, from the first to the current one.
    codebook_change : The change that made the current one.
    last_change_to_learn : The id of the latest change that a model should learn from.
    """

    def __init__(self, database: Database) -> None:
        self.database = database
        self.index = MessageIndex(database)
        self.rewritten: list[int] = []
        self._forget()
        self.catch_up()

    def _forget(self) -> None:
        self.changes: list[Change] = []
        self.done = np.empty(0, bool)
        self.owners: dict[int, str] = {}
        self.people: dict[str, str] = {}
        self.codebooks: list[Codebook] = []
        self.last_change_to_learn = 0
        self._undone_by: dict[int, Change] = {}
        self._of_message: dict[int, list[Change]] = defaultdict(list)
        self._labels_of_text: dict[int, list[Change]] = defaultdict(list)
        self._skips: list[Change] = []

    @property
    def digests(self) -> np.ndarray:
        return self.index.digests

    @property
    def codebook(self) -> Codebook:
        return self.codebooks[-1]

    @property
    def every_label(self) -> list[Label]:
        """The current labels and the removed ones, each as it last was."""
        return list({label.key: label for book in self.codebooks for label in book.labels}.values())

    def catch_up(self) -> list[Change]:
        """Read the new messages and changes, and return those changes."""
        changes = self.database.changes_after(len(self.changes))
        if self.changes and any(change.kind == "erase" for change in changes):  # it rewrites earlier changes
            changes = self.database.changes_after(0)
            self._forget()
        # In this order, every message that a change names has been read.
        self.rewritten += self.index.catch_up().tolist()
        if len(self.index) > len(self.done):
            self.done = np.append(self.done, np.zeros(len(self.index) - len(self.done), bool))
        for change in changes:
            self._apply(change)
        return changes

    def frozen(self) -> Self:
        """A copy from which another thread can read the labels. Its messages and codebook stay as now."""
        frozen = copy.copy(self)
        frozen.index = copy.copy(self.index)
        frozen.codebooks = self.codebooks.copy()
        frozen._labels_of_text = self._labels_of_text.copy()
        return frozen

    def has(self, message: int) -> bool:
        """Whether a message with this id is at the desk, and neither taken back nor erased."""
        return 1 <= message <= len(self.index) and bool(self.index.is_present[message - 1])

    def has_work_on(self, message: int) -> bool:
        """Whether a message has a note or an owner, which sets it apart from its copies."""
        return message in self._of_message and bool(self.owner_of(message) or self.notes_on([message]))

    def is_undone(self, change: Change) -> bool:
        return change.id in self._undone_by

    def can_undo(self, change: Change) -> bool:
        """Whether a change still holds, so that taking it back takes back no one else's."""
        if change.kind == "labels":
            return self.labelling_of(self.digest(change.messages[0])) is change
        if change.kind in ("done", "owner"):
            return any(
                self._latest(self._of_message[each], change.kind) is change for each in change.messages
            )
        return change.kind in ("note", "skip") and not self.is_undone(change)

    def original_of(self, change: Change) -> Change:
        """The change that an undo took back, or else the change itself."""
        return self.changes[change.value - 1] if change.kind == "undo" else change

    def digest(self, message: int) -> int:
        return int(self.digests[message - 1])

    def labelling_of(self, digest: int) -> Change | None:
        """The change whose labels now hold for a text."""
        return self._latest(self._labels_of_text.get(digest, []), "labels")

    def labellings(self) -> dict[int, Change]:
        """The same for every text at the desk that has labels, by digest, from the first that got some."""
        digests = self.labelled_digests()
        is_present = np.isin(digests, self.digests[self.index.is_present & np.isin(self.digests, digests)])
        latest = {digest: self.labelling_of(digest) for digest in digests[is_present].tolist()}
        return {digest: change for digest, change in latest.items() if change}

    def labelled_digests(self) -> np.ndarray:
        """The texts that have ever had labels."""
        return np.fromiter(self._labels_of_text, np.int64, len(self._labels_of_text))

    def picked_as(self, digest: int) -> str:
        """How a labelled text was chosen. One that was drawn at random stays so if it is corrected later."""
        changes = self._in_force(self._labels_of_text[digest], "labels")
        return next((change.value["picked_as"] for change in changes if change.value["picked_as"]), "")

    def skipped(self) -> dict[int, list[Change]]:
        """The suggested messages that were skipped and still have no labels, with their skips."""
        skips = defaultdict(list)
        for change in self._skips:
            (message,) = change.messages
            if (
                self.has(message)
                and not self.is_undone(change)
                and not self.labelling_of(self.digest(message))
            ):
                skips[message].append(change)
        return skips

    def status_of(self, message: int) -> Change | None:
        """The change that last marked a message as done, or reopened it."""
        return self._latest(self._of_message.get(message, []), "done")

    def owner_of(self, message: int) -> Change | None:
        """The change that gave a message to whoever has it now. Its value is their name."""
        change = self._latest(self._of_message.get(message, []), "owner")
        return change if change and change.value else None

    def notes_on(self, messages: Iterable[int]) -> list[Change]:
        changes = self.changes_to(messages)
        return [change for change in changes if change.kind == "note" and not self.is_undone(change)]

    def changes_to(self, messages: Iterable[int]) -> list[Change]:
        """Every change that bears on some messages, undone or not, from the oldest."""
        found: dict[int, Change] = {}
        digests = set()
        for message in messages:
            found.update((change.id, change) for change in self._of_message.get(message, []))
            digests.add(self.digest(message))
        for digest in digests:
            found.update((change.id, change) for change in self._labels_of_text.get(digest, []))
        return [found[number] for number in sorted(found)]

    def _latest(self, changes: list[Change], kind: str) -> Change | None:
        return next(reversed(self._in_force(changes, kind)), None)

    def _in_force(self, changes: list[Change], kind: str) -> list[Change]:
        return [change for change in changes if change.kind == kind and not self.is_undone(change)]

    def _apply(self, change: Change) -> None:
        self.changes.append(change)
        original = self.original_of(change)
        if change.kind in UNDOABLE:
            self.people[person_key(change.who)] = change.who
        if change.kind == "undo":
            self._undone_by[original.id] = change
        elif change.kind == "skip":
            self._skips.append(change)

        may_move_labels = change.kind in ("upload", "withdraw", "restore") and self._labels_of_text
        if may_move_labels or change.kind == "erase":  # texts that were learnt from have gone, or are back
            self.last_change_to_learn = change.id
        if original.kind == "note":
            self.rewritten += [message - 1 for message in change.messages]

        if original.kind == "codebook":
            self.codebooks.append(Codebook.from_json(change.value))
            self.codebook_change = change
            self.last_change_to_learn = change.id
        elif original.kind == "labels":
            self._labels_of_text[self.digest(original.messages[0])].append(change)
            self.last_change_to_learn = change.id
        elif original.kind == "skip":  # skips decide whether the labels are a fair sample
            self.last_change_to_learn = change.id
        else:
            for message in original.messages:
                self._of_message[message].append(change)
                self._update(message)

    def _update(self, message: int) -> None:
        status = self.status_of(message)
        self.done[message - 1] = bool(status and status.value)
        self.owners.pop(message, None)
        owner = self.owner_of(message)
        if owner:
            self.owners[message] = owner.value
