"""What a person can do to messages, and the rule that no one overwrites a change that they have not seen."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from reliefbench.desk.database import Change
from reliefbench.desk.history import History
from reliefbench.errors import ReliefbenchError

MOST_MESSAGES = 5_000
NOTE_CHARACTERS = 2_000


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
    """One action on some messages. The kind says which of the other fields counts."""

    kind: Literal["labels", "note", "done", "reopen", "skip", "undo"]
    messages: list[int] = Field([], max_length=MOST_MESSAGES)
    answers: dict[str, bool] = {}
    picked_as: Literal["random", "uncertain", ""] = ""
    note: Annotated[str, StringConstraints(strip_whitespace=True, max_length=NOTE_CHARACTERS)] = ""
    change: int = 0


def checked(edit: Edit, who: str, history: History) -> dict[str, Any]:
    """The kind, messages and value of the change that an edit asks for, if it may be made."""
    if edit.kind == "undo":
        return {"kind": "undo", "messages": _messages_to_undo(edit, history), "value": edit.change}
    messages = list(dict.fromkeys(edit.messages))
    if not messages or not all(1 <= message <= len(history.digests) for message in messages):
        raise ReliefbenchError("These are not this desk's messages. Load the page again.")
    if edit.kind == "note":  # notes are added to each other, so one cannot overwrite another
        if not edit.note:
            raise ReliefbenchError("The note is empty. Write something first.")
        return {"kind": "note", "messages": messages, "value": edit.note}
    if edit.kind == "skip":
        return {"kind": "skip", "messages": messages[:1], "value": {"picked_as": edit.picked_as}}

    unseen = [change for change in history.changes_to(messages) if change.id > edit.seen]
    if edit.kind == "labels":
        _refuse([change for change in unseen if history.original_of(change).kind == "labels"])
        return {"kind": "labels", "messages": messages[:1], "value": _labels(edit, messages, history)}
    # Whoever closes a message must have read its latest note, and must know if someone else has closed it.
    _refuse([change for change in unseen if change.who != who or history.original_of(change).kind == "done"])
    return {"kind": "done", "messages": messages, "value": edit.kind == "done"}


def _refuse(unseen: list[Change]) -> None:
    if unseen:
        raise Conflict(unseen)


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


def _messages_to_undo(edit: Edit, history: History) -> list[int]:
    change = history.changes[edit.change - 1] if 1 <= edit.change <= len(history.changes) else None
    if change is None or change.kind not in ("labels", "note", "done", "skip"):
        raise ReliefbenchError("That cannot be undone. Load the page again.")
    if history.is_undone(change):
        raise ReliefbenchError("That has been undone already.")
    if not history.can_undo(change):
        raise ReliefbenchError(
            "That has been changed again since, so it was not undone. The message's history shows by whom."
        )
    return change.messages
