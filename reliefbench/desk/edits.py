"""What a person can do to messages, and the rule that no one overwrites a change that they have not seen."""

from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from reliefbench.desk.access import NAME_CHARACTERS
from reliefbench.desk.database import Change
from reliefbench.desk.history import UNDOABLE, History, person_key
from reliefbench.errors import ReliefbenchError

MOST_MESSAGES = 5_000
NOTE_CHARACTERS = 2_000

# For each action, the kinds of change that a person must have seen first. A note overwrites nothing.
_MUST_HAVE_SEEN = {
    "labels": {"labels"},
    "done": {"labels", "note", "done", "owner", "upload", "details"},
    "reopen": {"done"},
    "take": {"owner", "done"},
    "hand over": {"owner", "done"},
    "put back": {"owner"},
}


class Conflict(ReliefbenchError):
    """Someone else has made a change since the page was loaded. Nothing was saved."""

    def __init__(self, changes: list[Change]) -> None:
        super().__init__("Someone else has changed this since you loaded it.")
        self.changes = changes


class Submission(BaseModel):
    """`seen` is the id of the latest change when the page was loaded. A retry has the same `request`."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)
    seen: int = Field(ge=0)
    request: str = Field(min_length=1, max_length=64)


class Edit(Submission):
    """One action on some messages, which is stored whole or not at all.

    A `note` and `answers` may come with any kind, as when someone writes a note and presses Done.
    `to` is for "hand over", and `changes` for "undo".
    """

    kind: Literal["labels", "note", "done", "reopen", "take", "hand over", "put back", "skip", "undo"]
    messages: list[int] = Field([], max_length=MOST_MESSAGES)
    answers: dict[str, bool] = {}
    picked_as: Literal["random", "uncertain", ""] = ""
    note: Annotated[str, StringConstraints(strip_whitespace=True, max_length=NOTE_CHARACTERS)] = ""
    to: str = Field("", max_length=NAME_CHARACTERS)
    changes: list[int] = Field([], max_length=10)


class NewChange(NamedTuple):
    """A change that is not stored yet."""

    kind: str
    messages: list[int]
    value: Any


def changes_for(edit: Edit, who: str, history: History) -> list[NewChange]:
    """The changes that an edit asks for, if it may be made. There are none if all is as it asks already."""
    if edit.kind == "undo":
        if not edit.changes:
            raise ReliefbenchError("Say which changes to undo.")
        return [_undo(number, edit.seen, history) for number in dict.fromkeys(edit.changes)]
    messages = list(dict.fromkeys(edit.messages))
    if not messages or not all(map(history.has, messages)):
        raise ReliefbenchError("That message is not at this desk any more. Load the page again.")

    changes = []
    actions: list[str] = [edit.kind]
    if edit.answers or edit.kind == "labels":
        changes.append(NewChange("labels", messages[:1], _labels(edit, messages, history)))
        actions.append("labels")
    if edit.note or edit.kind == "note":
        changes += _note(edit, messages, who, history)
    if edit.kind in ("done", "reopen") or edit.note:  # no one would read a note on a closed message
        is_done = edit.kind == "done"
        differing = [message for message in messages if history.done[message - 1] != is_done]
        changes.append(NewChange("done", differing, is_done))
    if edit.kind in ("take", "hand over", "put back"):
        changes.append(NewChange("owner", messages, _owner(edit, who, history)))
    if edit.kind == "skip":
        changes.append(NewChange("skip", messages[:1], {"picked_as": edit.picked_as}))
    _require_seen(actions, messages, edit.seen, history)
    return [change for change in changes if change.messages]


def _require_seen(actions: list[str], messages: list[int], seen: int, history: History) -> None:
    kinds = {kind for action in actions for kind in _MUST_HAVE_SEEN.get(action, ())}
    later = [change for change in history.changes_to(messages) if change.id > seen]
    unseen = [change for change in later if history.original_of(change).kind in kinds]
    if unseen:
        raise Conflict(unseen)


def _note(edit: Edit, messages: list[int], who: str, history: History) -> list[NewChange]:
    if not edit.note:
        raise ReliefbenchError("The note is empty. Write something first.")
    if len(messages) > 1:
        raise ReliefbenchError("A note belongs to one message.")
    since = [(note.who, note.value) for note in history.notes_on(messages) if note.id > edit.seen]
    is_sent_twice = (who, edit.note) in since
    return [] if is_sent_twice else [NewChange("note", messages, edit.note)]


def _owner(edit: Edit, who: str, history: History) -> str:
    """Who gets the message, spelt as they spell their own name. It is "" for nobody."""
    if edit.kind == "take":
        return who
    if edit.kind == "put back":
        return ""
    name = " ".join(edit.to.split())
    if not name:
        raise ReliefbenchError("Say who gets this message.")
    return history.people.get(person_key(name), name)


def _labels(edit: Edit, messages: list[int], history: History) -> dict[str, Any]:
    labels = {label.key: label for label in history.every_label}
    if not edit.answers or not edit.answers.keys() <= labels.keys():
        raise ReliefbenchError("These are not this desk's labels. Load the page again.")
    if len(set(map(history.digest, messages))) > 1:
        raise ReliefbenchError("Labels are given to one text at a time.")
    targets = [labels[key].target for key, is_yes in edit.answers.items() if is_yes and labels[key].target]
    if len(set(targets)) < len(targets):
        raise ReliefbenchError("A message can have only one of these labels. Choose one.")

    answers = edit.answers
    earlier = history.labelling_of(history.digest(messages[0]))
    if earlier and not history.codebook.targets:  # an answer for a label that is now removed is kept
        answers = earlier.value["answers"] | answers
    return {"answers": answers, "picked_as": edit.picked_as}


def _undo(number: int, seen: int, history: History) -> NewChange:
    change = history.changes[number - 1] if 1 <= number <= len(history.changes) else None
    if change is None or change.kind not in UNDOABLE:
        raise ReliefbenchError("That cannot be undone. Load the page again.")
    if history.is_undone(change):
        raise ReliefbenchError("That has been undone already.")
    if not history.can_undo(change):
        raise ReliefbenchError(
            "That has been changed again since, so nothing was undone. The message's history shows by whom."
        )
    if change.kind == "done" and not change.value:  # this closes the message again
        _require_seen(["done"], change.messages, seen, history)
    return NewChange("undo", change.messages, number)
